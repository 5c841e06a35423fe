package link

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

func model(t testing.TB, name string) *channel.Model {
	t.Helper()
	m, err := channel.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func trial(t testing.TB, s Settings) *Trial {
	t.Helper()
	tr, err := NewTrial(s)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func lost(tr *Trial, rate phy.Rate, snrDB float64, frames int64) float64 {
	var p Point
	for i := range frames {
		p.Add(i, tr.settings.Length, tr.Run(rate, snrDB, i))
	}
	return float64(p.FrameErrors) / float64(frames)
}

// The SNRs are an independent simulator's for 10% PER.
func TestIdealReceiverMatchesTheReference(t *testing.T) {
	frames := int64(500)
	if testing.Short() {
		frames = 40
	}
	for name, snrs := range map[string][]float64{
		"awgn":   {-0.3, 2.25, 2.7, 5.3, 8.2, 11.55, 15.65, 17.1},
		"exp-50": {6.2, 10.8, 9.2, 13.8, 14.9, 19.7, 22.4, 24.8},
	} {
		mean := 0.0
		for i, rate := range phy.Rates() {
			tr := trial(t, Settings{Length: 1000, Ideal: true, Model: model(t, name), Seed: uint64(i)})
			per := lost(tr, rate, snrs[i], frames)
			if mean += per / 8; math.Abs(per-0.1) > 0.02+0.9/math.Sqrt(float64(frames)) {
				t.Errorf("%s at %d Mb/s and %g dB: PER %.3f, want 0.1", name, rate, snrs[i], per)
			}
		}
		if math.Abs(mean-0.1) > 0.01+0.9/math.Sqrt(float64(8*frames)) {
			t.Errorf("%s: mean PER %.3f, want 0.1", name, mean)
		}
	}
}

func TestIdealReceiverFollowsTheChannel(t *testing.T) {
	late := &channel.Model{Taps: []channel.Tap{{DelayNs: 4020, Fixed: true}, {DelayNs: 4500, PowerDB: -6, Fixed: true}}}
	for name, s := range map[string]Settings{
		"late paths": {Model: late},
		"moving":     {Model: model(t, "exp-50").WithDoppler(1000), IntervalS: 0.01},
		"neighbours": {Model: model(t, "tgn-d"), Gap: new(0), Width: 5},
		"front end":  {FrontEnd: channel.HackRF()},
	} {
		s.Length, s.Ideal = 2000, true
		if per := lost(trial(t, s), phy.Rate48, 50, 10); per > 0 {
			t.Errorf("%s: PER %g at 50 dB", name, per)
		}
	}
}

func TestIdealSoftBitsAreMaxLog(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, rate := range []phy.Rate{phy.Rate6, phy.Rate18, phy.Rate24, phy.Rate48} {
		var r ideal
		var y ofdm.Bins
		r.use(rate.Scheme())
		for i := range ofdm.Size {
			y.Set(i, complex(float32(rng.NormFloat64()), float32(rng.NormFloat64())))
			r.response.Set(i, complex(float32(rng.NormFloat64()), float32(rng.NormFloat64())))
		}
		bits, soft := r.scheme.Bits, make([]float32, 2*r.scheme.DataBits())
		r.demap(soft, &y, float64(ofdm.Scale(bits)))
		for i, place := range r.places {
			bin, nearest := ofdm.DataBins[i/bits], [2]float32{1e9, 1e9}
			for label := range uint8(1) << bits {
				var labels ofdm.Labels
				var x ofdm.Bins
				labels[bin] = label
				ofdm.Map(&x, &labels, bits, 0)
				d, bit := y.At(bin)-r.response.At(bin)*x.At(bin), label>>(i%bits)&1
				nearest[bit] = min(nearest[bit], real(d)*real(d)+imag(d)*imag(d))
			}
			if want := (nearest[0] - nearest[1]) / (4 * ofdm.Scale(bits)); math.Abs(float64(soft[place]-want)) > 1e-4 {
				t.Fatalf("%d Mb/s, bit %d: %g, want %g", rate, i, soft[place], want)
			}
		}
	}
}

func TestRealReceiverIsScored(t *testing.T) {
	tr := trial(t, Settings{Length: 14, Gap: new(56), FrontEnd: channel.HackRF()})
	if per := lost(tr, phy.Rate24, 30, 30); per > 0 {
		t.Errorf("PER %g at 30 dB", per)
	}
	if o := tr.Run(phy.Rate24, -30, 0); o != (Outcome{Missed: true}) {
		t.Errorf("at -30 dB: %+v", o)
	}
	if o := tr.Run(phy.Rate54, 7, 0); o.Missed || o.BitErrors == 0 || o.Undetected {
		t.Errorf("54 Mb/s at 7 dB: %+v", o)
	}
	sent := phy.Packet{Rate: phy.Rate6, PSDU: []byte{1, 2}}
	if o := Score(sent, &phy.Frame{Rate: phy.Rate6, PSDU: []byte{1, 5}}); o != (Outcome{BitErrors: 3, Undetected: true}) {
		t.Errorf("a wrong frame that passed: %+v", o)
	}
	sent.ScramblerSeed = 93
	data := []byte{0, 0, 1, 5}
	coding.Scramble(data, data, 93)
	coding.Scramble(data, data, 17)
	if o := Score(sent, &phy.Frame{Status: phy.BadFCS, Rate: phy.Rate6, PSDU: data[2:], ScramblerSeed: 17}); o != (Outcome{BitErrors: 4}) {
		t.Errorf("three wrong bits and a wrong seed: %+v", o)
	}
}

func TestFrameDependsOnItsIndexAlone(t *testing.T) {
	s := Settings{Length: 101, Model: model(t, "tgn-b"), FrontEnd: channel.HackRF()}
	used, starts := trial(t, s), map[int]bool{}
	for _, i := range []int64{9, 3, 1 << 39, 4} {
		used.Run(phy.Rate9, 0, i+1)
		_, got, start := used.Send(phy.Rate36, 12, i)
		if _, want, _ := trial(t, s).Send(phy.Rate36, 12, i); !slices.Equal(got, want) {
			t.Errorf("frame %d depends on those before it", i)
		}
		starts[start] = true
	}
	if len(starts) < 3 {
		t.Errorf("frames start at %v", starts)
	}
}

func BenchmarkTrial(b *testing.B) {
	for _, name := range []string{"awgn", "tgn-d"} {
		for receiver, isIdeal := range map[string]bool{"real": false, "ideal": true} {
			b.Run(name+"/"+receiver, func(b *testing.B) {
				tr, i := trial(b, Settings{Length: 1000, Model: model(b, name), Ideal: isIdeal}), int64(0)
				for ; b.Loop(); i++ {
					tr.Run(phy.Rate54, 30, i)
				}
				b.ReportMetric(float64(i)/b.Elapsed().Seconds(), "frames/s")
			})
		}
	}
}
