package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

var denseLengths = []int{1, 7, 15, 16, 17, 32, 47, 240}

// gappedMatrix has random values, also between its rows, where a kernel must
// not write. Its last row ends at a guard page.
func gappedMatrix(t *testing.T, rng *rand.Rand, rows, cols int) Matrix {
	m := NewMatrix(rows, cols+3)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	m.Cols, m.Data = cols, guarded(t, m.Data[:len(m.Data)-3])
	return m
}

func TestMatrixProductsMatchGonum(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		check := func(name string, product func(c, a, b Matrix), c, a, b Matrix, op blas.Transpose, keep float64) {
			want := blas64.General(c)
			want.Data = slices.Clone(c.Data)
			blas64.Gemm(blas.NoTrans, op, 1, blas64.General(a), blas64.General(b), keep, want)
			if product(c, a, b); !floats.EqualApprox(c.Data, want.Data, 1e-12) {
				t.Errorf("%s of %d×%d and %d×%d differs", name, a.Rows, a.Cols, b.Rows, b.Cols)
			}
		}
		for _, long := range denseLengths {
			for _, m := range []int{1, 3, 4, 9} {
				for _, k := range []int{1, 4, 7} {
					check("MatMul", MatMul, gappedMatrix(t, rng, m, long), gappedMatrix(t, rng, m, k), gappedMatrix(t, rng, k, long), blas.NoTrans, 0)
					check("AddMatMulT", AddMatMulT, gappedMatrix(t, rng, m, k), gappedMatrix(t, rng, m, long), gappedMatrix(t, rng, k, long), blas.Trans, 1)
				}
			}
		}
	})
}

func TestEachMatchesMath(t *testing.T) {
	unary := func(f func([]float64)) func(dst, a, _ []float64) {
		return func(dst, a, _ []float64) { copy(dst, a); f(dst) }
	}
	cases := map[string]struct {
		kernel func(dst, a, b []float64)
		want   func(a, b float64) float64
		floor  float64 // of the error
	}{
		"mul":  {MulEach, func(a, b float64) float64 { return a * b }, 0},
		"min":  {MinEach, math.Min, 0},
		"max":  {MaxEach, math.Max, 0},
		"exp":  {unary(ExpEach), func(a, _ float64) float64 { return math.Exp(min(max(a, -300), 300)) }, 0},
		"tanh": {unary(TanhEach), func(a, _ float64) float64 { return math.Tanh(a) }, 1e-13},
	}
	atEveryLevel(t, func(t *testing.T) {
		for name, c := range cases {
			rng := rand.New(rand.NewPCG(3, 4))
			for _, n := range denseLengths {
				m := gappedMatrix(t, rng, 3, n)
				dst, a, b, guard := m.Row(0), m.Row(1), m.Row(2), m.Data[n]
				for i := range a {
					a[i] *= math.Pow(10, float64(i%5-1))
				}
				c.kernel(dst, a, b)
				for i, got := range dst {
					if want := c.want(a[i], b[i]); !(math.Abs(got-want) <= 1e-13*math.Abs(want)+c.floor) || m.Data[n] != guard {
						t.Fatalf("%s(%g, %g) = %g at %d of %d, want %g", name, a[i], b[i], got, i, n, want)
					}
				}
			}
		}
	})
}

func TestColumnMinFindsTheRow(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		for _, n := range denseLengths {
			m, least := gappedMatrix(t, rng, 11, n), make([]float64, n)
			ColumnMin(least, m)
			for j, got := range least {
				column := make([]float64, m.Rows)
				for i := range column {
					column[i] = m.Row(i)[j]
				}
				if want := floats.MinIdx(column); Tag(got) != want || math.Abs(got-column[want]) > 1e-11 {
					t.Fatalf("column %d of %d: %g in row %d, want %g in row %d", j, n, got, Tag(got), column[want], want)
				}
			}
		}
	})
}

func BenchmarkMatMul(b *testing.B) {
	c, x, y := NewMatrix(8, 240), NewMatrix(8, 18), NewMatrix(18, 240)
	for b.Loop() {
		MatMul(c, x, y)
	}
	b.ReportMetric(2*8*18*240*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
