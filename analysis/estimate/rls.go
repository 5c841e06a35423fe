package estimate

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// RLS is recursive least squares. After n updates its weights w minimise
//
//	Σ forgetting^(n-i)·|y_i - x_i·w|² + forgetting^n·‖w‖²/prior
//
// so without forgetting they equal those of Ridge with a noise variance of 1.
type RLS struct {
	forgetting float64
	limit      float64     // on the trace of p
	p          *mat.CDense // the inverse of the weighted sum of conj(x)·xᵀ
	weights    []complex128
	input      []complex128
	gain       []complex128
}

// NewRLS returns a filter of n weights, all zero. forgetting is in (0, 1], and the
// memory is about 1/(1-forgetting) updates. prior is the weights' expected
// variance over the noise's: large lets the first few updates decide.
func NewRLS(n int, forgetting, prior float64) (*RLS, error) {
	if n < 1 || !(forgetting > 0 && forgetting <= 1) || !(prior > 0) || math.IsInf(prior, 0) {
		return nil, fmt.Errorf("recursive least squares: %d weights, forgetting %g and prior %g; need at least 1, (0, 1] and a positive number", n, forgetting, prior)
	}
	r := &RLS{forgetting: forgetting, limit: 1e3 * float64(n) * prior, p: mat.NewCDense(n, n, nil),
		weights: make([]complex128, n), input: make([]complex128, n), gain: make([]complex128, n)}
	cmat.AddDiagonal(r.p, complex(prior, 0))
	return r, nil
}

// Update takes in one observation and returns the error with which the earlier
// weights predicted it. It forgets nothing while x leaves some direction so long
// unexplored that its variance would overflow.
func (r *RLS) Update(x []complex128, y complex128) complex128 {
	if len(x) != len(r.input) {
		panic(mat.ErrShape)
	}
	var trace float64
	for i, v := range x {
		r.input[i] = cmplx.Conj(v)
		trace += real(r.p.At(i, i))
	}
	forgetting := r.forgetting
	if trace > r.limit {
		forgetting = 1
	}
	cmat.MulVec(r.gain, r.p, r.input)
	scale := complex(1/(forgetting+real(cmat.Dot(r.input, r.gain))), 0)
	miss := y - cmat.Dot(r.input, r.weights)
	for i, g := range r.gain {
		r.weights[i] += g * scale * miss
		// One triangle, mirrored: the recursion diverges if p stops being Hermitian.
		row := cmat.Row(r.p, i)
		for j, h := range r.gain[:i+1] {
			row[j] = (row[j] - g*scale*cmplx.Conj(h)) * complex(1/forgetting, 0)
			r.p.Set(j, i, cmplx.Conj(row[j]))
		}
		row[i] = complex(real(row[i]), 0)
	}
	return miss
}

// Weights returns a copy of the present weights.
func (r *RLS) Weights() []complex128 { return slices.Clone(r.weights) }
