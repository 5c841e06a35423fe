package estimate

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

func randomMatrix(rng *rand.Rand, rows, cols int) *mat.CDense {
	return cmat.Build(rows, cols, func(int, int) complex128 { return complex(rng.NormFloat64(), rng.NormFloat64()) })
}

func TestRLSWithoutForgettingIsBatchLeastSquares(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		n := 1 + rng.IntN(8)
		rows := 2*n + rng.IntN(40)
		a, y := randomMatrix(rng, rows, n), cmat.Col(randomMatrix(rng, rows, 1), 0)
		rls, err := NewRLS(n, 1, 1e7)
		if err != nil {
			t.Fatal(err)
		}
		for i := range rows {
			rls.Update(cmat.Row(a, i), y[i])
		}
		want, err := LeastSquares(a, y)
		if err != nil || !cmplxs.EqualApprox(rls.Weights(), want, 1e-6) {
			t.Fatalf("RLS %v, batch %v, %v", rls.Weights(), want, err)
		}
	}
}

func TestRLSSurvivesAnInputThatStandsStill(t *testing.T) {
	rls, _ := NewRLS(2, 0.9, 100)
	for range 20000 {
		rls.Update([]complex128{1, 1}, 2)
	}
	rng := rand.New(rand.NewPCG(2, 2))
	for range 400 {
		x := cmat.Row(randomMatrix(rng, 1, 2), 0)
		rls.Update(x, 3*x[0]-1i*x[1])
	}
	if w := rls.Weights(); !cmplxs.EqualApprox(w, []complex128{3, -1i}, 1e-6) {
		t.Errorf("weights %v", w)
	}
}

// The Karush-Kuhn-Tucker conditions prove a solution optimal. Overlapping bumps
// make the columns nearly dependent, as those of a delay profile are.
func TestNonNegativeIsOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		rows, cols, width := 2+rng.IntN(30), 1+rng.IntN(40), 0.02+rng.Float64()/4
		a, y := mat.NewDense(rows, cols, nil), mat.NewVecDense(rows, nil)
		for i := range rows {
			y.SetVec(i, 1+rng.NormFloat64())
			for j := range cols {
				a.Set(i, j, 1/(1+math.Pow((float64(i)/float64(rows)-float64(j)/float64(cols))/width, 2)))
			}
		}
		x, err := NonNegative(a, y.RawVector().Data)
		if err != nil {
			t.Fatal(err)
		}
		var residual, slope mat.VecDense
		residual.MulVec(a, mat.NewVecDense(cols, x))
		residual.SubVec(y, &residual)
		slope.MulVec(a.T(), &residual)
		for j, v := range x {
			if g := slope.AtVec(j); v < 0 || g > 1e-6 || v > 0 && g < -1e-6 {
				t.Fatalf("x[%d] = %g with slope %g", j, v, g)
			}
		}
	}
}

func TestNaNIsAnError(t *testing.T) {
	bad := []complex128{1, 2, cmplx.NaN(), 4, 5, 6}
	a := randomMatrix(rand.New(rand.NewPCG(4, 4)), 6, 2)
	errs := map[string]error{}
	_, errs["LeastSquares"] = LeastSquares(a, bad)
	_, errs["NewRidge"] = NewRidge(cmat.Column(bad), nil, 1)
	_, errs["NewWiener"] = NewWiener(mat.NewSymDense(1, []float64{math.NaN()}))
	_, errs["NonNegative"] = NonNegative(mat.NewDense(1, 1, []float64{1}), []float64{math.NaN()})
	_, errs["NewRLS"] = NewRLS(1, math.NaN(), 1)
	_, errs["FitAR"] = FitAR([][]complex128{bad}, 1, 1)
	_, _, errs["MatchingPursuit"] = MatchingPursuit(a, cmat.Column(bad), 1, 0)
	_, errs["MatrixPencil"] = MatrixPencil([][]complex128{bad}, 1)
	_, errs["FitTones"] = FitTones([]float64{0, 1, 2, 3, 4, 5}, cmat.Column(bad), []float64{1})
	for name, err := range errs {
		if err == nil {
			t.Errorf("%s accepted NaN", name)
		}
	}
}
