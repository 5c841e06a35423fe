// Package resample changes the sample rate of a stream of complex samples by
// any ratio, with a polyphase filter, and can move it in frequency on the way.
//
// The filter is flat over the middle 82% of the lower of the two rates, and
// takes 60 dB off whatever would fold into that band. It adds no delay: output
// n is the input at time n/OutRate. The output does not depend on how the input
// is cut into blocks.
package resample

import (
	"fmt"
	"math"
	"slices"

	"github.com/dot11a/dot11a/internal/kernel"
)

// MaxRatio is the most by which the two rates may differ.
const MaxRatio = 256

// chunk is the number of input samples filtered at once: they stay in cache.
const chunk = 2048

// Config describes a Resampler.
type Config struct {
	// InRate and OutRate are in Hz. For a clock error of p ppm, use 1+p/1e6 and 1.
	InRate, OutRate float64
	// Shift, in Hz, is added to every frequency, at the higher of the two rates.
	// A channel 5 MHz above the centre of a recording needs -5e6.
	Shift float64
	// Delay, from 0 to 1, delays the signal by a fraction of an input sample.
	Delay float64
}

func (c Config) validate() error {
	ratio := c.InRate / c.OutRate
	switch {
	case !(c.InRate > 0 && c.OutRate > 0 && ratio <= MaxRatio && ratio >= 1.0/MaxRatio):
		return fmt.Errorf("cannot resample %g Hz to %g Hz: the rates must be positive and within a factor of %d", c.InRate, c.OutRate, MaxRatio)
	case !(math.Abs(c.Shift) <= max(c.InRate, c.OutRate)/2):
		return fmt.Errorf("a shift of %g Hz is more than half the sample rate of %g Hz", c.Shift, max(c.InRate, c.OutRate))
	case !(c.Delay >= 0 && c.Delay <= 1):
		return fmt.Errorf("a delay of %g samples is outside 0 to 1", c.Delay)
	}
	return nil
}

// Resampler resamples one stream. It is not safe for concurrent use.
type Resampler struct {
	config Config
	bank   *kernel.Polyphase // nil when the samples only pass through
	window []complex64       // the input that later outputs need
	// at is the place in window of the next output's first tap, and step the
	// distance between outputs, in 2^-32 sample.
	at, step    uint64
	phase, spin kernel.Angle
}

// New returns a Resampler at the start of a stream.
func New(c Config) (*Resampler, error) {
	r := new(Resampler)
	if err := r.Reset(c); err != nil {
		return nil, err
	}
	return r, nil
}

// Reset starts a new stream with other settings, and reuses r's memory.
func (r *Resampler) Reset(c Config) error {
	if err := c.validate(); err != nil {
		return err
	}
	ratio := c.InRate / c.OutRate
	switch {
	case ratio == 1 && c.Delay == 0:
		r.bank = nil
	case math.Abs(ratio-1) <= nearUnity:
		r.bank = delayBank()
	case ratio != r.config.InRate/r.config.OutRate:
		r.bank = lowpassBank(ratio)
	}
	r.config = c
	r.step = uint64(math.Round(ratio * (1 << 32)))
	r.spin = kernel.Turns(c.Shift / max(c.InRate, c.OutRate))
	r.rewind()
	return nil
}

func (r *Resampler) rewind() {
	r.phase = 0
	if r.bank != nil {
		r.window = append(r.window[:0], make([]complex64, r.bank.Taps()/2)...)
		r.at = uint64((1-r.config.Delay)*(1<<32)) + r.bank.HalfPhase()
	}
}

// Process appends to dst the output that src completes. The output of the last
// few samples is held back until more arrive, or until Flush. dst must not
// overlap src.
func (r *Resampler) Process(dst, src []complex64) []complex64 {
	if r.bank == nil {
		return r.shift(append(dst, src...), len(dst))
	}
	dst = slices.Grow(dst, int(float64(len(src))*r.config.OutRate/r.config.InRate)+1)
	for part := range slices.Chunk(src, chunk) {
		n := len(r.window)
		r.window = append(r.window, part...)
		if r.config.InRate >= r.config.OutRate {
			r.shift(r.window, n)
		}
		dst = r.filter(dst, int64(len(r.window)-r.bank.Taps()+1)<<32)
	}
	return dst
}

// Flush ends the stream as if zeros followed it, appends the rest of the output
// to dst, and starts a new stream. In all, n samples give n·OutRate/InRate,
// rounded up.
func (r *Resampler) Flush(dst []complex64) []complex64 {
	if r.bank != nil {
		half := r.bank.Taps() / 2
		end := int64(len(r.window)-half+1) << 32
		r.window = append(r.window, make([]complex64, half)...)
		dst = r.filter(dst, end)
	}
	r.rewind()
	return dst
}

// filter appends the outputs whose first tap lies before end.
func (r *Resampler) filter(dst []complex64, end int64) []complex64 {
	if end <= int64(r.at) {
		return dst
	}
	n, count := len(dst), (uint64(end)-r.at+r.step-1)/r.step
	dst = slices.Grow(dst, int(count))[:n+int(count)]
	r.bank.Filter(dst[n:], r.window, r.at, r.step)
	r.at += count * r.step
	r.window = slices.Delete(r.window, 0, int(r.at>>32))
	r.at &= 1<<32 - 1
	if r.config.InRate < r.config.OutRate {
		r.shift(dst, n)
	}
	return dst
}

// shift moves x[from:] in frequency, and returns x.
func (r *Resampler) shift(x []complex64, from int) []complex64 {
	if r.spin != 0 {
		kernel.Spin(x[from:], x[from:], r.phase, r.spin)
		r.phase += kernel.Angle(len(x)-from) * r.spin
	}
	return x
}
