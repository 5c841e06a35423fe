package fit_test

import (
	"encoding/json"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
	"github.com/dot11a/dot11a/internal/corpus"
)

// room is a channel with a known answer, made without the simulator: taps 25 ns apart
// that decay by e every 50 ns, each a sum of rays from all sides, and a direct path.
type room struct {
	taps      int
	k         float64 // linear
	dopplerHz float64 // 0: every row is a fresh draw
	directHz  float64
}

func (r room) profile() (delays, powers []float64) {
	var total float64
	for n := range r.taps {
		delays, powers, total = append(delays, 25*float64(n)), append(powers, math.Exp(-float64(n)/2)), total+math.Exp(-float64(n)/2)
	}
	for n := range powers {
		powers[n] /= total * (1 + r.k)
	}
	return delays, powers
}

func (r room) rmsDelayNs() float64 {
	var mean, square float64
	delays, powers := r.profile()
	for n, d := range delays {
		mean, square = mean+powers[n]*d, square+powers[n]*d*d
	}
	return math.Sqrt(square - mean*mean)
}

// measure returns a row at 30 dB for each time, with a random phase and delay.
func (r room) measure(subcarriers []int, times []float64) *csi.Set {
	const rays = 24
	rng, set := rand.New(rand.NewPCG(8, 8)), newSet(subcarriers)
	delays, powers := r.profile()
	hz, phases := make([]float64, rays*r.taps), make([]float64, rays*r.taps)
	for i := range hz {
		hz[i], phases[i] = r.dopplerHz*math.Cos(math.Pi*(float64(i%rays)+rng.Float64())/rays), 2*math.Pi*rng.Float64()
	}
	for _, t := range times {
		gains := make([]complex128, r.taps)
		gains[0] = cmplx.Rect(math.Sqrt(r.k/(1+r.k)), 2*math.Pi*r.directHz*t)
		for n, power := range powers {
			if r.dopplerHz == 0 {
				gains[n] += gaussian(rng, power)
				continue
			}
			for i := n * rays; i < (n+1)*rays; i++ {
				gains[n] += cmplx.Rect(math.Sqrt(power/rays), phases[i]+2*math.Pi*hz[i]*t)
			}
		}
		measure(set, rng, t, delays, gains, 1e-3)
	}
	return set
}

func everyMillisecond(n int) []float64 {
	times := make([]float64, n)
	for i := range times {
		times[i] = float64(i) / 1000
	}
	return times
}

// inBursts has packets at random, 1 ms apart on average, with a long gap now and then.
func inBursts(n int) []float64 {
	rng, times := rand.New(rand.NewPCG(9, 9)), make([]float64, n)
	for i := 1; i < n; i++ {
		if times[i] = times[i-1] + rng.ExpFloat64()/1000; rng.IntN(100) == 0 {
			times[i] += 3 * rng.Float64()
		}
	}
	return times
}

// mustFit also checks that the report and the model can be written, which NaN prevents.
func mustFit(tb testing.TB, set *csi.Set) *fit.Report {
	tb.Helper()
	r, err := fit.Fit(clean(tb, set), fit.Options{})
	if err == nil {
		_, err = json.Marshal(r)
	}
	if err == nil {
		err = r.Model.Write(io.Discard)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func within(t *testing.T, name string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %.4g", name, want)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g ± %.2g", name, *got, want, tolerance)
	} else {
		t.Logf("%s is %.4g; the truth is %.4g", name, *got, want)
	}
}

