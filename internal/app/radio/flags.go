// Package radio opens the radio that an endpoint names, with the flags that
// every command shares for it.
package radio

import (
	"cmp"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// Is reports whether an endpoint names a radio: hackrf or hackrf:SERIAL, in any
// letter case.
func Is(endpoint string) bool {
	name, _, _ := strings.Cut(endpoint, ":")
	return strings.EqualFold(name, "hackrf")
}

// Serial returns the digits after the colon of a radio's endpoint, if any.
func Serial(endpoint string) (string, error) {
	if !Is(endpoint) {
		return "", cli.Usagef("%q is not a radio: write hackrf or hackrf:SERIAL", endpoint)
	}
	_, serial, colon := strings.Cut(endpoint, ":")
	if colon && (serial == "" || len(serial) > 32 || strings.Trim(serial, "0123456789abcdefABCDEF") != "") {
		return "", cli.Usagef("%q: a serial is up to 32 hex digits, from the end of one that `txrx devices` lists", endpoint)
	}
	return serial, nil
}

// Tuning is the flags that choose a frequency.
type Tuning struct {
	WiFiChannel *int     `name:"wifi-channel" placeholder:"N" xor:"tuning" group:"Radio" help:"Wi-Fi channel, such as 36."`
	Freq        *float64 `placeholder:"HZ" xor:"tuning" group:"Radio" help:"Centre frequency, such as 5.18e9."`
}

// FreqHz returns the frequency, or 0 if none or a wrong one is given.
func (t Tuning) FreqHz() float64 {
	hz, _ := t.frequency()
	return hz
}

func (t Tuning) frequency() (float64, error) {
	switch {
	case t.WiFiChannel != nil:
		hz, err := sdr.WiFiFrequency(*t.WiFiChannel)
		return hz, cli.Usage(err)
	case t.Freq == nil:
		return 0, nil
	case !(*t.Freq > 0 && *t.Freq < 1e12):
		return 0, cli.Usagef("--freq %g: give a frequency in Hz, such as 5.18e9", *t.Freq)
	}
	return *t.Freq, nil
}

// Required returns the frequency, and an error if none is given.
func (t Tuning) Required() (float64, error) {
	hz, err := t.frequency()
	if err == nil && hz == 0 {
		err = cli.Usagef("a radio needs a frequency: pass --wifi-channel N or --freq HZ")
	}
	return hz, err
}

// Port is the flags that describe one radio, whichever way it works.
type Port struct {
	PPM     float64 `name:"ppm" placeholder:"PPM" group:"Radio" help:"Correct for a radio whose crystal runs this many ppm fast."`
	Amp     bool    `group:"Radio" help:"Turn on the 11 dB amplifier."`
	BiasTee bool    `group:"Radio" help:"Put 3.3 V on the antenna port."`
}

// Config returns the settings for a frequency. A sampleRate of 0 is the width's.
func (p Port) Config(hz float64, width phy.Width, sampleRate float64) hackrf.Config {
	return hackrf.Config{Frequency: hz, Width: width, SampleRate: sampleRate, PPM: p.PPM, Amp: p.Amp, BiasTee: p.BiasTee}
}

// RxGains is the flags that fix a receiver's gain.
type RxGains struct {
	LNAGain *int `name:"lna-gain" placeholder:"DB" group:"Radio" help:"Fix the LNA gain: 0 to 40 in steps of 8. With neither gain, they are automatic; with one, the other is 16."`
	VGAGain *int `name:"vga-gain" placeholder:"DB" group:"Radio" help:"Fix the baseband gain: 0 to 62 in steps of 2."`
}

// Gains returns nil for automatic gain.
func (g RxGains) Gains() *hackrf.Gains {
	if g == (RxGains{}) {
		return nil
	}
	usual := hackrf.DefaultGains()
	return &hackrf.Gains{LNA: *cmp.Or(g.LNAGain, &usual.LNA), VGA: *cmp.Or(g.VGAGain, &usual.VGA)}
}

// RxFlags is the flags of a command that receives from an endpoint.
type RxFlags struct {
	Tuning  `embed:""`
	RxGains `embed:""`
	Port    `embed:""`
}

// TxFlags is the flags of a command that transmits to an endpoint.
type TxFlags struct {
	Tuning `embed:""`
	TxGain int `name:"tx-gain" placeholder:"DB" group:"Radio" help:"Transmit gain: 0 to 47. The default is 0, the lowest."`
	Port   `embed:""`
}

// CheckFile checks the flags for an endpoint that is a file.
func (f RxFlags) CheckFile() error {
	if f.RxGains != (RxGains{}) || f.Port != (Port{}) {
		return cli.Usagef("--lna-gain, --vga-gain, --ppm, --amp and --bias-tee are for a radio, and the endpoint is a file")
	}
	_, err := f.frequency()
	return err
}

// CheckFile checks the flags for an endpoint that is a file.
func (f TxFlags) CheckFile() error {
	if f.TxGain != 0 || f.Port != (Port{}) {
		return cli.Usagef("--tx-gain, --ppm, --amp and --bias-tee are for a radio, and the endpoint is a file")
	}
	_, err := f.frequency()
	return err
}
