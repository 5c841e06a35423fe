package reduce

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// Lyapunov solves the discrete Lyapunov equation a·x·aᴴ - x + q = 0 for a stable a.
// It sums the series Σ aⁿ·q·(aᴴ)ⁿ, doubling the number of terms at each step.
func Lyapunov(a, q mat.CMatrix) (*mat.CDense, error) {
	x, power := cmat.Clone(q), cmat.Clone(a)
	for range 40 {
		x = cmat.AddScaled(x, 1, cmat.Mul(power, x, power.H()))
		if !cmat.Finite(x.RawCMatrix().Data) {
			break
		}
		if power = cmat.Mul(power, power); cmat.Norm(power) < 1e-12 {
			return x, nil
		}
	}
	return nil, fmt.Errorf("solving the Lyapunov equation: %w, or holds NaN", ErrUnstable)
}

// Gramians returns the controllability and observability Gramians of a system
// that has at least one state.
func (s System) Gramians() (controllability, observability *mat.CDense, err error) {
	b, c := cmat.Column(s.B), cmat.Column(s.C).T()
	if controllability, err = Lyapunov(s.A, cmat.Mul(b, b.H())); err != nil {
		return nil, nil, err
	}
	observability, err = Lyapunov(s.A.H(), cmat.Mul(c.H(), c))
	return controllability, observability, err
}

// Balanced is a system in the coordinates where each state is as easy to reach as
// it is to observe, so that the least of them can be dropped.
type Balanced struct {
	// Hankel is the Hankel singular values, largest first: one for each state.
	Hankel []float64

	system      System
	minimal     int         // states above rounding error
	left, right *mat.CDense // take the system to balanced coordinates
}

// Balance balances a stable system by the square-root method.
func Balance(s System) (*Balanced, error) {
	b := &Balanced{system: s}
	n := s.Order()
	if n == 0 {
		return b, nil
	}
	p, q, err := s.Gramians()
	if err != nil {
		return nil, err
	}
	if p, err = squareRoot(p); err != nil {
		return nil, err
	}
	if q, err = squareRoot(q); err != nil {
		return nil, err
	}
	u, hankel, v, err := cmat.SVD(cmat.Mul(q.H(), p))
	if err != nil {
		return nil, fmt.Errorf("balancing: %w", err)
	}
	// Square roots of the Gramians are good to about half of their digits.
	for b.minimal < n && hankel[b.minimal] > 1e-7*hankel[0] {
		b.minimal++
	}
	if b.Hankel = hankel; b.minimal > 0 {
		scaled := func(m *mat.CDense) *mat.CDense {
			return cmat.Build(n, b.minimal, func(i, j int) complex128 { return m.At(i, j) / complex(math.Sqrt(hankel[j]), 0) })
		}
		b.left, b.right = scaled(cmat.Mul(q, u)), scaled(cmat.Mul(p, v))
	}
	return b, nil
}

// squareRoot returns r with r·rᴴ = gramian.
func squareRoot(gramian *mat.CDense) (*mat.CDense, error) {
	values, vectors, err := cmat.EigenHermitian(gramian)
	if err != nil {
		return nil, fmt.Errorf("balancing: %w", err)
	}
	return cmat.Build(len(values), len(values), func(i, j int) complex128 {
		return vectors.At(i, j) * complex(math.Sqrt(max(values[j], 0)), 0)
	}), nil
}

// Truncate returns the system with only its first order states, or fewer where the
// rest are rounding error.
func (b *Balanced) Truncate(order int) System {
	if order = min(order, b.minimal); order <= 0 {
		return System{D: b.system.D}
	}
	n := b.system.Order()
	return b.system.project(b.left.Slice(0, n, 0, order).H(), b.right.Slice(0, n, 0, order))
}

// Bounds brackets the H-infinity error of Truncate(order). No system of that order
// does better than lower, the first Hankel singular value dropped; upper is twice
// the sum of those dropped.
func (b *Balanced) Bounds(order int) (lower, upper float64) {
	dropped := b.Hankel[max(0, min(order, b.minimal)):]
	if len(dropped) == 0 {
		return 0, 0
	}
	return dropped[0], 2 * floats.Sum(dropped)
}
