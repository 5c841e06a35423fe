package kernel

import "encoding/binary"

// Code is the convolutional code with one puncturing, prepared for Convolve. It
// works in steps of six data bits, each a function of a window of twelve: those
// six above the six before them.
type Code struct {
	// The assembly reads these four. The code is linear, so a step is the sum of
	// the entries of its window's nibbles: nibbles[n][b] is byte b for nibble n.
	// The rest pack eight steps: into pairs, into fours, and into whole bytes.
	nibbles [3][2][16]uint8
	pairs   [8]uint16
	shifts  [2][2]uint64
	bytes   [2][16]uint8

	width int // the coded bits of a step: 12, 9 or 8
	steps [1 << 12]uint16
}

// NewCode prepares the code that sends those of the outputs A0 B0 A1 B1 ... that
// the pattern marks. Its rate is 1/2, 2/3 or 3/4.
func NewCode(pattern []bool) *Code {
	c := new(Code)
	for i := range 12 {
		c.width = 0
		for k := range 12 {
			if pattern[k%len(pattern)] {
				history := uint(1) << (6 + k/2) >> i
				c.steps[1<<i] |= uint16(CodedPair(history)>>(k%2)&1) << c.width
				c.width++
			}
		}
	}
	for x := range c.steps {
		if rest := x & (x - 1); rest != 0 {
			c.steps[x] = c.steps[rest] ^ c.steps[x^rest]
		}
	}

	w := c.width
	c.pairs = [8]uint16{1, 1 << w, 1, 1 << w, 1, 1 << w, 1, 1 << w}
	c.shifts = [2][2]uint64{{uint64(2 * w), uint64(2 * w)}, {0, uint64(4 * w % 8)}}
	for i := range 16 {
		for n := range c.nibbles {
			step := c.steps[i<<(4*n)]
			c.nibbles[n][0][i], c.nibbles[n][1][i] = uint8(step), uint8(step>>8)
		}
		c.bytes[0][i], c.bytes[1][i] = 0x80, 0x80
		if i < 8 {
			c.bytes[0][i] = uint8(i)
		}
		if j := i - w/2; j >= 0 && j < 8 {
			c.bytes[1][i] = uint8(8 + j)
		}
	}
	return c
}

// ConvolveSlack is the number of bytes past the blocks that Convolve may read in
// src and overwrite in dst.
const ConvolveSlack = 64

// Convolve codes blocks of 48 data bits, which start at src[1]. The top six bits
// of src[0] came before them. A block gives 12, 9 or 8 bytes.
func Convolve(dst, src []byte, blocks int, c *Code) {
	_, _ = dst[blocks*c.width+ConvolveSlack-1], src[6*blocks+ConvolveSlack-1]
	if blocks > 0 {
		convolve(dst, src, blocks, c.width, c)
	}
}

func convolveGo(dst, src []byte, blocks, width int, c *Code) {
	put := binary.LittleEndian.PutUint64
	for i := range blocks {
		// A constant width in each case keeps the shifts constant.
		switch x, out := binary.LittleEndian.Uint64(src[6*i:])>>2, dst[width*i:][:16]; width {
		case 12:
			put(out, c.fourSteps(x, 12))
			put(out[6:], c.fourSteps(x>>24, 12))
		case 9:
			second := c.fourSteps(x>>24, 9)
			put(out, c.fourSteps(x, 9)|second<<36)
			out[8] = byte(second >> 28)
		default:
			put(out, c.fourSteps(x, 8)|c.fourSteps(x>>24, 8)<<32)
		}
	}
}

// fourSteps codes the 24 bits that follow the lowest six of x.
func (c *Code) fourSteps(x uint64, width uint) uint64 {
	return uint64(c.steps[x&0xfff]) | uint64(c.steps[x>>6&0xfff])<<width |
		uint64(c.steps[x>>12&0xfff])<<(2*width) | uint64(c.steps[x>>18&0xfff])<<(3*width)
}
