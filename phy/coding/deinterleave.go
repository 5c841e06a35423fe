package coding

// A Deinterleaver undoes the interleaver (17.3.5.6) and the puncturing
// (17.3.5.5) of one scheme. It is safe for concurrent use.
type Deinterleaver struct {
	from []int16
}

// NewDeinterleaver returns the deinterleaver of a scheme. Data subcarrier k is
// at index dataBins[k] of a SoftSymbol.
func NewDeinterleaver(s Scheme, dataBins [48]int) *Deinterleaver {
	from, pattern, k := make([]int16, 2*s.DataBits()), s.Code.Pattern(), 0
	for i := range from {
		from[i] = -1
		if pattern[i%len(pattern)] {
			j := s.Interleave(k)
			from[i] = int16(j%s.Bits*64 + dataBins[j/s.Bits])
			k++
		}
	}
	return &Deinterleaver{from}
}

// Apply appends to dst the soft values A0 B0 A1 B1 ... of the symbols, two for
// each data bit, with 0 for those that were not sent.
func (d *Deinterleaver) Apply(dst []Soft, src []SoftSymbol) []Soft {
	for i := range src {
		for _, f := range d.from {
			var v Soft
			if f >= 0 {
				v = src[i][f>>6][f&63]
			}
			dst = append(dst, v)
		}
	}
	return dst
}
