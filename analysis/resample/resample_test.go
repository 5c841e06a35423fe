package resample

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func tone(hz, rate float64, n int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, 2*math.Pi*hz*float64(i)/rate))
	}
	return x
}

func whole(t *testing.T, c Config, x []complex64) []complex64 {
	t.Helper()
	r, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return r.Flush(r.Process(nil, x))
}

// errorDB returns the mean power of y less want, away from the ends.
func errorDB(y []complex64, want func(i int) complex128) float64 {
	sum, from, to := 0.0, len(y)/4, 3*len(y)/4
	for i := from; i < to; i++ {
		sum += math.Pow(cmplx.Abs(complex128(y[i])-want(i)), 2)
	}
	return 10 * math.Log10(sum/float64(to-from))
}

var configs = []Config{
	{InRate: 25e6, OutRate: 20e6},
	{InRate: 30.72e6, OutRate: 20e6, Shift: 3e6},
	{InRate: 40e6, OutRate: 20e6, Shift: -10e6},
	{InRate: 61.44e6, OutRate: 20e6, Shift: 20e6, Delay: 1},
	{InRate: 245.76e6, OutRate: 5e6},
	{InRate: 20.5e6, OutRate: 20e6},
	{InRate: 20e6, OutRate: 20e6, Shift: 1e6},
	{InRate: 20e6, OutRate: 40e6},
	{InRate: 20e6, OutRate: 61.44e6, Shift: -15e6},
	{InRate: 20e6 * (1 + 100e-6), OutRate: 20e6, Delay: 0.4},
	{InRate: 20e6 * (1 - 2000e-6), OutRate: 20e6},
}

func TestEverySubcarrierComesThrough(t *testing.T) {
	for _, c := range configs {
		low := min(c.InRate, c.OutRate)
		for k := -26.0; k <= 26; k += 3.25 {
			in, out := k*low/64-c.Shift, k*low/64
			if c.InRate < c.OutRate {
				in, out = in+c.Shift, out+c.Shift
			}
			n := int(400 * c.InRate / low)
			y := whole(t, c, tone(in, c.InRate, n))
			if want := (float64(n) + c.Delay) * c.OutRate / c.InRate; math.Abs(float64(len(y))-want) > 1 {
				t.Fatalf("%+v: %d samples, want %.1f", c, len(y), want)
			}
			e := errorDB(y, func(i int) complex128 {
				return cmplx.Rect(1, 2*math.Pi*out*(float64(i)/c.OutRate-c.Delay/c.InRate))
			})
			if e > -48 {
				t.Errorf("%+v: subcarrier %g has an error of %.1f dB", c, k, e)
			}
		}
	}
}

func TestNothingFoldsIntoTheBand(t *testing.T) {
	for _, rate := range []float64{25e6, 30.72e6, 40e6, 61.44e6} {
		for hz := 11.7e6; hz < rate/2; hz += 0.37e6 {
			y := whole(t, Config{InRate: rate, OutRate: 20e6}, tone(hz, rate, 600))
			if e := errorDB(y, func(int) complex128 { return 0 }); e > -60 {
				t.Errorf("%g Hz at %g S/s is %.1f dB down", hz, rate, -e)
			}
		}
	}
}

func TestDelay(t *testing.T) {
	for fraction := 0.0; fraction <= 1; fraction += 0.125 {
		taps, mean := Delay(fraction), 0.0
		for k := -32.0; k <= 32; k++ {
			var h complex128
			for i, w := range taps {
				h += cmplx.Rect(w, -2*math.Pi*k/64*(float64(i-(DelayTaps/2-1))-fraction))
			}
			if cmplx.Abs(h) > 1.01 {
				t.Errorf("delay %g: a gain of %g on subcarrier %g", fraction, cmplx.Abs(h), k)
			}
			if math.Abs(k) <= 26 {
				mean += math.Pow(cmplx.Abs(h-1), 2) / 53
			}
		}
		if mean > 2e-6 {
			t.Errorf("delay %g: a mean error of %.1f dB", fraction, 10*math.Log10(mean))
		}
	}
}

func TestBlocksDoNotMatter(t *testing.T) {
	rng, x, r := rand.New(rand.NewPCG(1, 2)), tone(1.234e6, 20e6, 9000), new(Resampler)
	for _, c := range configs {
		if err := r.Reset(c); err != nil {
			t.Fatal(err)
		}
		want := whole(t, c, x)
		for _, longest := range []int{3, 700} {
			var got []complex64
			for rest := x; len(rest) > 0; {
				n := min(rng.IntN(longest), len(rest))
				got, rest = r.Process(got, rest[:n]), rest[n:]
			}
			if !slices.Equal(r.Flush(got), want) {
				t.Errorf("%+v: blocks of up to %d change the output", c, longest)
			}
		}
	}
}

func TestBadConfig(t *testing.T) {
	for word, c := range map[string]Config{
		"positive": {InRate: -1, OutRate: -1}, "NaN": {InRate: math.NaN(), OutRate: 1}, "factor": {InRate: 300, OutRate: 1},
		"shift": {InRate: 2, OutRate: 1, Shift: 1.1}, "delay": {InRate: 1, OutRate: 1, Delay: 2},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%+v: error %v, want one with %q", c, err, word)
		}
	}
}

func BenchmarkProcess(b *testing.B) {
	x := tone(1e6, 20e6, 1<<14)
	for _, c := range configs {
		b.Run(fmt.Sprintf("%.5g_to_%.5g", c.InRate/1e6, c.OutRate/1e6), func(b *testing.B) {
			r, _ := New(c)
			var y []complex64
			for b.Loop() {
				y = r.Process(y[:0], x)
			}
			b.ReportMetric(float64(b.N*len(x))/b.Elapsed().Seconds()/1e6, "input-MS/s")
		})
	}
}
