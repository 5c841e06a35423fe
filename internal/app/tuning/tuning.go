// Package tuning holds the flags that place a stream in frequency, for every
// command that opens a recording or a radio.
package tuning

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

// Hz is a frequency, written as 20e6, 20M, 5.18GHz or -250k.
type Hz float64

// UnmarshalText reads a frequency.
func (h *Hz) UnmarshalText(text []byte) error {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(string(text)), "hz"), "s/s")
	for prefix, exponent := range map[string]string{"k": "e3", "m": "e6", "g": "e9"} {
		if digits, ok := strings.CutSuffix(number, prefix); ok {
			number = strings.TrimSpace(digits) + exponent
		}
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(math.Abs(x) < 1e12) {
		return fmt.Errorf("%q is not a number of hertz, such as 20e6 or 20M", text)
	}
	*h = Hz(x)
	return nil
}

// Flags is embedded in a command.
type Flags struct {
	Width       phy.Width `default:"20" placeholder:"MHZ" help:"Channel width: 20, or 10 or 5 for 802.11p (default ${default})."`
	SampleRate  Hz        `placeholder:"HZ" help:"Sample rate, such as 40e6 or 30.72M. Default: a recording's metadata, or else the width."`
	Freq        Hz        `xor:"frequency" placeholder:"HZ" help:"Centre frequency of the radio or the recording, such as 5180e6."`
	WiFiChannel *int      `xor:"frequency" name:"wifi-channel" placeholder:"N" help:"The same, as a Wi-Fi channel such as 36."`
}

// Tuning checks the flags. In the result, a frequency or a sample rate that was
// not given is 0.
func (f Flags) Tuning() (sdr.Tuning, error) {
	t := sdr.Tuning{Frequency: float64(f.Freq), SampleRate: float64(f.SampleRate), Width: f.Width}
	err := f.Width.Validate()
	switch {
	case err != nil:
	case t.SampleRate != 0 && t.SampleRate < f.Width.SampleRate():
		err = fmt.Errorf("--sample-rate %g Hz is under the channel's width: pass %ge6 or more, in Hz%s", t.SampleRate, f.Width.SampleRate()/1e6, Narrower(t.SampleRate))
	case t.Frequency != 0 && t.Frequency < 1e6:
		err = fmt.Errorf("--freq %g is in Hz: pass a value such as 5180e6 or 5180M", t.Frequency)
	case f.WiFiChannel != nil:
		t.Frequency, err = sdr.WiFiFrequency(*f.WiFiChannel)
	}
	return t, cli.Usage(err)
}

// Narrower returns the end of an error message: the widths that a sample rate
// under 20 MS/s can hold, if any.
func Narrower(sampleRate float64) string {
	switch {
	case sampleRate >= 10e6:
		return ", or --width 10 or --width 5 for an 802.11p channel"
	case sampleRate >= 5e6:
		return ", or --width 5 for a 5 MHz channel"
	}
	return ""
}
