package cmat

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, r, c int) *mat.CDense {
	return Build(r, c, func(int, int) complex128 { return complex(rng.NormFloat64(), rng.NormFloat64()) })
}

func diagonal[T float64 | complex128](v []T, f func(T) complex128) *mat.CDense {
	m := mat.NewCDense(len(v), len(v), nil)
	for i := range v {
		m.Set(i, i, f(v[i]))
	}
	return m
}

func fromReal(x float64) complex128 { return complex(x, 0) }

func near(t *testing.T, what string, got, want mat.CMatrix) {
	t.Helper()
	if d := Norm(AddScaled(got, -1, want)); !(d <= 1e-10*(1+Norm(Clone(want)))) {
		t.Errorf("%s is off by %g", what, d)
	}
}

// awkward includes what defeats a plain embedding: repeated values, rank
// deficiency and real matrices.
func awkward() []*mat.CDense {
	rng := rand.New(rand.NewPCG(1, 2))
	unitary, _, _, _ := SVD(random(rng, 9, 9))
	return []*mat.CDense{
		random(rng, 1, 1), random(rng, 12, 12), random(rng, 15, 4), random(rng, 3, 11),
		Mul(random(rng, 10, 2), random(rng, 2, 10)), unitary, identity(6), mat.NewCDense(4, 4, nil),
		Build(7, 7, func(int, int) complex128 { return fromReal(rng.NormFloat64()) }),
		Build(5, 5, func(int, int) complex128 { return 1 }),
	}
}

func TestSVD(t *testing.T) {
	for _, a := range awkward() {
		u, s, v, err := SVD(a)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "usvᴴ", Mul(u, diagonal(s, fromReal), v.H()), a)
		near(t, "uᴴu", Mul(u.H(), u), identity(len(s)))
		near(t, "vᴴv", Mul(v.H(), v), identity(len(s)))
		if slices.Reverse(s); !slices.IsSorted(s) {
			t.Errorf("singular values out of order: %v", s)
		}
	}
}

func TestEigenHermitian(t *testing.T) {
	for _, a := range awkward() {
		h := Mul(a, a.H())
		AddDiagonal(h, -1)
		values, v, err := EigenHermitian(h)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "vλvᴴ", Mul(v, diagonal(values, fromReal), v.H()), h)
		near(t, "vᴴv", Mul(v.H(), v), identity(len(values)))
	}
}

func TestEigen(t *testing.T) {
	for _, a := range awkward() {
		if r, c := a.Dims(); r != c {
			continue
		}
		values, v, err := Eigen(a)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "av", Mul(a, v), Mul(v, diagonal(values, func(z complex128) complex128 { return z })))
		var trace complex128
		for i, value := range values {
			trace += a.At(i, i) - value
		}
		if cmplx.Abs(trace) > 1e-10 {
			t.Errorf("eigenvalues miss the trace by %v", trace)
		}
	}
}

func TestProductsMatchTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{1, 7, 8, 21} {
		a, b := random(rng, 150, 5), random(rng, 5, n)
		want := Build(150, n, func(i, j int) (sum complex128) {
			for k := range 5 {
				sum += a.At(i, k) * b.At(k, j)
			}
			return sum
		})
		near(t, "a·b", Mul(a, b), want)
		rows := slices.Collect(slices.Chunk(want.RawCMatrix().Data, n))
		near(t, "moment", Moment(rows, nil), Build(n, n, func(i, j int) complex128 { return Dot(Col(want, j), Col(want, i)) / 150 }))
	}
}

func TestSolve(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a, want := random(rng, 9, 5), random(rng, 5, 2)
	got, err := Solve(a, Mul(a, want))
	if err != nil {
		t.Fatal(err)
	}
	near(t, "x", got, want)
	if _, err := Solve(mat.NewCDense(2, 2, nil), identity(2)); !errors.Is(err, ErrSingular) {
		t.Errorf("zero matrix: %v", err)
	}
	a.Set(1, 1, complex(0, math.Inf(1)))
	if _, _, _, err := SVD(a); !errors.Is(err, ErrNotFinite) {
		t.Errorf("infinite element: %v", err)
	}
}

func TestInvertPositive(t *testing.T) {
	for _, a := range awkward() {
		h := Mul(a, a.H())
		AddDiagonal(h, 0.1)
		inverse, logDet, err := InvertPositive(h)
		if err != nil {
			t.Fatal(err)
		}
		values, _, _ := EigenHermitian(h)
		near(t, "inverse·h", Mul(inverse, h), identity(len(values)))
		for _, v := range values {
			logDet -= math.Log(v)
		}
		if math.Abs(logDet) > 1e-9 {
			t.Errorf("log determinant is off by %g", logDet)
		}
	}
	if _, _, err := InvertPositive(mat.NewCDense(2, 2, []complex128{1, 2, 2, 1})); !errors.Is(err, ErrSingular) {
		t.Errorf("indefinite matrix: %v", err)
	}
}

func ExampleEigenHermitian() {
	values, _, _ := EigenHermitian(mat.NewCDense(2, 2, []complex128{2, 1i, -1i, 2}))
	fmt.Printf("%.1f\n", values)
	// Output: [3.0 1.0]
}

func identity(n int) *mat.CDense {
	m := mat.NewCDense(n, n, nil)
	AddDiagonal(m, 1)
	return m
}
