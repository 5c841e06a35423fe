package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// Sheet is panels in a grid, filled row by row.
type Sheet struct {
	Title   string
	Notes   []string     // lines of small text under the title
	Panels  []*plot.Plot // nil leaves a gap
	Columns int          // 0: one for a single panel, or else two
	Legend  []Key        // for all the panels, to their right
	// Width and Height are those of a panel; 0 means 5.5 and 3.8 inches.
	Width, Height vg.Length
}

// Key is one line of a legend.
type Key struct {
	Label   string
	Samples []plot.Thumbnailer
}

// legend returns the sheet's legend, and the width to leave for it.
func (s Sheet) legend() (l plot.Legend, width vg.Length) {
	l = plot.NewLegend()
	l.TextStyle.Font, l.Top, l.Left, l.Padding = sans(9), true, true, 3
	for _, k := range s.Legend {
		l.Add(k.Label, k.Samples...)
		width = max(width, l.ThumbnailWidth+l.TextStyle.Width(k.Label)+12)
	}
	return l, width
}

var canvases = map[string]func(w, h vg.Length) vg.CanvasWriterTo{
	".png": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(130))}
	},
	".svg": func(w, h vg.Length) vg.CanvasWriterTo { return vgsvg.New(w, h) },
	".pdf": func(w, h vg.Length) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(w, h)} },
}

// CheckName returns an error unless name is empty, or has an extension that Save
// writes and a directory that exists. A command calls it before its long work.
func CheckName(name string) error {
	if name != "" && canvases[strings.ToLower(filepath.Ext(name))] == nil {
		return cli.Usagef("plot %s: the name must end in .png, .svg or .pdf", name)
	}
	if err := atomicfile.Check(name); err != nil {
		return fmt.Errorf("plot: %w", err)
	}
	return nil
}

// Save draws the sheet in the format of name's extension. It replaces an earlier
// file only when the new one is whole. An empty name saves nothing.
func (s Sheet) Save(name string) error {
	if err := CheckName(name); err != nil || name == "" {
		return err
	}
	const margin, titleHeight, noteHeight = vg.Length(10), 22, 13
	columns := cmp.Or(s.Columns, min(max(len(s.Panels), 1), 2))
	rows := max((len(s.Panels)+columns-1)/columns, 1)
	head := margin + noteHeight*vg.Length(len(s.Notes))
	if s.Title != "" {
		head += titleHeight
	}
	legend, side := s.legend()
	width := cmp.Or(s.Width, 5.5*vg.Inch)*vg.Length(columns) + side
	height := cmp.Or(s.Height, 3.8*vg.Inch)*vg.Length(rows) + head
	canvas := canvases[strings.ToLower(filepath.Ext(name))](width, height)
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())

	y := height - margin
	write := func(line string, size, advance vg.Length, c color.Color) {
		style := text.Style{Color: c, Font: sans(size), XAlign: text.XCenter, YAlign: text.YTop, Handler: plot.DefaultTextHandler}
		line = cli.Text(line)
		style.Font.Size *= min(1, (width-2*margin)/style.Width(line))
		page.FillText(style, vg.Point{X: width / 2, Y: y}, line)
		y -= advance
	}
	if s.Title != "" {
		write(s.Title, 14, titleHeight, color.Black)
	}
	for _, note := range s.Notes {
		write(note, 9, noteHeight, Grey)
	}
	tiles := draw.Tiles{
		Rows: rows, Cols: columns, PadX: 2 * margin, PadY: 1.5 * margin,
		PadTop: head + margin/2, PadBottom: margin, PadLeft: margin, PadRight: 1.5*margin + side,
	}
	for i, p := range s.Panels {
		if p != nil {
			p.Draw(tiles.At(page, i%columns, i/columns))
		}
	}
	legend.Draw(draw.Crop(page, width-side, 0, 0, -head-titleHeight))
	err := atomicfile.Write(name, func(w io.Writer) error {
		_, err := canvas.WriteTo(w)
		return err
	})
	if err != nil {
		return fmt.Errorf("plot: %w", err)
	}
	return nil
}
