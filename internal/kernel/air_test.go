package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func airSamples(n int) []complex64 {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex(2*r.Float32()-1, 2*r.Float32()-1)
	}
	return x
}

func airCompare(t *testing.T, got []complex64, tolerance float64, want func(i int) complex128) {
	t.Helper()
	for i, g := range got {
		if w := want(i); !(cmplx.Abs(complex128(g)-w) <= tolerance) {
			t.Fatalf("sample %d of %d = %v, want %v", i, len(got), g, w)
		}
	}
}

func TestSpinAndTurn(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 15, 16, 17, 100, 4099} {
			x, got, angles := guarded(t, airSamples(n)), guarded(t, make([]complex64, n)), guarded(t, make([]Angle, n))
			want := func(i int) complex128 {
				return complex128(x[i]) * cmplx.Rect(1, 2*math.Pi*float64(angles[i])/(1<<32))
			}
			phase, step := Turns(0.75), Turns(-0.0123)
			for i := range angles {
				angles[i] = phase + Angle(i)*step
			}
			Spin(got, x, phase, step)
			airCompare(t, got, 1e-6, want)
			turned := slices.Clone(x)
			Turn(turned, turned, angles)
			if !slices.Equal(turned, got) {
				t.Errorf("Turn and Spin differ on %d samples", n)
			}
		}
	})
}

func TestGaussianIsBoxMuller(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		var g Gaussian
		g.Seed(rand.NewPCG(1, 2))
		twin, x := g, airSamples(4096)
		got := guarded(t, x)
		g.Add(got[:48], 0.5)
		g.Add(got[48:], 0.5)
		airCompare(t, got, 1e-5, func(i int) complex128 {
			u := (float64(twin.next(i%16)>>1) + 0.5) / (1 << 31)
			angle := 2 * math.Pi * float64(twin.next(i%16)) / (1 << 32)
			return complex128(x[i]) + cmplx.Rect(0.5*math.Sqrt(-math.Log(u)), angle)
		})
	})
}

func TestGaussianGeneratorIsXoshiro128PlusPlus(t *testing.T) {
	g := Gaussian{{1}, {2}, {3}, {4}}
	for i, want := range []uint32{641, 1573767, 3222811527, 3517856514} {
		if got := g.next(0); got != want {
			t.Errorf("output %d = %d, want %d", i, got, want)
		}
	}
}

func TestDigitiser(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		const round = 1.5 * (1 << 23) / 8
		d := Digitiser{[2]float32{2, 1}, [2]float32{0.5, -0.25}, [2]float32{0.125, 0}, [2]float32{-1, -1}, [2]float32{0.875, 0.875}, [2]float32{round, round}}
		x := airSamples(72)
		got := guarded(t, x)
		d.Apply(got)
		code := func(y float32) float64 { return min(max(math.RoundToEven(8*float64(y)), -8), 7) / 8 }
		airCompare(t, got, 0, func(i int) complex128 {
			return complex(code(2*real(x[i])+imag(x[i])/2+0.125), code(imag(x[i])-real(x[i])/4))
		})
	})
}

func TestFIRAndCrossfade(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		for _, size := range [][2]int{{32, 1}, {32, 2}, {96, 7}, {256, 51}} {
			n, taps := size[0], guarded(t, airSamples(size[1]))
			x, got := guarded(t, airSamples(n+len(taps)-1)), guarded(t, make([]complex64, n))
			FIR(got, x, taps)
			want := func(i int) (sum complex128) {
				for k, h := range taps {
					sum += complex128(h) * complex128(x[i+len(taps)-1-k])
				}
				return sum
			}
			airCompare(t, got, 1e-5, want)
			Crossfade(got, x)
			airCompare(t, got, 1e-5, func(i int) complex128 {
				w := complex(float64(i)/float64(n), 0)
				return (1-w)*want(i) + w*complex128(x[i])
			})
		}
	})
}

func TestPolyphase(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		weight := func(k int, fraction float64) float64 { return math.Cos(float64(k) + 9*fraction) }
		for _, taps := range []int{8, 16, 40} {
			p := NewPolyphase(taps, 3, func(w []float64, fraction float64) {
				for k := range w {
					w[k] = weight(k, fraction)
				}
			})
			x, got := guarded(t, airSamples(49+taps)), guarded(t, make([]complex64, 37))
			p.Filter(got, x, 9<<28, 87<<26)
			airCompare(t, got, 1e-5, func(i int) (sum complex128) {
				whole, fraction := math.Modf(9./16 + float64(i)*87/64)
				for k := range taps {
					sum += complex(weight(k, math.Floor(8*fraction)/8), 0) * complex128(x[int(whole)+k])
				}
				return sum
			})
		}
	})
}

func BenchmarkAir(b *testing.B) {
	x, y, taps := airSamples(1024+23), make([]complex64, 1024), airSamples(24)
	var g Gaussian
	g.Seed(rand.NewPCG(1, 2))
	for name, run := range map[string]func(){
		"spin":     func() { Spin(y, x[:1024], 1, 12345678) },
		"gaussian": func() { g.Add(y, 1) },
		"fir24":    func() { FIR(y, x, taps) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.N*len(y))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
