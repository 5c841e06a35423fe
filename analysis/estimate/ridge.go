package estimate

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// LeastSquares returns the x that minimises ‖a·x - y‖. It fails when the columns
// of a tall a are dependent; Ridge does not.
func LeastSquares(a mat.CMatrix, y []complex128) ([]complex128, error) {
	x, err := cmat.Solve(a, cmat.Column(y))
	if err != nil {
		return nil, fmt.Errorf("least squares: %w", err)
	}
	return cmat.Col(x, 0), nil
}

// Ridge is regularised least squares as a linear operator, built once and applied
// to any number of observations y = a·x + noise. It minimises
//
//	‖a·x - y‖²/noise + Σ |x[j]|²/prior[j]
//
// which is the linear estimate of least mean squared error when the x[j] are
// uncorrelated with variances prior[j]. It is safe for concurrent use.
type Ridge struct {
	design, operator *mat.CDense
}

// NewRidge returns the solver for the design matrix a. prior has a variance for
// each column, or is nil for 1 throughout; a zero pins that coefficient at zero.
// noise must be positive.
func NewRidge(a mat.CMatrix, prior []float64, noise float64) (*Ridge, error) {
	rows, cols := a.Dims()
	if prior != nil && len(prior) != cols {
		panic(mat.ErrShape)
	}
	if !(noise > 0) {
		return nil, fmt.Errorf("regularised least squares: noise variance %g is not positive", noise)
	}
	deviation := make([]complex128, cols)
	for j := range deviation {
		deviation[j] = 1
		if prior == nil {
			continue
		}
		if !(prior[j] >= 0) {
			return nil, fmt.Errorf("regularised least squares: prior variance %d is %g", j, prior[j])
		}
		deviation[j] = complex(math.Sqrt(prior[j]), 0)
	}
	b := cmat.Build(rows, cols, func(i, j int) complex128 { return a.At(i, j) * deviation[j] })

	// (bᴴb + noise)⁻¹bᴴ equals bᴴ(bbᴴ + noise)⁻¹: solve the smaller system.
	short := mat.CMatrix(b)
	if cols < rows {
		short = b.H()
	}
	gram := cmat.Mul(short, short.H())
	cmat.AddDiagonal(gram, complex(noise, 0))
	solved, err := cmat.Solve(gram, short)
	if err != nil {
		return nil, fmt.Errorf("regularised least squares: %w", err)
	}
	w := solved.H()
	if cols < rows {
		w = solved
	}
	operator := cmat.Build(cols, rows, func(j, i int) complex128 { return deviation[j] * w.At(j, i) })
	return &Ridge{design: cmat.Clone(a), operator: operator}, nil
}

// Solve sets dst to the estimate of x from y and returns it. A nil dst is
// allocated.
func (r *Ridge) Solve(dst, y []complex128) []complex128 { return cmat.MulVec(dst, r.operator, y) }

// Smoother returns the matrix that takes y to the estimate of a·x.
func (r *Ridge) Smoother() *mat.CDense { return cmat.Mul(r.design, r.operator) }
