package learn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// seeding is one start of k-means under way.
type seeding struct {
	least []float64 // each row's squared distance from the centres so far
	sums  []float64 // of least, over each panel
}

// draw picks a row in proportion to least.
func (s *seeding) draw(rng *rand.Rand) int {
	left, i := rng.Float64()*floats.Sum(s.sums), 0
	for p := 0; p < len(s.sums)-1 && left > s.sums[p]; p++ {
		left, i = left-s.sums[p], i+panel.Width
	}
	for ; i < len(s.least)-1 && left > s.least[i]; i++ {
		left -= s.least[i]
	}
	return i
}

// seedCentres is greedy k-means++: of a few rows drawn in proportion to their
// squared distance from the centres so far, it keeps the one that leaves the
// least inertia. It makes several starts side by side, which share each pass
// over the data. It stops short of k when every row is a centre.
func seedCentres(s *panel.Set, k, starts int, rng *rand.Rand) []kernel.Matrix {
	trials := 2 + int(math.Log(float64(k)))
	centres, runs := make([]kernel.Matrix, starts), make([]seeding, starts)
	chosen, drawn := kernel.NewMatrix(starts, s.Dim), kernel.NewMatrix(starts*trials, s.Dim)
	for r := range runs {
		centres[r] = kernel.NewMatrix(k, s.Dim)
		runs[r] = seeding{slices.Repeat([]float64{math.Inf(1)}, s.N), make([]float64, len(s.Panels))}
		s.Point(chosen.Row(r), rng.IntN(s.N))
	}
	inertia, rounding := make([]float64, drawn.Rows), 1e-13*s.SumOfSquares()
	for found := 1; ; found++ {
		for r := range runs {
			centres[r].Rows = found
			copy(centres[r].Row(found-1), chosen.Row(r))
		}
		if found == k {
			return centres
		}
		distances(s, chosen, func(start int, d kernel.Matrix) {
			for r, run := range runs {
				least := run.least[start:][:d.Cols]
				kernel.MinEach(least, least, d.Row(r))
				run.sums[start/panel.Width] = floats.Sum(least)
			}
		})
		if slices.ContainsFunc(runs, func(run seeding) bool { return floats.Sum(run.sums) <= rounding }) {
			return centres
		}
		for t := range drawn.Rows {
			s.Point(drawn.Row(t), runs[t/trials].draw(rng))
		}
		clear(inertia)
		distances(s, drawn, func(start int, d kernel.Matrix) {
			for t := range d.Rows {
				kernel.MinEach(d.Row(t), d.Row(t), runs[t/trials].least[start:])
				inertia[t] += floats.Sum(d.Row(t))
			}
		})
		for r := range runs {
			copy(chosen.Row(r), drawn.Row(r*trials+floats.MinIdx(inertia[r*trials:][:trials])))
		}
	}
}
