// Package measure tests a transmitter against the limits of 802.11a-1999, 17.3.9:
// modulation error, spectral mask, flatness, centre leakage, and the errors of
// its carrier and its clock.
//
// An Analyzer takes the frames that a phy.Receiver found with Detail set, and a
// Spectrum takes the samples at the recording's own rate.
package measure

import (
	"math"

	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// What 17.3.9.7 asks of the test frames.
const (
	enoughFrames  = 20
	enoughSymbols = 16
)

// floor keeps a perfect signal's figures finite, at -150 dB.
const floor = 1e-15

func decibels(ratio float64) float64 { return decibel.Of(max(ratio, floor)) }

// Analyzer gathers the frames of one transmitter, in constant memory. The zero
// value is for a 20 MHz channel at an unknown frequency.
type Analyzer struct {
	Width     phy.Width
	CarrierHz float64 // the channel's nominal centre; 0 if unknown

	meter   frameMeter
	frames  int
	symbols int
	// long and short are the frames with and without enough symbols.
	long, short [phy.Rate54 + 1]evmSum

	// Sums over frames. Each frame's response and leakage are shares of its power.
	response, errors [52]float64
	leakage, dc      float64
	powerDBFS        float64
	carrier          float64 // weighted by symbols
	clock, weight    float64
}

type evmSum struct {
	frames int
	rms    float64
}

// Add measures a frame, whether or not its FCS is good. It reports false for one
// that it cannot use: cut off, not 802.11a, or with no Waveform.
func (a *Analyzer) Add(f *phy.Frame) bool {
	m := &a.meter
	if f.Status != phy.OK && f.Status != phy.BadFCS || !f.Rate.Valid() || len(f.Waveform) < dataStart+ofdm.Size {
		return false
	}
	symbols := SymbolsSent(f)
	if symbols < f.Rate.Symbols(f.Length) {
		symbols-- // the last may be only partly there
	}
	if symbols < 1 || !m.measure(f, symbols, a.Width.SampleRate()) {
		return false
	}
	sum := &a.long[f.Rate]
	if symbols < enoughSymbols {
		sum = &a.short[f.Rate]
	}
	*sum = evmSum{sum.frames + 1, sum.rms + math.Sqrt(m.errorPower)}

	leak, total := power(m.response.At(ofdm.Centre)), 0.0
	for _, i := range ofdm.UsedBins {
		total += power(m.response.At(i))
	}
	for k, i := range ofdm.UsedBins {
		a.response[k] += power(m.response.At(i)) / total
		a.errors[k] += float64(m.slicer.Error[i])
	}
	a.frames, a.symbols = a.frames+1, a.symbols+symbols
	a.leakage += leak / (leak + total)
	a.dc += power(m.dc) * ofdm.Size * ofdm.Size / total
	a.powerDBFS += f.PowerDBFS
	a.carrier += m.carrier * float64(symbols)
	a.clock, a.weight = a.clock+m.clock*m.clockWeight, a.weight+m.clockWeight
	return true
}

// Frames returns the number of frames measured.
func (a *Analyzer) Frames() int { return a.frames }

// Response returns the mean energy of subcarriers -26..-1 and 1..26, in dB against
// the mean of ±1..16 (17.3.9.6.2).
func (a *Analyzer) Response() (dB [52]float64) {
	var inner float64
	for _, energy := range a.response[26-innerSubcarriers : 26+innerSubcarriers] {
		inner += energy / (2 * innerSubcarriers)
	}
	for k, energy := range a.response {
		dB[k] = decibels(energy / inner)
	}
	return dB
}

// EVMBySubcarrier returns the error power of each of those subcarriers over all
// symbols, in dB against the constellation's.
func (a *Analyzer) EVMBySubcarrier() (dB [52]float64) {
	for k, sum := range a.errors {
		dB[k] = decibels(sum / float64(a.symbols))
	}
	return dB
}

// Density returns the spectrum of the stretches that are about as loud as the
// frames or louder, so that idle time does not dilute it. With no frames it
// returns that of the whole stream.
func (a *Analyzer) Density(s *Spectrum) Density {
	if a.frames == 0 {
		return s.Density(math.Inf(-1))
	}
	return s.Density(a.powerDBFS/float64(a.frames) - 6)
}
