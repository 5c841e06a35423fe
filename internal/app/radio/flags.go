// Package radio opens the radio that an endpoint names, with the flags that
// every command shares for it.
package radio

import (
	"cmp"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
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

// Port is the flags that describe one radio, whichever way it works.
type Port struct {
	PPM     float64 `name:"ppm" placeholder:"PPM" group:"Radio" help:"Correct for a radio whose crystal runs this many ppm fast."`
	Amp     bool    `group:"Radio" help:"Turn on the 11 dB amplifier."`
	BiasTee bool    `group:"Radio" help:"Put 3.3 V on the antenna port."`
}

// config returns the settings for a tuning, which must have a frequency.
func (p Port) config(t sdr.Tuning) (hackrf.Config, error) {
	if t.Frequency == 0 {
		return hackrf.Config{}, cli.Usagef("a radio needs a frequency: pass --wifi-channel N or --freq HZ")
	}
	return hackrf.Config{Tuning: t, PPM: p.PPM, Amp: p.Amp, BiasTee: p.BiasTee}, nil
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
	RxGains `embed:""`
	Port    `embed:""`
	// Settling is set by a command that ignores frames until the gain has settled.
	Settling bool `kong:"-"`
}

// TxFlags is the flags of a command that transmits to an endpoint.
type TxFlags struct {
	TxGain int `name:"tx-gain" placeholder:"DB" group:"Radio" help:"Transmit gain: 0 to 47. The default is 0, the lowest."`
	Port   `embed:""`
}

// CheckFile checks the flags for an endpoint that is a file.
func (f RxFlags) CheckFile() error {
	if f.RxGains != (RxGains{}) || f.Port != (Port{}) {
		return cli.Usagef("--lna-gain, --vga-gain, --ppm, --amp and --bias-tee are for a radio, and the endpoint is a file")
	}
	return nil
}

// CheckFile checks the flags for an endpoint that is a file.
func (f TxFlags) CheckFile() error {
	if f.TxGain != 0 || f.Port != (Port{}) {
		return cli.Usagef("--tx-gain, --ppm, --amp and --bias-tee are for a radio, and the endpoint is a file")
	}
	return nil
}

// Config returns the checked settings for a tuning.
func (f RxFlags) Config(t sdr.Tuning) (hackrf.RxConfig, error) {
	port, err := f.config(t)
	config := hackrf.RxConfig{Config: port, Gains: f.Gains(), Settling: f.Settling}
	return config, cmp.Or(err, cli.Usage(config.Validate()))
}

// Config returns the checked settings for a tuning.
func (f TxFlags) Config(t sdr.Tuning) (hackrf.TxConfig, error) {
	port, err := f.config(t)
	config := hackrf.TxConfig{Config: port, Gain: f.TxGain}
	return config, cmp.Or(err, cli.Usage(config.Validate()))
}
