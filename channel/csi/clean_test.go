package csi

import (
	"bytes"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/dot11a/dot11a/internal/cmat"
)

var intel = []int{-28, -26, -24, -22, -20, -18, -16, -14, -12, -10, -8, -6, -4, -2, -1, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 28}

func gaussian(rng *rand.Rand, deviation float64) complex128 {
	return complex(deviation*rng.NormFloat64(), deviation*rng.NormFloat64())
}

// simulate returns rows at 30 dB whose taps are 50 ns apart. Each tap is its steady
// gain plus Rayleigh fading that decays from the given size.
func simulate(rng *rand.Rand, subcarriers []int, rows int, steady []complex128, fading float64) *Set {
	s := &Set{Subcarriers: subcarriers, SpacingHz: DefaultSpacingHz}
	for i := range rows {
		row := make([]complex128, len(subcarriers))
		for n, gain := range steady {
			gain += gaussian(rng, fading*math.Exp(-float64(n)/2))
			for j, k := range subcarriers {
				row[j] += gain * cmplx.Rect(1, -2*math.Pi*float64(k*n)/64)
			}
		}
		for j := range row {
			row[j] += gaussian(rng, 0.022)
		}
		s.Times, s.Rows = append(s.Times, float64(i)), append(s.Rows, row)
	}
	return s
}

// scramble returns s with any phase and any delay on each row.
func scramble(rng *rand.Rand, s *Set) *Set {
	out := &Set{s.Subcarriers, s.SpacingHz, s.Times, nil}
	for _, row := range s.Rows {
		phase, slope := 7*rng.Float64(), 7*rng.Float64()
		row = slices.Clone(row)
		for j, k := range s.Subcarriers {
			row[j] *= cmplx.Rect(1, phase+slope*float64(k))
		}
		out.Rows = append(out.Rows, row)
	}
	return out
}

func clean(tb testing.TB, s *Set, options CleanOptions) *Cleaned {
	tb.Helper()
	c, err := Clean(s, options)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func TestCleanIgnoresEachRowsPhaseAndDelay(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, subcarriers := range [][]int{Legacy(), intel, {-21, -7, 7, 21}} {
		s := simulate(rng, subcarriers, 200, make([]complex128, 5), 0.55)
		a, b := clean(t, s, CleanOptions{}), clean(t, scramble(rng, s), CleanOptions{})
		if a.Dropped > 0 || b.Dropped > 0 {
			t.Fatalf("%d subcarriers: %d and %d Rayleigh rows dropped", len(subcarriers), a.Dropped, b.Dropped)
		}
		for i, row := range a.Rows {
			if !cmplxs.EqualApprox(row, b.Rows[i], 1e-6) || math.Abs(cmat.Energy(row)/cmat.Energy(s.Rows[i])-1) > 1e-9 {
				t.Fatalf("%d subcarriers: row %d differs, or changed its level", len(subcarriers), i)
			}
		}
	}
}

func TestCleanDropsOutliersAndAlignsTheRest(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	s := scramble(rng, simulate(rng, intel, 400, []complex128{1, 0, 0.7i, 0.3}, 0))
	clear(s.Rows[3])
	cmplxs.ScaleReal(30, s.Rows[50])
	s.Rows[70][11] += 2
	for _, i := range []int{100, 101, 300} {
		for j := range s.Rows[i] {
			s.Rows[i][j] = gaussian(rng, 1)
		}
	}
	c := clean(t, s, CleanOptions{})
	for _, i := range []int{3, 50, 70, 100, 101, 300} {
		if slices.Contains(c.Source, i) {
			t.Errorf("row %d was kept", i)
		}
	}
	if c.Dropped != 6 {
		t.Errorf("%d rows dropped, want 6", c.Dropped)
	}
	for i, row := range c.Rows {
		if d := cmplxs.Distance(row, c.Rows[0], 2); d > 0.4 { // noise alone gives 0.24
			t.Fatalf("row %d is %.2f from the first", i, d)
		}
	}
	if kept := clean(t, s, CleanOptions{KeepOutliers: true}); kept.Dropped != 1 {
		t.Errorf("KeepOutliers dropped %d rows, want the zero one", kept.Dropped)
	}
}

func TestDeepFadesAreNotOutliers(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(3, 3)), Legacy(), 2000, []complex128{0}, 0.7)
	if c := clean(t, s, CleanOptions{}); c.Dropped > 0 {
		t.Errorf("%d rows of flat Rayleigh fading dropped", c.Dropped)
	}
}

func TestReferenceDividesOutTheRadios(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	filter := []complex128{1, 0.4i, -0.2}
	reference := scramble(rng, simulate(rng, Legacy(), 100, filter, 0))
	c := clean(t, scramble(rng, simulate(rng, Legacy()[3:40], 100, filter, 0)), CleanOptions{Reference: reference})
	response := c.Response()
	for k, h := range response {
		if cmplx.Abs(h-response[0]) > 0.04 {
			t.Fatalf("the response is %v at column %d, and %v at the first", h, k, response[0])
		}
	}
	if _, err := Clean(simulate(rng, intel, 5, filter, 0), CleanOptions{Reference: reference}); err == nil {
		t.Error("a reference without subcarrier -28 was accepted")
	}
}

func TestNullSubcarriersAreLeftOut(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(7, 7)), []int{-2, -1, 0, 1, 2}, 10, []complex128{1}, 0)
	for _, row := range s.Rows {
		row[2] = 0
	}
	if c := clean(t, s, CleanOptions{}); !slices.Equal(c.Subcarriers, []int{-2, -1, 1, 2}) || c.Validate() != nil {
		t.Errorf("subcarriers %v", c.Subcarriers)
	}
}

func TestOrderOfRows(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(5, 5)), Legacy(), 40, []complex128{1}, 0)
	slices.Reverse(s.Times)
	if c := clean(t, s, CleanOptions{}); !slices.IsSorted(c.Times) || c.Source[0] != 39 {
		t.Errorf("reversed rows were not put in order: %v", c.Source)
	}
	for i := range s.Times {
		s.Times[i] = float64(i % 20)
	}
	if c := clean(t, s, CleanOptions{}); !slices.IsSorted(c.Source) {
		t.Errorf("two joined captures were interleaved: %v", c.Source)
	}
}

func BenchmarkRead(b *testing.B) {
	var file bytes.Buffer
	if err := simulate(rand.New(rand.NewPCG(6, 6)), Legacy(), 10000, make([]complex128, 5), 0.55).Write(&file); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(file.Len()))
	for b.Loop() {
		if _, err := Read(bytes.NewReader(file.Bytes())); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkClean(b *testing.B) {
	s := simulate(rand.New(rand.NewPCG(6, 6)), Legacy(), 30000, make([]complex128, 5), 0.55)
	for b.Loop() {
		clean(b, s, CleanOptions{})
	}
}
