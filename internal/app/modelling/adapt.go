package modelling

import (
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/cmat"
)

// readPredictor reads a calibration, or returns the shipped one for an empty name.
func readPredictor(name string) (*link.Predictor, error) {
	if name == "" {
		return link.DefaultPredictor(), nil
	}
	return parseFile(name, link.ReadPredictor)
}

// Frozen reports whether a model fades but has no speed, so that one continuous
// process of it would be a single draw.
func Frozen(m *channel.Model) bool {
	if m.Markov != nil {
		return slices.ContainsFunc(m.Markov.States, func(s channel.State) bool { return Frozen(s.Model) }) && m.DopplerHz() == 0
	}
	return m.DopplerHz() == 0 && slices.ContainsFunc(m.Taps, func(t channel.Tap) bool { return !t.Fixed })
}

// Responses returns up to most rows of a CSI file, evenly spread, at a mean power of 1.
func (f Flags) Responses(name string, most int) ([][]complex128, error) {
	cleaned, err := f.Load(name)
	if err != nil {
		return nil, err
	}
	rows := cleaned.Sample(most).Rows
	var power float64
	for _, row := range rows {
		power += cmat.Energy(row) / float64(len(row)*len(rows))
	}
	for _, row := range rows {
		cmplxs.ScaleReal(1/math.Sqrt(power), row)
	}
	return rows, nil
}

// Needs is the result of "bench predict".
type Needs struct {
	Rates []link.Need `json:"rates"`
}

// writeNeeds writes a line for each rate.
func writeNeeds(w io.Writer, r Needs) error {
	t := newGrid(w)
	measured := slices.ContainsFunc(r.Rates, func(n link.Need) bool { return n.Points != nil })
	cell := func(dB *float64, otherwise string) {
		if dB != nil {
			otherwise = fmt.Sprintf("%.2f", *dB)
		}
		fmt.Fprintf(t, "%s\t", otherwise)
	}
	fmt.Fprint(t, "SNR for 10% PER, in dB\nMb/s\tby effective SNR\tby mean SNR\t")
	if measured {
		fmt.Fprint(t, "measured\t")
	}
	for _, n := range r.Rates {
		fmt.Fprintf(t, "\n%g\t", n.RateMbps)
		cell(n.PredictedDB, "never")
		if cell(n.BaselineDB, "never"); measured {
			cell(n.MeasuredDB, "over 1.2 dB away")
		}
	}
	fmt.Fprintln(t)
	return t.Flush()
}

// writeContest writes a line for each controller.
func writeContest(w io.Writer, c *link.Contest) error {
	t := newGrid(w)
	fmt.Fprint(t, "controller\tgoodput, Mb/s\tof oracle\tPER\t")
	if c.Real != nil {
		fmt.Fprint(t, "real PHY, Mb/s\tof oracle\tPER\t")
	}
	cells := func(p link.Performance) {
		fmt.Fprintf(t, "%.2f\t%.1f%%\t%.3f\t", p.GoodputMbps, 100*p.OfOracle, p.PER)
	}
	for i, p := range c.Predicted {
		fmt.Fprintf(t, "\n%s\t", p.Controller)
		if cells(p); c.Real != nil {
			cells(c.Real[i])
		}
	}
	fmt.Fprintln(t)
	return t.Flush()
}

// writePredictor writes a line for each rate's waterfall.
func writePredictor(w io.Writer, p *link.Predictor) error {
	t := newGrid(w)
	fmt.Fprintln(t, "rate\tbeta\tthreshold, dB\tslope\tgrowth\t")
	for _, f := range p.Waterfalls {
		fmt.Fprintf(t, "%d\t%.2f\t%.2f\t%.1f\t%.2f\t\n", f.Rate, f.Beta, f.ThresholdDB, f.Slope, f.Growth)
	}
	return t.Flush()
}

// warnIfFast says so if a model changes too much within a frame for a prediction
// from one response, and names the flag that measures instead.
func warnIfFast(w io.Writer, m *channel.Model, flag string) {
	if hz := m.DopplerHz(); hz > 200 {
		fmt.Fprintf(w, "at a Doppler of %.0f Hz the channel changes within a frame, which costs more than is predicted; %s measures it\n", hz, flag)
	}
}
