package kernel

// Bins is 64 complex values with the real and imaginary parts apart. As a
// spectrum, index i is subcarrier i-32.
type Bins struct{ Re, Im [64]float32 }

// At returns value i.
func (b *Bins) At(i int) complex64 { return complex(b.Re[i], b.Im[i]) }

// Set sets value i.
func (b *Bins) Set(i int, v complex64) { b.Re[i], b.Im[i] = real(v), imag(v) }

// Soft is a scaled log-likelihood ratio from -127 to 127. Positive means 1,
// and 0 is an erasure.
type Soft int8

// SoftSymbol is the soft bits of one OFDM symbol: [b][i] is bit b of the
// constellation point in bin i, with bins as in Bins.
type SoftSymbol [6][64]Soft

// Labels is the constellation points of one OFDM symbol: bit b of [i] is bit b
// of the point in bin i, with bins as in Bins.
type Labels [64]uint8
