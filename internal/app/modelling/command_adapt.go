package modelling

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/air"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/internal/atomicfile"
	"github.com/dot11a/dot11a/phy"
)

// predictionFlags are those of a command that predicts losses.
type predictionFlags struct {
	Length      int    `default:"1000" placeholder:"BYTES" help:"Frame length, FCS included (default ${default})."`
	Calibration string `placeholder:"FILE" help:"A file from bench calibrate, in place of the shipped calibration."`
	Seed        uint64 `default:"1" placeholder:"N" help:"Seed of everything random (default ${default})."`
}

// AdaptOptions is the flags of "bench adapt".
type AdaptOptions struct {
	Channel  string        `default:"exp-50" placeholder:"MODEL" help:"A model's name or file, as for bench sweep (default ${default})."`
	Doppler  *tuning.Hz    `placeholder:"HZ" help:"Largest Doppler frequency (default: the model's own, or 5 if it fades and has none)."`
	SNR      float64       `name:"snr" default:"15" placeholder:"DB" help:"Mean SNR (default ${default})."`
	Width    phy.Width     `default:"20" placeholder:"MHZ" help:"Channel width: 20, 10 or 5 (default ${default})."`
	Train    time.Duration `default:"60s" placeholder:"T" help:"Time on the link before scoring starts (default ${default})."`
	Duration time.Duration `default:"10s" placeholder:"T" help:"Time that is scored (default ${default})."`
	Real     bool          `help:"Repeat the scored time with every frame and acknowledgement sent through the real PHY."`

	predictionFlags `embed:""`
	reportFlags     `embed:""`
}

// Run runs the command, and prints its result.
func (c AdaptOptions) Run(ctx context.Context) error {
	if err := cmp.Or(plots.CheckName(c.Plot), cli.Distinct([]string{c.Channel, c.Calibration}, []string{c.Plot})); err != nil {
		return err
	}
	config, err := air.Flags{Channel: c.Channel, Doppler: c.Doppler}.Config(c.Width)
	if err != nil {
		return err
	}
	if c.Doppler == nil && Frozen(config.Model) {
		config.Model = config.Model.WithDoppler(5)
		fmt.Fprintf(os.Stderr, "%s has no Doppler of its own: using --doppler 5\n", cli.Text(c.Channel))
	}
	s := link.AdaptSettings{
		Model: config.Model, Width: c.Width, SNRdB: c.SNR, Length: c.Length,
		TrainS: c.Train.Seconds(), TestS: c.Duration.Seconds(), Real: c.Real, Seed: c.Seed,
	}
	if err := s.Validate(); err != nil {
		return cli.Usagef("--%w", err)
	}
	if s.Predictor, err = readPredictor(c.Calibration); err != nil {
		return err
	}
	if !c.Real {
		warnIfFast(os.Stderr, s.Model, "--real")
	}
	fmt.Fprintf(os.Stderr, "%s at a mean SNR of %g dB, %d bytes a frame: %s to learn, and %s scored\n",
		cli.Text(c.Channel), c.SNR, c.Length, cli.Seconds(s.TrainS), cli.Seconds(s.TestS))
	r, err := link.Adapt(ctx, s)
	if err != nil {
		return err
	}
	return show(c.reportFlags, r, writeContest, func() plots.Sheet { return plots.Contest(title(c.Channel), s, r) })
}

// PredictOptions is the flags of "bench predict".
type PredictOptions struct {
	Input  string `arg:"" help:"A CSI file, a model file (.json), or a model's name."`
	Frames int    `default:"2000" placeholder:"N" help:"Draws of a model, or the most rows of a file (default ${default})."`
	Check  bool   `help:"Also measure each rate, by sending the same draws of a model through the real PHY."`

	predictionFlags `embed:""`
	reportFlags     `embed:""`
	Flags           `embed:""`
}

// Run runs the command, and prints its result.
func (c PredictOptions) Run(ctx context.Context) error {
	const mostFrames = 100_000
	if c.Frames < 1 || c.Frames > mostFrames {
		return cli.Usagef("--frames %d: give 1 to %d", c.Frames, mostFrames)
	}
	s := link.Settings{Length: c.Length, Width: c.Width, Frames: int64(c.Frames), Seed: c.Seed}
	if err := s.Validate(); err != nil {
		return cli.Usagef("--%w", err)
	}
	if err := cmp.Or(c.CheckOutputs(c.Input, "", c.Plot), cli.Distinct([]string{c.Calibration}, []string{c.Plot})); err != nil {
		return err
	}
	p, err := readPredictor(c.Calibration)
	if err != nil {
		return err
	}
	var r Needs
	switch isModel := namesModel(c.Input); {
	case isModel && c.Reference == "":
		config, err := air.Flags{Channel: c.Input}.Config(c.Width)
		if err != nil {
			return err
		}
		if s.Model = config.Model; !c.Check {
			warnIfFast(os.Stderr, s.Model, "--check")
		}
		if r.Rates, err = p.ModelNeeds(ctx, s, c.Check); err != nil {
			return err
		}
	case !isModel && !c.Check:
		rows, err := c.Responses(c.Input, c.Frames)
		if err != nil {
			return err
		}
		r.Rates = p.Needs(rows, c.Length, c.Width)
	default:
		return cli.Usagef("--check is for a model, and --reference for a CSI file")
	}
	return show(c.reportFlags, r, writeNeeds, func() plots.Sheet { return plots.Needs(title(c.Input), r.Rates) })
}

// CalibrateOptions is the flags of "bench calibrate".
type CalibrateOptions struct {
	Output   string `short:"o" placeholder:"FILE" help:"Save the calibration, for --calibration."`
	Frames   int64  `default:"10000" placeholder:"N" help:"Frames at each rate (default ${default})."`
	Receiver string `enum:"real,ideal" default:"real" placeholder:"NAME" help:"real (the default), or ideal."`
	NoRepair bool   `help:"Give no second pass to frames that fail the FCS."`
	Seed     uint64 `default:"1" placeholder:"N" help:"Seed of the bytes, the fading and the noise (default ${default})."`
	JSON     bool   `help:"Print the calibration as one JSON object."`
}

// Run runs the command, and prints its result.
func (c CalibrateOptions) Run(ctx context.Context) error {
	if c.Frames < link.MinCalibrationFrames || c.Frames > link.MaxCalibrationFrames {
		return cli.Usagef("--frames %d: give %d to %d", c.Frames, link.MinCalibrationFrames, link.MaxCalibrationFrames)
	}
	if c.Output == "-" || c.NoRepair && c.Receiver == "ideal" {
		return cli.Usagef("-o takes a file (--json prints the calibration), and --no-repair the real receiver")
	}
	if err := atomicfile.Check(c.Output); err != nil {
		return err
	}
	p, err := link.Calibrate(ctx, link.Settings{Frames: c.Frames, Ideal: c.Receiver == "ideal", NoRepair: c.NoRepair, Seed: c.Seed})
	if err != nil {
		return err
	}
	if err := show(reportFlags{JSON: c.JSON}, p, writePredictor, nil); err != nil || c.Output == "" {
		return err
	}
	return atomicfile.Write(c.Output, p.Write)
}
