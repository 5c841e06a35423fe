package modelling

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/dot11a/dot11a/channel/fit"
)

// table is lines of a name and a value.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer) table { return table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (t table) line(name, format string, args ...any) {
	fmt.Fprintf(t, "%s\t%s\n", name, fmt.Sprintf(format, args...))
}

// writeFit writes a fit's figures, a line each.
func writeFit(w io.Writer, r *fit.Report) error {
	t := newTable(w)
	// known writes the reason for a figure that is unknown, and reports whether it is known.
	known := func(name, key string) bool {
		reason, unknown := r.Unknown[key]
		if unknown {
			t.line(name, "unknown: %s", reason)
		}
		return !unknown
	}
	t.line("rows", "%d, each of %d subcarriers, over %.4g s; %d more dropped", r.Rows, r.Subcarriers, r.DurationS, r.Dropped)
	if r.Level == fit.LevelAGC {
		t.line("level", "set by the radio's gain control, so fading of the whole band is hidden and K may be too high")
	}
	t.line("RMS delay spread", "%.1f ns", r.RMSDelayNs)
	if known("K-factor", "k_factor_db") {
		t.line("K-factor", "%.1f dB", *r.KFactorDB)
	}
	if known("coherence bandwidth", "coherence_bandwidth_hz") {
		t.line("coherence bandwidth", "%.3g MHz", *r.CoherenceBandwidthHz/1e6)
	}
	if known("Doppler", "doppler_hz") {
		shift := ""
		if r.DirectDopplerHz != 0 {
			shift = fmt.Sprintf("; the steady part is shifted by %.3g Hz", r.DirectDopplerHz)
		}
		t.line("Doppler", "%.4g Hz, %s spectrum%s", *r.DopplerHz, r.DopplerShape, shift)
		t.line("coherence time", "%.*f ms", max(0, 2-int(math.Floor(math.Log10(*r.CoherenceTimeS*1e3)))), *r.CoherenceTimeS*1e3)
		if p := r.Prediction; known("prediction", "prediction") {
			t.line("prediction", "%.1f dB error in power %.3g ms ahead, against %.1f dB from the last value", p.ErrorDB, p.StepS*1e3, p.HoldErrorDB)
			if p.RecentDopplerHz != nil {
				t.line("latest Doppler", "%.4g Hz, by the predictor", *p.RecentDopplerHz)
			}
		}
	} else {
		t.line("coherence time", "unknown, for the same reason")
	}
	t.line("rank", "%d above the noise, of which %d hold 99%% of the power", r.Rank, r.Rank99)
	t.line("white noise", "%.1f dB", r.NoiseDB)
	t.line("model", "%d steady and %d scattered taps", len(r.Steady.X), len(r.Scattered.X))
	if h := r.HeldOut; known("held out", "held_out") {
		t.line("held out", "the last %d rows, against a model fitted to the rest", h.Rows)
		t.line("  power distribution", "off by %.3f at most; plain Rayleigh by %.3f", h.PowerGap, h.BaselineGap)
		t.line("  selectivity", "off by %.2f dB RMS", h.SelectivityErrorDB)
		t.line("  10% outage SNR", "off by %+.2f dB", h.OutageErrorDB)
	}
	return t.Flush()
}

// writePaths writes a table of paths.
func writePaths(w io.Writer, r *fit.Resolved) error {
	t := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(t, "path\tdelay, ns\t±\tgain, dB\tphase, °\t")
	for i, p := range r.Paths {
		fmt.Fprintf(t, "%d\t%.1f\t%.2f\t%.1f\t%.0f\t\n", i+1, p.DelayNs, p.DelayErrorNs, p.GainDB, p.PhaseDeg)
	}
	fmt.Fprintf(t, "found by %s; %.1f dB of the power is left unexplained\n", r.Method, r.ResidualDB)
	if r.Steady < 0.9 {
		fmt.Fprintln(t, "the gains change from row to row: each is a mean power, and the phases say little")
	}
	return t.Flush()
}

// writeLowerOrder writes what the reduction of a response achieved.
func writeLowerOrder(w io.Writer, r *fit.LowerOrder) error {
	t := newTable(w)
	if r.ResidualDB != nil {
		t.line("full model", "order %d; it misses %.1f dB of the measured response", r.OrderBefore, *r.ResidualDB)
	} else {
		t.line("full model", "order %d", r.OrderBefore)
	}
	t.line("reduced model", "order %d, by %s", r.Order, map[string]string{"balanced": "balanced truncation", "moments": "moment matching"}[r.Method])
	t.line("H-infinity error", "as a share of the peak gain")
	t.line("  lower bound", "%.3g", r.LowerBound)
	t.line("  balanced truncation", "%.3g", r.BalancedError)
	t.line("  upper bound", "%.3g", r.UpperBound)
	if r.MomentsError != nil {
		t.line("  moment matching", "%.3g", *r.MomentsError)
	} else {
		t.line("  moment matching", "unstable")
	}
	return t.Flush()
}

// writeFewerTaps writes what the reduction of a profile achieved.
func writeFewerTaps(w io.Writer, r *fit.FewerTaps) error {
	t := newTable(w)
	t.line("taps", "%d, from %d", r.Taps, r.TapsBefore)
	t.line("RMS delay spread", "%.1f ns, from %.1f", r.RMSDelayNs, r.RMSDelayBeforeNs)
	t.line("moments kept", "the first %d of the delay", r.Moments)
	t.line("error", "%.3g RMS, in the correlation of power between subcarriers", r.Error)
	return t.Flush()
}
