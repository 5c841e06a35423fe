package phy_test

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/dot11a/dot11a/internal/corpus"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// listedBurst is a row of the corpus's frames.tsv.
type listedBurst struct {
	start, rate, seed int
	cfoHz             float64
	kind, psdu        string
}

func listedBursts(t *testing.T) map[string][]listedBurst {
	reader := csv.NewReader(bytes.NewReader(corpus.Read(t, "captures/frames.tsv")))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(s) // empty where it does not apply
		return n
	}
	files := map[string][]listedBurst{}
	for _, r := range rows[1:] {
		files[r[0]] = append(files[r[0]], listedBurst{number(r[1]), number(r[3]), number(r[5]), float64(number(r[6])), r[2], r[7]})
	}
	return files
}

func readCapture(t *testing.T, name string) (samples []complex64) {
	r, err := iqfile.Open(corpus.Path(t, "captures/"+name), iqfile.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	block := make([]complex64, 1<<16)
	for {
		n, err := r.Read(block)
		samples = append(samples, block[:n]...)
		if errors.Is(err, io.EOF) {
			return samples
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func TestReceiverDecodesTheCorpus(t *testing.T) {
	statuses := map[string]phy.Status{"ok": phy.OK, "ht": phy.NotLegacy}
	ok := 0
	for name, listed := range listedBursts(t) {
		frames := phy.Decode(readCapture(t, name))
		for _, want := range listed {
			status, checked := statuses[want.kind]
			if !checked {
				continue
			}
			i := slices.IndexFunc(frames, func(f phy.Frame) bool { return math.Abs(float64(f.Sample)-float64(want.start)) <= 6 })
			if i < 0 {
				t.Errorf("%s: no frame at sample %d", name, want.start)
				continue
			}
			f := frames[i]
			frames = slices.Delete(frames, i, i+1)
			if f.Status != status || int(f.Rate) != want.rate {
				t.Errorf("%s at %d: %v at %d Mb/s, want %v at %d", name, want.start, f.Status, f.Rate, status, want.rate)
			} else if status == phy.OK {
				ok++
				if hex.EncodeToString(f.PSDU) != want.psdu || int(f.ScramblerSeed) != want.seed || math.Abs(f.CFOHz-want.cfoHz) > 8e3 {
					t.Errorf("%s at %d: seed %d, offset %.0f Hz, PSDU %x; want %+v", name, want.start, f.ScramblerSeed, f.CFOHz, f.PSDU, want)
				}
			}
		}
		for _, f := range frames {
			t.Logf("%s: also %v at sample %d, %d Mb/s, %d bytes, %.1f dB", name, f.Status, f.Sample, f.Rate, f.Length, f.SNRdB)
		}
	}
	if ok != 333 {
		t.Errorf("%d frames are ok, want 333", ok)
	}
}
