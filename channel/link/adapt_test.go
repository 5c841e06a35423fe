package link

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

func moving(t *testing.T, name string, dopplerHz float64) *channel.Model {
	t.Helper()
	m, err := channel.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return m.WithDoppler(dopplerHz)
}

func TestEffectiveSNRFollowsItsDefinition(t *testing.T) {
	w := Waterfall{Beta: 3}
	for _, c := range []struct{ snr, want float64 }{
		{2, -3 * math.Log((math.Exp(-0.2/3)+math.Exp(-2.0/3)+math.Exp(-6.0/3))/3)},
		{1e9, 1e8 + 3*math.Log(3)}, // the weakest subcarrier alone, with no underflow
	} {
		if got := w.effective(make([]float64, 3), []float64{0.1, 1, 3}, c.snr); math.Abs(got/c.want-1) > 1e-12 {
			t.Errorf("at %g: %g, want %g", c.snr, got, c.want)
		}
	}
}

// This fails when the receiver has changed: run bench calibrate again.
func TestShippedCalibrationPredictsTheReceiver(t *testing.T) {
	frames := int64(300)
	if testing.Short() {
		frames = 60
	}
	for name, rate := range map[string]phy.Rate{"tgn-d": phy.Rate54, "hiperlan-a": phy.Rate24, "tgn-b": phy.Rate9} {
		s := Settings{Model: moving(t, name, 0), Length: 500, Seed: 5}
		trial, err := NewTrial(s)
		if err != nil {
			t.Fatal(err)
		}
		// Each frame is sent half a dB either side of its own predicted 10% point.
		var lost [2]float64
		for i := range frames {
			trial.Send(rate, 30, i)
			response := trial.Simulator().Fading().Response(0)
			need := DefaultPredictor().waterfall(rate).snrFor(0.1, s.Length, [][]float64{powerGains(nil, response[:])})
			if per := DefaultPredictor().PER(rate, s.Length, response[:], need); math.Abs(per-0.1) > 0.002 {
				t.Fatalf("PER %g at the SNR for 10%%", per)
			}
			for side := range lost {
				if trial.Run(rate, need-0.5+float64(side), i).Failed() {
					lost[side] += 1 / float64(frames)
				}
			}
		}
		if lost[0] < 0.1 || lost[1] > 0.1 {
			t.Errorf("%s at %d Mb/s: PER %.3f half a dB under the prediction, and %.3f over it", name, rate, lost[0], lost[1])
		}
	}
}

func TestCalibrationFindsTheIdealReceiver(t *testing.T) {
	w, err := calibrateRate(t.Context(), Settings{Ideal: true, Frames: MinCalibrationFrames, Seed: 1}, phy.Rate54)
	// A maximum-likelihood decoder needs 17.1 dB in AWGN.
	if need := w.snrFor(0.1, 1000, [][]float64{{1}}); err != nil || math.Abs(need-17.1) > 0.5 {
		t.Errorf("%+v needs %.2f dB; error %v", w, need, err)
	}
}

