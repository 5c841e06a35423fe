package fit

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/channel/csi"
)

var intelSubcarriers = []int{-28, -26, -24, -22, -20, -18, -16, -14, -12, -10, -8, -6, -4, -2, -1,
	1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 28}

// capture measures a channel as a radio would: about every millisecond, with
// noise 30 dB down, and with a phase and a delay of each row's own.
type capture struct {
	seed        uint64
	rows        int
	subcarriers []int   // nil: those of 802.11a
	jitter      float64 // of the times, in steps
	offsets     uint64  // seeds the rows' phases and delays alone
}

func (c capture) of(response func(i int, t float64, hz []float64) []complex128) *csi.Set {
	rng, offsets := rand.New(rand.NewPCG(c.seed, 1)), rand.New(rand.NewPCG(c.seed, 2+c.offsets))
	s := &csi.Set{Subcarriers: c.subcarriers, SpacingHz: csi.DefaultSpacingHz}
	if s.Subcarriers == nil {
		s.Subcarriers = csi.Legacy()
	}
	hz := s.Frequencies()
	for i := range c.rows {
		t := (float64(i) + 0.5 + c.jitter*(rng.Float64()-0.5)) / 1000
		row, phase, delay := response(i, t, hz), 2*math.Pi*offsets.Float64(), 100e-9*offsets.NormFloat64()
		for k := range row {
			row[k] += complex(rng.NormFloat64(), rng.NormFloat64()) * complex(math.Sqrt(0.5e-3), 0)
			row[k] *= cmplx.Rect(1, phase-2*math.Pi*hz[k]*delay)
		}
		s.Times, s.Rows = append(s.Times, t), append(s.Rows, row)
	}
	return s
}

func echoes(hz, delaysNs []float64, gains ...complex128) []complex128 {
	row := make([]complex128, len(hz))
	for p, gain := range gains {
		for k, f := range hz {
			row[k] += gain * cmplx.Rect(1, -2*math.Pi*f*delaysNs[p]*1e-9)
		}
	}
	return row
}

