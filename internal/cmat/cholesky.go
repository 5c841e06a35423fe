package cmat

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"
)

// InvertPositive returns the inverse of a Hermitian positive definite matrix, and
// the logarithm of its determinant. It reads the lower triangle only. Iterative
// fits call it in their loops, so it is a complex Cholesky factorisation, with an
// eighth of the work of an inverse through the embedding.
func InvertPositive(a *mat.CDense) (inverse *mat.CDense, logDet float64, err error) {
	n, _ := a.Dims()
	l := mat.NewCDense(n, n, nil) // a = l·lᴴ
	for i := range n {
		row := Row(l, i)
		for j := range i {
			row[j] = (a.At(i, j) - Dot(Row(l, j)[:j], row[:j])) * complex(1/real(l.At(j, j)), 0)
		}
		pivot := real(a.At(i, i)) - Energy(row[:i])
		if !(pivot > 0) {
			return nil, 0, ErrSingular
		}
		row[i], logDet = complex(math.Sqrt(pivot), 0), logDet+math.Log(pivot)
	}
	u := mat.NewCDense(n, n, nil) // the inverse of lᴴ, so the inverse of a is u·uᴴ
	for j := range n {
		row := Row(u, j)
		row[j] = complex(1/real(l.At(j, j)), 0)
		for i := j + 1; i < n; i++ {
			row[i] = -Dot(Row(l, i)[j:i], row[j:i]) * complex(1/real(l.At(i, i)), 0)
		}
	}
	for i := range n {
		for j := range i + 1 {
			v := Dot(Row(u, j)[i:], Row(u, i)[i:])
			l.Set(j, i, cmplx.Conj(v))
			l.Set(i, j, v)
		}
	}
	return l, logDet, nil
}
