package coding

import (
	"sync"

	"github.com/dot11a/dot11a/internal/kernel"
)

// A Deinterleaver undoes the interleaver (17.3.5.6) and the puncturing
// (17.3.5.5) of one scheme. It is safe for concurrent use.
type Deinterleaver struct {
	plan func() *kernel.Gathering
}

// NewDeinterleaver returns the deinterleaver of a scheme. Data subcarrier k is
// in bin dataBins[k] of a SoftSymbol. Its tables are built on first use.
func NewDeinterleaver(s Scheme, dataBins [48]int) *Deinterleaver {
	return &Deinterleaver{sync.OnceValue(func() *kernel.Gathering {
		from, sent, k := make([]int, 2*s.DataBits()), s.Code.Pattern(), 0
		for i := range from {
			from[i] = -1
			if sent[i%len(sent)] {
				j := s.Interleave(k)
				from[i] = j%s.Bits*64 + dataBins[j/s.Bits]
				k++
			}
		}
		return kernel.NewGathering(from)
	})}
}

// Apply appends to dst the soft values A0 B0 A1 B1 ... of the symbols, two for
// each data bit, with 0 for those that were not sent.
func (d *Deinterleaver) Apply(dst []Soft, src []SoftSymbol) []Soft {
	plan := d.plan()
	dst, out := extend(dst, len(src)*plan.Size())
	kernel.Gather(out, src, plan)
	return dst
}
