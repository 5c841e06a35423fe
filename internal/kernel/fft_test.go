package kernel

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func gaussianBins(r *rand.Rand) (b Bins) {
	for i := range 64 {
		b.Re[i], b.Im[i] = float32(r.NormFloat64()), float32(r.NormFloat64())
	}
	return b
}

func TestSpectrumMatchesGonum(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for range 20 {
			x, rot := gaussianBins(r), gaussianBins(r)
			dc := complex(r.Float32(), -r.Float32())
			var src [64]complex64
			product := make([]complex128, 64)
			for n := range src {
				src[n] = x.At(n)
				product[n] = complex128(src[n]-dc) * complex128(rot.At(n))
			}
			var got Bins
			Spectrum(&got, &src, dc, &rot)
			for k, want := range fourier.NewCmplxFFT(64).Coefficients(nil, product) {
				if !(cmplx.Abs(complex128(got.At(k^32))-want) < 2e-5) {
					t.Fatalf("bin %d = %v, want %v", k^32, got.At(k^32), want)
				}
			}
		}
	})
}

func TestInverseMatchesGonum(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		for range 20 {
			src := gaussianBins(r)
			coefficients := make([]complex128, 64)
			for k := range coefficients {
				coefficients[k] = complex128(src.At(k ^ 32))
			}
			var got [64]complex64
			Inverse(&got, &src)
			for n, want := range fourier.NewCmplxFFT(64).Sequence(nil, coefficients) {
				if !(cmplx.Abs(complex128(got[n])-want) < 1e-5) {
					t.Fatalf("sample %d = %v, want %v", n, got[n], want)
				}
			}
		}
	})
}

func BenchmarkFFT(b *testing.B) {
	bins, out := gaussianBins(rand.New(rand.NewPCG(5, 6))), new(Bins)
	samples := new([64]complex64)
	for _, l := range Supported() {
		restore := Use(l)
		b.Run("inverse/"+l.String(), func(b *testing.B) {
			for b.Loop() {
				Inverse(samples, &bins)
			}
		})
		b.Run("spectrum/"+l.String(), func(b *testing.B) {
			for b.Loop() {
				Spectrum(out, samples, 1, &bins)
			}
		})
		restore()
	}
}
