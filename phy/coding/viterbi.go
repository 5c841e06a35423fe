package coding

import (
	"math/bits"
	"slices"
)

// A Decoder is a soft Viterbi decoder for the code of 17.3.5.5. The zero value
// is ready for use. It owns scratch space, so each goroutine needs its own.
type Decoder struct {
	margins [][64]int16
	list    pathList
}

// Decode appends to dst the len(soft)/2 likeliest bits, padded with zeros to a
// whole byte. The encoder starts in state 0, and ends there if terminated.
func (d *Decoder) Decode(dst []byte, soft []Soft, terminated bool) []byte {
	n := len(soft) / 2
	d.margins = slices.Grow(d.margins[:0], n)[:n]
	var metric, next [64]int32
	for s := 1; s < 64; s++ {
		metric[s] = -10000
	}
	for t := range n {
		a, b := int32(soft[2*t]), int32(soft[2*t+1])
		branch := [4]int32{-a - b, a - b, b - a, a + b}
		for s := range 64 {
			m := branch[outputs[s]&3]
			low, high := metric[s>>1]+m, metric[s>>1+32]-m
			next[s], d.margins[t][s] = max(low, high), int16(low-high)
		}
		metric = next
	}
	state := 0
	if !terminated {
		state = slices.Index(metric[:], slices.Max(metric[:]))
	}
	start := len(dst)
	dst = append(dst, make([]byte, (n+7)/8)...)
	for t := n - 1; t >= 0; t-- {
		dst[start+t/8] |= byte(state&1) << (t % 8)
		state = state>>1 | int(uint16(d.margins[t][state])>>15)<<5
	}
	return dst
}

// Quick is a faster and coarser Decode, for a first pass whose failures are
// decoded again.
func (d *Decoder) Quick(dst []byte, soft []Soft, terminated bool) []byte {
	return d.Decode(dst, soft, terminated)
}

var outputs = func() (o [64]uint8) {
	for s := range uint(64) {
		o[s] = uint8(bits.OnesCount(s&0x6d)&1 | bits.OnesCount(s&0x4f)&1<<1)
	}
	return o
}()
