package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

// closestLevel searches the odd multiples of step/2 up to limit.
func closestLevel(x, step, limit float64) (best float64) {
	best = limit
	for level := -limit; level < limit; level += step {
		if math.Abs(x-level) < math.Abs(x-best) {
			best = level
		}
	}
	return best
}

func TestDecide(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(4, 1))
		for range 10 {
			const step = 0.5
			s := &guarded(t, []Slicer{{
				Inverse: gaussianBins(r), Cross: gaussianBins(r), Energy: gaussianBins(r).Re, Error: gaussianBins(r).Re,
				Weight: gaussianBins(r).Re, Trust: gaussianBins(r).Re, Lever: gaussianBins(r).Re, Step: step, PerStep: 1 / step, Skew: 0.003,
			}})[0]
			limits := []float32{0, 0.25, 0.75, 1.75}
			for i := range 64 {
				s.Limit.Set(i, complex(limits[r.IntN(4)], limits[r.IntN(4)]))
			}
			before, src, known, turn := *s, gaussianBins(r), gaussianBins(r), complex64(cmplx.Rect(1, r.Float64()))
			got := Decide(s, &src, turn, &known)
			var phase, slope, weighted, trusted float64
			for i := range 64 {
				z, limit := binAt(&src, i)*binAt(&s.Inverse, i)*complex128(turn)*complex(1, 0.003*float64(i-32)), binAt(&s.Limit, i)
				x := complex(closestLevel(real(z), step, real(limit)), closestLevel(imag(z), step, imag(limit))) + binAt(&known, i)
				cross, energy, squared := (z-x)*cmplx.Conj(x), real(x*cmplx.Conj(x)), real((z-x)*cmplx.Conj(z-x))
				requireClose(t, "Points", binAt(&s.Points, i), z, 1e-5)
				requireClose(t, "Cross", binAt(&s.Cross, i)-binAt(&before.Cross, i), cross, 1e-4)
				requireClose(t, "Energy and Error", complex128(complex(s.Energy[i]-before.Energy[i], s.Error[i]-before.Error[i])), complex(energy, squared), 1e-4)
				phase += float64(s.Trust[i]) * imag(cross)
				slope += float64(s.Lever[i]) * imag(cross)
				weighted += float64(s.Weight[i]) * squared
				trusted += float64(s.Trust[i]) * energy
			}
			requireClose(t, "Phase and Slope", complex128(complex(got.Phase, got.Slope)), complex(phase, slope), 1e-3)
			requireClose(t, "Weighted and Trusted", complex128(complex(got.Weighted, got.Trusted)), complex(weighted, trusted), 1e-3)
		}
	})
}

func TestDemap(t *testing.T) {
	// The soft bits of an axis whose levels are 2 apart, by Tables 82 to 85.
	axes := map[int]func(x float64) []float64{
		1: func(x float64) []float64 { return []float64{x} },
		2: func(x float64) []float64 { return []float64{x, 2 - math.Abs(x)} },
		3: func(x float64) []float64 { return []float64{x, 4 - math.Abs(x), 2 - math.Abs(4-math.Abs(x))} },
	}
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(5, 1))
		for _, bits := range []int{1, 2, 4, 6} {
			for _, scale := range []float32{10, 100, 1e12} {
				const step = 0.4
				src, weight, turn := gaussianBins(r), Plane(gaussianBins(r).Re), complex64(cmplx.Rect(1, r.Float64()))
				dst := &guarded(t, make([]SoftSymbol, 1))[0]
				Demap(dst, &src, turn, &weight, scale, step, bits)
				for i := range 64 {
					z, axis := binAt(&src, i)*complex128(turn)*2/step, axes[max(bits/2, 1)]
					for b, distance := range append(axis(real(z)), axis(imag(z))...)[:bits] {
						want := min(max(distance*step/2*float64(weight[i]*scale), -127), 127)
						if math.Abs(float64(dst[b][i])-want) > 0.501 {
							t.Fatalf("%d bits, scale %g: bit %d of bin %d is %d, want %.2f", bits, scale, b, i, dst[b][i], want)
						}
					}
				}
			}
		}
	})
}
