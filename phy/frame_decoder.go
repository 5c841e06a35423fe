package phy

import (
	"slices"

	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/equalize"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// frameDecoder is the receiver's second stage: channel tracking and demapping,
// then the Viterbi decoder and the descrambler. They share a goroutine because
// the second pass goes back and forth between them.
type frameDecoder struct {
	receiver  *Receiver
	equalizer equalize.Equalizer
	bits      bitDecoder
	reencoder reencoder
	plain     []byte
}

// spareSamples is how much of a symbol's end may be missing for it to be worth
// demapping.
const spareSamples = 24

// phantomSNR is the SNR, in dB, under which the symbols after a faint preamble
// show that there was no frame. Nothing decodes within 2 dB of it.
const phantomSNR = -5

// decode appends the burst's frame to frames, unless it proves not to be one.
func (d *frameDecoder) decode(frames []Frame, b *burst) []Frame {
	f := Frame{Sample: max(b.start, 0), Rate: b.rate, Length: b.length}
	duration := b.rate.Samples(b.length)
	arrived := int(b.samples.End() - b.start)
	symbols := min(max((arrived+spareSamples-ofdm.PreambleLen)/ofdm.SymbolLen-1, 0), b.rate.Symbols(b.length))

	d.equalizer.Open(&b.training, b.samples, b.start)
	likelyNewer, newer := false, b.length == 0
	if b.rate == Rate6 && symbols >= 2 {
		likelyNewer, newer = d.equalizer.Quadrature()
	}
	if !newer {
		d.decodeData(&f, symbols)
		likelyNewer = f.Status != OK && (likelyNewer || d.repeatsSignal(&f))
	}
	switch {
	case newer || likelyNewer:
		f.Status, f.PSDU, f.ScramblerSeed, f.Points = NotLegacy, nil, 0, nil
		d.equalizer.Open(&b.training, b.samples, b.start)
	case f.Status == OK:
	case len(f.PSDU) == f.Length && d.secondPass(&f):
		f.Status, f.Repaired = OK, true
	case b.overtaken > mostOvertaken:
		f.PSDU = append(f.PSDU, make([]byte, f.Length-len(f.PSDU))...)
	case arrived < duration-3-duration/6000: // timing and the clock may be off by that much
		f.Status = Truncated
	}
	d.describe(&f)
	if b.faint && f.Status != OK && f.SNRdB < phantomSNR {
		d.receiver.counters.badSignal.Add(1)
		return frames
	}
	if d.receiver.config.Detail {
		f.Waveform = slices.Clone(b.samples.Slice(b.start, b.start+int64(duration)).Samples)
	}
	return append(frames, f)
}

// decodeData decodes the DATA symbols that arrived, and sets the status OK or
// BadFCS.
func (d *frameDecoder) decodeData(f *Frame, symbols int) {
	scheme := f.Rate.Scheme()
	if d.receiver.config.Detail {
		f.Points = make([]complex64, 0, symbols*len(ofdm.DataBins))
	}
	f.Points = d.equalizer.Demap(d.bits.symbols(symbols), scheme.Bits, f.Points)

	f.Status = BadFCS
	whole := symbols == f.Rate.Symbols(f.Length)
	if !whole {
		if n := (symbols*scheme.DataBits() - serviceBits - tailBits) / 8; n > 0 {
			d.bits.load(f.Rate, symbols*scheme.DataBits())
			f.PSDU = make([]byte, n)
			d.descramble(f, d.bits.likeliest(false))
		}
		return
	}
	f.PSDU = make([]byte, f.Length)
	d.loadData(f)
	if d.accept(f, d.bits.likeliest(true)) {
		f.Status = OK
	}
}

// repeatsSignal reports whether the first DATA symbol is the SIGNAL field again,
// which marks 802.11ax.
func (d *frameDecoder) repeatsSignal(f *Frame) bool {
	if f.Rate != Rate6 || len(d.bits.softSymbols) == 0 {
		return false
	}
	field := signalField(f.Rate, f.Length)
	labels, soft, differ := &d.reencoder.labelsOf(field[:], Rate6, 1)[0], &d.bits.softSymbols[0][0], 0
	for _, i := range &ofdm.DataBins {
		if soft[i] == 0 || soft[i] > 0 != (labels[i] == 1) {
			differ++
		}
	}
	return differ <= 4 // room for noise: another symbol differs in about 24
}

// loadData deinterleaves a whole DATA field, up to the end of its tail.
func (d *frameDecoder) loadData(f *Frame) {
	d.bits.load(f.Rate, serviceBits+8*f.Length+tailBits)
}

// accept descrambles bits into the frame, and checks its FCS.
func (d *frameDecoder) accept(f *Frame, bits []byte) bool {
	d.descramble(f, bits)
	return ValidFCS(f.PSDU)
}

// descramble fills the frame's PSDU from a DATA field (17.3.5.4).
func (d *frameDecoder) descramble(f *Frame, bits []byte) {
	n := serviceBits/8 + len(f.PSDU)
	d.plain = slices.Grow(d.plain[:0], n)[:n]
	f.ScramblerSeed = coding.SeedOf(bits[0])
	coding.Scramble(d.plain, bits[:n], f.ScramblerSeed)
	copy(f.PSDU, d.plain[serviceBits/8:])
}

// describe sets the frame's measurements.
func (d *frameDecoder) describe(f *Frame) {
	q := d.equalizer.Quality()
	f.SNRdB, f.EVMdB, f.PowerDBFS = decibels(q.SNR), decibels(q.EVM), decibels(q.Power)
	f.CFOHz = q.Frequency * d.receiver.config.Width.SampleRate()
	f.ClockPPM = q.Clock * 1e6
	f.Channel = q.Channel
}

// decibels returns a power ratio in dB, which is finite even for 0.
func decibels(ratio float64) float64 { return decibel.Of(max(ratio, 1e-40)) }
