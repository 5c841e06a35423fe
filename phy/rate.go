package phy

import (
	"fmt"
	"slices"

	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// MaxLength is the length of the longest PSDU, in bytes.
const MaxLength = 4095

// The bits of the DATA field before and after the PSDU (17.3.5.1-2).
const (
	serviceBits = 16
	tailBits    = 6
)

// Width is a channel width in MHz: 20, or 10 or 5 for half and quarter
// clocking. Zero means 20.
type Width int

// SampleRate returns the rate, in Hz, at which the PHY runs at this width.
func (w Width) SampleRate() float64 {
	if w == 0 {
		return 20e6
	}
	return float64(w) * 1e6
}

// Validate returns an error unless the standard has this width.
func (w Width) Validate() error {
	if w != 0 && w != 20 && w != 10 && w != 5 {
		return fmt.Errorf("width %d MHz: the widths are 20, 10 and 5", w)
	}
	return nil
}

// Rate is a modulation and code rate, named by its Mb/s in a 20 MHz channel.
type Rate uint8

// The rates of Table 78.
const (
	Rate6  Rate = 6
	Rate9  Rate = 9
	Rate12 Rate = 12
	Rate18 Rate = 18
	Rate24 Rate = 24
	Rate36 Rate = 36
	Rate48 Rate = 48
	Rate54 Rate = 54
)

// rateTable holds each rate's scheme, and its RATE bits with R1 in bit 0
// (Table 80).
var rateTable = [256]struct {
	scheme coding.Scheme
	code   uint8
}{
	Rate6:  {coding.Scheme{Bits: 1, Code: coding.Half}, 0b1011},
	Rate9:  {coding.Scheme{Bits: 1, Code: coding.ThreeQuarters}, 0b1111},
	Rate12: {coding.Scheme{Bits: 2, Code: coding.Half}, 0b1010},
	Rate18: {coding.Scheme{Bits: 2, Code: coding.ThreeQuarters}, 0b1110},
	Rate24: {coding.Scheme{Bits: 4, Code: coding.Half}, 0b1001},
	Rate36: {coding.Scheme{Bits: 4, Code: coding.ThreeQuarters}, 0b1101},
	Rate48: {coding.Scheme{Bits: 6, Code: coding.TwoThirds}, 0b1000},
	Rate54: {coding.Scheme{Bits: 6, Code: coding.ThreeQuarters}, 0b1100},
}

// Rates returns the eight rates, slowest first.
func Rates() []Rate {
	return []Rate{Rate6, Rate9, Rate12, Rate18, Rate24, Rate36, Rate48, Rate54}
}

// ParseRate returns the rate that carries mbps at width w.
func ParseRate(mbps float64, w Width) (Rate, error) {
	var names []float64
	for _, r := range Rates() {
		names = append(names, r.Mbps(w))
	}
	if i := slices.Index(names, mbps); i >= 0 {
		return Rates()[i], nil
	}
	return 0, fmt.Errorf("rate %g Mb/s: the rates at %g MHz are %v", mbps, w.SampleRate()/1e6, names)
}

// Valid reports whether r is one of the eight rates.
func (r Rate) Valid() bool { return rateTable[r].code != 0 }

// Mbps returns the data rate at width w.
func (r Rate) Mbps(w Width) float64 { return float64(r) * w.SampleRate() / 20e6 }

// Scheme returns the rate's modulation and code rate.
func (r Rate) Scheme() coding.Scheme { return rateTable[r].scheme }

// Symbols returns the number of DATA symbols that carry a PSDU of length bytes
// (17.3.5.3). The rate must be valid.
func (r Rate) Symbols(length int) int {
	n := r.Scheme().DataBits()
	return (serviceBits + 8*length + tailBits + n - 1) / n
}

// Samples returns the duration, in samples, of a frame with a PSDU of length
// bytes: preamble, SIGNAL and DATA. The rate must be valid.
func (r Rate) Samples(length int) int {
	return ofdm.PreambleLen + ofdm.SymbolLen*(1+r.Symbols(length))
}
