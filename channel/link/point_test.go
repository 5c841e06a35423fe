package link

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// coverage returns the share of runs whose PER and BER intervals hold the truth,
// on a link whose failed frames have bursts of 1 to 3000 bit errors, evenly
// spread over the decades.
func coverage(runs int, frames, errors int64) (per, ber float64) {
	const truth, longest, length = 0.1, 3000, 1000
	r, meanBurst := rand.New(rand.NewPCG(1, 2)), 0.0
	for n := 1.0; n < longest; n++ {
		meanBurst += n * math.Log1p(1/n) / math.Log(longest)
	}
	for run := range runs {
		var p Point
		for p.Frames < frames && (errors == 0 || p.FrameErrors < errors) {
			var o Outcome
			if r.Float64() < truth {
				o.BitErrors = int(math.Pow(longest, r.Float64()))
			}
			p.Add(p.Frames, length, o)
		}
		p.Estimate(errors > 0, uint64(run))
		if p.PERLow <= truth && truth <= p.PERHigh {
			per += 1 / float64(runs)
		}
		if want := truth * meanBurst / (8 * length); p.BERLow <= want && want <= p.BERHigh {
			ber += 1 / float64(runs)
		}
	}
	return per, ber
}

var stoppingRules = [][2]int64{{40, 0}, {200, 0}, {1000, 0}, {MaxFrames, 3}, {MaxFrames, 10}, {MaxFrames, 100}}

func TestIntervalsCover(t *testing.T) {
	runs := 250
	if testing.Short() {
		runs = 30
	}
	for _, rule := range stoppingRules {
		if per, ber := coverage(runs, rule[0], rule[1]); min(per, ber) < 0.95-3*math.Sqrt(0.95*0.05/float64(runs)) {
			t.Errorf("%d frames or %d errors: PER covered %.3f, BER %.3f", rule[0], rule[1], per, ber)
		}
	}
}

func BenchmarkCoverage(b *testing.B) {
	for _, rule := range stoppingRules {
		b.Run(fmt.Sprintf("frames=%d,errors=%d", rule[0], rule[1]), func(b *testing.B) {
			per, ber := coverage(b.N, rule[0], rule[1])
			b.ReportMetric(per, "PER-coverage")
			b.ReportMetric(ber, "BER-coverage")
		})
	}
}

func TestEstimateAtTheEdges(t *testing.T) {
	point := func(frames int64, o Outcome) Point {
		var p Point
		for i := range frames {
			p.Add(i, 100, o)
		}
		p.Estimate(false, 1)
		return p
	}
	bound := 1 - math.Pow(0.025, 1.0/1000)
	if p := point(1000, Outcome{}); p.PERLow != 0 || math.Abs(p.PERHigh-bound) > 1e-9 || math.Abs(p.BERHigh-bound) > 1e-9 || p.BERMethod != Bound {
		t.Errorf("no errors: %+v", p)
	}
	if p := point(20, Outcome{Missed: true}); p.PER != 1 || p.Missed != 20 || p.Bits != 0 || p.BERHigh != 1 || p.BERMethod != NoBits {
		t.Errorf("all missed: %+v", p)
	}
	if p := point(20, Outcome{BitErrors: 8}); p.BER != 0.01 || p.BERLow >= 0.01 || p.BERHigh <= 0.01 || p.BERMethod != Bound {
		t.Errorf("all alike: %+v", p)
	}
}

func TestCross(t *testing.T) {
	// Error events that fall by a decade a dB, through 1 a frame at 0 dB.
	var curve []Point
	for _, snr := range []float64{-3, -0.5, 1.5, 4} {
		curve = append(curve, Point{SNRdB: snr, Frames: 1e6, PER: -math.Expm1(-math.Pow(10, -snr))})
	}
	if c, ok := Cross(curve, 0.1); !ok || c.Rough || math.Abs(c.SNRdB+math.Log10(-math.Log(0.9))) > 1e-9 {
		t.Errorf("at 10%%: %+v, %v", c, ok)
	}
	if c, ok := Cross(curve, 1e-5); ok {
		t.Errorf("past the end: %+v", c)
	}
	for _, frames := range []int64{1, 1000} {
		c, ok := Cross([]Point{{SNRdB: 0, Frames: frames, PER: 1}, {SNRdB: 5, Frames: frames}}, 0.01)
		if !ok || !c.Rough || !(c.SNRdB > 0 && c.SNRdB < 5) {
			t.Errorf("from all lost to none of %d: %+v, %v", frames, c, ok)
		}
	}
}
