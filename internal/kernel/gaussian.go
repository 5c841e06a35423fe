package kernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// GaussianBlock is the number of samples that a Gaussian makes at once.
const GaussianBlock = 16

// Gaussian is a source of circular Gaussian noise: the Box-Muller transform of
// sixteen xoshiro128++ generators. Its tails reach 6.6 standard deviations.
// Every level gives the same noise, up to rounding.
type Gaussian [4][GaussianBlock]uint32

// Seed draws the state from r.
func (g *Gaussian) Seed(r rand.Source) {
	for lane := range GaussianBlock {
		a, b := r.Uint64(), r.Uint64()
		g[0][lane], g[1][lane], g[2][lane], g[3][lane] = uint32(a)|1, uint32(a>>32), uint32(b), uint32(b>>32)
	}
}

// Add adds noise of mean power rms² to x, whose length must be a multiple of
// GaussianBlock.
func (g *Gaussian) Add(x []complex64, rms float32) {
	if len(x)%GaussianBlock != 0 {
		panic("kernel: noise for part of a block")
	}
	if len(x) > 0 {
		addGaussian(x, g, rms)
	}
}

func (g *Gaussian) next(lane int) uint32 {
	a, b, c, d := g[0][lane], g[1][lane], g[2][lane], g[3][lane]
	out := bits.RotateLeft32(a+d, 7) + a
	c ^= a
	d ^= b
	g[0][lane], g[1][lane], g[2][lane], g[3][lane] = a^d, b^c, c^b<<9, bits.RotateLeft32(d, 11)
	return out
}

func addGaussianGo(x []complex64, g *Gaussian, rms float32) {
	c := coarseCircle()
	for i := range x {
		lane := i & (GaussianBlock - 1)
		u := (float32(int32(g.next(lane)>>1)) + 0.5) / (1 << 31)
		radius := rms * float32(math.Sqrt(float64(minusLog(u))))
		x[i] += c.turn(complex(radius, 0), Angle(g.next(lane)))
	}
}

// minusLog returns -ln u for u in (0, 1]. It splits u as m·2^e with m near 1,
// and sums the series of ln m = 2 atanh((m-1)/(m+1)).
func minusLog(u float32) float32 {
	const rootHalf = 0x3f3504f3
	b := int32(math.Float32bits(u))
	e := (b - rootHalf) >> 23
	m := math.Float32frombits(uint32(b - e<<23))
	s := (1 - m) / (1 + m)
	z := s * s
	return s*(2+z*(2./3+z*(2./5+z*(2./7)))) - float32(e)*math.Ln2
}
