package fit_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/channel/fit"
)

// intel is the subcarriers that an Intel 5300 reports.
var intel = []int{-28, -26, -24, -22, -20, -18, -16, -14, -12, -10, -8, -6, -4, -2, -1, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 28}

func gaussian(rng *rand.Rand, variance float64) complex128 {
	return complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Sqrt(variance/2), 0)
}

// measure adds a row for the given paths, with noise and a random phase and delay.
func measure(set *csi.Set, rng *rand.Rand, seconds float64, delaysNs []float64, gains []complex128, noise float64) {
	phase, offset := 2*math.Pi*rng.Float64(), 400*(rng.Float64()-0.5)
	row := make([]complex128, len(set.Subcarriers))
	for i, f := range set.Frequencies() {
		for j, delay := range delaysNs {
			row[i] += gains[j] * cmplx.Rect(1, phase-2*math.Pi*f*(delay+offset)*1e-9)
		}
		row[i] += gaussian(rng, noise)
	}
	set.Times, set.Rows = append(set.Times, seconds), append(set.Rows, row)
}

func newSet(subcarriers []int) *csi.Set {
	return &csi.Set{Subcarriers: subcarriers, SpacingHz: csi.DefaultSpacingHz}
}

func clean(tb testing.TB, set *csi.Set) *csi.Cleaned {
	tb.Helper()
	c, err := csi.Clean(set, csi.CleanOptions{})
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// resolve finds the paths in one row. A single row needs no aligning.
func resolve(tb testing.TB, set *csi.Set, options fit.PathOptions) []fit.Path {
	tb.Helper()
	r, err := fit.Paths(&csi.Cleaned{Set: *set}, options)
	if err != nil {
		tb.Fatal(err)
	}
	return r.Paths
}

func TestTwoPathsWithinOneSample(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, method := range []fit.Method{fit.Pursuit, fit.Pencil} {
		var worst float64
		for degrees := 0.0; degrees < 360; degrees += 20 {
			set := newSet(csi.Legacy())
			measure(set, rng, 0, []float64{0, 30}, []complex128{1, cmplx.Rect(1, degrees*math.Pi/180)}, 2*math.Pow(10, -3.5))
			paths := resolve(t, set, fit.PathOptions{Method: method})
			if len(paths) != 2 || math.Abs(paths[1].DelayNs-30) > 5 {
				t.Fatalf("%s at %v°: %+v", method, degrees, paths)
			}
			worst = max(worst, math.Abs(paths[1].DelayNs-30))
		}
		t.Logf("%s: worst error %.2f ns", method, worst)
	}
}

func TestSeparatedPathsMeetTheCramerRaoBound(t *testing.T) {
	const noise, trials = 0.01, 40
	delays := []float64{0, 210, 480}
	for name, subcarriers := range map[string][]int{"legacy": csi.Legacy(), "intel": intel} {
		// The bound for a lone tone is noise/(2·|gain|²·Σ(2πf)²); a difference has two.
		var spread, squares, reported float64
		for _, f := range newSet(subcarriers).Frequencies() {
			w := 2 * math.Pi * f * 1e-9
			spread += w * w
		}
		bound := math.Sqrt(noise / (2 * spread) * (1 + 1/0.25))
		rng := rand.New(rand.NewPCG(2, 2))
		for range trials {
			set := newSet(subcarriers)
			measure(set, rng, 0, delays, []complex128{1, cmplx.Rect(0.5, 7*rng.Float64()), cmplx.Rect(0.5, 7*rng.Float64())}, noise)
			paths := resolve(t, set, fit.PathOptions{})
			if len(paths) != 3 {
				t.Fatalf("%s: %+v", name, paths)
			}
			for j := 1; j < 3; j++ {
				miss := paths[j].DelayNs - delays[j]
				squares += miss * miss / (2 * trials)
				reported += paths[j].DelayErrorNs / (2 * trials)
			}
		}
		t.Logf("%s: error %.2f ns, bound %.2f, reported %.2f", name, math.Sqrt(squares), bound, reported)
		if math.Sqrt(squares) > 1.5*bound || math.Abs(reported/bound-1) > 0.25 {
			t.Errorf("%s: the error or its report is far from the bound", name)
		}
	}
}

func TestPathsFromManyRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct {
		delays []float64
		fading bool
	}{{[]float64{0, 30}, false}, {[]float64{0, 30}, true}, {[]float64{0, 90, 260}, false}, {[]float64{0, 90, 260}, true}} {
		set := newSet(csi.Legacy())
		for i := range 200 {
			gains := []complex128{1, 1i, -1}
			if c.fading {
				gains = []complex128{gaussian(rng, 1), gaussian(rng, 1), gaussian(rng, 1)}
			}
			measure(set, rng, float64(i), c.delays, gains, 1e-3)
		}
		r, err := fit.Paths(clean(t, set), fit.PathOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Paths) != len(c.delays) {
			t.Errorf("%+v: %+v", c, r.Paths)
			continue
		}
		for j, p := range r.Paths {
			if math.Abs(p.DelayNs-c.delays[j]) > 3 || math.Abs(p.GainDB-r.Paths[0].GainDB) > 1.5 {
				t.Errorf("%+v: path %d is %+v", c, j, p)
			}
		}
	}
}

func TestPursuitOnScatteredSubcarriers(t *testing.T) {
	set := newSet([]int{-26, -25, -21, -18, -13, -11, -4, -1, 3, 9, 10, 16, 19, 24, 26})
	measure(set, rand.New(rand.NewPCG(4, 4)), 0, []float64{0, 140}, []complex128{1, 0.5i}, 1e-3)
	paths := resolve(t, set, fit.PathOptions{Method: fit.Pursuit})
	if len(paths) != 2 || math.Abs(paths[1].DelayNs-140) > 2 || math.Abs(paths[1].PhaseDeg-90) > 5 {
		t.Errorf("%+v", paths)
	}
	if _, err := fit.Paths(&csi.Cleaned{Set: *set}, fit.PathOptions{Method: fit.Pencil, Count: 2}); err == nil {
		t.Error("the pencil resolved two paths from runs of two subcarriers")
	}
}
