// Package acquire finds 802.11a preambles in a stream of samples, with their
// timing, carrier offset and DC (802.11a-1999, 17.3.3).
//
// The short training field repeats every 16 samples, so the autocorrelation at
// that lag nominates candidates. Each block of 16 is normalised alone, so that
// neither the level nor a stronger frame just before matters. The threshold
// is low enough for frames under the noise, and so passes much noise too. Each
// candidate must then show the long training field, received through a short
// impulse response.
package acquire

import (
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Preamble is a preamble that was found.
type Preamble struct {
	Start     int64     // the index of its first sample, by the first strong path
	Frequency float64   // the carrier offset, in turns per sample
	DC        complex64 // the radio's offset
	Power     float32   // of the long training field, noise included
	// Corrects marks a better reading of the preamble last passed to Occupy.
	Corrects bool
	// Horizon is the index up to which the detector may have read. Short of the
	// stream's end, the samples up to it are at hand and hold the SIGNAL field.
	Horizon int64

	evidence float64 // see fit
}

// Faint reports whether the long training field is only partly there. That is
// a frame near the noise, or else the single training symbol inside an 802.11n
// burst, or a field taken a symbol too early.
func (p Preamble) Faint() bool { return p.evidence < 65 }

const (
	block = kernel.LagBlock
	// span is the number of blocks under one window of the autocorrelation.
	span = kernel.LagWindow + 1
	// A window is compared with the one this many blocks earlier, which lies
	// before the frame, and with this many that follow it.
	background, rivals = span + 1, 5
	// Samples that are needed before and after the end of a window.
	lookback, lookahead = (background + span) * block, 320
	// farthest is how far the long training field can move a candidate's start.
	farthest = 2 * size
	// chunk is the number of windows computed at a time.
	chunk = 512
)

// A threshold is what a preamble must reach.
type threshold struct {
	correlation float32 // squared; noise passes with probability exp(-120·correlation)
	evidence    float64 // see fit
}

var (
	quiet = threshold{0.24 * 0.24, 20}
	// busy holds while a frame is on the air. Its symbols fool the
	// autocorrelation more often than noise does, 802.11n repeats part of the
	// preamble, and only a strong newcomer can be decoded anyway.
	busy = threshold{0.38 * 0.38, 42}
)

// loudTone is the squared correlation of a tone that could cancel a preamble's.
const loudTone = 0.5

// Detector finds the preambles of one stream, in order. What it finds does not
// depend on how the samples arrive. The zero value is ready for use.
type Detector struct {
	next int64 // the next window to test; window w ends at sample w·block

	first   int64 // the number of windows[0]
	windows []kernel.Lag
	store   [chunk + background]kernel.Lag
	lags    [chunk + background + span]kernel.Lag // windows[i] covers lags[i:i+LagWindow]

	busyUntil int64
	busy      Preamble // of the frame that lasts until then

	demodulator ofdm.Demodulator
}

// Reset prepares the detector for a new stream, and lets go of the last.
func (d *Detector) Reset() {
	d.demodulator.Samples = nil
	d.next, d.windows, d.busyUntil = 0, nil, 0
}

// Oldest returns the index of the first sample that the detector still needs.
// No preamble that is yet to be found starts before it.
func (d *Detector) Oldest() int64 { return max(d.next*block-lookback-farthest, 0) }

// Occupy tells the detector that p, the last preamble, begins a frame of this
// many samples.
func (d *Detector) Occupy(p Preamble, samples int) {
	d.busy, d.busyUntil = p, p.Start+int64(samples)
	if !p.Faint() {
		d.next = max(d.next, (p.Start+ofdm.PreambleLen-ofdm.Size/2)/block)
	}
}

// Next returns the next preamble, or false when it needs more samples. The
// stream must begin at or before Oldest.
func (d *Detector) Next(s Stream) (Preamble, bool) {
	last := (s.End() - lookahead) / block
	if s.Ended {
		last = (s.End() - ofdm.PreambleLen/2 - ofdm.Size) / block
	}
	d.next = max(d.next, span)
	for d.next <= last {
		if d.next+rivals >= d.first+int64(len(d.windows)) || d.windows == nil {
			d.correlate(s)
		}
		i, stop := int(d.next-d.first), min(int(last-d.first)+1, len(d.windows)-rivals)
		for i < stop && !(d.windows[i].Score > quiet.correlation || d.windows[i-background].Score > loudTone) {
			i++
		}
		d.next = d.first + int64(i)
		if i == stop {
			continue
		}
		if p, ok := d.test(s, i); ok {
			return p, true
		}
	}
	return Preamble{}, false
}

// correlate computes the windows around d.next.
func (d *Detector) correlate(s Stream) {
	d.first = d.next - background
	from := max(d.first, span)
	n := int(min(s.End()/block-from+1, chunk)) &^ 3
	before := int(from - d.first)
	lags := d.lags[before:][:n+kernel.LagWindow-1]
	kernel.Lags(lags, s.Samples[(from-span)*block-s.First:])
	d.windows = d.store[:before+n]
	clear(d.windows[:before])
	kernel.Windows(d.windows[before:], lags)
}
