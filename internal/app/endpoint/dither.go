package endpoint

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/dot11a/dot11a/internal/kernel"
)

// dither is an sdr.Filter for oversampled 8-bit output. Rounding the periodic
// short training field makes spurs that reach the spectral mask, and this spreads
// them. It stays under half a count, so silence is still exact zeros.
type dither struct {
	noise []float32
	next  int
}

func newDither() *dither {
	const length, reach = 8191, 0.375 / 128
	d, random := &dither{noise: make([]float32, length)}, rand.New(rand.NewPCG(0, 0))
	for i := range d.noise {
		d.noise[i] = reach * (2*random.Float32() - 1)
	}
	return d
}

func (d *dither) Process(dst, src []complex64) []complex64 {
	dst = append(dst, src...)
	for x := kernel.Rails(dst[len(dst)-len(src):]); len(x) > 0; {
		n := min(len(x), len(d.noise)-d.next)
		gonum.Implementation{}.Saxpy(n, 1, d.noise[d.next:], 1, x, 1)
		x, d.next = x[n:], (d.next+n)%len(d.noise)
	}
	return dst
}

func (d *dither) Flush(dst []complex64) []complex64 { return dst }
