package estimate

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// symmetricDelays is a design matrix whose covariance is real.
func symmetricDelays(rows, cols int) (*mat.CDense, *mat.SymDense) {
	a := cmat.Build(rows, cols, func(i, j int) complex128 {
		return cmplx.Rect(1, -2*math.Pi*float64(i)*(float64(j)-float64(cols-1)/2)/128)
	})
	product, covariance := cmat.Mul(a, a.H()), mat.NewSymDense(rows, nil)
	for i := range rows {
		for j := range rows {
			covariance.SetSym(i, j, real(product.At(i, j)))
		}
	}
	return a, covariance
}

func TestWienerIsTheRidgeSmoother(t *testing.T) {
	for _, cols := range []int{5, 20, 33} {
		a, covariance := symmetricDelays(20, cols)
		ridge, err := NewRidge(a, nil, 0.1)
		if err != nil {
			t.Fatal(err)
		}
		w, err := NewWiener(covariance)
		if err != nil {
			t.Fatal(err)
		}
		var got mat.Dense
		got.Product(w.Vectors, mat.NewDiagDense(20, w.Gains(nil, 0.1)), w.Vectors.T())
		asComplex := cmat.Build(20, 20, func(i, j int) complex128 { return complex(got.At(i, j), 0) })
		if !mat.CEqualApprox(asComplex, ridge.Smoother(), 1e-9) {
			t.Errorf("%d columns: the smoothers differ", cols)
		}
	}
}

func BenchmarkNewRidge(b *testing.B) {
	a, _ := symmetricDelays(52, 32)
	for b.Loop() {
		if _, err := NewRidge(a, nil, 0.01); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkNewWiener(b *testing.B) {
	_, covariance := symmetricDelays(52, 32)
	for b.Loop() {
		if _, err := NewWiener(covariance); err != nil {
			b.Fatal(err)
		}
	}
}
