// Package air holds the flags that describe a simulated channel and the faults
// of the radios at its ends, for every command that simulates one.
package air

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/phy"
)

// Flags is embedded in a command, which has its own --snr, --seed and --width.
type Flags struct {
	Channel    string     `group:"Channel" placeholder:"MODEL" help:"awgn (the default), exp-50 (any delay spread in ns), hiperlan-a..e, tgn-a..f, v2v-{rural,urban,highway}-los, v2v-{urban,highway}-nlos, or a model file."`
	Doppler    *tuning.Hz `group:"Channel" placeholder:"HZ" help:"Largest Doppler frequency, in place of the model's own; Jakes where it has none."`
	Continuous bool       `group:"Channel" help:"Fade as one process, instead of a fresh draw for each frame."`

	FrontEnd   string     `group:"Front end" enum:"none,hackrf" default:"none" placeholder:"NAME" help:"hackrf: ±40 ppm at 5.825 GHz, DC at -5 dBc, I/Q imbalance of 0.5 dB and 3°, 100 Hz linewidth, 8 bits at -20 dBFS. The flags below override it."`
	CrystalPPM *float64   `group:"Front end" name:"crystal-ppm" placeholder:"PPM" help:"Crystal error, which moves the carrier and the sample clock together."`
	Carrier    *tuning.Hz `group:"Front end" placeholder:"HZ" help:"Carrier frequency for --crystal-ppm (default 5.18G)."`
	CFO        *tuning.Hz `group:"Front end" name:"cfo" placeholder:"HZ" help:"Offset of the carrier alone."`
	ClockPPM   *float64   `group:"Front end" name:"clock-ppm" placeholder:"PPM" help:"Offset of the sample clock alone."`
	RandomSign *bool      `group:"Front end" help:"Draw the sign of each offset: for every frame of a sweep, and once for a stream."`
	Linewidth  *tuning.Hz `group:"Front end" placeholder:"HZ" help:"Wiener phase noise of this 3 dB width."`
	DC         *float64   `group:"Front end" name:"dc" placeholder:"DBC" help:"DC offset, against the mean frame power."`
	IQGain     *float64   `group:"Front end" name:"iq-gain" placeholder:"DB" help:"I/Q gain imbalance."`
	IQPhase    *float64   `group:"Front end" name:"iq-phase" placeholder:"DEG" help:"I/Q phase imbalance."`
	Tone       *float64   `group:"Front end" and:"tone" placeholder:"DBC" help:"A steady carrier, against the mean frame power."`
	ToneFreq   *tuning.Hz `group:"Front end" and:"tone" placeholder:"HZ" help:"The tone's distance from the centre."`
	Backoff    *float64   `group:"Front end" placeholder:"DB" help:"A Rapp amplifier that saturates this far above the mean frame power."`
	Smoothness *float64   `group:"Front end" placeholder:"P" help:"The Rapp amplifier's p (default 3)."`
	ADCLevel   *float64   `group:"Front end" name:"adc-level" placeholder:"DBFS" help:"Mean frame power at the converter, which clips at full scale."`
	ADCBits    *int       `group:"Front end" name:"adc-bits" placeholder:"N" help:"Bits of the converter."`
}

// Given reports whether any of the flags was passed.
func (f Flags) Given() bool { return f != Flags{FrontEnd: "none"} && f != Flags{} }

// Config loads the model and checks every setting. The caller adds the SNR, the
// seed, and the level of its frames.
func (f Flags) Config(w phy.Width) (channel.Config, error) {
	model, err := channel.Load(cmp.Or(f.Channel, "awgn"))
	if err != nil {
		if errors.Is(err, channel.ErrNoModel) {
			err = cli.Usagef("--channel: %w", err)
		} else if strings.EqualFold(filepath.Ext(f.Channel), ".csv") {
			err = cli.Usagef("--channel takes a model, and %s is not one: from CSI, bench model fit %[1]s -o MODEL.json makes it", f.Channel)
		}
		return channel.Config{}, err
	}
	if f.Doppler != nil {
		if model = model.WithDoppler(float64(*f.Doppler)); *f.Doppler < 0 || *f.Doppler > 0 && model.DopplerHz() == 0 {
			return channel.Config{}, cli.Usagef("--doppler %g: it takes a frequency from 0 up, and a --channel that fades, such as exp-50", *f.Doppler)
		}
	}
	if f.Smoothness != nil && f.Backoff == nil {
		return channel.Config{}, cli.Usagef("--smoothness needs --backoff")
	}
	c := channel.Config{Model: model, Width: w, FrontEnd: f.frontEnd()}
	if _, err := channel.New(c); err != nil {
		return channel.Config{}, cli.Usagef("%s", flagNames.Replace(err.Error()))
	}
	return c, nil
}

func (f Flags) frontEnd() channel.FrontEnd {
	var e channel.FrontEnd
	if f.FrontEnd == "hackrf" {
		e = channel.HackRF()
	}
	override(&e.CrystalPPM, f.CrystalPPM)
	override(&e.CarrierHz, (*float64)(f.Carrier))
	override(&e.CFOHz, (*float64)(f.CFO))
	override(&e.ClockPPM, f.ClockPPM)
	override(&e.RandomSign, f.RandomSign)
	override(&e.LinewidthHz, (*float64)(f.Linewidth))
	override(&e.IQGainDB, f.IQGain)
	override(&e.IQPhaseDeg, f.IQPhase)
	override(&e.ToneHz, (*float64)(f.ToneFreq))
	override(&e.Smoothness, f.Smoothness)
	override(&e.Bits, f.ADCBits)
	e.DCdBc, e.LevelDBFS = cmp.Or(f.DC, e.DCdBc), cmp.Or(f.ADCLevel, e.LevelDBFS)
	e.ToneDBc, e.BackoffDB = f.Tone, f.Backoff
	return e
}

func override[T float64 | int | bool](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

// flagNames turns the fields that package channel's errors name into flags.
var flagNames = strings.NewReplacer(
	"crystal_ppm", "--crystal-ppm", "carrier_hz", "--carrier", "cfo_hz", "--cfo", "clock_ppm", "--clock-ppm",
	"linewidth_hz", "--linewidth", "dc_dbc", "--dc", "iq_gain_db", "--iq-gain", "iq_phase_deg", "--iq-phase",
	"tone_dbc", "--tone", "tone_hz", "--tone-freq", "backoff_db", "--backoff", "smoothness", "--smoothness",
	"level_dbfs", "--adc-level", "bits:", "--adc-bits:",
)
