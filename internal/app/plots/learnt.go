package plots

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// series returns f(0) to f(n-1).
func series(n int, f func(i int) float64) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

func counting(i int) float64 { return float64(i + 1) }

// swatch is a line of the sheet's legend in the colour of series i.
func swatch(label string, i int) Key {
	line := Line(plot.New(), "", Color(i), nil, nil)
	line.Width = 3
	return Key{cli.Text(label), []plot.Thumbnailer{line}}
}

// byLabel adds n points as dots, in the colour of each one's label.
func byLabel(p *plot.Plot, labels, n int, point func(i int) (label int, x, y float64)) {
	xs, ys := make([][]float64, labels), make([][]float64, labels)
	for i := range n {
		if label, x, y := point(i); label >= 0 {
			xs[label], ys[label] = append(xs[label], x), append(ys[label], y)
		}
	}
	for label := range labels {
		Dots(p, "", Faint(Color(label), 0.6), xs[label], ys[label]).Radius = 1.2
	}
}

// named puts a name at each whole number from 0.
func named(a *plot.Axis, names []string) {
	var ticks plot.ConstantTicks
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: cli.Text(name)})
	}
	a.Tick.Marker, a.Min, a.Max = ticks, -0.5, float64(len(names))-0.5
}

// States draws the states of a channel.
func States(title string, set *csi.Set, r *fit.States) Sheet {
	s := Sheet{Title: title}
	level := New("The first rows", "Row", "Level (dB)")
	byLabel(level, len(r.States), min(len(r.Labels), 2000), func(i int) (int, float64, float64) {
		return r.Labels[i], float64(i + 1), decibel.Of(cmat.Energy(set.Rows[i]) / float64(len(set.Subcarriers)))
	})
	picture := New("Diffusion map", "First coordinate", "Second coordinate")
	if r.Map == nil {
		explain(picture, "too few distinct rows")
	} else {
		byLabel(picture, len(r.States), r.Map.RawMatrix().Rows, func(i int) (int, float64, float64) {
			return r.Labels[i*r.MapEvery], r.Map.At(i, 0), r.Map.At(i, 1)
		})
	}
	response := New("Mean response", "Frequency (MHz)", "Power (dB)")
	for i, state := range r.States {
		Line(response, "", Color(i), scaled(set.Frequencies(), 1e-6), state.Response)
		s.Legend = append(s.Legend, swatch(fmt.Sprintf("%d: %.0f%%, %.0f ns", i, 100*state.Share, state.RMSDelayNs), i))
	}
	bic := New("BIC, over the least", "Gaussians", "")
	excess := series(len(r.BIC), func(i int) float64 { return r.BIC[i] - slices.Min(r.BIC) })
	Line(bic, "", Grey, series(len(excess), counting), excess)
	Dots(bic, "", Grey, series(len(excess), counting), excess)
	s.Panels = []*plot.Plot{level, picture, response, bic}
	return s
}

// Motion draws paths by delay and Doppler shift.
func Motion(title string, r *fit.Motion) Sheet {
	paths := New("Paths, against the strongest", "Delay (ns)", "Doppler shift (Hz)")
	for i, p := range r.Paths {
		Dots(paths, "", Color(i), []float64{p.DelayNs}, []float64{p.DopplerHz}).Radius = vg.Length(max(2, 8+p.GainDB/4))
		write(paths, p.DelayNs, p.DopplerHz, fmt.Sprintf("%.1f dB", p.GainDB)).Offset.Y = 15
	}
	for _, a := range []*plot.Axis{&paths.X, &paths.Y} {
		margin := max((a.Max-a.Min)/6, 5)
		a.Min, a.Max = a.Min-margin, a.Max+margin
	}
	trace := New("The middle subcarrier, against its row", "Time (s)", "Power (dB)")
	from := max(0, len(r.Times)-250)
	Dots(trace, "measured", Color(0), r.Times[from:], r.Measured[from:]).Radius = 1.2
	Line(trace, "paths", Color(1), r.Times[from:], r.Fitted[from:]).Width = 0.8
	trace.Y.Max += (trace.Y.Max - trace.Y.Min) / 6
	note := fmt.Sprintf("Held-out residual %.1f dB, against %.1f dB for a channel that stands still", r.HeldOutDB, r.StillDB)
	return Sheet{Title: title, Notes: []string{note}, Panels: []*plot.Plot{paths, trace}}
}

