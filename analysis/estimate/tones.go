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

	ridge, cost float64
	information *mat.SymDense // half the Gauss-Newton Hessian of the cost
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
	return FitTonesRidge(x, y, start, 0)
}

// FitTonesRidge is FitTones with ridge times the amplitudes' energy added to the
// residual's. Where y is not quite a sum of tones, that keeps pairs of them from
// closing in on each other with huge amplitudes that cancel.
func FitTonesRidge(x []float64, y mat.CMatrix, start []float64, ridge float64) (*Tones, error) {
	n := len(start)
	if n == 0 || n >= len(x) {
		return nil, fmt.Errorf("fitting tones: %d positions cannot give %d tones", len(x), n)
	}
	t, err := project(x, y, slices.Clone(start), ridge)
	if err != nil {
		return nil, fmt.Errorf("fitting tones: %w", err)
	}
	for round, damping := 0, 1e-3; round < 60 && damping < 1e6; round++ {
		next := t.step(x, y, damping)
		if next == nil || !(next.cost < t.cost) {
			damping *= 10
			continue
		}
		settled := next.cost > (1-1e-6)*t.cost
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
	next, _ := project(x, y, move.RawVector().Data, t.ridge)
	return next
}

// project returns the best amplitudes for fixed frequencies.
func project(x []float64, y mat.CMatrix, frequencies []float64, ridge float64) (*Tones, error) {
	n := len(frequencies)
	a := Steering(x, frequencies)
	gram := cmat.Mul(a.H(), a)
	cmat.AddDiagonal(gram, complex(ridge, 0))
	inverse, _, err := cmat.InvertPositive(gram)
	if err != nil {
		return nil, err
	}
	inverse = cmat.Mul(inverse, a.H())
	t := &Tones{Frequencies: frequencies, ridge: ridge, Amplitudes: cmat.Mul(inverse, y),
		information: mat.NewSymDense(n, nil), descent: mat.NewVecDense(n, nil)}
	t.Residual = cmat.AddScaled(y, -1, cmat.Mul(a, t.Amplitudes))
	if t.cost = energy(t.Residual) + ridge*energy(t.Amplitudes); math.IsNaN(t.cost - t.cost) {
		return nil, cmat.ErrNotFinite
	}

	// Only the part of each tone's derivative that no amplitude can imitate tells
	// anything about its frequency.
	d := cmat.Build(len(x), n, func(i, j int) complex128 { return complex(0, x[i]) * a.At(i, j) })
	unlike := cmat.AddScaled(d, -1, cmat.Mul(a, cmat.Mul(inverse, d)))
	overlap, pull := cmat.Mul(d.H(), unlike), cmat.Mul(d.H(), t.Residual)
	for j := range n {
		own := cmat.Row(t.Amplitudes, j)
		t.descent.SetVec(j, real(cmat.Dot(own, cmat.Row(pull, j))))
		for k := j; k < n; k++ {
			t.information.SetSym(j, k, real(overlap.At(j, k)*cmat.Dot(own, cmat.Row(t.Amplitudes, k))))
		}
	}
	return t, nil
}
