package transmit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

type memory []complex64

func (m *memory) Write(src []complex64) (int, error) {
	*m = append(*m, src...)
	return len(src), nil
}

func ExamplePlan() {
	plan := Plan{Script: randomFrames(2, 14, 1), Rate: phy.Rate54, Tx: phy.TxConfig{Gap: 100}, Rounds: 2, Period: 2000, PadLast: true}
	var samples memory
	totals, _ := plan.Send(context.Background(), &samples)
	for _, f := range phy.Decode(samples) {
		fmt.Println(f.Sample, f.Status)
	}
	fmt.Printf("%+v\n", totals)
	// Output:
	// 100 ok
	// 680 ok
	// 2100 ok
	// 2680 ok
	// {Frames:4 Samples:4000}
}

func TestBeforeFrameComesAtEachStart(t *testing.T) {
	for _, gap := range []int{0, 1, 20000} {
		for _, period := range []int64{0, 70000} {
			var samples memory
			var starts, want []int64
			plan := Plan{Script: listed([][]byte{make([]byte, 10), make([]byte, 700)}), Rate: phy.Rate6, Tx: phy.TxConfig{Gap: gap}, Rounds: 3, Period: period}
			plan.BeforeFrame = func() { starts = append(starts, int64(len(samples))) }
			totals, err := plan.Send(t.Context(), &samples)
			for _, f := range phy.Decode(samples) {
				want = append(want, f.Sample)
			}
			if err != nil || len(want) != 6 || !slices.Equal(starts, want) || totals != (Totals{6, int64(len(samples))}) {
				t.Errorf("gap %d, period %d: called at %v for frames at %v; %+v, %v", gap, period, starts, want, totals, err)
			}
		}
	}
}

var savedHex = []string{
	"0a1b2c\nff\n", "0A1B2C\r\nFF", "0a1b2c\rff\r", "\xef\xbb\xbf0a1b2c\n\n \t\nff\n\n",
	"# title\n0a 1b 2c # first\nff ", "0a:1b:2c\nff", "0A-1B-2C\nFF", "0x0a1b2c\n0Xff", "0xa, 0x1b, 0x2c,\n0xff",
	"0a1b 2c\nff", "\"0a1b2c\";;\n;;\n\"ff\";;", "\xff\xfe0\x00a\x001\x00b\x002\x00c\x00\r\x00\n\x00f\x00f\x00",
}

func TestHexAsPeopleSaveIt(t *testing.T) {
	for _, text := range savedHex {
		if psdus, err := readHex(strings.NewReader(text)); err != nil || fmt.Sprintf("%x", psdus) != "[0a1b2c ff]" {
			t.Errorf("%q gives %x, %v", text, psdus, err)
		}
	}
	for text, want := range map[string]string{
		"":                            "no PSDU",
		"ff\nabc":                     "line 2: \"abc\" has an odd number",
		"My frames\nff":               "line 1: \"My\" is not hex",
		"0000  88 42 30":              "column of offsets",
		"00000000: 8842 3000":         "column of offsets",
		"10,884230":                   "column of offsets",
		strings.Repeat("00", 4096):    "4096 bytes",
		strings.Repeat("00", 100_000): "line 1 is too long",
	} {
		if _, err := readHex(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzHex(f *testing.F) {
	for _, text := range savedHex {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		psdus, _ := readHex(strings.NewReader(text))
		for _, psdu := range psdus {
			if err := (phy.Packet{Rate: phy.Rate6, PSDU: psdu}).Validate(); err != nil {
				t.Error(err)
			}
		}
	})
}
