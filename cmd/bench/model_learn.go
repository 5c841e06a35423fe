package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/modelling"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// checkCount refuses a count that a flag may not have. 0 is a flag not given.
func checkCount(flag string, count, least, most int) error {
	if count != 0 && (count < least || count > most) {
		return cli.Usagef("%s %d: give %d to %d", flag, count, least, most)
	}
	return nil
}

type statesCmd struct {
	File   string         `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Output string         `short:"o" placeholder:"MODEL.json" help:"Write the Markov-switching model."`
	Count  int            `placeholder:"N" help:"Number of states, up to 12. Default: chosen from the data."`
	Method fit.Clustering `default:"mixture" enum:"mixture,kmeans,spectral" help:"How rows are sorted into states: mixture (Gaussian mixtures and the rows' order), kmeans or spectral."`
	Level  fit.Level      `default:"auto" enum:"auto,channel,agc" help:"What the rows' level follows: the channel, or the radio's agc. auto lets the data decide."`
	Seed   uint64         `default:"1" placeholder:"N" help:"Seed of the clustering (default ${default})."`

	reportFlags     `embed:""`
	modelling.Flags `embed:""`
}

func (statesCmd) Help() string {
	return "Example:\n\n  bench model states room.csv -o room.json --plot states.png\n  bench adapt --channel room.json"
}

func (c statesCmd) Run(ctx context.Context) error { return modelling.Interruptible(ctx, c.run) }

func (c statesCmd) run() error {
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
	if err := modelling.Save(c.Output, r.Model); err != nil {
		return err
	}
	return show(c.reportFlags, r, modelling.WriteStates, func() plots.Sheet { return plots.States(c.File, &rows.Set, r) })
}

type separateCmd struct {
	File     string `arg:"" name:"csi" help:"A CSI file, or - for standard input."`
	Output   string `short:"o" placeholder:"PARTS.csv" help:"Write each cluster's power and each mover's gain, a line for each row."`
	Clusters int    `placeholder:"N" help:"Number of clusters of scatterers, up to 8. Default: chosen from the data."`
	Movers   int    `placeholder:"N" help:"Number of movers, up to 8. Default: chosen from the data."`
	Seed     uint64 `default:"1" placeholder:"N" help:"Seed of ICA's start (default ${default})."`

	reportFlags     `embed:""`
	modelling.Flags `embed:""`
}

func (separateCmd) Help() string {
	return "Clusters come from NMF of the rows' delay profiles, and movers from ICA of what changes about the channel's still part.\n\n" +
		"Example:\n\n  bench model separate room.csv --plot parts.png"
}

func (c separateCmd) Run(ctx context.Context) error { return modelling.Interruptible(ctx, c.run) }

func (c separateCmd) run() error {
	if err := cmp.Or(checkCount("--clusters", c.Clusters, 1, fit.MaxParts), checkCount("--movers", c.Movers, 1, fit.MaxParts),
		c.CheckOutputs(c.File, c.Output, c.Plot)); err != nil {
		return err
	}
	rows, err := c.Load(c.File)
	if err != nil {
		return err
	}
	var r modelling.Parts
	if r.Scatterers, err = fit.FindScatterers(rows, c.Clusters); err == nil {
		r.Movers, err = fit.FindMovers(rows, c.Movers, c.Seed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if err := r.Save(c.Output, rows.Times); err != nil {
		return err
	}
	return show(c.reportFlags, r, modelling.WriteParts, func() plots.Sheet { return plots.Parts(c.File, rows.Times, r.Scatterers, r.Movers) })
}

type dopplerFlags struct {
	Doppler bool   `group:"Moving paths" help:"Pair each path's delay with its Doppler shift, both against the strongest path. --count is then up to 8."`
	Window  int    `group:"Moving paths" placeholder:"ROWS" help:"The most rows to use, from the longest run without a gap (default 1024)."`
	Seed    uint64 `group:"Moving paths" placeholder:"N" help:"Seed of the tensor decomposition."`
}

func (c pathsCmd) runDoppler() error {
	if !c.Doppler || c.Row != 0 || c.Method != fit.Auto {
		return cli.Usagef("--window and --seed go with --doppler, and --row and --method go without it")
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
	return show(c.reportFlags, r, modelling.WriteMotion, func() plots.Sheet { return plots.Motion(c.File, r) })
}
