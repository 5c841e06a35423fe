package plots

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/dot11a/dot11a/channel/link"
)

func ExampleSheet_Save() {
	p := New("Squares", "x", "y")
	Line(p, "x²", Color(0), []float64{1, 2, 3}, []float64{1, 4, 9})
	fmt.Println(Sheet{Panels: []*plot.Plot{p}}.Save("squares.gif"))
	// Output: plot squares.gif: the name must end in .png, .svg or .pdf
}

func savedSheet(t *testing.T, s Sheet, name string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := s.Save(name); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSheetFormatsAndText(t *testing.T) {
	p := New("", "", "")
	Line(p, "", Grey, []float64{0, 1, 2}, []float64{1, math.NaN(), 1})
	s := Sheet{Title: "<script>\x1b ±σ", Panels: []*plot.Plot{p, nil, New("empty", "", "")}}
	for name, mark := range map[string]string{"a.PNG": "\x89PNG", "a.pdf": "%PDF", "a.svg": `&lt;script&gt;\x1b`} {
		if !strings.Contains(savedSheet(t, s, name), mark) {
			t.Errorf("%s does not hold %q", name, mark)
		}
	}
}

func TestRoundTicks(t *testing.T) {
	var labels []string
	for _, tick := range roundTicks(-0.25, 0.3) {
		labels = append(labels, tick.Label)
	}
	if got := strings.Join(labels, " "); got != "-0.2 -0.1 0 0.1 0.2 0.3" {
		t.Errorf("ticks at %s", got)
	}
}

// A logarithmic axis has no place for a rate of zero.
func TestErrorRatesWithZeros(t *testing.T) {
	for _, o := range []link.Outcome{{}, {Missed: true}, {BitErrors: 1}} {
		p := link.Point{RateMbps: 6}
		p.Add(0, 4095, o)
		p.Estimate(false, 1)
		e := ErrorRates{Series: []Series{{Points: []link.Point{p}}, {Label: "none", Reference: true}}}
		if svg := savedSheet(t, e.Sheet(), "a.svg"); !strings.Contains(svg, ">6 Mb/s<") || strings.Contains(svg, "NaN") || strings.Contains(svg, "9999<") {
			t.Errorf("%+v is drawn wrongly", o)
		}
	}
}
