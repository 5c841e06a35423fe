package kernel

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestLagsAndWindows(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 1))
		for _, n := range []int{0, 4, 12, 68} {
			lags := guarded(t, make([]Lag, n+LagWindow-1))
			src := guarded(t, make([]complex64, LagBlock*(len(lags)+1)))
			for i := range src[2*LagBlock:] { // the first lag is of silence
				src[2*LagBlock+i] = complex64(complex(3+r.NormFloat64(), r.NormFloat64()))
			}
			centred := func(i int) (x complex128) {
				for _, y := range src[i/LagBlock*LagBlock:][:LagBlock] {
					x += complex128(src[i]-y) / LagBlock
				}
				return x
			}
			Lags(lags, src)
			for b, got := range lags {
				var sum, energy complex128
				for i := b * LagBlock; i < (b+1)*LagBlock; i++ {
					x, y := centred(i+LagBlock), centred(i)
					sum += x * cmplx.Conj(y)
					energy += (x*cmplx.Conj(x) + y*cmplx.Conj(y)) / 2
				}
				requireClose(t, "energy", complex(float64(got.Energy), 0), energy, 1e-4)
				requireClose(t, "correlation", complex128(complex(got.Re, got.Im)), sum/(energy+1e-30), 1e-5)
			}

			sums := guarded(t, make([]Lag, n))
			Windows(sums, lags)
			for b, got := range sums {
				var mean, energy complex128
				for _, l := range lags[b : b+LagWindow] {
					mean += complex128(complex(l.Re, l.Im)) / LagWindow
					energy += complex(float64(l.Energy), 0) / LagWindow
				}
				requireClose(t, "window", complex128(complex(got.Re, got.Im)), mean, 1e-6)
				requireClose(t, "window's energy and score", complex128(complex(got.Energy, 100*got.Score)), energy+100i*mean*cmplx.Conj(mean), 1e-4)
			}
		}
	})
}