func TestKnownRooms(t *testing.T) {
	for _, c := range []struct {
		name        string
		room        room
		subcarriers []int
		times       []float64
	}{
		{"Rayleigh", room{12, 0, 60, 0}, csi.Legacy(), everyMillisecond(1500)},
		{"bursts on an Intel card", room{12, 4, 40, 0}, intel, inBursts(1500)},
		{"weak direct path", room{12, 1.2, 150, 0}, csi.Legacy(), everyMillisecond(1500)},
		{"moving direct path", room{12, 10, 50, 35}, intel, everyMillisecond(1500)},
		{"flat", room{1, 3, 100, 0}, intel, everyMillisecond(1500)},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, truth := mustFit(t, c.room.measure(c.subcarriers, c.times)), c.room
			within(t, "delay spread", &r.RMSDelayNs, truth.rmsDelayNs(), 1+0.1*truth.rmsDelayNs())
			within(t, "Doppler", r.DopplerHz, truth.dopplerHz, 0.08*truth.dopplerHz)
			within(t, "direct Doppler", &r.DirectDopplerHz, truth.directHz, 0.15*truth.dopplerHz)
			within(t, "coherence time", r.CoherenceTimeS, 0.242/truth.dopplerHz, 0.03/truth.dopplerHz)
			within(t, "noise", &r.NoiseDB, -30, 1.5)
			if truth.k > 0 {
				within(t, "K-factor", r.KFactorDB, 10*math.Log10(truth.k), 1.5)
			} else if r.KFactorDB != nil {
				t.Errorf("Rayleigh fading has a K-factor of %.1f dB", *r.KFactorDB)
			}
			if p := r.Prediction; p == nil || p.ErrorDB > p.HoldErrorDB-1 {
				t.Fatalf("the predictor is no better than the last value: %+v", p)
			}
			within(t, "the predictor's Doppler", r.Prediction.RecentDopplerHz, truth.dopplerHz, 0.15*truth.dopplerHz)
			within(t, "the model's Doppler", new(r.Model.DopplerHz()), *r.DopplerHz, 0.1)
		})
	}
}

// Taken for Rayleigh, this room would have a Doppler 30% too low.
func TestWeakSteadyPartWithFewFades(t *testing.T) {
	r := mustFit(t, room{6, 0.9, 14, 0}.measure(intel, everyMillisecond(1500)))
	within(t, "Doppler", r.DopplerHz, 14, 0.1*14)
}

func TestIndependentRows(t *testing.T) {
	truth := room{taps: 16}
	r := mustFit(t, truth.measure(csi.Legacy(), everyMillisecond(1500)))
	within(t, "delay spread", &r.RMSDelayNs, truth.rmsDelayNs(), 2.5)
	// An exponential profile's correlation is 0.5 at √3/(2π·spread).
	within(t, "coherence bandwidth", r.CoherenceBandwidthHz, math.Sqrt(3)/(2*math.Pi*50e-9), 0.7e6)
	if r.DopplerHz != nil || !strings.Contains(r.Unknown["doppler_hz"], "independent") {
		t.Errorf("Doppler %v, because %q", r.DopplerHz, r.Unknown["doppler_hz"])
	}
	if h := r.HeldOut; h.PowerGap > 0.04 || h.SelectivityErrorDB > 0.5 || math.Abs(h.OutageErrorDB) > 1 {
		t.Errorf("held out: %+v", h)
	}
}

func TestHeldOutRowsShowAChange(t *testing.T) {
	set, later := room{taps: 12}.measure(intel, everyMillisecond(500)), room{taps: 2, k: 10}.measure(intel, everyMillisecond(100))
	copy(set.Rows[400:], later.Rows)
	if h := mustFit(t, set).HeldOut; h.PowerGap < 0.15 || h.SelectivityErrorDB < 3 || h.OutageErrorDB > -2 {
		t.Errorf("held out: %+v", h)
	}
}

