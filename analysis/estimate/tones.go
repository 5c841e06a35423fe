package estimate

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// Tones is a sum of undamped complex exponentials, fitted to the columns of y:
//
//	y[i][c] ≈ Σ Amplitudes[j][c]·exp(i·Frequencies[j]·x[i])
type Tones struct {
	Frequencies []float64 // radians per unit of x
	Amplitudes  *mat.CDense
	Residual    *mat.CDense // y less the tones
	// Covariance is the Cramér-Rao bound on Frequencies, for white noise as strong as
	// the residual.
	Covariance *mat.SymDense

	information *mat.SymDense // half the Gauss-Newton Hessian of the residual's energy
	descent     *mat.VecDense // half its downhill gradient
}

// Steering returns the matrix whose element (i, j) is exp(i·frequencies[j]·x[i]).
func Steering(x, frequencies []float64) *mat.CDense {
	return cmat.Build(len(x), len(frequencies), func(i, j int) complex128 { return cmplx.Rect(1, x[i]*frequencies[j]) })
}

// FitTones moves the frequencies in start to the nearest maximum of the likelihood,
// by variable projection. y has a row for each position in x, which need not be
// evenly spaced. Starts come from MatchingPursuit or MatrixPencil.
func FitTones(x []float64, y mat.CMatrix, start []float64) (*Tones, error) {
	n := len(start)
	if n == 0 || n >= len(x) {
		return nil, fmt.Errorf("fitting tones: %d positions cannot give %d tones", len(x), n)
	}
	t, err := project(x, y, slices.Clone(start))
	if err != nil {
		return nil, fmt.Errorf("fitting tones: %w", err)
	}
	for round, damping := 0, 1e-3; round < 60 && damping < 1e6; round++ {
		next := t.step(x, y, damping)
		if next == nil || !(energy(next.Residual) < energy(t.Residual)) {
			damping *= 10
			continue
		}
		settled := energy(next.Residual) > (1-1e-6)*energy(t.Residual)
		if t, damping = next, damping/10; settled {
			break
		}
	}
	_, columns := y.Dims()
	noise := energy(t.Residual) / (float64((len(x)-n)*columns) - float64(n)/2)
	var factor mat.Cholesky
	t.Covariance = mat.NewSymDense(n, nil)
	if !factor.Factorize(t.information) || factor.InverseTo(t.Covariance) != nil {
		return nil, fmt.Errorf("fitting tones: the data does not determine %d of them", n)
	}
	t.Covariance.ScaleSym(math.Abs(noise)/2, t.Covariance)
	return t, nil
}

// step takes one Levenberg-Marquardt step, or returns nil if it cannot.
func (t *Tones) step(x []float64, y mat.CMatrix, damping float64) *Tones {
	damped := mat.DenseCopyOf(t.information)
	for j := range t.Frequencies {
		damped.Set(j, j, damped.At(j, j)*(1+damping))
	}
	var move mat.VecDense
	if move.SolveVec(damped, t.descent) != nil {
		return nil
	}
	move.AddVec(&move, mat.NewVecDense(len(t.Frequencies), t.Frequencies))
	next, _ := project(x, y, move.RawVector().Data)
	return next
}

// project returns the best amplitudes for fixed frequencies.
func project(x []float64, y mat.CMatrix, frequencies []float64) (*Tones, error) {
	n := len(frequencies)
	a := Steering(x, frequencies)
	inverse, err := cmat.Solve(cmat.Mul(a.H(), a), a.H())
	if err != nil {
		return nil, err
	}
	t := &Tones{Frequencies: frequencies, Amplitudes: cmat.Mul(inverse, y),
		information: mat.NewSymDense(n, nil), descent: mat.NewVecDense(n, nil)}
	t.Residual = cmat.AddScaled(y, -1, cmat.Mul(a, t.Amplitudes))
	if !cmat.Finite(t.Residual.RawCMatrix().Data) {
		return nil, cmat.ErrNotFinite
	}

	// Only the part of each tone's derivative that no amplitude can imitate tells
	// anything about its frequency.
	d := cmat.Build(len(x), n, func(i, j int) complex128 { return complex(0, x[i]) * a.At(i, j) })
	d = cmat.AddScaled(d, -1, cmat.Mul(a, cmat.Mul(inverse, d)))
	overlap, pull := cmat.Mul(d.H(), d), cmat.Mul(d.H(), t.Residual)
	for j := range n {
		own := cmat.Row(t.Amplitudes, j)
		t.descent.SetVec(j, real(cmat.Dot(own, cmat.Row(pull, j))))
		for k := j; k < n; k++ {
			t.information.SetSym(j, k, real(overlap.At(j, k)*cmat.Dot(own, cmat.Row(t.Amplitudes, k))))
		}
	}
	return t, nil
}
