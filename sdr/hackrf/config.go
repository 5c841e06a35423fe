package hackrf

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/dot11a/dot11a/sdr"
)

// The radio's ranges.
const (
	minFrequency, maxFrequency   = 1e6, 6e9
	minSampleRate, maxSampleRate = 2e6, 20e6
	maxPPM                       = 200

	maxLNA, lnaStep = 40, 8
	maxVGA, vgaStep = 62, 2
	maxTxGain       = 47
	ampDB           = 11 // nominal; less towards 6 GHz
)

// filters are the baseband filter's widths, in Hz, that can suit a sample rate.
var filters = []float64{2.5e6, 3.5e6, 5e6, 5.5e6, 6e6, 7e6, 8e6, 9e6, 10e6, 12e6, 14e6, 15e6, 20e6}

// Config is what receiving and transmitting share.
type Config struct {
	// Tuning must have a Frequency. A SampleRate of 0 is that of the Width.
	sdr.Tuning
	// PPM is how fast the radio's crystal runs, in parts per million. The carrier
	// and the sample clock are both corrected for it.
	PPM float64
	// Amp turns on the amplifier at the antenna port, about 11 dB.
	Amp bool
	// BiasTee puts 3.3 V on the antenna port.
	BiasTee bool
}

// Gains are the receiver's two variable gains.
type Gains struct {
	LNA int // dB, 0 to 40 in steps of 8
	VGA int // dB, 0 to 62 in steps of 2
}

// DefaultGains returns the gains from which the automatic gain starts.
func DefaultGains() Gains { return Gains{LNA: 16, VGA: 16} }

func (g Gains) total() int { return g.LNA + g.VGA }

// RxConfig sets up a Source.
type RxConfig struct {
	Config
	// Gains fixes the gain. With nil it is automatic.
	Gains *Gains
	// Settling is for a caller that ignores frames until the gain has settled. The
	// gain then moves at once, without waiting for a lull between frames.
	Settling bool
	// Headroom keeps the automatic gain as low as sensitivity allows, even for
	// weak frames, so that the level can rise once the gain is held.
	Headroom bool
}

// TxConfig sets up a Sink.
type TxConfig struct {
	Config
	Gain int // dB, 0 to 47
}

// Validate returns an error unless the radio can be set so. libhackrf checks
// neither frequency nor rate, and rounds gains down in silence.
func (c Config) Validate() error {
	if err := c.Width.Validate(); err != nil {
		return err
	}
	switch rate := c.sampleRate(); {
	case c.Frequency == 0:
		return errors.New("no frequency is given")
	case !(c.Frequency >= minFrequency && c.Frequency <= maxFrequency):
		return fmt.Errorf("frequency %g Hz: a HackRF tunes from 1e6 to 6e9 Hz", c.Frequency)
	case !(rate >= minSampleRate && rate <= maxSampleRate):
		return fmt.Errorf("sample rate %g Hz: a HackRF runs at 2e6 to 20e6 Hz", rate)
	case rate < c.Width.SampleRate():
		return fmt.Errorf("sample rate %g Hz is under the channel's width, %g Hz", rate, c.Width.SampleRate())
	case !(math.Abs(c.PPM) <= maxPPM):
		return fmt.Errorf("crystal error %g ppm: the limit is ±%d", c.PPM, maxPPM)
	}
	return nil
}

// Validate returns an error unless the radio can be set so.
func (c RxConfig) Validate() error {
	if g := c.Gains; g != nil {
		err := cmp.Or(checkGain("LNA", g.LNA, maxLNA, lnaStep), checkGain("VGA", g.VGA, maxVGA, vgaStep))
		if err != nil {
			return err
		}
	}
	return c.Config.Validate()
}

// Validate returns an error unless the radio can be set so.
func (c TxConfig) Validate() error {
	return cmp.Or(checkGain("TX", c.Gain, maxTxGain, 1), c.Config.Validate())
}

func checkGain(name string, dB, most, step int) error {
	if dB < 0 || dB > most || dB%step != 0 {
		return fmt.Errorf("%s gain %d dB: it runs from 0 to %d in steps of %d", name, dB, most, step)
	}
	return nil
}

func (c Config) sampleRate() float64 { return cmp.Or(c.SampleRate, c.Width.SampleRate()) }

// filter returns the narrowest filter that is as wide as the sample rate, and so
// passes the channel wherever it lies in the band. The library's own choice,
// three quarters of that, cuts into subcarriers 25 and 26.
func (c Config) filter() uint32 {
	i := 0
	for filters[i] < c.sampleRate() {
		i++
	}
	return uint32(filters[i])
}

// corrected returns what to ask of the radio to get hz.
func (c Config) corrected(hz float64) float64 { return math.Round(hz / (1 + c.PPM*1e-6)) }

// apply writes every setting to a stopped radio. The order matters: setting the
// rate resets the filter. The amplifier and bias tee are written even when off,
// since some firmware clears them at a stop and some remembers them.
func (c Config) apply(h handle, setGains func(handle) error) error {
	steps := []struct {
		what string
		do   func() error
	}{
		{"sample rate", func() error { return lib.setSampleRateManual(h, uint32(c.corrected(c.sampleRate())), 1).err() }},
		{"filter", func() error { return lib.setFilter(h, c.filter()).err() }},
		{"frequency", func() error { return lib.setFreq(h, uint64(c.corrected(c.Frequency))).err() }},
		{"gain", func() error { return setGains(h) }},
		// Another program may have left the radio waiting for a trigger.
		{"trigger", func() error { return lib.setHWSyncMode(h, 0).err() }},
		{"amplifier", func() error { return lib.setAmpEnable(h, flag(c.Amp)).err() }},
		{"bias tee", func() error { return lib.setAntennaEnable(h, flag(c.BiasTee)).err() }},
	}
	for _, step := range steps {
		if err := step.do(); err != nil {
			return fmt.Errorf("setting the %s: %w", step.what, err)
		}
	}
	return nil
}

func (g Gains) apply(h handle) error {
	return gainError(cmp.Or(lib.setLNAGain(h, uint32(g.LNA)), lib.setVGAGain(h, uint32(g.VGA))))
}

// gainError corrects the library, which reports a USB failure while setting a
// gain as a bad argument. Gains are checked before they get there.
func gainError(r result) error {
	if r != success {
		return errNoAnswer
	}
	return nil
}

func flag(on bool) uint8 {
	if on {
		return 1
	}
	return 0
}
