package modelling

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// fewRows is the size of a class under which labels are spread.
const fewRows = 20

// classification is one call of "bench model classify".
type classification struct {
	Train []string // LABEL=FILE
	// Files holds the file to label, if any, and may go on with Train's list.
	Files            []string
	Load, Save, Plot string
	Method           string // auto, svm or spread
	Options          fit.ClassifyOptions
}

// classified is the labels of a file's rows, and the held-out score of what gave
// them. Either may be nil.
type classified struct {
	File       string
	Times      []float64
	Labels     []int // places in Names
	Names      []string
	Assessment *fit.Assessment
}

// check moves to Train what belongs there, and returns the file to label.
func (c *classification) check() (file string, err error) {
	for _, arg := range c.Files {
		if _, err := os.Stat(arg); err != nil && len(c.Train) > 0 && strings.Contains(arg, "=") {
			c.Train = append(c.Train, arg)
		} else if file == "" {
			file = arg
		} else {
			return "", cli.Usagef("%s and %s: give one file to label", file, arg)
		}
	}
	inputs := []string{file, c.Load}
	for _, arg := range c.Train {
		label, name, _ := strings.Cut(arg, "=")
		if inputs = append(inputs, name); label == "" || name == "" {
			return "", cli.Usagef("--train %s: give LABEL=FILE, such as office=office.csv", arg)
		}
	}
	switch {
	case (len(c.Train) == 0) == (c.Load == ""):
		return "", cli.Usagef("give either --train for each label, or --classifier")
	case c.Load != "" && (file == "" || c.Save != "" || c.Method == "spread" || c.Options.Kernel != "" || c.Options.UseLevel):
		return "", cli.Usagef("--classifier takes a CSI file to label, and none of the flags for training")
	case c.Method == "spread" && (file == "" || c.Save != "" || c.Options.Kernel != ""):
		return "", cli.Usagef("--method spread takes a CSI file to label, and has no classifier for -o or --kernel")
	case c.Save == "-":
		return "", cli.Usagef("-o -: standard output carries the report; name a file for the classifier")
	}
	return file, cmp.Or(plots.CheckName(c.Plot), cli.Distinct(inputs, []string{c.Save, c.Plot}), atomicfile.Check(c.Save))
}

// Run trains or loads a classifier, labels the file, and saves the classifier.
func (c classification) Run() (*classified, error) {
	file, err := c.check()
	if err != nil {
		return nil, err
	}
	var captures []fit.Labelled
	rows := map[string]int{}
	for _, arg := range c.Train {
		label, name, _ := strings.Cut(arg, "=")
		set, err := read(name)
		if err != nil {
			return nil, err
		}
		captures = append(captures, fit.Labelled{Label: label, Set: set})
		rows[label] += len(set.Rows)
	}
	r, target := &classified{File: file}, fit.Labelled{}
	if file != "" {
		if target.Set, err = read(file); err != nil {
			return nil, err
		}
		r.Times = target.Times
	}
	few := slices.ContainsFunc(captures, func(l fit.Labelled) bool { return rows[l.Label] < fewRows })
	if c.Method == "spread" || c.Method == "auto" && few && file != "" && c.Save == "" && c.Options.Kernel == "" {
		r.Labels, r.Names, r.Assessment, err = fit.SpreadLabels(captures, target.Set, c.Options)
		return r, err
	}

	var classifier *fit.Classifier
	if c.Load != "" {
		classifier, err = parseFile(c.Load, fit.ReadClassifier)
	} else {
		classifier, r.Assessment, err = fit.TrainClassifier(captures, c.Options)
	}
	if err != nil {
		return nil, err
	}
	if r.Names = classifier.Labels; file != "" {
		if r.Labels, err = classifier.Classify(target.Set); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	} else if r.Assessment == nil {
		return nil, errors.New("no capture has the 4 rows that it takes to hold one out")
	}
	if c.Save != "" {
		err = atomicfile.Write(c.Save, classifier.Write)
	}
	return r, err
}

// parseFile parses the named file.
func parseFile[T any](name string, parse func(io.Reader) (*T, error)) (*T, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	parsed, err := parse(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}

// Write writes a JSON object for each row, or else a count for each label.
func (r *classified) Write(w io.Writer, asJSON bool) error {
	if !asJSON {
		counts := make([]int, len(r.Names)+1)
		for _, label := range r.Labels {
			counts[label-learn.Unlabelled]++
		}
		t := newTable(w)
		for i, name := range r.Names {
			t.line(cli.Text(name), "%d of %d rows\t%.1f%%", counts[i+1], len(r.Labels), 100*float64(counts[i+1])/float64(len(r.Labels)))
		}
		if counts[0] > 0 {
			t.line("(none)", "%d rows of zeros", counts[0])
		}
		return t.Flush()
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	for i, label := range r.Labels {
		line := struct {
			Row   int     `json:"row"`
			TimeS float64 `json:"time_s"`
			Label *string `json:"label"`
		}{Row: i + 1, TimeS: r.Times[i]}
		if label != learn.Unlabelled {
			line.Label = &r.Names[label]
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// writeAssessment writes a held-out score and its confusion matrix.
func writeAssessment(w io.Writer, a *fit.Assessment) error {
	t := newTable(w)
	if a.SVM == nil {
		t.line("method", "label spreading")
	} else {
		t.line("method", "SVM with the %s kernel and C = %.3g", a.SVM.Kernel, a.SVM.C)
	}
	t.line("held out", "the last quarter of each capture: %d rows", a.Rows)
	t.line("error", "%.2f%%, against %.2f%% for the nearest mean", 100*a.Error, 100*a.BaselineError)
	if a.IndependentRows < a.Rows {
		t.line("95% bound", "%.1f%% as about %d of the rows are independent; %.1f%% if all were", 100*a.ErrorHigh, a.IndependentRows, 100*a.ErrorHighAll)
	} else {
		t.line("95% bound", "%.1f%%", 100*a.ErrorHigh)
	}
	if err := t.Flush(); err != nil {
		return err
	}
	g := newGrid(w)
	fmt.Fprint(g, "\ntrue \\ given\t")
	for _, label := range a.Labels {
		fmt.Fprintf(g, "%s\t", cli.Text(label))
	}
	for i, row := range a.Confusion {
		fmt.Fprintf(g, "\n%s\t", cli.Text(a.Labels[i]))
		for _, count := range row {
			fmt.Fprintf(g, "%d\t", count)
		}
	}
	fmt.Fprint(g, "\n\n")
	return g.Flush()
}
