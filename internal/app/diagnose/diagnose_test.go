package diagnose

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/corpus"
	"github.com/dot11a/dot11a/phy"
)

// explain receives x as if it were at the channel's rate, and returns the reasons.
func explain(x []complex64, e Evidence) string {
	receiver, _ := phy.NewReceiver(phy.RxConfig{NoRepair: true})
	for _, f := range receiver.Decode(x) {
		e.Tally.Add(&f)
	}
	e.Probe, e.Stats, e.SampleRate = new(Probe), receiver.Stats(), 20e6
	for block := range slices.Chunk(x, 10_001) {
		e.Probe.Add(block)
	}
	if e.Datatype == "" {
		e.Datatype = "cf32_le"
	}
	return strings.Join(e.Explain(), "\n")
}

func frames(r phy.Rate, fcs bool) (x []complex64) {
	tx, _ := phy.NewTransmitter(phy.TxConfig{Gap: 500})
	for range 3 {
		psdu := phy.AppendFCS(make([]byte, 400))
		if !fcs {
			psdu = psdu[:400]
		}
		x, _ = tx.Append(x, phy.Packet{Rate: r, PSDU: psdu})
	}
	return x
}

func mapped(x []complex64, f func(i int, v complex64) complex64) []complex64 {
	y := make([]complex64, len(x))
	for i, v := range x {
		y[i] = f(i, v)
	}
	return y
}

func swapped(x []complex64) []complex64 {
	return mapped(x, func(_ int, v complex64) complex64 { return complex(imag(v), real(v)) })
}

func noisy(x []complex64, sigma float64) []complex64 {
	random := rand.New(rand.NewPCG(1, 1))
	return mapped(x, func(_ int, v complex64) complex64 {
		return v + complex64(complex(sigma*random.NormFloat64(), sigma*random.NormFloat64()))
	})
}

func Example() {
	fmt.Println(explain(swapped(frames(phy.Rate54, true)), Evidence{}))
	// Output: I and Q are swapped: pass --swap-iq. An excerpt then gives 3 good frames
}

func TestExplain(t *testing.T) {
	good, idle := noisy(frames(phy.Rate54, true), 0.003), make([]complex64, 20_000)
	noFCS := noisy(frames(phy.Rate12, false), 0.003)
	// blanked returns good with some of each frame left out.
	blanked := func(from, to int) []complex64 {
		return noisy(mapped(good, func(i int, v complex64) complex64 {
			if i %= len(good) / 3; i >= from && i < to {
				return 0
			}
			return v
		}), 0.003)
	}
	at := func(x []complex64, rate, shift float64) []complex64 {
		r, _ := resample.New(resample.Config{InRate: 20e6, OutRate: rate, Shift: shift})
		return noisy(r.Flush(r.Process(nil, x)), 0.003)
	}
	misread := func(x []complex64, is, as string) []complex64 { return decode(encode(x, is), as) }
	limit := func(v float32) float32 { return min(max(8*v, -1), 1) }
	for _, c := range []struct {
		want string
		x    []complex64
		e    Evidence
	}{
		{want: "empty"},
		{want: "silence", x: idle},
		{want: "near silence", x: misread(noisy(idle, 0.002), "cs8", "cs8"), e: Evidence{Datatype: "ci8"}},
		{want: "noise alone, at -37 dBFS", x: noisy(idle, 0.01)},
		{want: "802.11b", x: noisy(idle, 0.01), e: Evidence{Frequency: 2437e6}},
		{want: "tone at +2.00 MHz", x: mapped(idle, func(i int, _ complex64) complex64 { return complex64(cmplx.Rect(1, 0.2*math.Pi*float64(i))) })},
		{want: "clipping: lower --lna-gain", x: mapped(good, func(_ int, v complex64) complex64 { return complex(limit(real(v)), limit(imag(v))) }), e: Evidence{Radio: true}},
		{want: "real-valued", x: mapped(good, func(_ int, v complex64) complex64 { return complex(real(v), 0) })},
		{want: "too weak", x: noisy(good, 0.06)},
		{want: "sent without a valid one", x: noFCS},
		{want: "pass --sample-rate 25e6. An excerpt then gives 3 strong frames", x: at(noFCS, 25e6, 0)},
		{want: "end before the length", x: blanked(1300, 2000)},
		{want: "no valid SIGNAL", x: blanked(320, 2000)},
		{want: "middle of a frame", x: good[:1000]},
		{want: "shorter than any frame", x: good[:200]},
		{want: "pass --swap-iq.", x: slices.Concat(noisy(make([]complex64, 3*excerptLen), 0.003), swapped(good))},
		{want: "pass --format cs16.", x: misread(good, "cs16", "cf32")},
		{want: "pass --format cs8.", x: misread(good, "cs8", "cu8"), e: Evidence{Datatype: "cu8"}},
		{want: "pass --format cf32.", x: misread(good, "cf32", "cs8"), e: Evidence{Datatype: "ci8"}},
		{want: "format is likely wrong", x: misread(noisy(idle, 0.01), "cs16", "cf32")},
		{want: "pass --sample-rate 30.72e6.", x: at(good, 30.72e6, 0)},
		{want: "pass --width 10.", x: at(good, 40e6, 0), e: Evidence{RateGiven: true}},
		{want: "pass --format cs16 --swap-iq --sample-rate 50e6 --offset -12e6.", x: misread(swapped(at(good, 50e6, -12e6)), "cs16", "cf32")},
	} {
		if testing.Short() && len(c.x) > 10_000 {
			continue
		}
		if got := explain(c.x, c.e); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestOnlyNewerBursts(t *testing.T) {
	x := decode(corpus.Read(t, "captures/jhshi_openofdm/radiated_dot11n_65mbps.cs16"), "cs16")
	if got := explain(x[:2200], Evidence{Datatype: "ci16_le"}); !strings.Contains(got, "only 802.11n") {
		t.Errorf("got %q", got)
	}
}

func FuzzExplain(f *testing.F) {
	junk := make([]byte, 8000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(junk)
	for kind := range uint8(4) {
		f.Add(junk, kind)
		f.Add(junk[:17], kind)
	}
	f.Fuzz(func(t *testing.T, raw []byte, kind uint8) {
		datatype := []string{"cf32_le", "ci16_le", "ci8", "cu8"}[kind%4]
		if got := explain(decode(raw, formats[datatype]), Evidence{Datatype: datatype}); got == "" || strings.Contains(got, "NaN") {
			t.Errorf("the reason is %q", got)
		}
	})
}
