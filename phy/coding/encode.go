package coding

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Encoder turns data bits into constellation labels: convolutional code,
// puncturing and interleaver (17.3.5.5-6). It owns scratch space, so it serves
// one goroutine at a time.
type Encoder struct {
	dataBins     [48]int
	interleaving [7]*kernel.Interleaving // by bits per subcarrier
	data, coded  []byte
}

// NewEncoder returns an encoder that puts data subcarrier d in bin dataBins[d].
func NewEncoder(dataBins [48]int) *Encoder { return &Encoder{dataBins: dataBins} }

// Encode appends the labels of that many symbols to dst. The data bits are
// already scrambled; any that data lacks are zeros. Bins that carry no data get
// the label 0.
func (e *Encoder) Encode(dst []Labels, data []byte, s Scheme, symbols int) []Labels {
	if e.interleaving[s.Bits] == nil {
		e.interleaving[s.Bits] = kernel.NewInterleaving(s.Bits, func(k int) (bin, bit int) {
			j := s.Interleave(k)
			return e.dataBins[j/s.Bits], j % s.Bits
		})
	}
	coded := e.Convolve(data, s, symbols)
	n := len(dst)
	dst = slices.Grow(dst, symbols)[:n+symbols]
	kernel.Interleave(dst[n:], coded[:len(coded)+kernel.InterleaveSlack], e.interleaving[s.Bits])
	return dst
}

// Convolve returns the coded and punctured bits of that many symbols, before
// the interleaver (17.3.5.5). They are valid until the encoder's next call.
func (e *Encoder) Convolve(data []byte, s Scheme, symbols int) []byte {
	// A block is 48 data bits, read with the byte before it.
	blocks := (symbols*s.DataBits() + 47) / 48
	e.data = slices.Grow(e.data[:0], 6*blocks+2)[:6*blocks+2]
	e.data[0] = 0
	clear(e.data[1+copy(e.data[1:], data):])
	e.coded = slices.Grow(e.coded[:0], 12*blocks+kernel.InterleaveSlack)

	t, in, out := &codeTables()[s.Code], e.data, e.coded[:cap(e.coded)]
	put := binary.LittleEndian.PutUint64
	for ; len(in) >= 8; in = in[6:] {
		// A constant width in each case keeps the shifts constant.
		switch x := binary.LittleEndian.Uint64(in) >> 2; s.Code {
		case Half:
			put(out, t.code24(x, 12))
			put(out[6:], t.code24(x>>24, 12))
			out = out[12:]
		case TwoThirds:
			second := t.code24(x>>24, 9)
			put(out, t.code24(x, 9)|second<<36)
			out[8] = byte(second >> 28)
			out = out[9:]
		default:
			put(out, t.code24(x, 8)|t.code24(x>>24, 8)<<32)
			out = out[8:]
		}
	}
	return e.coded[:symbols*s.CodedBits()/8]
}

// codeTable gives the 12, 9 or 8 bits that are sent for six data bits. Its index
// is those bits above the six before them.
type codeTable [1 << 12]uint16

// code24 codes the 24 bits that follow the lowest six of x.
func (t *codeTable) code24(x uint64, width uint) uint64 {
	return uint64(t[x&0xfff]) | uint64(t[x>>6&0xfff])<<width |
		uint64(t[x>>12&0xfff])<<(2*width) | uint64(t[x>>18&0xfff])<<(3*width)
}

var codeTables = sync.OnceValue(func() *[3]codeTable {
	generators := [2]uint{0o133, 0o171}
	tables := new([3]codeTable)
	for rate := range tables {
		t, pattern := &tables[rate], CodeRate(rate).Pattern()
		for i := range 12 {
			sent := 0
			for k := range 12 {
				if pattern[k%len(pattern)] {
					t[1<<i] |= uint16(bits.OnesCount(1<<i>>(k/2)&generators[k%2])) << sent
					sent++
				}
			}
		}
		// The code is linear.
		for x := 1; x < len(t); x++ {
			if rest := x & (x - 1); rest != 0 {
				t[x] = t[rest] ^ t[x^rest]
			}
		}
	}
	return tables
})
