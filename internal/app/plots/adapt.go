package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/dot11a/dot11a/channel/link"
)

// Needs draws each rate's predicted PER, and its measured points.
func Needs(title string, needs []link.Need) Sheet {
	const floor = 1e-3
	s, p := Sheet{Title: title, Width: 500}, New("", "SNR (dB)", "PER")
	for i, n := range needs {
		Line(p, "", Color(i), n.SNRs, series(len(n.PERs), func(j int) float64 { return max(n.PERs[j], floor/100) }))
		points := slices.DeleteFunc(slices.Clone(n.Points), func(p link.Point) bool { return p.PER < floor })
		Dots(p, "", Color(i), series(len(points), func(j int) float64 { return points[j].SNRdB }),
			series(len(points), func(j int) float64 { return points[j].PER })).Radius = 2.2
		if s.Legend = append(s.Legend, swatch(fmt.Sprintf("%g Mb/s", n.RateMbps), i)); n.Points != nil {
			s.Notes = []string{"Lines are predicted by effective SNR, and dots measured"}
		}
	}
	Log(&p.Y, floor, 1)
	s.Panels = []*plot.Plot{p}
	return s
}

// Contest draws how rate controllers did.
func Contest(title string, settings link.AdaptSettings, c *link.Contest) Sheet {
	s := Sheet{Title: title, Notes: []string{fmt.Sprintf("%g dB, %d bytes, Doppler %.3g Hz", settings.SNRdB, settings.Length, settings.Model.DopplerHz())}}
	scored := c.Predicted
	if c.Real != nil {
		scored, s.Notes[0] = c.Real, s.Notes[0]+"; scored through the real PHY"
	}
	bars := New("Goodput", "", "Mb/s")
	learning := New("Learning; scoring starts at the dashes", "Time (s)", "Goodput (% of the oracle's)")
	choices := New("Rates chosen; grey dots are Q-learning's losses", "Time (s)", "Mb/s")
	level := New("The channel", "Time (s)", "SNR (dB)")
	var names []string
	for i, p := range scored {
		names = append(names, p.Controller)
		bars.Add(&plotter.BarChart{Values: plotter.Values{p.GoodputMbps}, Width: 36, Color: Color(i), XMin: float64(i)})
		write(bars, float64(i), p.GoodputMbps, fmt.Sprintf("%.1f%%", 100*p.OfOracle)).Offset.Y = 8
		s.Legend = append(s.Legend, swatch(p.Controller, i))
		if own, oracle := c.Predicted[i].Goodputs, c.Predicted[0].Goodputs; i > 0 && own[0] > 0 {
			part := (settings.TrainS + settings.TestS) / float64(len(own))
			Line(learning, "", Color(i), series(len(own), func(j int) float64 { return (float64(j) + 0.5) * part }),
				series(len(own), func(j int) float64 { return 100 * own[j] / oracle[j] }))
		}
	}
	named(&bars.X, names)
	bars.Y.Max *= 1.1
	Dashed(learning, "", Grey, []float64{settings.TrainS, settings.TrainS}, []float64{min(learning.Y.Min, 90), 100})

	const seconds = 0.5
	column := func(trace []link.Attempt, f func(link.Attempt) float64) []float64 {
		trace = slices.DeleteFunc(slices.Clone(trace), func(a link.Attempt) bool { return a.TimeS > seconds })
		return series(len(trace), func(j int) float64 { return f(trace[j]) })
	}
	when, rate := func(a link.Attempt) float64 { return a.TimeS }, func(a link.Attempt) float64 { return a.Mbps }
	oracle, q := scored[0].Trace, scored[1].Trace
	lost := slices.DeleteFunc(slices.Clone(q), func(a link.Attempt) bool { return a.Acked })
	Line(choices, "", Faint(Color(0), 0.6), column(oracle, when), column(oracle, rate)).Width = 3
	Line(choices, "", Color(1), column(q, when), column(q, rate)).Width = 0.7
	Dots(choices, "", Grey, column(lost, when), column(lost, rate))
	Line(level, "", Grey, column(oracle, when), column(oracle, func(a link.Attempt) float64 { return a.SNRdB }))
	s.Panels = []*plot.Plot{bars, choices, learning, level}
	return s
}
