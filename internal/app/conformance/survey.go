package conformance

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/atomicfile"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/measure"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// The most that the sheet shows.
const (
	mostPoints    = 6000
	mostResponses = 12
)

// Survey gathers a reception's measurements, and draws them on one sheet.
type Survey struct {
	name, plot string
	analyzer   measure.Analyzer
	spectrum   *measure.Spectrum

	symbols   [phy.Rate54 + 1]int
	points    [phy.Rate54 + 1][]complex64
	responses [][52]complex64
}

// NewSurvey returns an empty survey, or an error if the plot, unless it is "",
// cannot be written.
func NewSurvey(in *endpoint.Input, w phy.Width, plot string) (*Survey, error) {
	if err := atomicfile.Check(plot); err != nil {
		return nil, err
	}
	return &Survey{
		name: filepath.Base(in.Name()), plot: plot,
		analyzer: measure.Analyzer{Width: w, CarrierHz: in.Frequency()},
		spectrum: measure.NewSpectrum(in.SampleRate, in.Offset),
	}, nil
}

// Samples takes the endpoint's next samples. It may run beside Add.
func (s *Survey) Samples(x []complex64) { s.spectrum.Add(x) }

// Add takes a frame that was received with its detail.
func (s *Survey) Add(h *endpoint.Heard) {
	if h.Unsteady || !s.analyzer.Add(&h.Frame) {
		return
	}
	// A few points of many frames show more than all those of one.
	points := &s.points[h.Rate]
	*points = append(*points, h.Points[:min(len(h.Points), mostPoints/4, mostPoints-len(*points))]...)
	s.symbols[h.Rate] += h.Rate.Symbols(h.Length)
	if len(s.responses) < mostResponses {
		s.responses = append(s.responses, h.Channel)
	}
}

// Plot saves the sheet, if one was asked for. That of a reception that was cut
// short replaces no earlier file.
func (s *Survey) Plot(whole bool) error {
	if _, err := os.Stat(s.plot); s.plot == "" || !whole && err == nil {
		return nil
	}
	sheet := plots.Sheet{Title: s.name, Notes: []string{"no whole 802.11a frames"}, Panels: []*plot.Plot{s.spectrumPanel()}}
	if n := s.analyzer.Frames(); n > 0 {
		rate := s.commonestRate()
		sheet.Notes = []string{fmt.Sprintf("%s in a %d MHz channel; dashed lines are the transmitter limits of 802.11a", cli.Count(n, "frame"), s.analyzer.Width)}
		sheet.Panels = append(sheet.Panels, s.constellationPanel(rate), s.responsePanel(), s.evmPanel(rate))
	}
	return sheet.Save(s.plot)
}

// commonestRate returns the rate with the most data bits.
func (s *Survey) commonestRate() phy.Rate {
	return slices.MaxFunc(phy.Rates(), func(a, b phy.Rate) int { return s.symbols[a]*int(a) - s.symbols[b]*int(b) })
}

func (s *Survey) spectrumPanel() *plot.Plot {
	p := plots.New("Spectrum", "Offset from the channel's centre (MHz)", "dBr in 100 kHz")
	d := s.analyzer.Density(s.spectrum)
	if len(d.Hz) == 0 {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -10, 10, -60, 10
		return p
	}
	dBr := d.Relative(s.analyzer.Width)
	mhz, mask := make([]float64, len(d.Hz)), make([]float64, len(d.Hz))
	for i, hz := range d.Hz {
		mhz[i], mask[i], dBr[i] = hz/1e6, measure.Mask(hz, s.analyzer.Width), max(dBr[i], -90)
	}
	plots.Dashed(p, "", plots.Grey, mhz, mask)
	plots.Line(p, "", plots.Color(0), mhz, dBr).Width = 1
	p.Y.Min, p.Y.Max = min(p.Y.Min, -30), p.Y.Max+4
	return p
}

func (s *Survey) constellationPanel(r phy.Rate) *plot.Plot {
	const reach, aspect = 1.4, 1.58
	name := map[int]string{1: "BPSK", 2: "QPSK", 4: "16-QAM", 6: "64-QAM"}[r.Scheme().Bits]
	p := plots.New(fmt.Sprintf("Constellation at %g Mb/s (%s)", r.Mbps(s.analyzer.Width), name), "I", "Q")
	var xs, ys []float64
	for _, z := range s.points[r] {
		xs, ys = append(xs, float64(real(z))), append(ys, float64(imag(z)))
	}
	plots.Dots(p, "", plots.Faint(plots.Color(0), 0.5), xs, ys).Radius = 0.9
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -reach*aspect, reach*aspect, -reach, reach
	return p
}

func subcarriers() []float64 {
	ks := make([]float64, len(ofdm.UsedBins))
	for i, bin := range ofdm.UsedBins {
		ks[i] = float64(bin - ofdm.Centre)
	}
	return ks
}

func (s *Survey) responsePanel() *plot.Plot {
	p := plots.New("Channel response", "Subcarrier", "dB against the mean of ±1..16")
	ks := subcarriers()
	for _, h := range s.responses {
		var inner float64
		for _, z := range h[10:42] {
			inner += math.Pow(cmplx.Abs(complex128(z)), 2) / 32
		}
		dB := make([]float64, len(h))
		for i, z := range h {
			dB[i] = max(decibel.Of(math.Pow(cmplx.Abs(complex128(z)), 2)/inner), -40)
		}
		plots.Line(p, "", plots.Faint(plots.Color(5), 0.45), ks, dB).Width = 0.7
	}
	lows, highs := make([]float64, len(ks)), make([]float64, len(ks))
	for i, k := range ks {
		lows[i], highs[i] = measure.FlatnessLimits(int(k))
	}
	plots.Dashed(p, "", plots.Grey, ks, lows)
	plots.Dashed(p, "", plots.Grey, ks, highs)
	mean := s.analyzer.Response()
	plots.Line(p, "mean of all frames", plots.Color(0), ks, mean[:])
	p.Y.Min, p.Y.Max = p.Y.Min-1, p.Y.Max+1+(p.Y.Max-p.Y.Min)/10
	return p
}

func (s *Survey) evmPanel(r phy.Rate) *plot.Plot {
	p := plots.New("EVM by subcarrier", "Subcarrier", "dB")
	ks, evm, limit := subcarriers(), s.analyzer.EVMBySubcarrier(), measure.EVMLimit(r)
	plots.Dashed(p, fmt.Sprintf("limit of the mean at %g Mb/s", r.Mbps(s.analyzer.Width)), plots.Grey, []float64{-26, 26}, []float64{limit, limit})
	plots.Line(p, "", plots.Color(0), ks, evm[:]).Width = 0.7
	plots.Dots(p, "", plots.Color(0), ks, evm[:])
	p.Y.Min, p.Y.Max = p.Y.Min-2, p.Y.Max+2+(p.Y.Max-p.Y.Min)/10
	return p
}
