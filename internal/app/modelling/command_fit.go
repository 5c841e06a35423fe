package modelling

import (
	"context"
	"fmt"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// FitOptions is the flags of "bench model fit".
type FitOptions struct {
	File   string    `arg:"" name:"csi" help:"A CSI file, such as txrx rx --csi writes, or - for standard input."`
	Output string    `short:"o" placeholder:"MODEL.json" help:"Write the model."`
	Level  fit.Level `default:"auto" enum:"auto,channel,agc" help:"What the rows' level follows: the channel, or the radio's agc. auto lets the data decide."`

	reportFlags `embed:""`
	Flags       `embed:""`
}

// Run runs the command, and prints its result.
func (c FitOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c FitOptions) run() error {
	if err := c.CheckOutputs(c.File, c.Output, c.Plot); err != nil {
		return err
	}
	rows, err := c.Load(c.File)
	if err != nil {
		return err
	}
	r, err := fit.Fit(rows, fit.Options{Level: c.Level})
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if err := saveModel(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, writeFit, func() plots.Sheet { return plots.Fit(title(c.File), r) })
}
