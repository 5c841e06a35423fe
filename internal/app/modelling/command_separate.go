package modelling

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// SeparateOptions is the flags of "bench model separate".
type SeparateOptions struct {
	File     string `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Output   string `short:"o" placeholder:"PARTS.csv" help:"Write each cluster's power and each mover's gain, a line for each row."`
	Clusters int    `placeholder:"N" help:"Number of clusters of scatterers, up to 8. Default: chosen from the data."`
	Movers   int    `placeholder:"N" help:"Number of movers, up to 8. Default: chosen from the data."`
	Seed     uint64 `default:"1" placeholder:"N" help:"Seed of ICA's start (default ${default})."`

	reportFlags `embed:""`
	Flags       `embed:""`
}

// Run runs the command, and prints its result.
func (c SeparateOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c SeparateOptions) run() error {
	if err := cmp.Or(checkCount("--clusters", c.Clusters, 1, fit.MaxParts), checkCount("--movers", c.Movers, 1, fit.MaxParts),
		c.CheckOutputs(c.File, c.Output, c.Plot)); err != nil {
		return err
	}
	rows, err := c.Load(c.File)
	if err != nil {
		return err
	}
	var r Parts
	if r.Scatterers, err = fit.FindScatterers(rows, c.Clusters); err == nil {
		r.Movers, err = fit.FindMovers(rows, c.Movers, c.Seed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if err := r.Save(c.Output, rows.Times); err != nil {
		return err
	}
	return show(c.reportFlags, r, writeParts, func() plots.Sheet { return plots.Parts(title(c.File), rows.Times, r.Scatterers, r.Movers) })
}