func TestGainControlIsNotFading(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	t.Run("steps on a still channel", func(t *testing.T) {
		set := newSet(intel)
		for _, seconds := range everyMillisecond(300) {
			measure(set, rng, seconds, []float64{0, 100}, []complex128{1, 0.5}, 1e-3)
			cmplxs.ScaleReal(float64(1+rng.IntN(2)), set.Rows[len(set.Rows)-1])
		}
		r := mustFit(t, set)
		within(t, "delay spread", &r.RMSDelayNs, 40, 2)
		if r.Level != fit.LevelAGC || r.KFactorDB != nil && *r.KFactorDB < 25 || r.Rank != 1 {
			t.Errorf("level %s, rank %d, unknown %v", r.Level, r.Rank, r.Unknown)
		}
	})
	t.Run("Rayleigh at one level", func(t *testing.T) {
		truth := room{taps: 12}
		set := truth.measure(intel, everyMillisecond(1000))
		for _, row := range set.Rows {
			cmplxs.ScaleReal(1/cmplxs.Norm(row, 2), row)
		}
		r := mustFit(t, set)
		within(t, "delay spread", &r.RMSDelayNs, truth.rmsDelayNs(), 6)
		if r.Level != fit.LevelAGC || r.KFactorDB != nil {
			t.Errorf("level %s, unknown %v", r.Level, r.Unknown)
		}
	})
}

func TestFitRefusesWhatHasNoStatistics(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	constant, noise := newSet(intel), newSet(intel)
	for _, seconds := range everyMillisecond(400) {
		measure(constant, rng, seconds, []float64{0, 70}, []complex128{1, 0.5i}, 0)
		measure(noise, rng, seconds, nil, nil, 1)
	}
	for want, set := range map[string]*csi.Set{
		"constant":                constant,
		"only noise":              noise,
		"rows are too few":        room{taps: 4}.measure(intel, everyMillisecond(10)),
		"subcarriers are too few": room{taps: 4}.measure([]int{-7, 7}, everyMillisecond(50)),
	} {
		if _, err := fit.Fit(clean(t, set), fit.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	constant.Rows[7][3] = cmplx.NaN()
	if _, err := fit.Fit(&csi.Cleaned{Set: *constant}, fit.Options{}); err == nil || !strings.Contains(err.Error(), "row 8 holds NaN") {
		t.Errorf("NaN: %v", err)
	}
}

func TestWhatTimesCannotShow(t *testing.T) {
	slow := room{taps: 6, dopplerHz: 1}.measure(intel, everyMillisecond(400))
	untimed := *slow
	untimed.Times = make([]float64, len(slow.Times))
	for want, set := range map[string]*csi.Set{"too short": slow, "too few distinct times": &untimed} {
		if r := mustFit(t, set); r.DopplerHz != nil || !strings.Contains(r.Unknown["doppler_hz"], want) {
			t.Errorf("Doppler is unknown because %q, want %q", r.Unknown["doppler_hz"], want)
		}
	}
}

func TestEveryMeasuredSetFits(t *testing.T) {
	names := []string{"atheros_ch6", "esp32_ch8_lltf", "intel5300_ch64_1khz", "intel5300_los_5m", "intel5300_los_40m", "intel5300_los_100m"}
	if testing.Short() {
		names = names[:1]
	}
	for _, name := range names {
		set, err := csi.ReadFile(corpus.Path(t, "csi/"+name+".csv"))
		if err != nil {
			t.Fatal(err)
		}
		// All are short links that stand nearly still.
		r := mustFit(t, set)
		if r.RMSDelayNs > 80 || r.KFactorDB == nil || *r.KFactorDB < 8 || r.Dropped > r.Rows/50 || r.HeldOut.PowerGap >= r.HeldOut.BaselineGap {
			t.Errorf("%s: %.0f ns, K %v, %d dropped, held out %+v", name, r.RMSDelayNs, r.KFactorDB, r.Dropped, r.HeldOut)
		}
		if !slices.ContainsFunc(r.Model.Taps, func(t channel.Tap) bool { return t.Fixed }) {
			t.Errorf("%s: the model has no steady path", name)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	cleaned := clean(b, room{12, 2, 60, 0}.measure(csi.Legacy(), everyMillisecond(3000)))
	for b.Loop() {
		if _, err := fit.Fit(cleaned, fit.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
