package channel

import (
	"math"
	"math/rand/v2"

	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
)

// tunerBlock is the number of samples that a tuner takes at once: each Gaussian
// sample is two steps of phase noise.
const tunerBlock = 2 * kernel.GaussianBlock

// tuner is the receiver's faults that act on each sample alone, and the noise.
type tuner struct {
	phase, spin         kernel.Angle // the carrier offset
	jitter              float32      // RMS of a pair of phase noise steps, as an Angle
	tonePhase, toneSpin kernel.Angle
	tone, noise         float32 // RMS amplitudes
	digitiser           kernel.Digitiser
	digitise            bool

	thermal, wander kernel.Gaussian
	scratch         []complex64
	angles          []kernel.Angle
}

// reset draws the phases and the noise for a signal of a mean power.
func (t *tuner) reset(f *FrontEnd, cfoHz, rate, power float64, r *rand.Rand) {
	t.thermal.Seed(r)
	t.wander.Seed(r)
	t.phase, t.spin = kernel.Angle(r.Uint32()), kernel.Turns(cfoHz/rate)
	t.jitter = float32(math.Sqrt(2*2*math.Pi*f.LinewidthHz/rate) / (2 * math.Pi) * (1 << 32))
	t.tonePhase, t.toneSpin = kernel.Angle(r.Uint32()), kernel.Turns(f.ToneHz/rate)
	t.tone = float32(amplitude(f.ToneDBc, power))

	gain, low, high, round := 1.0, math.Inf(-1), math.Inf(1), 0.0
	if f.LevelDBFS != nil {
		gain, low, high = amplitude(f.LevelDBFS, 1/power), -1, 1
	}
	if f.Bits > 0 {
		step := math.Ldexp(1, 1-f.Bits)
		low, high, round = -1, 1-step, 1.5*(1<<23)*step
	}
	// Each branch has half of the imbalance.
	a := math.Pow(10, f.IQGainDB/40)
	sin, cos := math.Sincos(f.IQPhaseDeg * math.Pi / 360)
	dc := gain * amplitude(f.DCdBc, power)
	dcSin, dcCos := math.Sincos(2 * math.Pi * r.Float64())
	pair := func(i, q float64) [2]float32 { return [2]float32{float32(i), float32(q)} }
	t.digitiser = kernel.Digitiser{
		Direct: pair(gain*a*cos, gain/a*cos), Cross: pair(-gain*a*sin, -gain/a*sin), Offset: pair(dc*dcCos, dc*dcSin),
		Low: pair(low, low), High: pair(high, high), Round: pair(round, round),
	}
	t.digitise = low == -1 || dc != 0 || a != 1 || sin != 0
}

// amplitude returns the RMS amplitude at a level against a power, or 0 for none.
func amplitude(dB *float64, power float64) float64 {
	if dB == nil {
		return 0
	}
	return math.Sqrt(power * decibel.Power(*dB))
}

// process works in place on a multiple of tunerBlock samples.
func (t *tuner) process(x []complex64) {
	switch {
	case t.jitter > 0:
		steps := t.filled(len(x)/2, 0)
		t.wander.Add(steps, t.jitter)
		t.angles = append(t.angles[:0], make([]kernel.Angle, len(x))...)
		phase := t.phase
		for i, step := range kernel.Rails(steps) {
			t.angles[i] = phase
			phase += t.spin + kernel.Angle(int32(step))
		}
		t.phase = phase
		kernel.Turn(x, x, t.angles)
	case t.spin != 0:
		kernel.Spin(x, x, t.phase, t.spin)
		t.phase += kernel.Angle(len(x)) * t.spin
	}
	if t.tone > 0 {
		tone := t.filled(len(x), complex(t.tone, 0))
		kernel.Spin(tone, tone, t.tonePhase, t.toneSpin)
		t.tonePhase += kernel.Angle(len(x)) * t.toneSpin
		for i, v := range tone {
			x[i] += v
		}
	}
	if t.noise > 0 {
		t.thermal.Add(x, t.noise)
	}
	if t.digitise {
		t.digitiser.Apply(x)
	}
}

func (t *tuner) filled(n int, v complex64) []complex64 {
	t.scratch = append(t.scratch[:0], make([]complex64, n)...)
	if v != 0 {
		for i := range t.scratch {
			t.scratch[i] = v
		}
	}
	return t.scratch
}
