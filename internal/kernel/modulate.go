package kernel

import "math/bits"

// Interleaving is an interleaver prepared for Interleave. It reads a symbol's
// coded bits as rows of 16, where each third of the rows gives one label to
// each column.
type Interleaving struct {
	// The assembly reads these two. source[b][c] is the byte, within a third,
	// that holds bit b of column c's label. column[q][t][i] is the column whose
	// label in third t goes to bin 16q+i, or 0x80 for none.
	source [6][16]uint8
	column [4][3][16]uint8

	bins [3][16]uint8
	// spread[j][x] is what byte j of a third adds to eight labels.
	spread [][256]uint64
}

// NewInterleaving prepares the interleaver, for n bits a label, that sends coded
// bit k to place(k).
func NewInterleaving(n int, place func(k int) (bin, bit int)) *Interleaving {
	p := &Interleaving{spread: make([][256]uint64, 2*n)}
	for i := range 64 * 3 {
		p.column[i/48][i/16%3][i%16] = 0x80
	}
	for k := range 48 * n {
		bin, bit := place(k)
		third, j, c := k/(16*n), k/8%(2*n), k%16
		p.source[bit][c] = uint8(j)
		p.column[bin/16][third][bin%16] = uint8(c)
		p.bins[third][c] = uint8(bin)
		p.spread[j][1<<(c%8)] = 1 << (8*(c%8) + bit)
	}
	for j := range p.spread {
		for x := uint(1); x < 256; x++ {
			p.spread[j][x] = p.spread[j][x&(x-1)] | p.spread[j][1<<bits.TrailingZeros(x)]
		}
	}
	return p
}

// InterleaveSlack is the number of bytes past the coded bits that Interleave
// may read.
const InterleaveSlack = 16

// Interleave fills dst from the packed coded bits in src. Other bins become 0.
func Interleave(dst []Labels, src []byte, p *Interleaving) {
	n := len(p.spread) / 2
	_ = src[6*n*len(dst)+InterleaveSlack-1]
	whole := len(dst) &^ 3
	if whole > 0 {
		interleave(dst[:whole], src, n, p)
	}
	interleaveGo(dst[whole:], src[6*n*whole:], n, p)
}

func interleaveGo(dst []Labels, src []byte, n int, p *Interleaving) {
	clear(dst)
	spread := p.spread[:2*n]
	for i := range dst {
		labels := &dst[i]
		for t := range p.bins {
			var low, high uint64
			third := src[:len(spread)]
			for j := 0; j < len(spread)-1; j += 2 {
				low |= spread[j][third[j]]
				high |= spread[j+1][third[j+1]]
			}
			src = src[len(spread):]
			bins := &p.bins[t]
			for c := range 8 {
				labels[bins[c]&63], labels[bins[c+8]&63] = uint8(low), uint8(high)
				low, high = low>>8, high>>8
			}
		}
	}
}

// Constellation gives a label's point as Re[label%16] + j·Im[(label>>Shift)%16].
// The second half of each table repeats the first.
type Constellation struct {
	Re, Im [16]float32
	Shift  uint32
}

// Map sets bin i of dst to mask[i] times the point of src[i], plus pilots[i].
func Map(dst *Bins, src *Labels, c *Constellation, mask, pilots *[64]float32) {
	mapPoints(dst, src, c, mask, pilots)
}

func mapPointsGo(dst *Bins, src *Labels, c *Constellation, mask, pilots *[64]float32) {
	shift := c.Shift & 7
	_, _, _ = dst.Re[0], mask[0], pilots[0]
	for i := range src {
		label, m := uint32(src[i]), mask[i]
		dst.Re[i], dst.Im[i] = c.Re[label&15]*m+pilots[i], c.Im[label>>shift&15]*m
	}
}
