package estimate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dot11a/dot11a/analysis/estimate"
)

func ExampleClopperPearson() {
	fmt.Printf("%.4f\n", estimate.ClopperPearson(5, 100, 0.95))
	fmt.Printf("%.4f\n", estimate.ClopperPearson(0, 1000, 0.95))
	// Output:
	// {0.0164 0.1128}
	// {0.0000 0.0037}
}

func ExampleNegativeBinomial() {
	fmt.Printf("%.4f\n", estimate.NegativeBinomial(5, 100, 0.95)) // stopped at the fifth event
	// Output: {0.0164 0.1002}
}

func ExampleHoeffding() {
	fmt.Printf("%.4f\n", estimate.Hoeffding(0.5, 1000, 0.95)) // near 0.5 ± sqrt(ln 40 / 2000)
	// Output: {0.4571 0.5429}
}

func ExampleBootstrap() {
	// 10,000 packets: 200 with one bit error, 50 with four, and the rest with none.
	in, ok := estimate.Bootstrap([]float64{1, 4}, []int64{200, 50}, 9750, 0.95, rand.New(rand.NewPCG(1, 2)))
	fmt.Printf("%.3f %v\n", in, ok)
	// Output: {0.034 0.046} true
}

// Summed over the exact distributions, neither end is passed over 2.5% of the time.
func TestExactIntervalsCover(t *testing.T) {
	for _, p := range []float64{0.01, 0.07, 0.5, 0.97} {
		for _, stop := range []int64{1, 10, 60} {
			var fixed, stopped [2]float64
			miss := func(sum *[2]float64, in estimate.Interval, chance float64) {
				if p < in.Low {
					sum[0] += chance
				} else if p > in.High {
					sum[1] += chance
				}
			}
			for k := range 5*stop + 1 {
				miss(&fixed, estimate.ClopperPearson(k, 5*stop, 0.95), distuv.Binomial{N: float64(5 * stop), P: p}.Prob(float64(k)))
			}
			for n := stop; float64(n) < (float64(2*stop)+10)/p; n++ {
				last := p * distuv.Binomial{N: float64(n - 1), P: p}.Prob(float64(stop-1))
				miss(&stopped, estimate.NegativeBinomial(stop, n, 0.95), last)
			}
			if max(fixed[0], fixed[1], stopped[0], stopped[1]) > 0.025 || stop == 60 && p < 0.1 && min(stopped[0], stopped[1]) < 0.02 {
				t.Errorf("p = %g, %d: the ends are passed with chances %.4f and %.4f", p, stop, fixed, stopped)
			}
		}
	}
}

func TestIntervalsOfHugeSamples(t *testing.T) {
	const n = 1_000_000_000_000
	for _, c := range []struct {
		name      string
		got       estimate.Interval
		low, high float64
	}{
		{"Poisson limit", estimate.ClopperPearson(10, n, 0.95), 4.7954 / n, 18.390 / n},
		{"normal limit", estimate.ClopperPearson(n/1000, n/100, 0.95), 0.1 - 1.96*3e-6, 0.1 + 1.96*3e-6},
		{"Hoeffding at 0", estimate.Hoeffding(0, n, 0.95), 0, math.Log(40) / n},
		{"Hoeffding at 1", estimate.Hoeffding(1, 100, 0.95), math.Pow(0.025, 0.01), 1},
	} {
		if slack := (c.high - c.low) / 100; !(math.Abs(c.got.Low-c.low) < slack && math.Abs(c.got.High-c.high) < slack) {
			t.Errorf("%s: %v, want %g to %g", c.name, c.got, c.low, c.high)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	in, _ := estimate.Bootstrap([]float64{1, 3}, []int64{1e6, 1e6}, 2e6, 0.95, r)
	if want := 2 * 1.96 * math.Sqrt(1.5/4e6); math.Abs((in.High-in.Low)/want-1) > 0.07 {
		t.Errorf("bootstrap: %v, want a width of %g", in, want)
	}
	if in, ok := estimate.Bootstrap([]float64{0.3}, []int64{50}, 0, 0.95, r); ok {
		t.Errorf("bootstrap of equal values: %v", in)
	}
}
