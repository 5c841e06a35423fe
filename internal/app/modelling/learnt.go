package modelling

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// newGrid lines up numbers on the right.
func newGrid(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
}

// writeStates writes a line for each state, and the held-out score.
func writeStates(w io.Writer, r *fit.States) error {
	t := newGrid(w)
	fmt.Fprint(t, "state\tshare\tgain, dB\tdelay spread, ns\tstay, rows\t")
	for i := range r.States {
		fmt.Fprintf(t, "to %d\t", i)
	}
	for i, s := range r.States {
		fmt.Fprintf(t, "\n%d\t%.1f%%\t%.1f\t%.1f\t%.1f\t", i, 100*s.Share, s.GainDB, s.RMSDelayNs, s.StayRows)
		for _, p := range r.Transitions[i] {
			fmt.Fprintf(t, "%.3f\t", p)
		}
	}
	fmt.Fprintf(t, "\na step is a row, %.4g ms; %d outliers were left out of the states' models\n", 1e3*r.StepS, r.Dropped)
	if r.Level == fit.LevelAGC {
		fmt.Fprintln(t, "the level seems set by a gain control, and was ignored; --level channel uses it")
	}
	fmt.Fprintf(t, "held-out log-likelihood a row: %.2f, against %.2f with the order ignored and %.2f for one Gaussian\n", r.HeldOut, r.Memoryless, r.OneGaussian)
	if len(r.States) > 1 && r.HeldOut < r.OneGaussian {
		fmt.Fprintln(t, "these states do not predict the later rows: the channel drifts, and does not come back to them")
	}
	return t.Flush()
}

// writeMotion writes a table of moving paths.
func writeMotion(w io.Writer, r *fit.Motion) error {
	t := newGrid(w)
	fmt.Fprintln(t, "path\tdelay, ns\tDoppler, Hz\tgain, dB\t")
	for i, p := range r.Paths {
		fmt.Fprintf(t, "%d\t%.1f\t%.2f\t%.1f\t\n", i+1, p.DelayNs, p.DopplerHz, p.GainDB)
	}
	fmt.Fprintf(t, "against the strongest path, from %d rows over %.3g s; shifts past ±%.4g Hz fold back\n", r.Rows, r.DurationS, r.MaxDopplerHz)
	fmt.Fprintf(t, "held-out power left unexplained: %.1f dB, against %.1f dB for a channel that stands still\n", r.HeldOutDB, r.StillDB)
	if r.HeldOutDB > r.StillDB-1 || r.HeldOutDB > -10 {
		fmt.Fprintln(t, "a few paths of steady speed do not account for how this channel changes")
	}
	return t.Flush()
}

// Parts is the result of "bench model separate".
type Parts struct {
	Scatterers *fit.Scatterers `json:"scatterers"`
	Movers     *fit.Movers     `json:"movers"`
}

// writeParts writes a table of clusters and one of movers.
func writeParts(w io.Writer, r Parts) error {
	t := newGrid(w)
	fmt.Fprintln(t, "cluster\tdelay, ns\twidth, ns\tpower\t")
	for i, c := range r.Scatterers.Clusters {
		fmt.Fprintf(t, "%d\t%.0f\t%.0f\t%.1f%%\t\n", i+1, c.DelayNs, c.WidthNs, 100*c.Share)
	}
	fmt.Fprintf(t, "held-out profiles explained: %.1f%%, against %.1f%% by one fixed profile\n\n", 100*r.Scatterers.Explained, 100*r.Scatterers.Baseline)
	m := r.Movers
	if len(m.Sources) == 0 {
		fmt.Fprintln(t, "no movers: nothing changes but the noise")
		return t.Flush()
	}
	fmt.Fprintln(t, "mover\tdelay, ns\tDoppler, Hz\tpower, dB\t")
	for i, s := range m.Sources {
		doppler := "unknown"
		if s.DopplerHz != nil {
			doppler = fmt.Sprintf("%.1f", *s.DopplerHz)
		}
		fmt.Fprintf(t, "%d\t%.0f\t%s\t%.1f\t\n", i+1, s.DelayNs, doppler, s.PowerDB)
	}
	fmt.Fprintf(t, "held-out distance from Gaussian: %.2f, against %.2f for principal components\n", m.Kurtosis, m.Baseline)
	if len(m.Sources) > 1 && (!m.Converged || m.Kurtosis < 0.5) {
		fmt.Fprintln(t, "the changes are too near Gaussian, as in dense fading, for these movers to mean much")
	}
	return t.Flush()
}

// Save writes the parts' series as CSV. An empty name saves nothing.
func (r Parts) Save(name string, times []float64) error {
	if name == "" {
		return nil
	}
	return atomicfile.Write(name, func(file io.Writer) error {
		w := bufio.NewWriter(file)
		fmt.Fprint(w, "time_s")
		for i := range r.Scatterers.Clusters {
			fmt.Fprintf(w, ",cluster_%d", i+1)
		}
		for i := range r.Movers.Sources {
			fmt.Fprintf(w, ",mover_%d_re,mover_%[1]d_im", i+1)
		}
		for row, t := range times {
			fmt.Fprint(w, "\n", strconv.FormatFloat(t, 'f', -1, 64))
			for _, c := range r.Scatterers.Clusters {
				fmt.Fprintf(w, ",%.5g", c.Power[row])
			}
			for _, s := range r.Movers.Sources {
				fmt.Fprintf(w, ",%.5g,%.5g", real(s.Signal[row]), imag(s.Signal[row]))
			}
		}
		fmt.Fprintln(w)
		return w.Flush()
	})
}
