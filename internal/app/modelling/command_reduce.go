package modelling

import (
	"context"
	"errors"
	"fmt"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// ReduceOptions is the flags of "bench model reduce".
type ReduceOptions struct {
	Input  string   `arg:"" help:"A CSI file, a model file (.json), or a model's name."`
	Output string   `short:"o" placeholder:"MODEL.json" help:"Write the reduced model."`
	Order  *int     `xor:"goal" aliases:"taps" placeholder:"N" help:"Give the best model with this many states or taps."`
	Error  *float64 `xor:"goal" placeholder:"E" help:"Give the smallest model within this error, from 0 to 1 (default 0.05)."`
	Row    int      `placeholder:"N" help:"Use only this row of a CSI file, counted from 1."`

	reportFlags `embed:""`
	Flags       `embed:""`
}

func (c ReduceOptions) goal() (fit.Goal, error) {
	switch {
	case c.Order != nil && *c.Order < 1:
		return fit.Goal{}, cli.Usagef("--order %d: give 1 or more", *c.Order)
	case c.Order != nil:
		return fit.Goal{Order: *c.Order}, nil
	case c.Error == nil:
		return fit.Goal{Error: 0.05}, nil
	case !(*c.Error > 0 && *c.Error < 1):
		return fit.Goal{}, cli.Usagef("--error %g: give a share between 0 and 1, such as 0.05", *c.Error)
	}
	return fit.Goal{Error: *c.Error}, nil
}

// Run runs the command, and prints its result.
func (c ReduceOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c ReduceOptions) run() error {
	goal, err := c.goal()
	if err != nil {
		return err
	}
	if err := c.CheckOutputs(c.Input, c.Output, c.Plot); err != nil {
		return err
	}
	if !namesModel(c.Input) {
		rows, err := c.LoadRow(c.Input, c.Row)
		if err != nil {
			return err
		}
		return c.showLowerOrder(fit.ReduceResponse(rows, goal))
	}
	if c.Row != 0 || c.Reference != "" {
		return cli.Usagef("--row and --reference are for a CSI file, and %s is a model", c.Input)
	}
	model, err := channel.Load(c.Input)
	if errors.Is(err, channel.ErrNoModel) {
		return cli.Usage(err)
	} else if err != nil {
		return err
	}
	if fit.Static(model) {
		return c.showLowerOrder(fit.ReduceStatic(model, goal))
	}
	r, err := fit.ReduceTaps(model, goal)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Input, err)
	}
	if err := saveModel(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, writeFewerTaps, func() plots.Sheet { return plots.FewerTaps(title(c.Input), r) })
}

func (c ReduceOptions) showLowerOrder(r *fit.LowerOrder, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", c.Input, err)
	}
	if err := saveModel(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, writeLowerOrder, func() plots.Sheet { return plots.LowerOrder(title(c.Input), r) })
}
