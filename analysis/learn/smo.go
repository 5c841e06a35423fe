package learn

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

const (
	// dualTolerance is the largest violation of the optimality conditions that
	// counts as solved.
	dualTolerance = 1e-3
	// workingRows is the number of rows whose kernel matrix is held at a time.
	workingRows = 256
)

var errNoConvergence = errors.New("the support vector machine did not converge: lower C, or put the features on one scale")

// dual is the problem: minimise ½wᵀKw - yᵀw with Σw = 0 and low ≤ w ≤ low+c,
// where low is 0 for a row with y = 1, and -c for one with y = -1.
type dual struct {
	w, low []float64
	slope  []float64 // Kw - y
	c      float64
}

func (d *dual) canRise(i int) bool { return d.w[i] < d.low[i]+d.c }
func (d *dual) canFall(i int) bool { return d.w[i] > d.low[i] }

// solveDual trains one machine, on points of which the first positives are the
// one class and the rest the other. It solves for a working set at a time, then
// brings every row's slope up to date in one matrix product.
func solveDual(points *mat.Dense, positives int, c SVMConfig) (weights []float64, bias float64, err error) {
	n, dim := points.Dims()
	s, err := panel.New(points, make([]float64, dim))
	if err != nil {
		return nil, 0, err
	}
	all := dual{make([]float64, n), make([]float64, n), slices.Repeat([]float64{-1}, n), c.C}
	for i := positives; i < n; i++ {
		all.low[i], all.slope[i] = -c.C, 1
	}
	size := min(n, workingRows)
	part := dual{make([]float64, size), make([]float64, size), make([]float64, size), c.C}
	probes, columns, gram := kernel.NewMatrix(size, dim+2), kernel.NewMatrix(dim+2, size), kernel.NewMatrix(size, size)
	changes := make([]float64, 0, size)
	var set []int
	for range 2000 + n/4 {
		var rise, fall float64
		set, rise, fall = all.choose(set, size)
		if math.IsNaN(fall-rise) || math.IsInf(fall-rise, 0) {
			break
		}
		if fall-rise < dualTolerance {
			return all.w, -(rise + fall) / 2, nil
		}
		k := len(set)
		part.w, part.low, part.slope = part.w[:k], part.low[:k], part.slope[:k]
		columns, gram = columns.Shaped(dim+2, k), gram.Shaped(k, k)
		for j, i := range set {
			part.w[j], part.low[j], part.slope[j] = all.w[i], all.low[i], all.slope[i]
			c.probe(probes.Row(j), points.RawRowView(i))
			for f := range columns.Rows {
				columns.Row(f)[j] = s.Panels[i/panel.Width].Row(f)[i%panel.Width]
			}
		}
		c.gram(gram, probes.Slice(0, k), columns)
		part.smo(gram, max(dualTolerance/2, (fall-rise)/10))
		changes = changes[:0]
		for j, i := range set {
			if part.w[j] != all.w[i] {
				copy(probes.Row(len(changes)), probes.Row(j))
				changes = append(changes, part.w[j]-all.w[i])
				all.w[i] = part.w[j]
			}
		}
		c.expand(all.slope, s, probes.Slice(0, len(changes)), changes)
	}
	return nil, 0, errNoConvergence
}

// choose returns the next working set: the rows that most want to rise and to
// fall, then rows of the last set, the free ones first, which stops the solver
// from zigzagging. It also returns the least slope that can rise and the largest
// that can fall; at the optimum they meet.
func (d *dual) choose(last []int, size int) (set []int, rise, fall float64) {
	each := size / 4
	if last == nil || size == len(d.w) {
		each = size
	}
	risers := slices.Repeat([]tie{{-1, math.Inf(1)}}, each)
	fallers := slices.Clone(risers)
	for i, slope := range d.slope {
		if slope < risers[each-1].weight && d.canRise(i) {
			insertTie(risers, tie{i, slope})
		}
		if -slope < fallers[each-1].weight && d.canFall(i) {
			insertTie(fallers, tie{i, -slope})
		}
	}
	taken := make(map[int]bool, size)
	take := func(i int) {
		if i >= 0 && len(set) < size && !taken[i] {
			set, taken[i] = append(set, i), true
		}
	}
	for i := range each {
		take(risers[i].index)
		take(fallers[i].index)
	}
	for _, i := range last {
		if d.canRise(i) && d.canFall(i) {
			take(i)
		}
	}
	for _, i := range last {
		take(i)
	}
	return set, risers[0].weight, -fallers[0].weight
}

// smo is sequential minimal optimisation, with the second row of each pair
// chosen for the largest gain (Fan, Chen and Lin, 2005).
func (d *dual) smo(gram kernel.Matrix, tolerance float64) {
	n := len(d.w)
	// A row that cannot move one way has an infinite handicap on that side.
	diagonal, noRise, noFall := make([]float64, n), make([]float64, n), make([]float64, n)
	mark := func(i int) {
		noRise[i], noFall[i] = math.Inf(1), math.Inf(1)
		if d.canRise(i) {
			noRise[i] = 0
		}
		if d.canFall(i) {
			noFall[i] = 0
		}
	}
	for i := range n {
		diagonal[i] = gram.Row(i)[i] + 1e-12
		mark(i)
	}
	slopes := d.slope[:n]
	for range 20 * n {
		up, least := 0, math.Inf(1)
		for i, slope := range slopes {
			if slope+noRise[i] < least {
				up, least = i, slope
			}
		}
		row := gram.Row(up)[:n]
		down, gain, step, widest := -1, 0.0, 0.0, 0.0
		for j, slope := range slopes {
			gap := slope - noFall[j] - least
			if gap <= 0 {
				continue
			}
			if gap > widest {
				widest = gap
			}
			if curve := math.Abs(diagonal[up] + diagonal[j] - 2*row[j]); gap*gap > gain*curve {
				down, step = j, gap/curve
				gain = gap * step
			}
		}
		if widest < tolerance || down < 0 {
			return
		}
		top, bottom := d.low[up]+d.c, d.low[down]
		step = min(step, top-d.w[up], d.w[down]-bottom)
		d.w[up], d.w[down] = advance(d.w[up], step, top), advance(d.w[down], -step, bottom)
		mark(up)
		mark(down)
		floats.AddScaled(slopes, step, row)
		floats.AddScaled(slopes, -step, gram.Row(down))
	}
}

// advance returns w+step, and exactly the bound when the step is meant to reach it.
func advance(w, step, bound float64) float64 {
	if step == bound-w {
		return bound
	}
	return w + step
}
