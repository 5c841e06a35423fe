package sweep

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/air"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/phy"
)

// resultFlags say what becomes of a sweep's result.
type resultFlags struct {
	Output  string `short:"o" group:"Output" placeholder:"FILE" help:"Save the result and its settings: as JSON if the name ends in .json, and else as CSV."`
	Force   bool   `group:"Output" help:"Replace an earlier result, or the checkpoint of another sweep."`
	JSON    bool   `group:"Output" help:"Print the result as one JSON object."`
	Plot    string `group:"Output" placeholder:"FILE" help:"Plot PER and BER, as .png, .svg or .pdf."`
	NoIdeal bool   `group:"Output" help:"Leave the ideal receiver's curves out of the plot."`
}

func (f resultFlags) check(inputs []string) error {
	if f.Output == "-" && f.JSON {
		return cli.Usagef("-o - and --json both want standard output")
	}
	return cmp.Or(plots.CheckName(f.Plot), cli.Distinct(inputs, []string{f.Output, f.Plot}))
}

func (f resultFlags) report(r *link.Result) error {
	if f.Output == "-" {
		return Report(io.Discard, os.Stderr, r, false)
	}
	return Report(cli.Stdout, os.Stderr, r, f.JSON)
}

func (f resultFlags) plot(ctx context.Context, r *link.Result, workers int) error {
	return Plot{Results: []*link.Result{r}, Ideal: !f.NoIdeal, Workers: workers, Log: os.Stderr}.Save(ctx, f.Plot)
}

// Options is the flags of "bench sweep".
type Options struct {
	Rates  Values    `aliases:"rate" placeholder:"LIST" help:"Rates in Mb/s, such as 6,54 (default: all eight)."`
	SNR    Values    `name:"snr" placeholder:"DB" help:"A value, a list or FROM:TO:STEP (default: a range that suits each rate)."`
	Length int       `default:"1000" placeholder:"BYTES" help:"Frame length, FCS included (default ${default})."`
	Width  phy.Width `default:"20" placeholder:"MHZ" help:"Channel width: 20, 10 or 5 (default ${default})."`
	Gap    *int      `placeholder:"SAMPLES" help:"Put another frame this far before each frame and after it."`
	Seed   uint64    `default:"1" placeholder:"N" help:"Seed of the bytes, the fading and the noise (default ${default})."`

	Receiver  string `group:"Receiver" enum:"real,ideal" default:"real" placeholder:"NAME" help:"real (the default), or ideal: told the timing and the channel, and spared the front end."`
	Estimator string `group:"Receiver" enum:"adaptive,ls" default:"adaptive" placeholder:"NAME" help:"Channel estimator: adaptive (the default), or ls for plain least squares."`
	NoRepair  bool   `group:"Receiver" help:"Give no second pass to frames that fail the FCS."`

	Frames  *int64   `group:"Work" placeholder:"N" help:"Frames at each point: exactly N, unless --errors or --floor is given too."`
	Errors  *int64   `group:"Work" placeholder:"E" help:"End a point at E frame errors (default 100 without --frames)."`
	Floor   *float64 `group:"Work" placeholder:"P" help:"End a curve once its PER is under P (default 0.002 without --frames)."`
	Shard   string   `group:"Work" placeholder:"I/N" help:"Run one of N parts, for bench merge (default: this task's place in a Slurm array)."`
	Workers int      `group:"Work" placeholder:"N" help:"Frames in flight (default: one for each core). The result does not depend on it."`

	resultFlags
	air.Flags
	Interval *time.Duration `group:"Channel" placeholder:"T" help:"With --continuous, the time from one frame to the next (default 10ms)."`
}

func (c Options) settings() (link.Settings, error) {
	config, err := c.Config(c.Width)
	if err != nil {
		return link.Settings{}, err
	}
	s := link.Settings{
		RatesMbps: c.Rates, SNRs: c.SNR, Length: c.Length, Width: c.Width, Gap: c.Gap, Seed: c.Seed,
		Model: config.Model, FrontEnd: config.FrontEnd,
		Ideal: c.Receiver == "ideal", LeastSquares: c.Estimator == "ls", NoRepair: c.NoRepair,
	}
	if c.Continuous {
		s.IntervalS = cmp.Or(c.Interval, new(10*time.Millisecond)).Seconds()
	}
	if c.Interval != nil && s.IntervalS <= 0 {
		return s, cli.Usagef("--interval must be positive, and needs --continuous")
	}
	err = Stop(&s, c.Frames, c.Errors, c.Floor)
	return s, err
}

// Run runs the command, and prints its result.
func (c Options) Run(ctx context.Context) error {
	if c.Workers < 0 || c.Workers > link.MaxWorkers {
		return cli.Usagef("--workers %d is outside 1 to %d", c.Workers, link.MaxWorkers)
	}
	settings, err := c.settings()
	if err = cmp.Or(err, c.check([]string{c.Channel})); err != nil {
		return err
	}
	shard, err := Shard(c.Shard, os.Getenv)
	if err != nil {
		return err
	}
	if (c.Shard != "" || shard.Count > 1) && (c.Frames == nil || c.Errors != nil || c.Floor != nil) && c.Shard != "0/1" {
		return cli.Usagef("a shard (--shard, or a task of a Slurm array) needs --frames, and takes neither --errors nor --floor; --shard 0/1 runs the whole sweep")
	}
	job := Job{Settings: settings, Shard: shard, Workers: c.Workers, Output: c.Output, Force: c.Force, Log: os.Stderr}
	job.Then = func(r *link.Result) error { return cmp.Or(c.report(r), c.plot(ctx, r, c.Workers)) }
	result, err := job.Run(ctx)
	if result != nil && !result.Complete {
		_ = c.report(result) // err says why it stopped
	}
	return err
}

// MergeOptions is the flags of "bench merge".
type MergeOptions struct {
	Shards []string `arg:"" name:"shard" help:"The result of every shard, in any order."`
	resultFlags
}

// Run runs the command, and prints its result.
func (c MergeOptions) Run(ctx context.Context) error {
	if err := c.check(c.Shards); err != nil {
		return err
	}
	result, err := Merge(c.Shards, c.Output, c.Force)
	if err != nil {
		return err
	}
	return cmp.Or(c.report(result), c.plot(ctx, result, 0))
}
