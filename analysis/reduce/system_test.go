package reduce

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

func complexNoise(rng *rand.Rand, n int) []complex128 {
	v := make([]complex128, n)
	for i := range v {
		v[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	return v
}

// randomSystem is a filter with decaying taps, or a triangular system with poles out
// to 0.95, some of whose states the input may not reach.
func randomSystem(rng *rand.Rand) System {
	n := 1 + rng.IntN(10)
	if rng.IntN(2) == 0 {
		taps, decay := complexNoise(rng, n+1), rng.Float64()
		for i := range taps {
			taps[i] *= complex(math.Pow(decay, float64(i)), 0)
		}
		return FIR(taps)
	}
	s := System{A: mat.NewCDense(n, n, nil), B: complexNoise(rng, n), C: complexNoise(rng, n), D: 1i}
	for i := range n {
		for j, v := range complexNoise(rng, i) {
			s.A.Set(i, j, v/4)
		}
		s.A.Set(i, i, cmplx.Rect(0.95*rng.Float64(), 7*rng.Float64()))
	}
	clear(s.B[:rng.IntN(n)/2])
	return s
}

func TestTruncationLandsBetweenItsBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 80 {
		s := randomSystem(rng)
		b, err := Balance(s)
		if err != nil {
			t.Fatal(err)
		}
		for _, order := range []int{rng.IntN(s.Order()), s.Order() - 1, s.Order()} {
			got, err := Distance(s, b.Truncate(order))
			lower, upper := b.Bounds(order)
			if rounding := 1e-6 * b.Hankel[0]; err != nil || got < lower-rounding || got > upper+rounding {
				t.Fatalf("system %d at order %d: error %g outside [%g, %g]; %v", trial, order, got, lower, upper, err)
			}
		}
	}
}

// Every Hankel singular value of a pure delay is 1, which leaves no gap to cut at.
func TestTruncatingAPureDelay(t *testing.T) {
	s := FIR([]complex128{0, 0, 0, 0, 1})
	b, err := Balance(s)
	if err != nil {
		t.Fatal(err)
	}
	for order := range 5 {
		lower, upper := b.Bounds(order)
		if got, err := Distance(s, b.Truncate(order)); err != nil || got < lower-1e-9 || got > upper+1e-9 {
			t.Errorf("order %d: error %g outside [%g, %g]; %v", order, got, lower, upper, err)
		}
	}
}

func TestUnstableSystemIsRefused(t *testing.T) {
	for _, pole := range []complex128{1i, 1.5, cmplx.NaN()} {
		s := System{A: mat.NewCDense(1, 1, []complex128{pole}), B: []complex128{1}, C: []complex128{1}}
		if _, err := Balance(s); !errors.Is(err, ErrUnstable) {
			t.Errorf("Balance with a pole at %v: %v", pole, err)
		}
		if _, err := Distance(s, System{}); !errors.Is(err, ErrUnstable) {
			t.Errorf("Distance with a pole at %v: %v", pole, err)
		}
	}
}

func TestRankAndNoiseFromTheMarchenkoPasturEdge(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, c := range []struct{ rows, width, rank int }{{400, 30, 0}, {400, 30, 5}, {60, 30, 3}, {20, 40, 2}} {
		rows, mixing := make([][]complex128, c.rows), mat.NewCDense(c.width, 5, complexNoise(rng, 5*c.width))
		var before, after float64
		clean := make([][]complex128, c.rows)
		for i := range rows {
			clean[i] = cmat.MulVec(nil, mixing, append(complexNoise(rng, c.rank), make([]complex128, 5-c.rank)...))
			rows[i] = complexNoise(rng, c.width)
			for k, v := range clean[i] {
				rows[i][k] += v
			}
		}
		p, err := NewPCA(rows, false)
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range rows {
			for k, v := range p.Denoise(nil, row) {
				before, after = before+cmat.Abs2(row[k]-clean[i][k]), after+cmat.Abs2(v-clean[i][k])
			}
		}
		if p.Rank != c.rank || math.Abs(p.Noise/2-1) > 0.1 || after > before/3 {
			t.Errorf("%+v: rank %d, noise %.2f (want 2), %.2f of it left", c, p.Rank, p.Noise, after/before)
		}
	}
}
