package ofdm

import "math"

// The spectra of the training fields (17.3.3, equations 6 and 8). Each has the
// power of a data symbol, 52.
var (
	ShortTraining = training("00+000-000+000-000-000+0000000-000-000+000+000+000+00",
		complex(1, 1)*complex(float32(math.Sqrt(13.0/6)), 0))
	LongTraining = training("++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++", 1)
)

// training returns the spectrum with these signs on subcarriers -26 to 26.
func training(signs string, value complex64) (b Bins) {
	for i, sign := range signs {
		switch sign {
		case '+':
			b.Set(Centre-26+i, value)
		case '-':
			b.Set(Centre-26+i, -value)
		}
	}
	return b
}

// polarity is the scrambler's sequence from the all-ones state, with 1 for a
// zero and -1 for a one (17.3.5.9, equation 25).
var polarity = func() (p [127]float32) {
	state := 0x7f
	for i := range p {
		bit := (state>>6 ^ state>>3) & 1
		state = (state<<1 | bit) & 0x7f
		p[i] = float32(1 - 2*bit)
	}
	return p
}()

// Pilots returns the values on PilotBins in a frame's symbol, where SIGNAL is
// symbol 0 (17.3.5.9).
func Pilots(symbol int) [4]float32 {
	p := polarity[symbol%len(polarity)]
	return [4]float32{p, p, p, -p}
}

var scales = [...]float32{1: 1, 2: 1 / math.Sqrt2, 4: float32(1 / math.Sqrt(10)), 6: float32(1 / math.Sqrt(42))}

// Scale returns K_MOD, which brings the odd-integer grid of the constellation
// with 1, 2, 4 or 6 bits a point to a mean power of 1 (Table 81).
func Scale(bits int) float32 { return scales[bits] }
