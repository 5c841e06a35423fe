package fit_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/phy"
)

var crystal = channel.FrontEnd{CrystalPPM: 20, RandomSign: true}

// capture returns the real receiver's estimates of frames that came through m at 30 dB.
func capture(tb testing.TB, m *channel.Model, frames int) *csi.Set {
	tb.Helper()
	air, err := channel.New(channel.Config{Model: m, SNRdB: new(30.0), FrontEnd: crystal, Seed: 1})
	if err != nil {
		tb.Fatal(err)
	}
	rx, err := phy.NewReceiver(phy.RxConfig{NoRepair: true})
	if err != nil {
		tb.Fatal(err)
	}
	sent, err := phy.Encode(make([]complex64, 200), phy.Packet{Rate: phy.Rate12, PSDU: phy.AppendFCS(make([]byte, 20))})
	if err != nil {
		tb.Fatal(err)
	}
	sent = append(sent, make([]complex64, 100)...)
	set := newSet(csi.Legacy())
	var received []complex64
	for i := range frames {
		received = air.Burst(received[:0], sent, uint64(i))
		for _, f := range rx.Decode(received) {
			var row []complex128
			for _, h := range f.Channel {
				row = append(row, complex128(h))
			}
			set.Times, set.Rows = append(set.Times, float64(i)/1000), append(set.Rows, row)
		}
	}
	return set
}

func TestDelaySpreadThroughTheReceiver(t *testing.T) {
	names := []string{"exp-50", "exp-100", "tgn-c", "hiperlan-b"}
	if testing.Short() {
		names = names[:1]
	}
	for _, name := range names {
		m := load(t, name)
		set := capture(t, m, 1000)
		r := mustFit(t, set)
		within(t, name+"'s delay spread", &r.RMSDelayNs, m.RMSDelayNs(), 0.08*m.RMSDelayNs())
		if r.KFactorDB != nil || r.DopplerHz != nil || r.Dropped > 2 {
			t.Errorf("%s: K %v, Doppler %v, %d rows dropped", name, r.KFactorDB, r.DopplerHz, r.Dropped)
		}
		if name != names[0] {
			continue
		}
		rng := rand.New(rand.NewPCG(7, 7))
		for _, row := range set.Rows {
			phase, slope := 7*rng.Float64(), 7*rng.Float64()
			for j, k := range set.Subcarriers {
				row[j] *= cmplx.Rect(1, phase+slope*float64(k))
			}
		}
		if again := mustFit(t, set); !slices.EqualFunc(again.Model.Taps, r.Model.Taps, func(a, b channel.Tap) bool {
			return math.Abs(a.DelayNs-b.DelayNs)+math.Abs(a.PowerDB-b.PowerDB) < 0.02
		}) {
			t.Error("a random phase and delay on each row changed the model")
		}
	}
}

// shift returns how much more SNR the second model needs than the first for 10% PER,
// which must lie within 2 dB of snr.
func shift(b *testing.B, first, second *channel.Model, s link.Settings, mbps, snr float64) float64 {
	b.Helper()
	var at [2]float64
	for i, m := range []*channel.Model{first, second} {
		s.Model, s.RatesMbps, s.SNRs, s.Length, s.Frames, s.Seed = m, []float64{mbps}, []float64{snr - 2, snr, snr + 2}, 1000, 3000, 1
		r, err := link.Run(b.Context(), s)
		if err != nil {
			b.Fatal(err)
		}
		crossing, ok := link.Cross(r.Points, 0.1)
		if !ok {
			b.Fatalf("%s at %g Mb/s does not cross 10%% PER near %g dB", m.Name, mbps, snr)
		}
		at[i] = crossing.SNRdB
	}
	return at[1] - at[0]
}

// BenchmarkClosedLoop reports how far a fitted model's 10% PER point lies from the
// true channel's, and fails beyond 0.7 dB.
func BenchmarkClosedLoop(b *testing.B) {
	for _, c := range []struct {
		name string
		snrs [3]float64
	}{{"exp-50", [3]float64{6, 15, 24.5}}, {"exp-100", [3]float64{5, 13.5, 24}}, {"tgn-c", [3]float64{7, 15.5, 25.5}}, {"hiperlan-b", [3]float64{4.5, 13.5, 23.5}}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				m := load(b, c.name)
				r := mustFit(b, capture(b, m, 3000))
				b.ReportMetric(100*(r.RMSDelayNs/m.RMSDelayNs()-1), "%spread")
				for i, mbps := range []float64{6, 24, 54} {
					report(b, mbps, shift(b, m, r.Model, link.Settings{FrontEnd: crystal}, mbps, c.snrs[i]), 0.7)
				}
			}
		})
	}
}

// BenchmarkEightTaps does the same for HiperLAN/2 E cut to 8 taps and the ideal
// receiver, and fails beyond 0.5 dB.
func BenchmarkEightTaps(b *testing.B) {
	for b.Loop() {
		m := load(b, "hiperlan-e")
		r, err := fit.ReduceTaps(m, fit.Goal{Order: 8})
		if err != nil {
			b.Fatal(err)
		}
		report(b, 6, shift(b, m, r.Model, link.Settings{Ideal: true}, 6, 3.5), 0.5)
		report(b, 12, shift(b, m, r.Model, link.Settings{Ideal: true}, 12, 6.5), 0.5)
	}
}

func report(b *testing.B, mbps, dB, limit float64) {
	b.Helper()
	if b.ReportMetric(dB, fmt.Sprintf("dB@%g", mbps)); math.Abs(dB) > limit {
		b.Errorf("at %g Mb/s the 10%% PER point moved by %.2f dB", mbps, dB)
	}
}
