package plots

import (
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas mends two faults of vgpdf: it darkens translucent colours, and it
// garbles text that is not ASCII.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor hands over a colour that is not multiplied by its opacity.
func (c pdfCanvas) SetColor(paint color.Color) {
	if paint != nil {
		paint = color.RGBA(color.NRGBAModel.Convert(paint).(color.NRGBA))
	}
	c.Canvas.SetColor(paint)
}

// FillString draws text that is not ASCII as outlines.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	const em = 1024
	scale := face.Font.Size / em / 64
	var outline vg.Path
	for i, r := range text {
		point := func(p fixed.Point26_6) vg.Point {
			return vg.Point{X: at.X + face.Width(text[:i]) + vg.Length(p.X)*scale, Y: at.Y - vg.Length(p.Y)*scale}
		}
		// A glyph that the font lacks comes out as its box, or as nothing.
		index, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, index, fixed.I(em), nil)
		var last vg.Point
		for _, s := range segments {
			to := point(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				outline.Move(to)
			case sfnt.SegmentOpQuadTo:
				control := to
				to = point(s.Args[1])
				outline.CubeTo(last.Add(control.Scale(2)).Scale(1.0/3), to.Add(control.Scale(2)).Scale(1.0/3), to)
			default: // TrueType has no cubics
				outline.Line(to)
			}
			last = to
		}
	}
	c.Fill(outline)
}
