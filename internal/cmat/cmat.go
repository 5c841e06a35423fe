// Package cmat is dense complex linear algebra on gonum's mat.CDense.
//
// gonum factorises real matrices only, so each factorisation here goes through
// the real embedding, which writes A = X + iY as
//
//	[ X  -Y ]
//	[ Y   X ]
//
// Arguments are left alone unless a function says otherwise. Mismatched shapes
// panic, as in gonum.
package cmat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Build returns the matrix whose element (i, j) is f(i, j).
func Build(rows, cols int, f func(i, j int) complex128) *mat.CDense {
	m := mat.NewCDense(rows, cols, nil)
	for i := range rows {
		row := Row(m, i)
		for j := range row {
			row[j] = f(i, j)
		}
	}
	return m
}

// AddDiagonal adds v to the diagonal of m, in place.
func AddDiagonal(m *mat.CDense, v complex128) {
	for i := range min(m.Dims()) {
		Row(m, i)[i] += v
	}
}

// Clone returns a copy of a, which may be a view such as m.H() or m.Slice(...).
func Clone(a mat.CMatrix) *mat.CDense {
	r, c := a.Dims()
	return Build(r, c, a.At)
}

// Row returns row i of m. It shares m's storage.
func Row(m *mat.CDense, i int) []complex128 {
	raw := m.RawCMatrix()
	return raw.Data[i*raw.Stride:][:raw.Cols:raw.Cols]
}

// Col returns a copy of column j of a.
func Col(a mat.CMatrix, j int) []complex128 {
	r, _ := a.Dims()
	col := make([]complex128, r)
	for i := range col {
		col[i] = a.At(i, j)
	}
	return col
}

// Column returns v as a matrix of one column. It shares v's storage.
func Column(v []complex128) *mat.CDense { return mat.NewCDense(len(v), 1, v) }

// Mul returns the product of the matrices, from left to right.
func Mul(first mat.CMatrix, rest ...mat.CMatrix) *mat.CDense {
	product := dense(first)
	for _, b := range rest {
		product = multiply(product, dense(b))
	}
	return product
}

// multiply keeps the parts of a and of the product side by side, and embeds only b.
func multiply(a, b *mat.CDense) *mat.CDense {
	rows, inner := a.Dims()
	bRows, cols := b.Dims()
	if bRows != inner {
		panic(mat.ErrShape)
	}
	if cols < 8 { // narrower than the kernel's tile
		columns := Clone(b.H())
		return Build(rows, cols, func(i, j int) complex128 { return Dot(Row(columns, j), Row(a, i)) })
	}
	left, right, out := kernel.NewMatrix(rows, 2*inner), kernel.NewMatrix(2*inner, 2*cols), kernel.NewMatrix(rows, 2*cols)
	for i := range rows {
		parts := left.Row(i)
		for k, z := range Row(a, i) {
			parts[2*k], parts[2*k+1] = real(z), imag(z)
		}
	}
	for k := range inner {
		plain, turned := right.Row(2*k), right.Row(2*k+1)
		for j, z := range Row(b, k) {
			plain[2*j], plain[2*j+1], turned[2*j], turned[2*j+1] = real(z), imag(z), -imag(z), real(z)
		}
	}
	kernel.MatMul(out, left, right)
	product := make([]complex128, rows*cols)
	for i := range product {
		product[i] = complex(out.Data[2*i], out.Data[2*i+1])
	}
	return mat.NewCDense(rows, cols, product)
}

// MulVec sets dst to a·x and returns it. A nil dst is allocated.
func MulVec(dst []complex128, a *mat.CDense, x []complex128) []complex128 {
	r, c := a.Dims()
	if dst == nil {
		dst = make([]complex128, r)
	}
	if len(dst) != r || len(x) != c {
		panic(mat.ErrShape)
	}
	for i := range dst {
		dst[i] = cblas128.Dotu(vector(Row(a, i)), vector(x))
	}
	return dst
}

// AddScaled returns a + alpha·b.
func AddScaled(a mat.CMatrix, alpha complex128, b mat.CMatrix) *mat.CDense {
	r, c := a.Dims()
	if br, bc := b.Dims(); br != r || bc != c {
		panic(mat.ErrShape)
	}
	return Build(r, c, func(i, j int) complex128 { return a.At(i, j) + alpha*b.At(i, j) })
}

// Abs2 returns |z|².
func Abs2(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Energy returns the sum of |z|² over v.
func Energy(v []complex128) float64 {
	var sum float64
	for _, z := range v {
		sum += Abs2(z)
	}
	return sum
}

// Norm returns the Frobenius norm of m.
func Norm(m *mat.CDense) float64 {
	var norm float64
	for i := range m.RawCMatrix().Rows {
		norm = math.Hypot(norm, cmplxs.Norm(Row(m, i), 2))
	}
	return norm
}

// Finite reports whether v is free of NaN and infinities.
func Finite(v []complex128) bool {
	for _, z := range v {
		if !(math.Abs(real(z)) <= math.MaxFloat64 && math.Abs(imag(z)) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

func dense(a mat.CMatrix) *mat.CDense {
	if m, ok := a.(*mat.CDense); ok {
		return m
	}
	return Clone(a)
}

func vector(v []complex128) cblas128.Vector { return cblas128.Vector{N: len(v), Inc: 1, Data: v} }

// Dot returns the sum of conj(x[i])·y[i].
func Dot(x, y []complex128) complex128 { return cmplxs.Dot(x, y) }

// Moment returns the mean of (row - centre)·(row - centre)ᴴ over the rows, each
// taken as a column vector. A nil centre is zero.
func Moment(rows [][]complex128, centre []complex128) *mat.CDense {
	const block, band = 128, 8 // rows are transposed a block at a time, so that the products run along memory
	n := len(rows[0])
	if centre == nil {
		centre = make([]complex128, n)
	}
	sum, scratch := kernel.NewMatrix(2*n, 2*n), kernel.NewMatrix(2*n, block)
	for chunk := range slices.Chunk(rows, block) {
		parts := scratch.Shaped(2*n, len(chunk))
		for r, row := range chunk {
			for i, c := range centre {
				parts.Data[2*i*parts.Stride+r], parts.Data[(2*i+1)*parts.Stride+r] = real(row[i]-c), imag(row[i]-c)
			}
		}
		for from := 0; from < 2*n; from += band { // the lower triangle is enough
			to := min(from+band, 2*n)
			lower := sum.Slice(from, to)
			lower.Cols = to
			kernel.AddMatMulT(lower, parts.Slice(from, to), parts.Slice(0, to))
		}
	}
	at := func(i, j int) float64 { return sum.Row(max(i, j))[min(i, j)] / float64(len(rows)) }
	return Build(n, n, func(i, j int) complex128 {
		return complex(at(2*i, 2*j)+at(2*i+1, 2*j+1), at(2*i+1, 2*j)-at(2*i, 2*j+1))
	})
}
