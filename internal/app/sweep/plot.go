package sweep

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// The ideal curve beside a result is a guide, and stops sooner than the result.
const idealErrors, idealFrames = 50, 1000

// Plot is a figure of one or more results.
type Plot struct {
	Results []*link.Result
	Names   []string // of the results' files, for when their settings do not tell them apart
	Title   string
	// Ideal runs the ideal receiver on each channel that has no ideal result.
	Ideal   bool
	Workers int
	Log     io.Writer
}

// Save draws the figure, unless name is empty.
func (p Plot) Save(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	labels, shared := p.labels()
	figure := plots.ErrorRates{Title: p.Title, XLabel: "SNR (dB)", Note: shared}
	var ideals []link.Settings
	for i, r := range p.Results {
		figure.Series = append(figure.Series, plots.Series{Label: labels[i], Points: r.Points, Reference: r.Settings.Ideal && len(p.Results) > 1})
		if r.Settings.Ideal {
			ideals = append(ideals, idealFor(r.Settings))
		}
	}
	own := len(figure.Series)
	for i, r := range p.Results {
		s := idealFor(r.Settings)
		if !p.Ideal || r.Version == 0 || slices.ContainsFunc(ideals, func(o link.Settings) bool { return sameLink(s, o) }) {
			continue
		}
		fmt.Fprintf(p.Log, "running the ideal receiver on %s for the plot; --no-ideal leaves it out\n", describe(s)[0])
		ideal, err := Job{Settings: s, Workers: p.Workers, Log: p.Log}.Run(ctx)
		if err != nil {
			return err
		}
		ideals = append(ideals, s)
		figure.Series = append(figure.Series, plots.Series{Label: "ideal receiver", Points: ideal.Points, Reference: true, Beside: i})
	}
	for i := own; i < len(figure.Series) && len(ideals) > 1; i++ {
		figure.Series[i].Label = "ideal, " + describe(p.Results[figure.Series[i].Beside].Settings)[0]
	}
	if !slices.ContainsFunc(figure.Series, func(s plots.Series) bool { return !s.Reference }) {
		for i := range figure.Series {
			figure.Series[i].Reference = false
		}
	}
	return figure.Save(name)
}

func idealFor(s link.Settings) link.Settings {
	s.Ideal, s.LeastSquares, s.NoRepair, s.FrontEnd = true, false, false, channel.FrontEnd{}
	s.Frames, s.Errors = min(s.Frames, idealFrames), idealErrors
	s.Floor = min(5/float64(s.Frames), 0.5)
	return s
}

// sameLink reports whether b draws the ideal curves that a would.
func sameLink(a, b link.Settings) bool {
	covered := !slices.ContainsFunc(a.RatesMbps, func(r float64) bool { return !slices.Contains(b.RatesMbps, r) })
	b.RatesMbps, b.SNRs, b.Frames, b.Seed = a.RatesMbps, a.SNRs, a.Frames, a.Seed
	return covered && a.Difference(b) == ""
}

// labels returns what sets each result apart, and what they all share.
func (p Plot) labels() (labels []string, shared string) {
	all := make([][]string, len(p.Results))
	for i, r := range p.Results {
		if r.Version != 0 {
			all[i] = describe(r.Settings)
		}
	}
	common := func(phrase string) bool {
		return !slices.ContainsFunc(all, func(phrases []string) bool { return !slices.Contains(phrases, phrase) })
	}
	for _, phrases := range all {
		labels = append(labels, strings.Join(slices.DeleteFunc(slices.Clone(phrases), common), ", "))
	}
	unclear := len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels)
	for i := range labels {
		if len(labels) > 1 && (unclear || labels[i] == "" || len(labels[i]) > 60) {
			labels[i] = cli.Text(strings.TrimSuffix(filepath.Base(p.Names[i]), filepath.Ext(p.Names[i])))
		}
	}
	return labels, strings.Join(slices.DeleteFunc(slices.Clone(all[0]), func(phrase string) bool { return !common(phrase) }), ", ")
}
