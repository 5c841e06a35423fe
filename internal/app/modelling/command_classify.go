package modelling

import (
	"context"
	"os"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// ClassifyOptions is the flags of "bench model classify".
type ClassifyOptions struct {
	Files      []string     `arg:"" optional:"" name:"csi" sep:"none" help:"The CSI file whose rows to label, or - for standard input. Without it, the result is the held-out score."`
	Train      []string     `placeholder:"LABEL=CSI.csv" sep:"none" help:"A capture whose rows all have this label. Give one or more for each label."`
	Output     string       `short:"o" placeholder:"CLASSIFIER.json" help:"Save the trained classifier."`
	Classifier string       `placeholder:"CLASSIFIER.json" help:"Use a saved classifier in place of --train."`
	Method     string       `default:"auto" enum:"auto,svm,spread" help:"svm, or spread for label spreading. auto spreads when a label has under 20 rows and there is no -o or --kernel."`
	Kernel     learn.Kernel `default:"" enum:",linear,polynomial,rbf" placeholder:"NAME" help:"linear, polynomial or rbf. Default: chosen by cross-validation."`
	UseLevel   bool         `help:"Let the rows' level count. Every capture must then have the same gain and scale."`
	Seed       uint64       `default:"1" placeholder:"N" help:"Seed of label spreading's landmarks (default ${default})."`
	Plot       string       `placeholder:"FILE" help:"Draw the confusion matrix and the labels: .png, .svg or .pdf."`
	JSON       bool         `help:"Print a JSON object for each row, or one for the score if there are no rows to label."`
}

// Run runs the command, and prints its result.
func (c ClassifyOptions) Run(ctx context.Context) error { return cli.Interruptible(ctx, c.run) }

func (c ClassifyOptions) run() error {
	job := classification{
		Train: c.Train, Files: c.Files, Load: c.Classifier, Save: c.Output, Plot: c.Plot, Method: c.Method,
		Options: fit.ClassifyOptions{Kernel: c.Kernel, UseLevel: c.UseLevel, Seed: c.Seed},
	}
	r, err := job.Run()
	if err != nil {
		return err
	}
	sheet := func() plots.Sheet { return plots.Classes(title(r.File), r.Assessment, r.Names, r.Labels) }
	if r.Labels == nil {
		return show(reportFlags{c.Plot, c.JSON}, r.Assessment, writeAssessment, sheet)
	}
	if r.Assessment != nil {
		_ = writeAssessment(os.Stderr, r.Assessment) // only a summary
	}
	if err := r.Write(cli.Stdout, c.JSON); err != nil || c.Plot == "" {
		return err
	}
	return sheet().Save(c.Plot)
}
