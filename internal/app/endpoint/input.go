// Package endpoint opens what a command names as its ENDPOINT, be it a recording,
// a pipe or a radio, and runs the receiver on it.
package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// ReceiverFlags is the flags that set the receiver up.
type ReceiverFlags struct {
	Estimator phy.Estimator `group:"Receiver" placeholder:"NAME" help:"Channel estimator: adaptive (the default), or ls for plain least squares."`
	NoRepair  bool          `group:"Receiver" help:"Give a frame that fails its FCS no second pass."`
	Workers   int           `group:"Receiver" placeholder:"N" help:"Frames decoded at once. Default: one for each core."`
}

// Config returns the checked settings.
func (f ReceiverFlags) Config(w phy.Width) (phy.RxConfig, error) {
	const mostWorkers = 1024
	if f.Workers < 0 || f.Workers > mostWorkers {
		return phy.RxConfig{}, cli.Usagef("--workers %d: it must be 1 to %d", f.Workers, mostWorkers)
	}
	return phy.RxConfig{Width: w, Workers: f.Workers, Estimator: f.Estimator, NoRepair: f.NoRepair}, nil
}

// InputFlags is the flags of a command that receives.
type InputFlags struct {
	Endpoint string `arg:"" help:"A recording (raw, SigMF or WAV), - for standard input, or hackrf[:SERIAL]."`

	tuning.Flags `embed:"" group:"Input"`
	Format       string        `group:"Input" placeholder:"F" help:"cf32, cs16, cs8, cu8, sigmf or wav. Default: by the extension, and cf32 for -."`
	SwapIQ       bool          `group:"Input" name:"swap-iq" help:"Exchange I and Q."`
	Offset       tuning.Hz     `group:"Input" placeholder:"HZ" help:"How far the channel lies above the centre of the recording."`
	Duration     time.Duration `group:"Input" placeholder:"T" help:"Stop after this much signal, such as 10s or 250ms."`
	Frames       int64         `group:"Input" placeholder:"N" help:"Stop after N frames."`
	From         *mac.Address  `group:"Input" placeholder:"ADDRESS" help:"Keep only the good frames with this transmitter address."`

	ReceiverFlags `embed:""`
	Radio         radio.RxFlags `embed:""`
}

// Input is an endpoint that is ready to be received from.
type Input struct {
	SampleRate float64  // of the endpoint
	Offset     float64  // of the channel from the endpoint's centre, Hz
	Centre     float64  // of the endpoint at its start, Hz; 0 if unknown
	Datatype   string   // as SigMF names it
	Files      []string // that are read; "-" is standard input

	flags     InputFlags
	config    phy.RxConfig
	rateGiven bool
	resampler *resample.Resampler // nil if the samples need no change
	recording *iqfile.Reader      // nil for a radio
}

// Open checks the flags and opens a recording. A radio starts only at Receive. If
// ctx ends during a wait for a FIFO's writer or for a header, the process must exit.
func (f InputFlags) Open(ctx context.Context) (*Input, error) {
	var in *Input
	if err := cli.Interruptible(ctx, func() (err error) {
		in, err = f.open()
		return err
	}); err != nil {
		return nil, err
	}
	return in, nil
}

