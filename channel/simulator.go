package channel

import (
	"cmp"
	"math"
	"slices"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

// chunk is the number of samples that go through all the stages together, so
// that they stay in cache.
const chunk = 1024

// Config describes a Simulator. The zero value passes samples unchanged.
type Config struct {
	Model *Model    // nil: no multipath
	Width phy.Width // sets the sample rate
	SNRdB *float64  // nil: no noise
	// SignalDBFS is the mean power of the frames that go in, which the noise and
	// the faults are set against. nil means phy.DefaultLevel.
	SignalDBFS *float64
	FrontEnd   FrontEnd
	Seed       uint64
}

// Simulator passes one stream of samples through a channel. A path of no delay
// leaves a sample at its own index. The output depends on the settings and the
// samples alone, and not on how they are cut into blocks. A Simulator is not
// safe for concurrent use.
type Simulator struct {
	config    Config
	power     float64
	amplifier *amplifier // nil: linear
	multipath *multipath
	clock     resample.Resampler
	tuner     tuner
	rng       random.Source

	offsets Offsets
	draws   uint64 // made by Redraw
	skip    int    // samples of the multipath's lead that are still to drop

	amplified, faded, sampled []complex64
}

// Offsets is what a stream or burst drew for its oscillators.
type Offsets struct {
	CFOHz, ClockPPM float64
	Delay           float64 // the sampling phase, from 0 to 1 sample
}

// New returns a Simulator at the start of a stream, with one continuous fading
// process.
func New(c Config) (*Simulator, error) {
	if c.Model == nil {
		c.Model = &Model{Taps: []Tap{{Fixed: true, PhaseDeg: new(0.0)}}}
	}
	fading, err := NewFading(c.Model, c.Width, c.Seed)
	if err != nil {
		return nil, err
	}
	if err := firstError(
		within("snr_db", c.SNRdB, -100, 300),
		within("signal_dbfs", c.SignalDBFS, -200, 100),
		c.FrontEnd.validate(c.Width.SampleRate()),
	); err != nil {
		return nil, err
	}
	s := &Simulator{config: c, power: decibel.Power(*cmp.Or(c.SignalDBFS, new(float64(phy.DefaultLevel))))}
	s.multipath = newMultipath(fading, c.Width.SampleRate())
	if f := c.FrontEnd; f.BackoffDB != nil {
		s.amplifier = newAmplifier(s.power, *f.BackoffDB, cmp.Or(f.Smoothness, 3))
	}
	if c.SNRdB != nil {
		s.SetSNR(*c.SNRdB)
	}
	s.restart(math.MaxUint64, 0)
	return s, nil
}

// SetSNR changes the noise in the output from here on. +Inf turns it off.
func (s *Simulator) SetSNR(dB float64) {
	s.tuner.noise = float32(math.Sqrt(s.power / decibel.Power(dB)))
}

// restart begins stream number index, at a time of the fading.
func (s *Simulator) restart(index uint64, t float64) {
	f, r := &s.config.FrontEnd, s.rng.Start(s.config.Seed, streamFrontEnd, index)
	sign := func() float64 {
		if r.IntN(2) == 0 && f.RandomSign {
			return -1
		}
		return 1
	}
	crystal := sign()
	s.offsets = Offsets{crystal*f.crystalHz() + sign()*f.CFOHz, crystal*f.CrystalPPM + sign()*f.ClockPPM, r.Float64()}
	if s.offsets.ClockPPM == 0 {
		s.offsets.Delay = 0
	}
	if err := s.clock.Reset(resample.Config{InRate: 1 + s.offsets.ClockPPM/1e6, OutRate: 1, Delay: s.offsets.Delay}); err != nil {
		panic(err) // New has checked the range
	}
	s.tuner.reset(f, s.offsets.CFOHz, s.config.Width.SampleRate(), s.power, r)
	s.multipath.restart(t)
	s.multipath.echoes, s.faded, s.sampled = s.multipath.echoes[:0], s.faded[:0], s.sampled[:0]
	s.skip = s.multipath.lead
}

// Process appends to dst the output that src completes. Up to about 300 samples
// are held back until more arrive, or until Flush. dst must not overlap src.
func (s *Simulator) Process(dst, src []complex64) []complex64 {
	dst = slices.Grow(dst, len(src))
	for part := range slices.Chunk(src, chunk) {
		if s.amplifier != nil {
			s.amplified = s.amplifier.process(s.amplified[:0], part)
			part = s.amplified
		}
		s.faded = s.multipath.process(s.faded, part)
		s.sample()
		dst = s.tune(dst)
	}
	return dst
}

// sample moves faded through the receiver's clock, into sampled.
func (s *Simulator) sample() {
	n := min(s.skip, len(s.faded))
	s.sampled = s.clock.Process(s.sampled, s.faded[n:])
	s.skip, s.faded = s.skip-n, s.faded[:0]
}

// tune moves the whole blocks of sampled through the tuner, into dst.
func (s *Simulator) tune(dst []complex64) []complex64 {
	n := len(s.sampled) / tunerBlock * tunerBlock
	s.tuner.process(s.sampled[:n])
	dst = append(dst, s.sampled[:n]...)
	s.sampled = slices.Delete(s.sampled, 0, n)
	return dst
}

// Redraw gives the samples that go in from now on a fresh draw of the fading.
// Call it before each frame for independent fading. The echoes of earlier
// samples, the oscillators and the noise carry on.
func (s *Simulator) Redraw() {
	s.faded = s.multipath.finish(s.faded)
	s.multipath.fading.Draw(s.draws)
	s.multipath.restart(0)
	s.draws++
}

// Flush ends the stream, and appends the rest of its output to dst. The whole
// output is longer than the input by the model's longest delay, and longer or
// shorter by the clock offset. After it, only a Burst starts another stream.
func (s *Simulator) Flush(dst []complex64) []complex64 {
	m := s.multipath
	s.faded = append(m.finish(s.faded), m.echoes[:m.lead+m.tail]...)
	m.restart(m.start)
	m.echoes = m.echoes[:0]
	s.sample()
	s.sampled = s.clock.Flush(s.sampled)
	end := len(dst) + len(s.sampled)
	s.sampled = append(s.sampled, make([]complex64, -len(s.sampled)&(tunerBlock-1))...)
	return s.tune(dst)[:end]
}

// Burst appends to dst the whole output for src as a stream of its own. Its
// fading, noise, signs and phases are drawn from the seed and index alone.
func (s *Simulator) Burst(dst, src []complex64, index uint64) []complex64 {
	s.multipath.fading.Draw(index)
	s.restart(index, 0)
	return s.Flush(s.Process(dst, src))
}

// BurstAt is Burst through the continuous fading process, from t seconds on.
func (s *Simulator) BurstAt(dst, src []complex64, index uint64, t float64) []complex64 {
	s.multipath.fading.resume()
	s.restart(index, t)
	return s.Flush(s.Process(dst, src))
}

// Fading returns the fading in use. A draw's time starts at its first sample.
func (s *Simulator) Fading() *Fading { return s.multipath.fading }

// Offsets returns the offsets of the stream or the last burst.
func (s *Simulator) Offsets() Offsets { return s.offsets }

// Impulse returns the filter that the fading applies at a sample of the stream,
// or of the last burst or draw: taps[i] has a delay of first+i samples. taps is
// valid until the next call of any method.
func (s *Simulator) Impulse(sample int) (taps []complex64, first int) {
	m := s.multipath
	at := int64(max(sample+m.lead, 0))
	return m.impulse(at, m.state(at)), -m.lead
}