func FuzzReadPredictor(f *testing.F) {
	f.Add(shippedPredictor)
	f.Add([]byte(`{"version":2}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := ReadPredictor(bytes.NewReader(data)); err == nil {
			if per := p.PER(phy.Rate36, 100, []complex128{1, 0}, 10); !(per >= 0 && per <= 1) {
				t.Errorf("PER %g", per)
			}
		}
	})
}

func TestVersion1CalibrationStillOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/predictor-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := ReadPredictor(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if flat := []complex128{1}; p.PER(phy.Rate54, 1000, flat, 14) < 0.99 || p.PER(phy.Rate54, 1000, flat, 18) > 0.01 {
		t.Error("the waterfall of 54 Mb/s is not between 14 and 18 dB")
	}
	if _, err := ReadPredictor(strings.NewReader(`{"version":2,"waterfalls":7}`)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later version gave the error %v", err)
	}
}

func TestAirtimeFollowsTheStandard(t *testing.T) {
	// DIFS 34, backoff 67.5, 20 + 38 symbols, SIFS 16 and an acknowledgement of 44 µs.
	// Half clocking has slots of 13 µs and a SIFS of 32.
	for width, want := range map[phy.Width]float64{20: 34 + 67.5 + 172 + 16 + 44, 10: 58 + 97.5 + 344 + 32 + 88} {
		if got := 1e6 * airtime(phy.Rate54, 1000, width); math.Abs(got-want) > 1e-9 {
			t.Errorf("%d MHz: %g µs, want %g", width, got, want)
		}
	}
}

func TestARFFollowsItsRules(t *testing.T) {
	var a arf
	for i, c := range []struct {
		outcomes string
		want     phy.Rate
	}{{"+++++++++", 6}, {"+", 9}, {"-", 6}, {"++++++++++", 9}, {"+-+-+-+-+-+-+-+", 12}, {"+-", 12}, {"-", 9}} {
		for _, o := range c.outcomes {
			a.Learn(Feedback{Acked: o == '+'})
		}
		if a.Rate() != c.want {
			t.Fatalf("after part %d the rate is %d, want %d", i, a.Rate(), c.want)
		}
	}
}

func TestQLearningNearsTheOracleAndBeatsARF(t *testing.T) {
	c, err := Adapt(t.Context(), AdaptSettings{Model: moving(t, "exp-25", 4), SNRdB: 14, Length: 1000, TrainS: 30, TestS: 5, Seed: 3})
	if err != nil {
		t.Fatal(err)
	}
	q, minstrel, arf, fixed := c.Predicted[1], c.Predicted[2], c.Predicted[3], c.Predicted[4]
	if q.OfOracle < 0.9 || q.OfOracle > 1 || q.OfOracle <= arf.OfOracle || minstrel.OfOracle < 0.7 || fixed.OfOracle > arf.OfOracle {
		t.Errorf("of the oracle: Q-learning %.3f, Minstrel %.3f, ARF %.3f, fixed %.3f", q.OfOracle, minstrel.OfOracle, arf.OfOracle, fixed.OfOracle)
	}
}

func TestTheRealPHYAgreesWithThePrediction(t *testing.T) {
	s := AdaptSettings{Model: moving(t, "exp-50", 10), SNRdB: 15, Length: 1000, TrainS: 4, TestS: 0.1, Real: true, Seed: 1}
	c, err := Adapt(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range c.Predicted {
		if got := c.Real[i]; got.Controller != p.Controller || math.Abs(got.GoodputMbps/p.GoodputMbps-1) > 0.1 {
			t.Errorf("%s: %.1f Mb/s predicted, and %s %.1f through the PHY", p.Controller, p.GoodputMbps, got.Controller, got.GoodputMbps)
		}
	}
	s.Real = false
	if again, err := Adapt(t.Context(), s); err != nil || !reflect.DeepEqual(again.Predicted, c.Predicted) {
		t.Errorf("the same seed gave another result; error %v", err)
	}
}

func TestAdaptOnAClearChannel(t *testing.T) {
	s := AdaptSettings{SNRdB: 30, Length: 1000, TestS: 1, Others: []Contender{{"mine", func() Controller { return fixedRate(phy.Rate6) }}}}
	c, err := Adapt(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{c.Predicted[0].GoodputMbps, c.Predicted[4].GoodputMbps, c.Predicted[5].GoodputMbps}
	if want := []float64{8000 / 333.5, 8000 / 333.5, 8000 / 1521.5}; !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.01 }) {
		t.Errorf("the oracle, the best fixed rate and 6 Mb/s carry %v, want %v", got, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Adapt(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}

func TestLateEchoesInterfere(t *testing.T) {
	// A tenth of the power comes 16 samples past the guard interval, so a quarter of
	// its symbol is another's.
	m := &channel.Model{Taps: []channel.Tap{{PowerDB: 10 * math.Log10(9)}, {DelayNs: 1600}}}
	if got, want := lateEchoes(m, 20), 0.1*(1-0.75*0.75); math.Abs(got-want) > 1e-9 || lateEchoes(m, 10) != 0 {
		t.Errorf("%g of the power interferes, want %g; at 10 MHz %g, want none", got, want, lateEchoes(m, 10))
	}
	needs, err := DefaultPredictor().ModelNeeds(t.Context(), Settings{Model: m, Length: 1000, Frames: 50}, false)
	if err != nil || needs[0].PredictedDB == nil || needs[7].PredictedDB != nil {
		t.Errorf("6 Mb/s should get through interference 13 dB down, and 54 Mb/s never; error %v", err)
	}
}
