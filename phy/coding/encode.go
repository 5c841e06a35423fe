package coding

import (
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
	size := 6*blocks + kernel.ConvolveSlack
	e.data = slices.Grow(e.data[:0], size)[:size]
	e.data[0] = 0
	clear(e.data[1+copy(e.data[1:], data):])
	e.coded = slices.Grow(e.coded[:0], 12*blocks+max(kernel.ConvolveSlack, kernel.InterleaveSlack))
	kernel.Convolve(e.coded[:cap(e.coded)], e.data, blocks, codes()[s.Code])
	return e.coded[:symbols*s.CodedBits()/8]
}

var codes = sync.OnceValue(func() (c [3]*kernel.Code) {
	for rate := range c {
		c[rate] = kernel.NewCode(CodeRate(rate).Pattern())
	}
	return c
})
