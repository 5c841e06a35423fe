package fit_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
)

func load(tb testing.TB, name string) *channel.Model {
	tb.Helper()
	m, err := channel.Load(name)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func TestReducedResponseRunsInTheSimulator(t *testing.T) {
	set, rng := newSet(csi.Legacy()), rand.New(rand.NewPCG(1, 2))
	for i := range 50 {
		measure(set, rng, float64(i), []float64{0, 37, 120, 210}, []complex128{1, 0.6i, -0.3, 0.1}, 1e-3)
	}
	cleaned := clean(t, set)
	r, err := fit.ReduceResponse(cleaned, fit.Goal{Error: 0.02})
	if err != nil {
		t.Fatal(err)
	}
	if r.Error > 0.02 || r.LowerBound > r.Error || r.BalancedError > r.UpperBound || r.Order > 8 {
		t.Errorf("%+v", r)
	}
	if smaller, err := fit.ReduceResponse(cleaned, fit.Goal{Order: r.Order - 1}); err != nil || smaller.Error <= 0.02 {
		t.Errorf("order %d would have done: %v", r.Order-1, err)
	}
	fading, err := channel.NewFading(r.Model, 20, 1)
	if err != nil {
		t.Fatal(err)
	}
	want := cleaned.Response()
	for k, h := range fading.Response(0) {
		if math.Abs(cmplx.Abs(h)-cmplx.Abs(want[k])) > 0.05 {
			t.Errorf("column %d: gain %.3f, measured %.3f", k, cmplx.Abs(h), cmplx.Abs(want[k]))
		}
	}
	if again, err := fit.ReduceStatic(r.Model, fit.Goal{Order: 2}); err != nil || again.Order != 2 || again.OrderBefore != r.Order {
		t.Errorf("reducing it again: %+v, %v", again, err)
	}
}

func TestAFlatChannelNeedsNoState(t *testing.T) {
	if r, err := fit.ReduceStatic(load(t, "awgn"), fit.Goal{Error: 0.02}); err != nil || r.Order != 0 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAFadingChannelHasNoResponse(t *testing.T) {
	_, err := fit.ReduceResponse(clean(t, room{taps: 12}.measure(intel, everyMillisecond(100))), fit.Goal{Order: 4})
	if err == nil || !strings.Contains(err.Error(), "fades") {
		t.Errorf("got %v", err)
	}
}

func TestFewerTapsKeepTheMoments(t *testing.T) {
	for _, name := range []string{"hiperlan-d", "hiperlan-e", "tgn-b", "tgn-f", "exp-100"} {
		for _, order := range []int{3, 4, 8} {
			m := load(t, name)
			r, err := fit.ReduceTaps(m, fit.Goal{Order: order})
			if err != nil || len(r.Model.Taps) > order || r.Moments < 2 {
				t.Fatalf("%s to %d taps: %+v, %v", name, order, r, err)
			}
			for k := 2.0; k <= float64(r.Moments); k++ {
				moment := func(m *channel.Model) float64 {
					delays, powers := m.Profile()
					return stat.Moment(k, delays, powers)
				}
				if math.Abs(moment(r.Model)/moment(m)-1) > 0.01 {
					t.Errorf("%s to %d taps: moment %g is %g, was %g", name, order, k, moment(r.Model), moment(m))
				}
			}
		}
	}
}

func TestFewestTapsWithinAnError(t *testing.T) {
	m := load(t, "tgn-d")
	r, err := fit.ReduceTaps(m, fit.Goal{Error: 0.01})
	if err != nil || r.Error > 0.01 || r.Model.DopplerHz() != m.DopplerHz() {
		t.Fatalf("%+v, %v", r, err)
	}
	if fewer, err := fit.ReduceTaps(m, fit.Goal{Order: r.Taps - 1}); err != nil || fewer.Error <= 0.01 {
		t.Errorf("%d taps would have done: %v", r.Taps-1, err)
	}
}
