package linktest

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/app/sweep"
)

const formatVersion = 1

// Result is a link test's. As CSV or JSON, link.Read opens it as a table of
// points.
type Result struct {
	Version  int     `json:"link_version"`
	FreqHz   float64 `json:"freq_hz"`
	WidthMHz float64 `json:"width_mhz"`
	Length   int     `json:"length"`
	Seed     uint64  `json:"seed"`
	RxGainDB float64 `json:"rx_gain_db"`
	Clipped  bool    `json:"clipped"`
	Skipped  []int   `json:"skipped_tx_gains_db"`
	Points   []Point `json:"points"` // by rate, and then by TX gain
}

func (r *Result) describe() string {
	return fmt.Sprintf("%g MHz, %g MHz wide, %d bytes, receiver gain %g dB, seed %d", r.FreqHz/1e6, r.WidthMHz, r.Length, r.RxGainDB, r.Seed)
}

// Notes returns what a reader of the result should know.
func (r *Result) Notes() (notes []string) {
	if r.Clipped {
		notes = append(notes, "the receiver clipped; to go higher, add attenuation or fix a lower gain with --lna-gain and --vga-gain")
	}
	if len(r.Skipped) > 0 {
		notes = append(notes, fmt.Sprintf("TX gains %v dB were not measured", r.Skipped))
	}
	if slices.ContainsFunc(r.Points, func(p Point) bool { return p.Lost > 0 }) {
		notes = append(notes, "the receiving radio lost samples, and the frames in them count as errors")
	}
	return notes
}

func (r *Result) linkPoints() (points []link.Point) {
	for _, p := range r.Points {
		points = append(points, p.Point)
	}
	return points
}

// optional formats a number that may be absent.
func optional(format string, x *float64, absent string) string {
	if x == nil {
		return absent
	}
	return fmt.Sprintf(format, *x)
}

// Print writes the table of bench sweep, with the radios' own columns.
func (r *Result) Print(w io.Writer) {
	extras := []sweep.Extra{{Name: "TX gain"}, {Name: "EVM dB"}, {Name: "dBFS"}}
	for _, p := range r.Points {
		level := optional("%.1f", p.PowerDBFS, "-")
		if p.Clipped {
			level = "clipped " + level
		}
		for i, cell := range []string{fmt.Sprint(p.TxGainDB), optional("%.1f", p.EVMdB, "-"), level} {
			extras[i].Cells = append(extras[i].Cells, cell)
		}
	}
	fmt.Fprintf(w, "%s\n\n", r.describe())
	sweep.Table(w, r.linkPoints(), extras...)
}

// Write writes JSON for a name that ends in .json, and otherwise the CSV of bench
// sweep with further columns.
func (r *Result) Write(w io.Writer, name string) error {
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return json.NewEncoder(w).Encode(r)
	}
	rows := [][]string{append(link.Columns(), "tx_gain_db", "evm_db", "power_dbfs", "clipped", "lost_samples", "rx_gain_db", "length", "link_version")}
	for _, p := range r.Points {
		rows = append(rows, append(p.Record(),
			fmt.Sprint(p.TxGainDB), optional("%g", p.EVMdB, ""), optional("%g", p.PowerDBFS, ""),
			fmt.Sprint(p.Clipped), fmt.Sprint(p.Lost), fmt.Sprint(r.RxGainDB), fmt.Sprint(r.Length), fmt.Sprint(r.Version)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Sheet returns the plots of bench sweep, and the SNR and EVM at each TX gain.
func (r *Result) Sheet() plots.Sheet {
	sheet := plots.ErrorRates{
		Title: "Link test", Note: r.describe(),
		XLabel: "Measured SNR (dB)", Series: []plots.Series{{Points: r.linkPoints()}},
	}.Sheet()
	snr, evm := plots.New("Measured SNR", "TX gain (dB)", "SNR (dB)"), plots.New("EVM", "TX gain (dB)", "EVM (dB)")
	rest := r.Points
	for i, curve := range link.Curves(r.linkPoints()) {
		var gains, snrs, evms []float64
		for _, p := range rest[:len(curve)] {
			if p.EVMdB != nil {
				gains, snrs, evms = append(gains, float64(p.TxGainDB)), append(snrs, p.SNRdB), append(evms, *p.EVMdB)
			}
		}
		rest = rest[len(curve):]
		plots.Line(snr, "", plots.Color(i), gains, snrs)
		plots.Dots(snr, "", plots.Color(i), gains, snrs).Radius = 2
		plots.Line(evm, "", plots.Color(i), gains, evms)
		plots.Dots(evm, "", plots.Color(i), gains, evms).Radius = 2
	}
	sheet.Notes = append(sheet.Notes, r.Notes()...)
	sheet.Panels = append(sheet.Panels, snr, evm)
	return sheet
}
