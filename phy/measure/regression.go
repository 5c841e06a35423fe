package measure

import (
	"math/cmplx"
)

// trend is a running straight-line fit.
type trend struct{ n, x, y, xx, xy float64 }

func (t *trend) add(x, y float64) {
	t.n, t.x, t.y, t.xx, t.xy = t.n+1, t.x+x, t.y+y, t.xx+x*x, t.xy+x*y
}

func (t *trend) spread() float64 { return t.xx - t.x*t.x/t.n }

func (t *trend) slope() float64 { return (t.xy - t.x*t.y/t.n) / t.spread() }

// centreFit splits the centre bin in two: the transmitter's leakage, which turns
// with the carrier, and the receiver's DC, which does not.
type centreFit struct{ n, overlap, leak, dc complex128 }

// add takes one symbol's centre bin, and the unit phasors of the two parts.
func (c *centreFit) add(bin, leak, dc complex128) {
	c.n++
	c.overlap += leak * cmplx.Conj(dc)
	c.leak += bin * cmplx.Conj(leak)
	c.dc += bin * cmplx.Conj(dc)
}

// receiver returns the receiver's part, or 0 if the carrier turned too little in
// the frame to tell the two apart.
func (c *centreFit) receiver() complex128 {
	apart := c.n*c.n - c.overlap*cmplx.Conj(c.overlap)
	if real(apart) < 0.1*real(c.n*c.n) {
		return 0
	}
	return (c.n*c.dc - c.overlap*c.leak) / apart
}
