package main

import (
	"context"
	"fmt"
	"io"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/modelling"
	"github.com/dot11a/dot11a/internal/app/plots"
)

type modelCmd struct {
	Fit    fitCmd    `cmd:"" help:"Measure a channel from its CSI, and write a model that the simulator runs."`
	Paths  pathsCmd  `cmd:"" help:"Resolve the discrete paths in CSI, more finely than one sample."`
	Reduce reduceCmd `cmd:"" help:"Make a measured response or a model smaller."`

	States   statesCmd   `cmd:"" help:"Find the states that a channel moves between, and write a Markov-switching model."`
	Separate separateCmd `cmd:"" help:"Separate a channel into clusters of scatterers and independent movers."`
	Classify classifyCmd `cmd:"" help:"Tell from single rows of CSI which room or condition they came from."`
}

func (modelCmd) Help() string {
	return "Example:\n\n  txrx rx room.sigmf --csi room.csv\n  bench model fit room.csv -o room.json --plot room.png\n  bench sweep --channel room.json"
}

// reportFlags is how a model command shows its result.
type reportFlags struct {
	Plot string `placeholder:"FILE" help:"Draw the result: .png, .svg or .pdf."`
	JSON bool   `help:"Print the result as one JSON object."`
}

// show prints a result, and then saves its sheet if one was asked for.
func show[R any](f reportFlags, result R, words func(io.Writer, R) error, sheet func() plots.Sheet) error {
	var err error
	if f.JSON {
		err = cli.PrintJSON(result)
	} else {
		err = words(cli.Stdout, result)
	}
	if err != nil || f.Plot == "" {
		return err
	}
	return sheet().Save(f.Plot)
}

type fitCmd struct {
	File   string    `arg:"" name:"csi" help:"A CSI file, such as txrx rx --csi writes, or - for standard input."`
	Output string    `short:"o" placeholder:"MODEL.json" help:"Write the model."`
	Level  fit.Level `default:"auto" enum:"auto,channel,agc" help:"What the rows' level follows: the channel, or the radio's agc. auto lets the data decide."`

	reportFlags     `embed:""`
	modelling.Flags `embed:""`
}

func (fitCmd) Help() string {
	return "Reports the power delay profile, delay spread, K-factor, coherence bandwidth, Doppler, coherence time and rank, " +
		"and how well the model matches held-out rows.\n\nExample:\n\n  bench model fit room.csv -o room.json --plot room.png"
}

func (c fitCmd) Run(ctx context.Context) error { return modelling.Interruptible(ctx, c.run) }

func (c fitCmd) run() error {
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
	if err := modelling.Save(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, modelling.WriteFit, func() plots.Sheet { return plots.Fit(c.File, r) })
}

type pathsCmd struct {
	File   string     `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Method fit.Method `default:"auto" enum:"auto,omp,pencil" help:"omp (orthogonal matching pursuit), pencil (matrix pencil), or auto for the better of them."`
	Count  int        `placeholder:"N" help:"Number of paths, up to 16. Default: chosen from the data."`
	Row    int        `placeholder:"N" help:"Use only this row, counted from 1."`

	dopplerFlags    `embed:""`
	reportFlags     `embed:""`
	modelling.Flags `embed:""`
}

func (pathsCmd) Help() string {
	return "Examples:\n\n  bench model paths room.csv --plot paths.png\n  bench model paths room.csv --row 10 --method pencil\n  bench model paths road.csv --doppler"
}

func (c pathsCmd) Run(ctx context.Context) error { return modelling.Interruptible(ctx, c.run) }

func (c pathsCmd) run() error {
	if c.dopplerFlags != (dopplerFlags{}) {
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
	return show(c.reportFlags, r, modelling.WritePaths, func() plots.Sheet { return plots.Paths(c.File, rows.Frequencies(), r) })
}

type reduceCmd struct {
	Input  string   `arg:"" help:"A CSI file, a model file (.json), or a model's name."`
	Output string   `short:"o" placeholder:"MODEL.json" help:"Write the reduced model."`
	Order  *int     `xor:"goal" aliases:"taps" placeholder:"N" help:"Give the best model with this many states or taps."`
	Error  *float64 `xor:"goal" placeholder:"E" help:"Give the smallest model within this error, from 0 to 1 (default 0.05)."`
	Row    int      `placeholder:"N" help:"Use only this row of a CSI file, counted from 1."`

	reportFlags     `embed:""`
	modelling.Flags `embed:""`
}

func (reduceCmd) Help() string {
	return "A measured response, or a model that does not fade, becomes a state-space model; its error is the H-infinity norm over the peak gain. " +
		"A fading model gets fewer taps; its error is in the correlation of power between subcarriers.\n\n" +
		"Examples:\n\n  bench model reduce cable.csv --error 0.02 -o cable.json\n  bench model reduce hiperlan-e --order 8 -o small.json"
}

func (c reduceCmd) goal() (fit.Goal, error) {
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

func (c reduceCmd) Run(ctx context.Context) error { return modelling.Interruptible(ctx, c.run) }

func (c reduceCmd) run() error {
	goal, err := c.goal()
	if err != nil {
		return err
	}
	if err := c.CheckOutputs(c.Input, c.Output, c.Plot); err != nil {
		return err
	}
	if !modelling.IsModel(c.Input) {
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
	if err != nil {
		return err
	}
	if fit.Static(model) {
		return c.showLowerOrder(fit.ReduceStatic(model, goal))
	}
	r, err := fit.ReduceTaps(model, goal)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Input, err)
	}
	if err := modelling.Save(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, modelling.WriteFewerTaps, func() plots.Sheet { return plots.FewerTaps(c.Input, r) })
}

func (c reduceCmd) showLowerOrder(r *fit.LowerOrder, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", c.Input, err)
	}
	if err := modelling.Save(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, modelling.WriteLowerOrder, func() plots.Sheet { return plots.LowerOrder(c.Input, r) })
}
