package equalize

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Training is what a preamble (17.3.3) tells about its frame.
type Training struct {
	estimator Estimator
	dc        complex64
	gain      float32
	advance   int // see profile.advance

	measured ofdm.Bins // the mean of the long training symbols
	response response
	noise    noise
	// The carrier is in turns and the clock in samples of delay. Both are at
	// the middle of the last window, and times count from the frame's start.
	carrier, clock ramp
	time           int
}

// The windows of the training fields, from the frame's start.
const (
	longAdvance = 12
	longAt      = 192 - longAdvance
	longMiddle  = longAt + ofdm.Size // between the two symbols: the time of phase 0
	shortDelay  = 8
	shortAt     = 32 - shortDelay
)

// clockDoubt is the standard deviation of a sample clock's error, before the
// frame has told any of it.
const clockDoubt = 60e-6

// Train sets t from the preamble p, which s holds. It reports false if the
// samples are not finite.
func (e *Equalizer) Train(t *Training, s acquire.Stream, p acquire.Preamble, estimator Estimator) bool {
	*t = Training{estimator: estimator, dc: p.DC, time: longMiddle}
	t.gain = float32(1 / (ofdm.Size * math.Sqrt(float64(p.Power))))
	t.carrier.rate, t.clock.rateVar = p.Frequency, clockDoubt*clockDoubt
	e.open(t, s, p.Start)

	var first, second, short ofdm.Bins
	e.trainingPair(&first, &short, shortAt, shortDelay)
	kernel.AddScaled(&first, &first, -1, &short)
	heard := shortNoise(&first, &short)
	kernel.AddScaled(&short, &short, 0.5, &first)
	e.trainingPair(&first, &second, longAt, longAdvance)
	t.measureNoise(&first, &second, heard)
	if t.noise.loud {
		// A tone pulls the carrier offset, and that error passes for noise.
		trust := t.noise.trust()
		kernel.Weigh(&first, &first, &trust)
		t.carrier.rate += ofdm.Turns(kernel.Dot(&second, &first)) / ofdm.Size
		e.open(t, s, p.Start)
		e.trainingPair(&first, &second, longAt, longAdvance)
		t.measureNoise(&first, &second, heard)
	}
	kernel.AddScaled(&first, &first, 1, &second)
	kernel.Weigh(&t.measured, &first, &halfLongTraining)
	if power := energyOf(&t.measured) + t.noise.floor; !(power < math.MaxFloat32) {
		return false
	}

	profile := t.response.fit(&t.measured, &t.noise, 2)
	t.advance = profile.advance()
	if estimator == LeastSquares {
		t.response.bins, t.response.share = t.measured, 1
	}
	t.startTrackers(&short, p.Frequency)
	return true
}

var halfLongTraining = func() (w kernel.Plane) {
	for i, x := range ofdm.LongTraining.Re {
		w[i] = x / 2
	}
	return w
}()

// trainingPair takes the spectra of two adjacent windows of a training field.
func (e *Equalizer) trainingPair(first, second *ofdm.Bins, at int, delay float32) {
	for _, dst := range [...]*ofdm.Bins{first, second} {
		phase := e.training.carrier.rate * float64(at+ofdm.Size/2-longMiddle)
		e.demodulator.Spectrum(dst, ofdm.Window{At: e.start + at, Phase: phase, Delay: delay})
		at += ofdm.Size
	}
}

// shortNoise returns a squared error for each subcarrier, from the second
// window of the short training field and its difference from the first. Most
// subcarriers are empty there, so a tone shows at any frequency.
func shortNoise(difference, second *ofdm.Bins) (heard kernel.Plane) {
	kernel.Power(&heard, second)
	var empty float32
	for i := ofdm.Centre - 24; i <= ofdm.Centre+24; i += 4 {
		// The start of the field is often damaged, so a large difference counts
		// only when a neighbour bears it out.
		empty = max(heard[i-1], heard[i+1])
		heard[i] = min(ofdm.Norm(difference.At(i))/2, 4*empty)
	}
	return heard
}

func (t *Training) measureNoise(first, second *ofdm.Bins, heard kernel.Plane) {
	var difference ofdm.Bins
	var clean kernel.Plane
	kernel.AddScaled(&difference, first, -1, second)
	kernel.Power(&clean, &difference)
	for i := range clean {
		clean[i] /= 2
		heard[i] = (heard[i] + clean[i]) / 2
	}
	t.noise = noise{}
	t.noise.start(&heard, &clean)
}

// startTrackers sets the doubts of the clock and the carrier, and narrows the
// carrier's with the phase of the short training field, whose two windows' mean
// was taken at the frequency tuned.
func (t *Training) startTrackers(short *ofdm.Bins, tuned float64) {
	const (
		baseline = longAt - shortAt
		// settling is the variance, in turns², of the phase that a transmitter
		// may wander as it starts.
		settling = 1e-4
	)
	trust := t.noise.trust()
	var expected ofdm.Bins
	kernel.Multiply(&expected, &t.response.bins, &ofdm.ShortTraining)
	kernel.Weigh(short, short, &trust)
	snr := float64(t.response.smoother.power / t.noise.floor)
	// The variance, in turns², of the phase of one symbol.
	variance := 1 / (2 * float64(used) * snr * tau * tau)

	// The timing is as doubtful as the slope of the response's phase.
	const meanSquareSubcarrier = 238.5
	t.clock.valueVar = variance / 2 * ofdm.Size * ofdm.Size / meanSquareSubcarrier

	c := &t.carrier
	c.valueVar = variance / 2
	c.rateVar = (2*variance*(1+0.5/snr) + phaseNoise) / (ofdm.Size * ofdm.Size)
	miss := tuned - ofdm.Turns(kernel.Dot(short, &expected))/baseline - c.rate
	doubt := c.rateVar + (variance+settling)/(baseline*baseline)
	if miss*miss < 16*doubt {
		gain := c.rateVar / doubt
		c.rate += gain * miss
		c.rateVar *= 1 - gain
	}
}

// Reach returns the number of samples, from the frame's start, that the
// windows of this many DATA symbols can need.
func (t *Training) Reach(symbols int) int {
	end := ofdm.PreambleLen + (1+symbols)*ofdm.SymbolLen
	return end + max(end/6000+1-t.advance, 0)
}
