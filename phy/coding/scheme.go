// Package coding is the bit level of the 802.11a PHY: scrambler, convolutional
// code, puncturing, interleaver and Viterbi decoder (802.11a-1999, 17.3.5).
//
// Bits are packed into bytes least significant first, the order in which they
// are sent.
package coding

import "github.com/dot11a/dot11a/internal/kernel"

// Soft is a scaled log-likelihood ratio from -127 to 127. Positive means 1,
// and 0 is an erasure.
type Soft = kernel.Soft

// SoftSymbol is the soft bits of one OFDM symbol: [b][i] is bit b of the
// constellation point on subcarrier i-32.
type SoftSymbol = kernel.SoftSymbol

// Labels is the constellation points of one OFDM symbol: bit b of [i] is bit b
// of the point on subcarrier i-32.
type Labels = kernel.Labels

// CodeRate is the rate of the convolutional code after puncturing.
type CodeRate uint8

// The code rates of 17.3.5.5.
const (
	Half CodeRate = iota
	TwoThirds
	ThreeQuarters
)

// Pattern returns one period of the puncturing: which of the encoder's outputs
// A0 B0 A1 B1 ... are sent (Figure 115).
func (r CodeRate) Pattern() []bool {
	switch r {
	case TwoThirds:
		return []bool{true, true, true, false}
	case ThreeQuarters:
		return []bool{true, true, true, false, false, true}
	}
	return []bool{true, true}
}

// Scheme is a modulation and a code rate (Table 78).
type Scheme struct {
	Bits int // coded bits per subcarrier: 1, 2, 4 or 6
	Code CodeRate
}

// CodedBits returns the number of coded bits in an OFDM symbol.
func (s Scheme) CodedBits() int { return 48 * s.Bits }

// DataBits returns the number of data bits in an OFDM symbol.
func (s Scheme) DataBits() int { return s.CodedBits() * (int(s.Code) + 1) / (int(s.Code) + 2) }

// Interleave returns the position, within its symbol, to which the interleaver
// moves coded bit k (17.3.5.6).
func (s Scheme) Interleave(k int) int {
	n, group := s.CodedBits(), max(s.Bits/2, 1)
	i := n/16*(k%16) + k/16
	return group*(i/group) + (i+n-16*i/n)%group
}
