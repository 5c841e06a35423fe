package coding

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/dot11a/dot11a/internal/kernel"
)

// A codeword that contradicts no soft value is the likeliest, and it can be
// found without a trellis. Each step sends at least one coded bit, which with
// the state gives the step's input. The code is linear, so tables do that for
// 24 steps at once, and also give the coded bits to check.

// A solution is the inputs of 24 steps and their 48 coded bits.
type solution struct {
	coded uint64
	data  uint32
}

type solver struct {
	used    uint64           // the coded bit of each step that gives its input
	byState [64]solution     // by the six inputs before, the oldest lowest
	byBits  [3][256]solution // by the bytes of fold
}

// fold packs the used bits of 48 into 24, in an order of its own.
func (s *solver) fold(coded uint64) uint64 {
	x := coded & s.used
	x = (x | x>>1) & 0x5555_5555_5555
	return (x | x>>23) & 0xff_ffff
}

// solve takes one step at a time.
func (s *solver) solve(state uint8, coded uint64) (r solution) {
	history := uint(bits.Reverse8(state) >> 2)
	for t := range 24 {
		history <<= 1
		pair := uint64(kernel.CodedPair(history)) << (2 * t)
		if (pair^coded)&s.used>>(2*t)&3 != 0 {
			history, pair, r.data = history|1, pair^3<<(2*t), r.data|1<<t
		}
		r.coded |= pair
	}
	return r
}

func newSolver(rate CodeRate) *solver {
	s, sent := new(solver), rate.Pattern()
	for k := 0; k < 48; k += 2 {
		if sent[k%len(sent)] {
			s.used |= 1 << k
		} else {
			s.used |= 2 << k
		}
	}
	for i := range 6 {
		s.byState[1<<i] = s.solve(1<<i, 0)
	}
	for t := range 24 {
		i := bits.TrailingZeros64(s.fold(3 << (2 * t)))
		s.byBits[i/8][1<<(i%8)] = s.solve(0, 3<<(2*t))
	}
	for _, table := range [][]solution{s.byState[:], s.byBits[0][:], s.byBits[1][:], s.byBits[2][:]} {
		for x := range table {
			if rest := x & (x - 1); rest != 0 {
				table[x] = solution{table[rest].coded ^ table[x^rest].coded, table[rest].data ^ table[x^rest].data}
			}
		}
	}
	return s
}

// Rates 1/2 and 2/3 both send every A.
var (
	everyASolver        = sync.OnceValue(func() *solver { return newSolver(Half) })
	threeQuartersSolver = sync.OnceValue(func() *solver { return newSolver(ThreeQuarters) })
)

// decodeClean reports whether it found a codeword that agrees with every soft
// value, and has written its inputs to out. It stops at the first that differs.
func decodeClean(out []byte, soft []Soft, terminated bool) bool {
	n := len(soft) / 2
	if n < 6 {
		return false
	}
	// A wrong guess at the puncturing can only fail the check.
	solver := everyASolver
	if soft[4] == 0 && soft[10] == 0 {
		solver = threeQuartersSolver
	}
	const chunk = 24 * 48
	var ones, zeros [chunk/8 + 8]byte
	s, rest, data := solver(), out, uint32(0)
	for len(soft) > 0 {
		size := min(len(soft), chunk)
		kernel.Signs(ones[:], zeros[:], soft[:size])
		soft = soft[size:]
		for at := 0; at < chunk/8 && 8*at < size; at += 6 {
			one, zero := binary.LittleEndian.Uint64(ones[at:]), binary.LittleEndian.Uint64(zeros[at:])
			x := s.fold(one)
			a, b, c, d := &s.byBits[0][byte(x)], &s.byBits[1][byte(x>>8)], &s.byBits[2][byte(x>>16)], &s.byState[data>>18&63]
			coded := a.coded ^ b.coded ^ c.coded ^ d.coded
			data = a.data ^ b.data ^ c.data ^ d.data
			// The shift drops the bits that belong to later steps, or to none.
			if (coded&zero|one&^coded)<<((64-min(size-8*at, 48))&63) != 0 {
				return false
			}
			rest = put24(rest, data)
		}
	}
	clearPadding(out, n)
	if terminated {
		for t := n - 6; t < n; t++ {
			if out[t>>3]>>(t&7)&1 != 0 {
				return false
			}
		}
	}
	return true
}
