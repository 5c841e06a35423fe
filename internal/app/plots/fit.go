package plots

import (
	"fmt"
	"image/color"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"

	"github.com/dot11a/dot11a/channel/fit"
)

// Fit draws everything that a fit found.
func Fit(title string, r *fit.Report) Sheet {
	figure := func(value *float64, scale float64, unit string) string {
		if value == nil {
			return "unknown"
		}
		if *value*scale >= 100 {
			return fmt.Sprintf("%.0f %s", *value*scale, unit)
		}
		return fmt.Sprintf("%.3g %s", *value*scale, unit)
	}
	profile := New(fmt.Sprintf("Power delay profile: RMS %.1f ns, K-factor %s", r.RMSDelayNs, figure(r.KFactorDB, 1, "dB")), "Delay (ns)", "Power of each tap (dB)")
	stems(profile, "scattered", Color(0), r.Scattered, -50)
	stems(profile, "steady", Color(1), r.Steady, -50)

	frequency := New("Coherence bandwidth "+figure(r.CoherenceBandwidthHz, 1e-6, "MHz"), "Separation (MHz)", "Correlation of |H|²")
	compare(frequency, "measured", r.Frequency, 1e-6)
	frequency.X.Min, frequency.Y.Min, frequency.Y.Max = 0, min(frequency.Y.Min, 0), 1

	rank := New(fmt.Sprintf("Rank %d, with 99%% of the power in %d", r.Rank, r.Rank99), "Principal component", "Share of the power (dB)")
	Dots(rank, "", Color(0), r.Components.X, r.Components.Y)
	Dashed(rank, "noise edge", Grey, []float64{0, float64(r.Subcarriers)}, []float64{r.EdgeDB, r.EdgeDB})
	rank.Y.Max = 0

	doppler := New("Doppler spectrum: fd "+figure(r.DopplerHz, 1, "Hz"), "Doppler shift, either sign (Hz)", "Density (dB)")
	if r.DopplerHz == nil {
		explain(doppler, r.Unknown["doppler_hz"])
	} else {
		Line(doppler, "measured", Color(0), r.DopplerSpectrum.X, r.DopplerSpectrum.Y)
		Dashed(doppler, fmt.Sprintf("fd of the %s model", r.DopplerShape), Color(1), []float64{*r.DopplerHz, *r.DopplerHz}, []float64{-40, 0})
		doppler.X.Min, doppler.Y.Max = 0, 5
	}

	time := New("Coherence time "+figure(r.CoherenceTimeS, 1e3, "ms"), "Separation (s)", "Correlation of |H|²")
	if lags := r.Time.Measured.X; len(lags) < 2 {
		explain(time, r.Unknown["coherence_time_s"])
	} else {
		compare(time, "measured", r.Time, 1)
		Log(&time.X, lags[0], max(lags[len(lags)-1], 10*lags[0]))
		time.Y.Min, time.Y.Max = max(min(time.Y.Min, -0.1), -1), 1
	}

	held := New("Held-out rows against the model", "|H|² (dB)", "Share below")
	if h := r.HeldOut; h == nil {
		explain(held, r.Unknown["held_out"])
	} else {
		held.Title.Text += fmt.Sprintf(": 10%% outage off by %.2f dB", math.Abs(h.OutageErrorDB))
		compare(held, "held out", h.Power, 1)
		Log(&held.Y, 1e-3, 1)
		held.Legend.Left = true
	}

	notes := []string{fmt.Sprintf("%d rows of %d subcarriers over %.4g s; %d more dropped; white noise at %.0f dB", r.Rows, r.Subcarriers, r.DurationS, r.Dropped, r.NoiseDB)}
	if r.Level == fit.LevelAGC {
		notes[0] += "; the level was set by the radio's gain control"
	}
	for _, unknown := range [][2]string{{"K-factor", "k_factor_db"}, {"Coherence bandwidth", "coherence_bandwidth_hz"}} {
		if reason, ok := r.Unknown[unknown[1]]; ok {
			notes = append(notes, unknown[0]+": "+reason)
		}
	}
	return Sheet{Title: title, Notes: notes, Columns: 3, Panels: []*plot.Plot{profile, frequency, rank, doppler, time, held}}
}

// Paths draws resolved paths, and how well they explain the response.
func Paths(title string, hz []float64, r *fit.Resolved) Sheet {
	var found fit.Curve
	for _, p := range r.Paths {
		found.X, found.Y = append(found.X, p.DelayNs), append(found.Y, p.GainDB)
	}
	paths := New("Paths", "Delay (ns)", "Gain (dB)")
	stems(paths, "", Color(1), found, min(-30, slices.Min(found.Y)-5))

	gain := func(response []complex128) fit.Curve {
		c := fit.Curve{X: hz}
		for _, h := range response {
			c.Y = append(c.Y, 20*math.Log10(cmplx.Abs(h)))
		}
		return c
	}
	response := New(fmt.Sprintf("Response: %.1f dB unexplained", r.ResidualDB), "Frequency (MHz)", "Gain (dB)")
	compare(response, "measured", fit.Comparison{Measured: gain(r.Measured), Model: gain(r.Fitted)}, 1e-6)
	response.Y.Min, response.Y.Max = min(response.Y.Min, -2), response.Y.Max+2
	return Sheet{Title: title, Panels: []*plot.Plot{paths, response}}
}

