package estimate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// NonNegative returns the x ≥ 0 that minimises ‖a·x - y‖, by the active-set method
// of Lawson and Hanson. For complex data, stack the real parts of a and y above the
// imaginary ones.
func NonNegative(a mat.Matrix, y []float64) ([]float64, error) {
	_, n := a.Dims()
	s := activeSet{x: make([]float64, n)}
	s.gram.SymOuterK(1, a.T())
	s.target.MulVec(a.T(), mat.NewVecDense(len(y), y))
	if sum := mat.Sum(&s.gram) + mat.Sum(&s.target); math.IsNaN(sum - sum) {
		return nil, errors.New("non-negative least squares: the data holds NaN or an infinity")
	}
	tolerance := 1e-12 * floats.Norm(y, 2)
	refused := make([]bool, n) // columns that rounding keeps from helping at the present x
	for range 30 * (n + 1) {
		best, steepest := -1, tolerance
		for j := range n {
			if s.x[j] > 0 || refused[j] {
				continue
			}
			slope := s.target.AtVec(j)
			for _, i := range s.free {
				slope -= s.gram.At(j, i) * s.x[i]
			}
			if slope /= math.Sqrt(s.gram.At(j, j)); slope > steepest {
				best, steepest = j, slope
			}
		}
		switch {
		case best < 0:
			return s.x, nil
		case s.release(best):
			clear(refused)
		default:
			refused[best] = true
		}
	}
	return nil, errors.New("non-negative least squares did not converge")
}

// activeSet is a feasible x, and which of its elements are off their bound.
type activeSet struct {
	gram   mat.SymDense // aᵀa
	target mat.VecDense // aᵀy
	x      []float64
	free   []int
	factor mat.Cholesky // of gram's free rows and columns
}

// release frees element j and moves to the best x on the free elements, binding
// those that reach zero on the way. It reports whether x moved.
func (s *activeSet) release(j int) bool {
	free := append(slices.Clone(s.free), j)
	factor, ok := s.extend(free)
	if !ok {
		return false
	}
	z := s.solve(factor, free)
	if !(z[len(z)-1] > 0) {
		return false
	}
	for floats.Min(z) <= 0 {
		step, blocking := math.Inf(1), 0
		for i, k := range free {
			if t := s.x[k] / (s.x[k] - z[i]); z[i] <= 0 && t < step {
				step, blocking = t, k
			}
		}
		for i, k := range free {
			s.x[k] = max(0, s.x[k]+step*(z[i]-s.x[k]))
		}
		s.x[blocking] = 0
		free = slices.DeleteFunc(free, func(k int) bool { return s.x[k] == 0 })
		if factor, ok = s.factorize(free); !ok {
			clear(s.x) // only rounding can do this: start again
			s.free = nil
			return true
		}
		z = s.solve(factor, free)
	}
	for i, k := range free {
		s.x[k] = z[i]
	}
	s.free, s.factor = free, *factor
	return true
}

// extend returns the factor for free, whose last element is the only new one.
func (s *activeSet) extend(free []int) (*mat.Cholesky, bool) {
	if len(free) == 1 {
		return s.factorize(free)
	}
	column := mat.NewVecDense(len(free), nil)
	for i, k := range free {
		column.SetVec(i, s.gram.At(k, free[len(free)-1]))
	}
	var factor mat.Cholesky
	return &factor, factor.ExtendVecSym(&s.factor, column)
}

func (s *activeSet) factorize(free []int) (*mat.Cholesky, bool) {
	if len(free) == 0 {
		return nil, false
	}
	var part mat.SymDense
	part.SubsetSym(&s.gram, free)
	var factor mat.Cholesky
	return &factor, factor.Factorize(&part)
}

func (s *activeSet) solve(factor *mat.Cholesky, free []int) []float64 {
	z := mat.NewVecDense(len(free), nil)
	for i, k := range free {
		z.SetVec(i, s.target.AtVec(k))
	}
	_ = factor.SolveVecTo(z, z) // a warning about the condition number; z is still set
	return z.RawVector().Data
}
