package ofdm

import (
	"math"
	"slices"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Modulator turns labels into samples: mapper, pilots, inverse FFT, cyclic
// prefix and window. It serves one goroutine at a time.
//
// The window is that of 17.3.2.4 with a transition of 100 ns. Each field runs
// one sample past its end, its first and last samples are halved, and that last
// one, the tail, is added to the first of whatever follows.
type Modulator struct {
	spectrum Bins
	mapper   mapper
	preamble [PreambleLen + 1]complex64
	tail     complex64
}

// NewModulator returns a modulator whose output has this mean power.
func NewModulator(power float64) *Modulator {
	gain := float32(math.Sqrt(power / float64(len(UsedBins))))
	m := &Modulator{mapper: newMapper(gain)}
	const field = PreambleLen / 2
	// The long field starts with a guard of half a period (17.3.3).
	for f, spectrum := range []*Bins{&ShortTraining, &LongTraining} {
		var period [Size]complex64
		kernel.Inverse(&period, spectrum)
		for n := range field + 1 {
			x := period[(n+f*Size/2)%Size] * complex(gain, 0)
			if n%field == 0 {
				x = half(x)
			}
			m.preamble[f*field+n] += x
		}
	}
	return m
}

func half(x complex64) complex64 { return complex(real(x)/2, imag(x)/2) }

// Preamble appends the two training fields to dst.
func (m *Modulator) Preamble(dst []complex64) []complex64 {
	dst = append(dst, m.preamble[:PreambleLen]...)
	dst[len(dst)-PreambleLen] += m.tail
	m.tail = m.preamble[PreambleLen]
	return dst
}

// Symbols appends a symbol to dst for each of labels. The first is the frame's
// symbol number first, where SIGNAL is 0.
func (m *Modulator) Symbols(dst []complex64, labels []Labels, bits, first int) []complex64 {
	n := len(dst)
	dst = slices.Grow(dst, len(labels)*SymbolLen)[:n+len(labels)*SymbolLen]
	for i := range labels {
		out := (*[SymbolLen]complex64)(dst[n+i*SymbolLen:])
		m.mapper.apply(&m.spectrum, &labels[i], bits, first+i)
		kernel.Inverse((*[Size]complex64)(out[Guard:]), &m.spectrum)
		copy(out[:Guard], out[Size:])
		out[0], m.tail = half(out[Size])+m.tail, half(out[Guard])
	}
	return dst
}

// Tail returns the sample that follows the last field, and forgets it, so that
// the next field starts from silence.
func (m *Modulator) Tail() complex64 {
	tail := m.tail
	m.tail = 0
	return tail
}
