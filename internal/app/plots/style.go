// Package plots draws the commands' figures in one style, and saves them as
// PNG, SVG or PDF.
package plots

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart, with a
// purple in place of its yellow.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x6a, 0x3d, 0x9a, 0xff}, {0x22, 0x22, 0x22, 0xff},
}

// Grey is for limits and references.
var Grey = color.NRGBA{0x70, 0x70, 0x70, 0xff}

// Color returns the colour of series i.
func Color(i int) color.NRGBA { return palette[i%len(palette)] }

// Faint returns c with an opacity from 0 to 1.
func Faint(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// New returns an empty panel with a grid.
func New(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.TextStyle.Font, p.Title.Padding = sans(12), 6
	p.Legend.TextStyle.Font, p.Legend.Top = sans(9), true
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font = sans(10), sans(9)
		a.Tick.Marker, a.Tick.Length, a.Padding = plot.TickerFunc(roundTicks), 4, 3
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 0xe0}, color.Gray{Y: 0xe0}
	p.Add(grid)
	return p
}

// roundTicks puts ticks at multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) []plot.Tick {
	decade := math.Floor(math.Log10((high - low) / 9))
	step := math.Pow(10, decade)
	for _, m := range []float64{1, 2, 5, 10} {
		if (high-low)/(m*step) <= 9 {
			step *= m
			break
		}
	}
	var ticks []plot.Tick
	for i := range 11 {
		if x := (math.Ceil(low/step)+float64(i))*step + 0; x <= high+step/1e6 {
			ticks = append(ticks, plot.Tick{Value: min(max(x, low), high), Label: strconv.FormatFloat(x, 'g', 8, 64)})
		}
	}
	return ticks
}

// Log makes an axis logarithmic, from low to high, which must be positive. Call
// it after adding the series, none of which may reach 0.
func Log(a *plot.Axis, low, high float64) {
	a.Min, a.Max, a.Scale = low, high, plot.LogScale{}
	a.Tick.Marker = plot.TickerFunc(logTicks)
}

// logTicks labels the decades, and marks the digits between them where there is
// room.
func logTicks(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	every := 1 + (last-first)/12
	for decade := first; decade <= last; decade++ {
		for digit := 1; digit < 10; digit++ {
			t := plot.Tick{Value: float64(digit) * math.Pow10(decade)}
			if digit == 1 && decade%every == 0 || high < 20*low && (digit == 2 || digit == 5) {
				t.Label = strconv.FormatFloat(t.Value, 'g', 6, 64)
			}
			if (digit == 1 || every == 1) && t.Value > low*0.9999 && t.Value < high*1.0001 {
				t.Value = min(max(t.Value, low), high)
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// finite returns the points whose coordinates are both finite.
func finite(xs, ys []float64) plotter.XYs {
	var points plotter.XYs
	for i, x := range xs {
		if plotter.CheckFloats(x, ys[i]) == nil {
			points = append(points, plotter.XY{X: x, Y: ys[i]})
		}
	}
	return points
}

// Line adds a line through the finite points, and returns it for restyling. An
// empty label leaves it out of the legend.
func Line(p *plot.Plot, label string, c color.Color, xs, ys []float64) *plotter.Line {
	l := &plotter.Line{XYs: finite(xs, ys), LineStyle: draw.LineStyle{Color: c, Width: 1.4}}
	p.Add(l)
	if label != "" {
		p.Legend.Add(label, l)
	}
	return l
}

// Dashed is Line with dashes, for a limit or a reference.
func Dashed(p *plot.Plot, label string, c color.Color, xs, ys []float64) *plotter.Line {
	l := Line(p, label, c, xs, ys)
	l.Dashes, l.Width = []vg.Length{4, 3}, 1
	return l
}

// Dots adds a dot at each finite point, and returns them for restyling.
func Dots(p *plot.Plot, label string, c color.Color, xs, ys []float64) *plotter.Scatter {
	s := &plotter.Scatter{XYs: finite(xs, ys), GlyphStyle: draw.GlyphStyle{Color: c, Radius: 1.8, Shape: draw.CircleGlyph{}}}
	p.Add(s)
	if label != "" {
		p.Legend.Add(label, s)
	}
	return s
}

// Band shades the area between two curves.
func Band(p *plot.Plot, c color.NRGBA, xs, lows, highs []float64) {
	outline, upper := finite(xs, lows), finite(xs, highs)
	for i := len(upper) - 1; i >= 0; i-- {
		outline = append(outline, upper[i])
	}
	if len(outline) > 2 {
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: Faint(c, 0.18)})
	}
}
