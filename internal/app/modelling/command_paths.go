package modelling

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// PathsOptions is the flags of "bench model paths".
type PathsOptions struct {
	File   string     `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Method fit.Method `default:"auto" enum:"auto,omp,pencil" help:"omp (orthogonal matching pursuit), pencil (matrix pencil), or auto for the better of them."`
	Count  int        `placeholder:"N" help:"Number of paths, up to 16. Default: chosen from the data."`
	Row    int        `placeholder:"N" help:"Use only this row, counted from 1."`

	dopplerFlags `embed:""`
	reportFlags  `embed:""`
	Flags        `embed:""`
}

// Run runs the command, and prints its result.
func (c PathsOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c PathsOptions) run() error {
	if c.Doppler || c.Window != 0 {
		return c.runDoppler()
	}
	if c.Count < 0 || c.Count > fit.MaxPaths {
		return cli.Usagef("--count %d: give 1 to %d", c.Count, fit.MaxPaths)
	}
	if err := c.CheckOutputs(c.File, "", c.Plot); err != nil {
		return err
	}
	rows, err := c.LoadRow(c.File, c.Row)
	if err != nil {
		return err
	}
	r, err := fit.Paths(rows, fit.PathOptions{Method: c.Method, Count: c.Count})
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return show(c.reportFlags, r, writePaths, func() plots.Sheet { return plots.Paths(title(c.File), rows.Frequencies(), r) })
}

type dopplerFlags struct {
	Doppler bool   `group:"Moving paths" help:"Pair each path's delay with its Doppler shift, both against the strongest path. --count is then up to 8."`
	Window  int    `group:"Moving paths" placeholder:"ROWS" help:"The most rows to use, from the longest run without a gap (default 1024)."`
	Seed    uint64 `group:"Moving paths" default:"1" placeholder:"N" help:"Seed of the tensor decomposition (default ${default})."`
}

func (c PathsOptions) runDoppler() error {
	if !c.Doppler || c.Row != 0 || c.Method != fit.Auto {
		return cli.Usagef("--window goes with --doppler, and --row and --method go without it")
	}
	if err := cmp.Or(checkCount("--count", c.Count, 1, fit.MaxMovingPaths), checkCount("--window", c.Window, fit.MinMovingRows, fit.MaxMovingRows),
		c.CheckOutputs(c.File, "", c.Plot)); err != nil {
		return err
	}
	rows, err := c.Load(c.File)
	if err != nil {
		return err
	}
	r, err := fit.MovingPaths(rows, fit.MovingOptions{Count: c.Count, Rows: c.Window, Seed: c.Seed})
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return show(c.reportFlags, r, writeMotion, func() plots.Sheet { return plots.Motion(title(c.File), r) })
}
