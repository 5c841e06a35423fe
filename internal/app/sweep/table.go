package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
)

// Report prints a result to out, as JSON or as tables, and what its reader should
// know to log.
func Report(out, log io.Writer, r *link.Result, asJSON bool) error {
	for _, note := range notes(r) {
		fmt.Fprintln(log, "note:", cli.Text(note))
	}
	if asJSON {
		return r.WriteJSON(out)
	}
	fmt.Fprintf(out, "%s\n\n", strings.Join(describe(r.Settings), ", "))
	Table(out, r.Points)
	if len(r.Crossings) > 0 {
		fmt.Fprintln(out)
		crossings(out, r)
	}
	return nil
}

func notes(r *link.Result) (notes []string) {
	if len(r.Kernels) > 1 {
		notes = append(notes, fmt.Sprintf("frames ran at different kernel levels (%s), which round differently: the result is valid, but one machine may not repeat it exactly", strings.Join(r.Kernels, ", ")))
	}
	if r.Shard.Count > 1 {
		notes = append(notes, fmt.Sprintf("this is shard %v; bench merge joins it with the others", r.Shard))
	}
	if r.Settings.IntervalS > 0 {
		notes = append(notes, "the intervals assume independent frames, and are too narrow where frames share a fade")
	}
	if r.Settings.Ideal && r.Settings.FrontEnd != (channel.FrontEnd{}) {
		notes = append(notes, "the ideal receiver sees the fading and the noise, and none of the front end's faults")
	}
	return notes
}

// describe returns the settings as phrases: channel, receiver, length, and the
// rest.
func describe(s link.Settings) []string {
	name, receiver := "awgn", "real receiver"
	if m := s.Model; m != nil {
		name = cli.Text(fmt.Sprintf("%.60s", cmp.Or(m.Name, "model file")))
		if hz := m.DopplerHz(); hz > 0 {
			name += fmt.Sprintf(" at %.4g Hz Doppler", hz)
		}
	}
	if s.Ideal {
		receiver = "ideal receiver"
	}
	phrases := []string{name, receiver, fmt.Sprintf("%d bytes", s.Length)}
	add := func(when bool, phrase string) {
		if when {
			phrases = append(phrases, phrase)
		}
	}
	add(s.LeastSquares, "least squares")
	add(s.NoRepair, "no repair")
	add(s.Width != 20, fmt.Sprintf("%d MHz", s.Width))
	add(s.IntervalS > 0, fmt.Sprintf("continuous fading with frames %g s apart", s.IntervalS))
	add(s.Gap != nil, fmt.Sprintf("gaps of %d samples", *cmp.Or(s.Gap, new(int))))
	faults, _ := json.Marshal(s.FrontEnd)
	if hackRF, _ := json.Marshal(channel.HackRF()); slices.Equal(faults, hackRF) {
		faults = []byte("HackRF front end")
	}
	add(string(faults) != "{}" && !s.Ideal, strings.NewReplacer(`"`, "", "{", "", "}", "", ":", "=", ",", " ").Replace(string(faults)))
	return append(phrases, fmt.Sprintf("seed %d", s.Seed))
}

// Extra is a further column of a Table, with a cell for each point.
type Extra struct {
	Name  string
	Cells []string
}

// Table prints estimated points, with any further columns after the SNR.
func Table(out io.Writer, points []link.Point, extras ...Extra) {
	t := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(t, "Mb/s\tSNR dB\t")
	for _, e := range extras {
		fmt.Fprintf(t, "%s\t", e.Name)
	}
	fmt.Fprintln(t, "frames\terrors\tmissed\tPER\t95% low\thigh\tBER\t95% low\thigh\t")
	bounded := false
	for i, p := range points {
		fmt.Fprintf(t, "%g\t%.6g\t", p.RateMbps, p.SNRdB)
		for _, e := range extras {
			fmt.Fprintf(t, "%s\t", e.Cells[i])
		}
		fmt.Fprintf(t, "%d\t%d\t%d\t%s\t%s\t%s\t", p.Frames, p.FrameErrors, p.Missed, rate(p.PER), rate(p.PERLow), rate(p.PERHigh))
		switch p.BERMethod {
		case link.NoBits:
			fmt.Fprintln(t, "-\t-\t-\t")
		case link.Bound:
			bounded = true
			fmt.Fprintf(t, "%s\t%s\t%s\t *\n", rate(p.BER), rate(p.BERLow), rate(p.BERHigh))
		default:
			fmt.Fprintf(t, "%s\t%s\t%s\t\n", rate(p.BER), rate(p.BERLow), rate(p.BERHigh))
		}
	}
	t.Flush()
	fmt.Fprintln(out, "\nErrors include missed frames. The BER covers the PSDUs of the frames that were not missed.")
	if bounded {
		fmt.Fprintln(out, "* Too few failed frames to bootstrap: the BER's interval is a distribution-free bound.")
	}
}

func rate(x float64) string {
	switch {
	case x == 0:
		return "0"
	case x >= 0.01:
		return fmt.Sprintf("%.4f", x)
	}
	return fmt.Sprintf("%.2e", x)
}

func crossings(out io.Writer, r *link.Result) {
	t := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(t, "Mb/s\tSNR dB at 10% PER\tat 1%\t")
	for _, curve := range link.Curves(r.Points) {
		fmt.Fprintf(t, "%g\t", curve[0].RateMbps)
		for _, per := range []float64{0.1, 0.01} {
			switch c, ok := link.Cross(curve, per); {
			case !ok:
				fmt.Fprint(t, "-\t")
			case c.Rough:
				fmt.Fprintf(t, "~%.1f\t", c.SNRdB)
			default:
				fmt.Fprintf(t, "%.2f\t", c.SNRdB)
			}
		}
		fmt.Fprintln(t)
	}
	t.Flush()
	if slices.ContainsFunc(r.Crossings, func(c link.Crossing) bool { return c.Rough }) {
		fmt.Fprintln(out, "~ Rough: a point beside it lost every frame, or none. Use finer steps or more frames.")
	}
}