// LowerOrder draws the reduction of a response.
func LowerOrder(title string, r *fit.LowerOrder) Sheet {
	var values fit.Curve
	for i, v := range r.Hankel {
		values.X, values.Y = append(values.X, float64(i+1)), append(values.Y, max(20*math.Log10(v), -100))
	}
	hankel := New("Hankel singular values", "State", "Against the peak gain (dB)")
	Dots(hankel, "kept", Color(0), values.X[:r.Order], values.Y[:r.Order])
	Dots(hankel, "dropped", Grey, values.X[r.Order:], values.Y[r.Order:])
	hankel.X.Min, hankel.X.Max, hankel.Y.Min, hankel.Y.Max = 0, float64(len(r.Hankel)+1), min(hankel.Y.Min, -40), 0

	errs := New(fmt.Sprintf("Error at order %d", r.Order), "Frequency (MHz)", "Against the peak gain (dB)")
	mhz := scaled(r.Full.X, 1e-6)
	Line(errs, "full model's gain", Color(7), mhz, r.Full.Y)
	Line(errs, "balanced truncation", Color(0), mhz, r.Balanced.Y)
	if r.MomentsError != nil {
		Line(errs, "moment matching", Color(1), mhz, r.Moments.Y)
	}
	for label, bound := range []float64{r.UpperBound, r.LowerBound} {
		level := 20 * math.Log10(bound)
		Dashed(errs, []string{"bounds on the peak", ""}[label], Grey, []float64{mhz[0], -mhz[0]}, []float64{level, level})
	}
	errs.Y.Min, errs.Legend.Top = -100, false
	return Sheet{Title: title, Panels: []*plot.Plot{hankel, errs}}
}

// FewerTaps draws the reduction of a profile.
func FewerTaps(title string, r *fit.FewerTaps) Sheet {
	before, after := fmt.Sprintf("%d taps", r.TapsBefore), fmt.Sprintf("%d taps", r.Taps)
	profile := New("Power delay profile", "Delay (ns)", "Power of each tap (dB)")
	stems(profile, before, Color(0), r.Before, -50)
	stems(profile, after, Color(1), r.After, -50)
	frequency := New(fmt.Sprintf("Correlation across frequency: error %.3g", r.Error), "Separation (MHz)", "Correlation of |H|²")
	mhz := scaled(r.Frequency.Measured.X, 1e-6)
	Line(frequency, before, Color(0), mhz, r.Frequency.Measured.Y)
	Line(frequency, after, Color(1), mhz, r.Frequency.Model.Y)
	frequency.Y.Min = 0
	return Sheet{Title: title, Panels: []*plot.Plot{profile, frequency}}
}

func scaled(x []float64, by float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), by, x) }

// compare adds measurements as dots and the model as a line.
func compare(p *plot.Plot, label string, c fit.Comparison, xScale float64) {
	Dots(p, label, Color(0), scaled(c.Measured.X, xScale), c.Measured.Y)
	if len(c.Model.X) > 0 {
		Line(p, "model", Color(1), scaled(c.Model.X, xScale), c.Model.Y)
	}
}

// stems adds a profile in dB against ns, as dots on lines that rise from the floor.
func stems(p *plot.Plot, label string, c color.NRGBA, taps fit.Curve, floor float64) {
	var xs, ys []float64
	for i, x := range taps.X {
		if y := taps.Y[i]; y > floor {
			Line(p, "", Faint(c, 0.6), []float64{x, x}, []float64{floor, y}).Width = 1
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	if len(xs) > 0 {
		Dots(p, label, c, xs, ys).Radius = 2.2
		p.X.Min, p.X.Max = min(p.X.Min, -10), max(p.X.Max, 1.05*slices.Max(xs), 100)
	}
	p.Y.Min, p.Y.Max = floor, max(p.Y.Max, 2)
}

// explain puts in an empty panel the reason why it is empty.
func explain(p *plot.Plot, reason string) {
	style := text.Style{Color: Grey, Font: sans(9), XAlign: text.XCenter, Handler: plot.DefaultTextHandler}
	p.Add(&plotter.Labels{XYs: plotter.XYs{{X: 0.5, Y: 0.5}}, Labels: []string{reason}, TextStyle: []text.Style{style}})
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.ConstantTicks{}, plot.ConstantTicks{}
}