func cleanedOf(t testing.TB, s *csi.Set) *csi.Cleaned {
	t.Helper()
	c, err := csi.Clean(s, csi.CleanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func requireCause(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("error %v, want one with %q", err, cause)
	}
}

// planted moves every path by a further 17 Hz, which no one can see.
func planted(c capture, paths []MovingPath) *csi.Set {
	var power float64
	for _, p := range paths {
		power += math.Pow(10, p.GainDB/10)
	}
	return c.of(func(_ int, t float64, hz []float64) []complex128 {
		row := make([]complex128, len(hz))
		for j, p := range paths {
			gain := cmplx.Rect(math.Sqrt(math.Pow(10, p.GainDB/10)/power), float64(j)*float64(c.seed)+2*math.Pi*(p.DopplerHz+17)*t)
			cmplxs.Add(row, echoes(hz, []float64{p.DelayNs}, gain))
		}
		return row
	})
}

// pathErrors returns the worst error in delay, and in Doppler against 5% of it or
// half a hertz.
func pathErrors(got, want []MovingPath) (delayNs, doppler float64) {
	if len(got) != len(want) {
		return math.Inf(1), math.Inf(1)
	}
	for _, w := range want {
		distance := func(p MovingPath) float64 { return math.Hypot(p.DelayNs-w.DelayNs, p.DopplerHz-w.DopplerHz) }
		g := slices.MinFunc(got, func(a, b MovingPath) int { return int(distance(a) - distance(b)) })
		delayNs = max(delayNs, math.Abs(g.DelayNs-w.DelayNs))
		doppler = max(doppler, math.Abs(g.DopplerHz-w.DopplerHz)/max(10, math.Abs(w.DopplerHz)))
	}
	return delayNs, doppler
}

func TestMovingPathsComeBack(t *testing.T) {
	three := []MovingPath{{0, 0, 0}, {110, 40, -3}, {260, -75, -6}}
	for name, c := range map[string]struct {
		capture
		paths []MovingPath
	}{
		"three":             {capture{seed: 1}, three},
		"uneven both ways":  {capture{seed: 2, subcarriers: intelSubcarriers, jitter: 0.9}, three},
		"strongest is late": {capture{seed: 3}, []MovingPath{{-140, 22, -1}, {0, 0, 0}, {35, -130, -2}}},
		"two stand still":   {capture{seed: 4}, []MovingPath{{0, 0, 0}, {90, 0, -4}, {200, 60, -12}}},
		"two share a delay": {capture{seed: 5}, []MovingPath{{0, 0, 0}, {150, 50, -5}, {150, -30, -7}}},
		"one":               {capture{seed: 6}, three[:1]},
	} {
		if c.rows = 160; testing.Short() {
			c.rows = 64
		}
		m, err := MovingPaths(cleanedOf(t, planted(c.capture, c.paths)), MovingOptions{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if delay, doppler := pathErrors(m.Paths, c.paths); delay > 5 || doppler > 0.05 || m.HeldOutDB > -28 || len(c.paths) > 1 && m.StillDB < -16 {
			t.Errorf("%s: paths %.1f leave %.1f dB, a still channel %.1f; want %v", name, m.Paths, m.HeldOutDB, m.StillDB, c.paths)
		}
	}
}

// Three paths at random: 40 to 250 ns apart, 10 to 200 Hz, 1 to 12 dB down.
func BenchmarkMovingPathsAccuracy(b *testing.B) {
	var right, worstDelay, worstDoppler float64
	for seed := uint64(0); b.Loop(); seed++ {
		rng, paths := rand.New(rand.NewPCG(seed, 9)), []MovingPath{{}}
		for range 2 {
			paths = append(paths, MovingPath{paths[len(paths)-1].DelayNs + 40 + 210*rng.Float64(),
				math.Copysign(10+190*rng.Float64(), rng.NormFloat64()), -1 - 11*rng.Float64()})
		}
		m, err := MovingPaths(cleanedOf(b, planted(capture{seed: seed, rows: 500}, paths)), MovingOptions{})
		if err != nil {
			b.Fatal(err)
		}
		if delay, doppler := pathErrors(m.Paths, paths); delay <= 5 && doppler <= 0.05 {
			right, worstDelay, worstDoppler = right+1, max(worstDelay, delay), max(worstDoppler, doppler)
		} else {
			b.Logf("got %.1f, want %.1f", m.Paths, paths)
		}
	}
	b.ReportMetric(right/float64(b.N), "right")
	b.ReportMetric(worstDelay, "worst-ns")
	b.ReportMetric(100*worstDoppler, "worst-%")
}

func TestMovingPathsNameWhatTheyLack(t *testing.T) {
	c := cleanedOf(t, planted(capture{rows: 30}, []MovingPath{{}}))
	_, err := MovingPaths(c, MovingOptions{Count: 9})
	requireCause(t, err, "1 to 8")
	c.Times[15] += 1
	_, err = MovingPaths(c, MovingOptions{})
	requireCause(t, err, "without a gap")
	clear(c.Times)
	_, err = MovingPaths(c, MovingOptions{})
	requireCause(t, err, "no times")
}

func TestScatterersComeBack(t *testing.T) {
	for seed := range uint64(3) {
		rng, delays := rand.New(rand.NewPCG(seed, 3)), []float64{0, 15, 170, 190, 420, 430}
		powers := make([][]float64, 3)
		set := capture{seed: seed, rows: 400}.of(func(_ int, _ float64, hz []float64) []complex128 {
			var gains []complex128
			for j := range powers {
				gain := complex(rng.NormFloat64(), rng.NormFloat64()) * complex(0.4-0.08*float64(j), 0)
				gains, powers[j] = append(gains, gain, gain*0.5i), append(powers[j], math.Pow(cmplx.Abs(gain), 2))
			}
			return echoes(hz, delays, gains...)
		})
		c := cleanedOf(t, set)
		s, err := FindScatterers(c, 0)
		if err != nil || len(s.Clusters) != 3 || s.Explained < s.Baseline+0.1 {
			t.Fatalf("seed %d: %+v, error %v", seed, s, err)
		}
		for j, cluster := range s.Clusters {
			var want []float64
			for _, i := range c.Source {
				want = append(want, powers[j][i])
			}
			if r := stat.Correlation(cluster.Power, want, nil); r < 0.95 || math.Abs(cluster.DelayNs-delays[2*j]) > 10 {
				t.Errorf("seed %d: cluster %d is at %.0f ns, and its power correlates by %.3f", seed, j, cluster.DelayNs, r)
			} else {
				t.Logf("correlation %.4f", r)
			}
		}
	}
}

func TestMoversComeBack(t *testing.T) {
	// Someone walks, a fan turns, and someone breathes. The first two are too close
	// in delay for principal components to part them.
	delays := []float64{0, 70, 200, 225, 380}
	movers := []func(t float64) complex128{
		func(t float64) complex128 { return cmplx.Rect(0.2, 2*math.Pi*31*t+2*math.Sin(9*t)) },
		func(t float64) complex128 { return cmplx.Rect(0.17, -2*math.Pi*84*t) },
		func(t float64) complex128 { return complex(0.15*math.Sin(2*math.Pi*5*t), 0) },
	}
	for seed := range uint64(3) {
		c := cleanedOf(t, capture{seed: seed, rows: 800}.of(func(_ int, t float64, hz []float64) []complex128 {
			return echoes(hz, delays, 0.9, cmplx.Rect(0.3, 2*float64(seed)), movers[0](t), movers[1](t), movers[2](t))
		}))
		m, err := FindMovers(c, 0, seed)
		if err != nil || len(m.Sources) != 3 || m.Kurtosis < m.Baseline+0.1 {
			t.Fatalf("seed %d: %d movers, kurtosis %g against %g, error %v", seed, len(m.Sources), m.Kurtosis, m.Baseline, err)
		}
		for j, source := range m.Sources {
			var want []complex128
			for _, at := range c.Times {
				want = append(want, movers[j](at))
			}
			r := cmplx.Abs(cmplxs.Dot(want, source.Signal)) / cmplxs.Norm(want, 2) / cmplxs.Norm(source.Signal, 2)
			if hz := math.Abs(*source.DopplerHz); r < 0.95 || math.Abs(source.DelayNs-delays[2+j]) > 15 || math.Abs(hz-[]float64{31, 84, 5}[j]) > 3 {
				t.Errorf("seed %d: mover %d is at %.0f ns and %.1f Hz, and correlates by %.3f", seed, j, source.DelayNs, hz, r)
			} else {
				t.Logf("correlation %.4f", r)
			}
		}
	}
}

func TestAStillChannelHasOnePartAndNoMovers(t *testing.T) {
	same := planted(capture{rows: 50}, []MovingPath{{}})
	same.Rows = slices.Repeat(same.Rows[:1], 50)
	_, err := FindScatterers(cleanedOf(t, same), 0)
	requireCause(t, err, "identical")
	for _, rows := range []int{45, 300} {
		c := cleanedOf(t, planted(capture{rows: rows}, []MovingPath{{0, 0, 0}, {120, 0, -4}}))
		if m, err := FindMovers(c, 0, 0); err != nil || len(m.Sources) != 0 {
			t.Errorf("%d rows: %d movers, error %v", rows, len(m.Sources), err)
		}
		if s, err := FindScatterers(c, 0); err != nil || len(s.Clusters) != 1 {
			t.Errorf("%d rows: %+v, error %v", rows, s, err)
		}
	}
}
