package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/dot11a/dot11a/channel/link"
)

// ErrorRates is a sheet of PER and BER curves with their intervals. Colour
// tells rates apart and markers tell series apart; with one rate, both tell
// series apart.
type ErrorRates struct {
	Title, Note string
	XLabel      string // of what the points hold as SNRdB
	Series      []Series
}

// Series is estimated points, by rate and then by rising SNR.
type Series struct {
	Label  string
	Points []link.Point
	// A Reference is a dashed line without markers or bands, styled after the
	// series whose index is Beside if that is the only way to tell them apart.
	Reference bool
	Beside    int
}

var (
	markers = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.CrossGlyph{}, draw.BoxGlyph{}, draw.PlusGlyph{}, draw.RingGlyph{}}
	dashes  = [][]vg.Length{{4, 3}, {1, 2}, {7, 2, 1, 2}, {9, 4}}
)

// Save draws the sheet.
func (e ErrorRates) Save(name string) error { return e.Sheet().Save(name) }

// Sheet returns the sheet, to which more panels can be added.
func (e ErrorRates) Sheet() Sheet {
	per := e.panel("Packet error rate", "PER", func(p link.Point) (y, low, high float64) { return p.PER, p.PERLow, p.PERHigh })
	ber := e.panel("Bit error rate, of frames that were not missed", "BER", func(p link.Point) (y, low, high float64) {
		if p.BERMethod == link.Bound {
			return p.BER, math.NaN(), math.NaN()
		}
		return p.BER, p.BERLow, p.BERHigh
	})
	notes := []string{"Bands are 95% intervals. A triangle is the upper bound of a point with no errors. A BER with no band rests on under 10 failed frames."}
	if e.Note != "" {
		notes = slices.Insert(notes, 0, e.Note)
	}
	return Sheet{Title: e.Title, Notes: notes, Panels: []*plot.Plot{per, ber}, Legend: e.legend(), Height: 4.4 * vg.Inch}
}

func (e ErrorRates) rates() []float64 {
	var rates []float64
	for _, s := range e.Series {
		for _, p := range s.Points {
			rates = append(rates, p.RateMbps)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(rates)))
}

// style returns the line and the markers of series i in a colour.
func (e ErrorRates) style(i int, c color.NRGBA) (*plotter.Line, *plotter.Scatter) {
	rank := 0
	for _, s := range e.Series[:i] {
		if s.Reference == e.Series[i].Reference {
			rank++
		}
	}
	if e.Series[i].Reference {
		return &plotter.Line{LineStyle: draw.LineStyle{Color: c, Width: 0.9, Dashes: dashes[rank%len(dashes)]}},
			&plotter.Scatter{}
	}
	return &plotter.Line{LineStyle: draw.LineStyle{Color: c, Width: 1.3}},
		&plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: c, Radius: 2 + 0.6*vg.Length(min(rank, 1)), Shape: markers[rank%len(markers)]}}
}

func (e ErrorRates) color(series int, rates []float64, rate float64) color.NRGBA {
	switch s := e.Series[series]; {
	case len(rates) > 1:
		return Color(slices.Index(rates, rate))
	case s.Reference:
		return Color(s.Beside)
	}
	return Color(series)
}

func (e ErrorRates) legend() (entries []Key) {
	rates := e.rates()
	for i, rate := range rates {
		line := &plotter.Line{LineStyle: draw.LineStyle{Color: Color(i), Width: 2}}
		key := Key{Label: fmt.Sprintf("%g Mb/s", rate)}
		if len(rates) > 1 {
			key.Samples = []plot.Thumbnailer{line}
		}
		entries = append(entries, key)
	}
	for i, s := range e.Series {
		c := Grey
		if len(rates) == 1 {
			c = e.color(i, rates, rates[0])
		}
		if line, dots := e.style(i, c); len(e.Series) > 1 {
			entries = append(entries, Key{cmp.Or(s.Label, "real receiver"), []plot.Thumbnailer{line, dots}})
		}
	}
	return entries
}

func (e ErrorRates) panel(title, yLabel string, value func(link.Point) (y, low, high float64)) *plot.Plot {
	p, rates := New(title, e.XLabel, yLabel), e.rates()
	least, left, right := 0.1, math.Inf(1), math.Inf(-1)
	for _, s := range e.Series {
		for _, point := range s.Points {
			y, _, high := value(point)
			if s.Reference && point.FrameErrors == 0 {
				continue
			}
			if y = cmp.Or(y, high); y > 0 {
				least = min(least, y)
			}
			left, right = min(left, point.SNRdB), max(right, point.SNRdB)
		}
	}
	bottom := math.Pow(10, math.Floor(math.Log10(max(least, 1e-20)/1.2)))
	for i, s := range e.Series {
		for _, curve := range link.Curves(s.Points) {
			var xs, ys, lows, highs []float64
			c := e.color(i, rates, curve[0].RateMbps)
			line, dots := e.style(i, c)
			bounds := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: c, Radius: 3, Shape: boundGlyph{}}}
			for _, point := range curve {
				y, low, high := value(point)
				if y > 0 {
					xs, ys = append(xs, point.SNRdB), append(ys, max(y, bottom))
					lows, highs = append(lows, max(low, bottom)), append(highs, max(high, bottom))
				} else if high > 0 && high < 1 {
					bounds.XYs = append(bounds.XYs, plotter.XY{X: point.SNRdB, Y: max(high, bottom)})
				}
			}
			line.XYs = finite(xs, ys)
			p.Add(line)
			if dots.XYs = line.XYs; !s.Reference {
				Band(p, c, xs, lows, highs)
				p.Add(dots, bounds)
			}
		}
	}
	if left <= right {
		p.X.Min, p.X.Max = left, right
	}
	Log(&p.Y, bottom, 1)
	return p
}

// boundGlyph is an open triangle that points down.
type boundGlyph struct{}

func (boundGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	r := style.Radius
	c.StrokeLines(draw.LineStyle{Color: style.Color, Width: 0.7},
		[]vg.Point{{X: at.X - r, Y: at.Y + r/2}, {X: at.X + r, Y: at.Y + r/2}, {X: at.X, Y: at.Y - r}, {X: at.X - r, Y: at.Y + r/2}})
}
