package equalize

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

const tau = 2 * math.Pi

// The variances of one symbol's random steps.
const (
	phaseNoise     = 6e-4 / (tau * tau) // in turns²: a linewidth of 25 Hz
	frequencyNoise = 1e-12              // 20 Hz
	timingNoise    = 1e-7               // in samples²
)

// SoftScale is the soft value of a log-likelihood ratio of 1. A frame that is
// strong throughout has a smaller scale, so that its weak subcarriers do not
// saturate with the others.
const SoftScale = 6

// pilotsOnly holds the known points of a symbol, by the polarity of its pilots.
var pilotsOnly = func() (known [2]ofdm.Bins) {
	for p, value := range ofdm.Pilots(0) {
		known[0].Re[ofdm.PilotBins[p]], known[1].Re[ofdm.PilotBins[p]] = value, -value
	}
	return known
}()

func pilotsOf(symbol int) *ofdm.Bins {
	if ofdm.Pilots(symbol)[0] > 0 {
		return &pilotsOnly[0]
	}
	return &pilotsOnly[1]
}

// advance moves the trackers to a symbol, where SIGNAL is 0, and takes its
// spectrum.
func (e *Equalizer) advance(symbol int) {
	at := ofdm.PreambleLen + symbol*ofdm.SymbolLen + ofdm.Guard - e.training.advance
	dt := float64(at + ofdm.Size/2 - e.time)
	e.time = at + ofdm.Size/2
	e.carrier.predict(dt, phaseNoise, frequencyNoise)
	e.clock.predict(dt, timingNoise, 0)

	// The window follows the clock by whole samples. Under a branch, the FFT need
	// not wait for the last symbol's decisions.
	if math.Abs(e.clock.value-e.slip) > 0.5 {
		e.slip = math.Floor(e.clock.value + 0.5)
	}
	slip := e.slip
	e.at = e.start + at + int(slip)
	e.demodulator.Transform(&e.spectrum, e.demodulator.Cut(e.at), e.demodulator.DC)
	e.turn = ofdm.Phasor(-e.carrier.value - e.carrier.rate*slip)

	// The window's delay goes into the slicer's inverse, but for a remainder
	// small enough to be taken as a straight line.
	const mostSkewed = 0.01 // samples
	s, delay := &e.slicer, float32(float64(e.training.advance)+e.clock.value-slip)
	if rest := delay - e.tilt; rest > mostSkewed || rest < -mostSkewed {
		kernel.Tilt(&s.Inverse, &s.Inverse, 0, rest/ofdm.Size)
		e.tilt = delay
	}
	s.Skew = (delay - e.tilt) * (tau / ofdm.Size)
	if e.image != 0 {
		var mirror ofdm.Bins
		e.mirror(&mirror)
		kernel.AddScaled(&e.spectrum, &e.spectrum, -e.image, &mirror)
	}
}

// followPilots corrects the carrier, and the turn that undoes it, by the symbol's
// pilots (17.3.5.8). It reports false for a symbol that holds samples which are
// not finite, or absurdly large.
func (e *Equalizer) followPilots(known *ofdm.Bins) bool {
	s, y := &e.slicer, &e.spectrum
	var sum complex64
	for _, bin := range &ofdm.PilotBins {
		i := bin & (ofdm.Size - 1)
		w := s.Weight[i] * known.Re[i]
		sum += ofdm.Times(ofdm.Times(y.At(i), s.Inverse.At(i)), complex(w, w*s.Skew*float32(i-ofdm.Centre)))
	}
	sum = ofdm.Times(sum, e.turn)
	re, im := real(sum), imag(sum)
	if !(ofdm.Norm(y.At(ofdm.PilotBins[0]))+ofdm.Norm(y.At(ofdm.PilotBins[2])) < 1e4) {
		return false
	}
	weight := float64(e.precision.pilots)
	precision, weighted := 2*tau*tau*weight, 2*tau*float64(im)
	if weight > 20 && re < 3*float32(math.Abs(float64(im))) {
		// The angle is too wide for its sine, and may be a jump.
		miss := ofdm.Turns(sum)
		if miss*miss > 25*(e.carrier.valueVar+1/precision) {
			e.carrier.valueVar += miss * miss
		}
		weighted = miss * precision
	}
	change := e.carrier.correct(weighted, precision)
	e.channel.noise.absorbed += float32(precision*e.carrier.valueVar) / 2
	e.turn = ofdm.Times(e.turn, nudge(-change))
	return true
}

// decide slices the symbol and lets the decisions correct the carrier and the
// clock. It returns the turn that the slicer's points still need, and the
// symbol's weight, which is under 1 if it is noisier than the frame.
func (e *Equalizer) decide(known *ofdm.Bins) (rest complex64, weight float32) {
	m := kernel.Decide(&e.slicer, &e.spectrum, e.turn, known)
	const usualMisfit = 1.6 * float32(used)
	if weight = 1; m.Weighted > usualMisfit {
		weight = usualMisfit / m.Weighted
	}
	sharpness := 2 * float64(weight)
	change := e.carrier.correct(sharpness*tau*float64(m.Phase), sharpness*tau*tau*float64(m.Trusted*e.precision.reliability))
	e.channel.misturn += float32(tau * tau * change * change)
	const perSample = tau / ofdm.Size // the phase slope of one sample of delay
	e.clock.correct(-sharpness*perSample*float64(m.Slope), sharpness*perSample*perSample*float64(e.precision.slope))
	return nudge(-change), weight
}

// demap writes the soft bits of the slicer's points (17.3.5.7).
func (e *Equalizer) demap(dst *kernel.SoftSymbol, turn complex64, weight float32) {
	s := &e.slicer
	// A point at distance x from a boundary has the ratio 2·Step·x·Weight.
	scale := 2 * s.Step * SoftScale * weight
	if most := 2 * 127 * s.PerStep / e.precision.weight; scale > most {
		scale = most
	}
	kernel.Demap(dst, &s.Points, turn, &s.Weight, scale, s.Step, e.bits)
}

// nudge is ofdm.Phasor, but quicker still for the small angles of a tracker in
// lock.
func nudge(turns float64) complex64 {
	x := float32(tau * turns)
	if x*x > 0.01 {
		return ofdm.Phasor(turns)
	}
	return complex(1-x*x/2, x)
}
