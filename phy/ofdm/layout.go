// Package ofdm is the symbol level of the 802.11a PHY: mapper, pilots, FFT,
// cyclic prefix, window and preamble (802.11a-1999, 17.3.3 and 17.3.5.7-9).
package ofdm

import "github.com/dot11a/dot11a/internal/kernel"

// Lengths in samples, at one sample per hertz of channel width (Table 79).
const (
	Size        = 64  // the FFT
	Guard       = 16  // the cyclic prefix
	SymbolLen   = 80  // a symbol with its prefix
	PreambleLen = 320 // the short and the long training field
)

// Centre is the bin of subcarrier 0.
const Centre = Size / 2

// Bins is one symbol's spectrum. Index i is subcarrier i-Centre.
type Bins = kernel.Bins

// The bins in use, each list in rising order.
var (
	PilotBins          = [4]int{Centre - 21, Centre - 7, Centre + 7, Centre + 21}
	UsedBins, DataBins = layout()
)

func layout() (used [52]int, data [48]int) {
	u, d := used[:0], data[:0]
	for k := -26; k <= 26; k++ {
		if k == 0 {
			continue
		}
		u = append(u, Centre+k)
		if k*k != 7*7 && k*k != 21*21 {
			d = append(d, Centre+k)
		}
	}
	return [52]int(u), [48]int(d)
}