func (f InputFlags) open() (*Input, error) {
	t, err := f.Tuning()
	if err != nil {
		return nil, err
	}
	if f.Duration < 0 || f.Frames < 0 {
		return nil, cli.Usagef("--duration and --frames cannot be negative")
	}
	in := &Input{SampleRate: t.SampleRate, Offset: float64(f.Offset), Centre: t.Frequency, Datatype: "ci8", flags: f}
	if in.config, err = f.Config(f.Width); err != nil {
		return nil, err
	}
	if radio.Is(f.Endpoint) {
		err = in.checkRadio()
	} else {
		err = in.openRecording()
	}
	if err == nil && (in.SampleRate != f.Width.SampleRate() || in.Offset != 0) {
		in.resampler, err = resample.New(resample.Config{InRate: in.SampleRate, OutRate: f.Width.SampleRate(), Shift: -in.Offset})
		if err != nil {
			err = cli.Usagef("%w: check --sample-rate and --offset", err)
		}
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Input) tuning() sdr.Tuning {
	return sdr.Tuning{Frequency: in.Centre, SampleRate: in.SampleRate, Width: in.flags.Width}
}

func (in *Input) checkRadio() error {
	if in.flags.Format != "" {
		return cli.Usagef("--format is for a file, and the endpoint is a radio")
	}
	in.SampleRate, in.rateGiven = cmp.Or(in.SampleRate, in.flags.Width.SampleRate()), true
	_, err := in.flags.Radio.Config(in.tuning())
	return err
}

func (in *Input) openRecording() (err error) {
	f := in.flags
	if err := f.Radio.CheckFile(); err != nil {
		return err
	}
	if f.Endpoint == "-" && cli.IsTerminal(os.Stdin) {
		return cli.Usagef("standard input is a terminal: pipe samples in, or name a recording")
	}
	if in.recording, err = iqfile.Open(f.Endpoint, iqfile.Config{Format: f.Format, SampleRate: in.SampleRate}); err != nil {
		return formatError(err)
	}
	in.Files, in.Datatype = in.recording.Files(), in.recording.Datatype()
	in.SampleRate = in.recording.Info().SampleRate
	in.rateGiven, in.SampleRate = in.SampleRate != 0, cmp.Or(in.SampleRate, f.Width.SampleRate())
	// A rate that a radio rounded is only a clock error.
	if in.SampleRate < 0.9999*f.Width.SampleRate() {
		return fmt.Errorf("%s: its sample rate, %g MS/s, is under the channel's width of %d MHz: pass a wider recording, or --sample-rate if the file is wrong%s",
			f.Endpoint, in.SampleRate/1e6, f.Width, tuning.Narrower(in.SampleRate))
	}
	// In a wide recording of known centre, a Wi-Fi channel's number finds it.
	stored := in.recording.SegmentAt(0).Frequency
	if away := in.Centre - stored; f.WiFiChannel != nil && stored != 0 && in.Offset == 0 && math.Abs(away) <= (in.SampleRate-0.83*f.Width.SampleRate())/2 {
		in.Centre, in.Offset = stored, away
	}
	in.Centre = cmp.Or(in.Centre, stored)
	return nil
}

// formatError makes a format that was not given, or not known, a wrong call.
func formatError(err error) error {
	if errors.Is(err, iqfile.ErrUnknownFormat) {
		return cli.Usage(err)
	}
	return err
}

// Name returns the endpoint as a title would show it.
func (in *Input) Name() string {
	if in.flags.Endpoint == "-" {
		return "standard input"
	}
	return in.flags.Endpoint
}

// Hardware returns the name of the radio that took the samples, if known.
func (in *Input) Hardware() string {
	if in.IsRadio() {
		return "HackRF"
	}
	return in.recording.Info().Hardware
}

// IsRadio reports whether the endpoint is a radio.
func (in *Input) IsRadio() bool { return in.recording == nil }

// Stored reports whether all the samples are already there, so that nobody is
// waiting for each frame.
func (in *Input) Stored() bool {
	return !in.IsRadio() && !slices.ContainsFunc(in.Files, func(name string) bool {
		info, err := os.Stat(name)
		if name == "-" {
			info, err = os.Stdin.Stat()
		}
		return err != nil || !info.Mode().IsRegular()
	})
}

// Frequency returns the channel's centre at the start, in Hz, or 0 if unknown.
func (in *Input) Frequency() float64 {
	if in.Centre == 0 {
		return 0
	}
	return in.Centre + in.Offset
}

// Close releases a recording.
func (in *Input) Close() {
	if in.recording != nil {
		in.recording.Close()
	}
}
