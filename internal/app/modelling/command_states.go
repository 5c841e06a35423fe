package modelling

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// StatesOptions is the flags of "bench model states".
type StatesOptions struct {
	File   string         `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Output string         `short:"o" placeholder:"MODEL.json" help:"Write the Markov-switching model."`
	Count  int            `placeholder:"N" help:"Number of states, up to 12. Default: chosen from the data."`
	Method fit.Clustering `default:"mixture" enum:"mixture,kmeans,spectral" help:"How rows are sorted into states: mixture (Gaussian mixtures and the rows' order), kmeans or spectral."`
	Level  fit.Level      `default:"auto" enum:"auto,channel,agc" help:"What the rows' level follows: the channel, or the radio's agc. auto lets the data decide."`
	Seed   uint64         `default:"1" placeholder:"N" help:"Seed of the clustering (default ${default})."`

	reportFlags `embed:""`
	Flags       `embed:""`
}

// Run runs the command, and prints its result.
func (c StatesOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c StatesOptions) run() error {
	if err := cmp.Or(checkCount("--count", c.Count, 1, fit.MaxStates), c.CheckOutputs(c.File, c.Output, c.Plot)); err != nil {
		return err
	}
	options := fit.StateOptions{Count: c.Count, Method: c.Method, Level: c.Level, KeepOutliers: c.KeepOutliers, Seed: c.Seed}
	c.KeepOutliers = true
	rows, err := c.Load(c.File)
	if err != nil {
		return err
	}
	r, err := fit.FindStates(rows, options)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if err := saveModel(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, writeStates, func() plots.Sheet { return plots.States(title(c.File), &rows.Set, r) })
}
