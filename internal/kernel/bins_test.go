package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func binAt(b *Bins, i int) complex128 { return complex128(b.At(i)) }

func requireClose(t *testing.T, name string, got, want complex128, tolerance float64) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v", name, got, want)
	}
}

func TestBinArithmetic(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 1))
		for range 20 {
			in := guarded(t, []Bins{gaussianBins(r), gaussianBins(r)})
			a, b, w := &in[0], &in[1], (*Plane)(&in[1].Im)
			c, phase, slope := complex64(complex(r.NormFloat64(), r.NormFloat64())), 4*r.Float32()-2, r.Float32()-0.5
			var tilted, sum, weighed, product Bins
			var squares Plane
			Tilt(&tilted, a, phase, slope)
			AddScaled(&sum, a, c, b)
			Weigh(&weighed, a, w)
			Multiply(&product, a, b)
			Power(&squares, a)
			var inner complex128
			for i := range 64 {
				x, y := binAt(a, i), binAt(b, i)
				requireClose(t, "Tilt", binAt(&tilted, i), x*cmplx.Rect(1, 2*math.Pi*(float64(phase)+float64(slope)*float64(i-32))), 4e-5)
				requireClose(t, "AddScaled", binAt(&sum, i), x+complex128(c)*y, 1e-5)
				requireClose(t, "Weigh", binAt(&weighed, i), x*complex(imag(y), 0), 1e-5)
				requireClose(t, "Multiply", binAt(&product, i), x*y, 1e-5)
				requireClose(t, "Power", complex(float64(squares[i]), 0), x*cmplx.Conj(x), 1e-5)
				inner += x * cmplx.Conj(y)
			}
			requireClose(t, "Dot", complex128(Dot(a, b)), inner, 1e-4)
		}
	})
}

func TestProjectAndExpand(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(2, 1))
		for _, rows := range []int{0, 1, 2, 7, 52} {
			basis, src := guarded(t, make([]Plane, rows)), gaussianBins(r)
			for i := range basis {
				basis[i] = gaussianBins(r).Re
			}
			coefficients, back := guarded(t, make([]complex64, rows)), gaussianBins(r)
			Project(coefficients, basis, &src)
			Expand(&back, basis, coefficients)
			var sums [64]complex128
			for row := range basis {
				var want complex128
				for i, x := range basis[row] {
					want += complex(float64(x), 0) * binAt(&src, i)
					sums[i] += complex(float64(x), 0) * complex128(coefficients[row])
				}
				requireClose(t, "Project", complex128(coefficients[row]), want, 1e-4)
			}
			for i, want := range sums {
				requireClose(t, "Expand", binAt(&back, i), want, 1e-3)
			}
		}
	})
}
