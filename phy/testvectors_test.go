package phy

import (
	"encoding/hex"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/phy/ofdm"
)

var rewriteVectors = flag.Bool("rewrite-vectors", false, "write ../testvectors again")

// vectorSection is one stage in a file of testvectors/.
type vectorSection struct {
	name, text string
	numeric    bool
}

// vectorPacket fills three DATA symbols, with a scrambler seed that is no
// palindrome.
func vectorPacket(r Rate) Packet {
	mpdu := make([]byte, (3*r.Scheme().DataBits()-serviceBits-tailBits)/8-5)
	for i := range mpdu {
		mpdu[i] = byte(37*i + int(r))
	}
	return Packet{Rate: r, PSDU: AppendFCS(mpdu), ScramblerSeed: 70 + uint8(r)}
}

func vectorSections(t *testing.T, p Packet) []vectorSection {
	bits := func(name, text string, symbols int) vectorSection {
		var b strings.Builder
		for line := range slices.Chunk([]byte(text), len(text)/symbols) {
			fmt.Fprintf(&b, "%s\n", line)
		}
		return vectorSection{name: name, text: b.String()}
	}
	values := func(name string, values []complex64, first, period int) vectorSection {
		round := func(x float32) float64 { return math.Round(float64(x)*1e6)/1e6 + 0 } // no -0
		var b strings.Builder
		for i, x := range values {
			fmt.Fprintf(&b, "%d %.6f %.6f\n", first+i%period, round(real(x)), round(imag(x)))
		}
		return vectorSection{name, b.String(), true}
	}
	plain, signal, data := tracePacket(p)
	symbols, samples := p.Rate.Symbols(len(p.PSDU)), standardWaveform(t, p)
	return []vectorSection{
		{name: "rate_mbps", text: fmt.Sprintln(p.Rate)},
		{name: "scrambler_seed", text: fmt.Sprintln(p.ScramblerSeed)},
		{name: "psdu", text: hex.EncodeToString(p.PSDU) + "\n"},
		bits("signal_bits", signal.input, 1),
		bits("signal_coded", signal.coded, 1),
		bits("signal_interleaved", signal.interleaved, 1),
		bits("data_bits", plain, symbols),
		bits("data_scrambled", data.input, symbols),
		bits("data_coded", data.coded, symbols),
		bits("data_interleaved", data.interleaved, symbols),
		values("signal_spectrum", signal.spectra, -ofdm.Centre, ofdm.Size),
		values("data_spectrum", data.spectra, -ofdm.Centre, ofdm.Size),
		values("samples", samples, 0, len(samples)),
	}
}

func vectorPath(r Rate) string {
	return filepath.Join("..", "testvectors", fmt.Sprintf("rate%02d.txt", r))
}

// readVectors returns the text of each section of a rate's file.
func readVectors(t *testing.T, r Rate) map[string]string {
	t.Helper()
	file, err := os.ReadFile(vectorPath(r))
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string]string{}
	for _, section := range strings.Split(strings.ReplaceAll(string(file), "\r", ""), "[")[1:] {
		name, text, _ := strings.Cut(section, "]\n")
		sections[name] = text
	}
	return sections
}

func writeVectors(t *testing.T, r Rate) {
	text := "# 802.11a test vectors, format 1: see README.md\n"
	for _, s := range vectorSections(t, vectorPacket(r)) {
		text += "[" + s.name + "]\n" + s.text
	}
	if err := os.WriteFile(vectorPath(r), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestVectors(t *testing.T) {
	if *rewriteVectors {
		for _, r := range Rates() {
			writeVectors(t, r)
		}
	}
	atEveryKernelLevel(t, func(t *testing.T) {
		for _, r := range Rates() {
			stored := readVectors(t, r)
			for _, s := range vectorSections(t, vectorPacket(r)) {
				name := vectorPath(r) + " " + s.name
				if s.numeric {
					requireNear(t, name, parseTable(t, s.text), parseTable(t, stored[s.name]), 1.5e-6)
				} else if s.text != stored[s.name] {
					t.Errorf("%s:\n got %swant %s", name, s.text, stored[s.name])
				}
			}
		}
	})
}
