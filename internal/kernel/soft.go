package kernel

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// signsStep is the number of soft values that Signs takes at a time.
const signsStep = 64

// Signs sets bit i of ones where soft[i] is positive and of zeros where it is
// negative. It writes whole steps, with both bits clear past the end of soft.
func Signs(ones, zeros []byte, soft []Soft) {
	whole := len(soft) &^ (signsStep - 1)
	if whole > 0 {
		signs(ones[:whole/8], zeros[:whole/8], soft[:whole])
	}
	if whole < len(soft) {
		var padded [signsStep]Soft
		copy(padded[:], soft[whole:])
		signs(ones[whole/8:][:8], zeros[whole/8:][:8], padded[:])
	}
}

func signsGo(ones, zeros []byte, soft []Soft) {
	const tops, collect = 0x8080_8080_8080_8080, 0x0002_0408_1020_4081
	values := unsafe.Slice((*byte)(unsafe.Pointer(&soft[0])), len(soft))
	for i := range ones {
		x := binary.LittleEndian.Uint64(values[8*i:])
		ones[i] = byte((x&^tops + ^uint64(tops)) &^ x & tops * collect >> 56)
		zeros[i] = byte(x & tops * collect >> 56)
	}
}

// A Gathering is a plan for picking values from a SoftSymbol.
type Gathering struct {
	size  int
	moves [][2]uint16 // to, from
	// The vector paths make each register of output from shuffled parts of the
	// symbol: 16 bytes a part for AVX2 and 64 for AVX-512.
	narrow, wide shuffles
}

// shuffles is, for each register of output, its offset, its number of parts and
// their offsets in steps, and a register of indices for each part in picks. A
// negative index picks nothing.
type shuffles struct {
	steps []int32
	picks []int8
}

// NewGathering returns the plan whose output i is value from[i]%64 of plane
// from[i]/64, or 0 where from[i] is negative. It needs 32 outputs or more.
func NewGathering(from []int) *Gathering {
	if len(from) < 32 || slices.Max(from) >= len(SoftSymbol{})*64 {
		panic("kernel: bad gathering")
	}
	g := &Gathering{size: len(from), narrow: planShuffles(from, 32, 16), wide: planShuffles(from, 64, 64)}
	for i, f := range from {
		if f >= 0 {
			g.moves = append(g.moves, [2]uint16{uint16(i), uint16(f)})
		}
	}
	return g
}

func planShuffles(from []int, width, part int) (s shuffles) {
	nothing := slices.Repeat([]int8{-1}, width)
	for at := 0; at < len(from); at += width {
		// The last register overlaps the one before it.
		start := max(min(at, len(from)-width), 0)
		s.steps = append(s.steps, int32(start), 0)
		head, picks := len(s.steps), len(s.picks)
		for i, f := range from[start:min(start+width, len(from))] {
			if f < 0 {
				continue
			}
			k := slices.Index(s.steps[head:], int32(f-f%part))
			if k < 0 {
				k = len(s.steps) - head
				s.steps, s.picks = append(s.steps, int32(f-f%part)), append(s.picks, nothing...)
			}
			s.picks[picks+k*width+i] = int8(f % part)
		}
		if len(s.steps) == head {
			s.steps, s.picks = append(s.steps, 0), append(s.picks, nothing...)
		}
		s.steps[head-1] = int32(len(s.steps) - head)
	}
	return s
}

// Size returns the number of outputs for each symbol.
func (g *Gathering) Size() int { return g.size }

// Gather writes g.Size() values to dst for each symbol of src.
func Gather(dst []Soft, src []SoftSymbol, g *Gathering) {
	s := &g.narrow
	if active == AVX512 {
		s = &g.wide
	}
	gather(dst[:len(src)*g.size], src, g.size, g.moves, s.steps, s.picks)
}

func gatherGo(dst []Soft, src []SoftSymbol, size int, moves [][2]uint16, _ []int32, _ []int8) {
	clear(dst)
	for i := range src {
		out, in := dst[i*size:][:size], (*[6 * 64]Soft)(unsafe.Pointer(&src[i]))
		for _, m := range moves {
			out[m[0]] = in[m[1]]
		}
	}
}