// write adds text centred on a point.
func write(p *plot.Plot, x, y float64, label string) *plotter.Labels {
	style := text.Style{Color: Color(7), Font: sans(9), XAlign: text.XCenter, YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
	l := &plotter.Labels{XYs: plotter.XYs{{X: x, Y: y}}, Labels: []string{label}, TextStyle: []text.Style{style}}
	p.Add(l)
	return l
}

// Parts draws clusters of scatterers above movers.
func Parts(title string, times []float64, clusters *fit.Scatterers, movers *fit.Movers) Sheet {
	n := min(len(times), 400)
	rows := series(n, counting)
	// lane adds values at height i, scaled to fill the gap to the next lane.
	lane := func(p *plot.Plot, i int, values []float64) {
		low, high := slices.Min(values), slices.Max(values)
		Line(p, "", Color(i), rows, series(n, func(j int) float64 { return float64(i) - 0.45 + 0.9*(values[j]-low)/(high-low+1e-300) })).Width = 0.7
	}
	numbers := []string{"1", "2", "3", "4", "5", "6", "7", "8"}

	profiles, powers := New("Clusters of scatterers", "Delay (ns)", "Share of the power"), New("Their power", "Row", "Cluster")
	for i, c := range clusters.Clusters {
		Line(profiles, numbers[i], Color(i), clusters.DelaysNs, scaled(c.Profile, c.Share))
		lane(powers, i, c.Power[:n])
	}
	named(&powers.Y, numbers[:len(clusters.Clusters)])

	spectra, signals := New("Movers", "Doppler shift (Hz)", "dB against each one's peak"), New("Their gain, real part", "Row", "Mover")
	for i, m := range movers.Sources {
		lane(signals, i, series(n, func(j int) float64 { return real(m.Signal[j]) }))
		if m.Spectrum == nil {
			continue
		}
		bin, peak := max(1, len(m.Spectrum)/512), slices.Max(m.Spectrum)
		levels := series(len(m.Spectrum)/bin, func(j int) float64 { return max(-40, decibel.Of(slices.Max(m.Spectrum[j*bin:][:bin])/peak)) })
		hz := floats.Span(make([]float64, len(levels)), -movers.MaxDopplerHz, movers.MaxDopplerHz)
		Line(spectra, fmt.Sprintf("%d: %.0f ns", i+1, m.DelayNs), Color(i), hz, levels).Width = 0.8
	}
	named(&signals.Y, numbers[:len(movers.Sources)])
	if len(movers.Sources) == 0 {
		explain(spectra, "nothing changes but the noise")
		signals = nil
	} else if movers.MaxDopplerHz == 0 {
		explain(spectra, "the rows' times give no spectrum")
	}
	return Sheet{Title: title, Panels: []*plot.Plot{profiles, powers, spectra, signals}}
}

// Classes draws a confusion matrix and the labels given to a file's rows. Either
// may be nil.
func Classes(title string, a *fit.Assessment, names []string, labels []int) Sheet {
	s := Sheet{Title: title}
	if a != nil {
		s.Notes = []string{fmt.Sprintf("Held-out error %.2f%%; nearest mean %.2f%%", 100*a.Error, 100*a.BaselineError)}
		p := New("Held-out rows", "Given label", "True label")
		for i, row := range a.Confusion {
			total := floats.Sum(series(len(row), func(j int) float64 { return float64(row[j]) }))
			for j, count := range row {
				x, y := float64(j), float64(i)
				cell := plotter.XYs{{X: x - 0.5, Y: y - 0.5}, {X: x + 0.5, Y: y - 0.5}, {X: x + 0.5, Y: y + 0.5}, {X: x - 0.5, Y: y + 0.5}}
				shade := Color(0)
				blend := func(c uint8) uint8 { return 250 - uint8(float64(250-c)*0.6*math.Sqrt(float64(count)/max(total, 1))) }
				shade.R, shade.G, shade.B = blend(shade.R), blend(shade.G), blend(shade.B)
				p.Add(&plotter.Polygon{XYs: []plotter.XYs{cell}, Color: shade})
				write(p, x, y, fmt.Sprint(count))
			}
		}
		named(&p.X, names)
		named(&p.Y, names)
		p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
		s.Panels = append(s.Panels, p)
	}
	if labels != nil {
		p, every := New("Labels given", "Row", ""), 1+len(labels)/5000
		byLabel(p, len(names), len(labels)/every, func(i int) (int, float64, float64) {
			_, scatter := math.Modf(float64(i) * math.Phi)
			return labels[i*every], float64(i*every + 1), float64(labels[i*every]) + 0.4*scatter - 0.2
		})
		named(&p.Y, names)
		p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
		s.Panels = append(s.Panels, p)
	}
	return s
}
