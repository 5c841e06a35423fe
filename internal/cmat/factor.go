package cmat

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

// The ways in which a factorisation fails.
var (
	ErrNotFinite     = errors.New("matrix holds NaN or an infinity")
	ErrSingular      = errors.New("matrix is singular to working precision")
	ErrNoConvergence = errors.New("factorisation did not converge")
)

// stack returns the real part of a above its imaginary part.
func stack(a mat.CMatrix) (*mat.Dense, error) {
	r, c := a.Dims()
	s := mat.NewDense(2*r, c, nil)
	for i := range r {
		re, im := s.RawRowView(i), s.RawRowView(r+i)
		for j := range c {
			z := a.At(i, j)
			if !Finite([]complex128{z}) {
				return nil, ErrNotFinite
			}
			re[j], im[j] = real(z), imag(z)
		}
	}
	return s, nil
}

// unstack undoes stack.
func unstack(s *mat.Dense) *mat.CDense {
	r, c := s.Dims()
	return Build(r/2, c, func(i, j int) complex128 { return complex(s.At(i, j), s.At(r/2+i, j)) })
}

// Embed returns the real embedding of a, which does to [Re x; Im x] what a does
// to x.
func Embed(a mat.CMatrix) (*mat.Dense, error) {
	s, err := stack(a)
	if err != nil {
		return nil, err
	}
	r, c := a.Dims()
	e := mat.NewDense(2*r, 2*c, nil)
	for i := range r {
		re, im := s.RawRowView(i), s.RawRowView(r+i)
		top, bottom := e.RawRowView(i), e.RawRowView(r+i)
		for j := range c {
			top[j], top[c+j] = re[j], -im[j]
			bottom[j], bottom[c+j] = im[j], re[j]
		}
	}
	return e, nil
}

// Solve returns x with a·x = b: the least-squares solution for a tall a, and the
// one of least norm for a wide a.
func Solve(a, b mat.CMatrix) (*mat.CDense, error) {
	e, err := Embed(a)
	if err != nil {
		return nil, err
	}
	s, err := stack(b)
	if err != nil {
		return nil, err
	}
	var x mat.Dense
	if x.Solve(e, s) != nil {
		return nil, ErrSingular
	}
	return unstack(&x), nil
}

// EigenHermitian returns the eigenvalues of the Hermitian matrix a, largest
// first, and its orthonormal eigenvectors as columns.
func EigenHermitian(a mat.CMatrix) (values []float64, vectors *mat.CDense, err error) {
	e, err := Embed(a)
	if err != nil {
		return nil, nil, err
	}
	n, _ := e.Dims()
	doubled, v, err := EigenSymmetric(mat.NewSymDense(n, e.RawMatrix().Data))
	if err != nil {
		return nil, nil, err
	}
	return everyOther(doubled), complexBasis(v), nil
}

// EigenSymmetric returns the eigenvalues of the real symmetric matrix a, largest
// first, and its orthonormal eigenvectors as columns.
func EigenSymmetric(a mat.Symmetric) (values []float64, vectors *mat.Dense, err error) {
	if sum := mat.Sum(a); math.IsNaN(sum - sum) {
		return nil, nil, ErrNotFinite
	}
	var eig mat.EigenSym
	if !eig.Factorize(a, true) {
		return nil, nil, ErrNoConvergence
	}
	values, vectors = eig.Values(nil), new(mat.Dense)
	eig.VectorsTo(vectors)
	slices.Reverse(values)
	for i := range values {
		slices.Reverse(vectors.RawRowView(i))
	}
	return values, vectors, nil
}

// SVD returns the thin singular value decomposition a = u·diag(s)·vᴴ, with s
// largest first.
func SVD(a mat.CMatrix) (u *mat.CDense, s []float64, v *mat.CDense, err error) {
	rows, cols := a.Dims()
	if rows < cols {
		v, s, u, err = SVD(a.H())
		return u, s, v, err
	}
	e, err := Embed(a)
	if err != nil {
		return nil, nil, nil, err
	}
	var svd mat.SVD
	if !svd.Factorize(e, mat.SVDThinV) {
		return nil, nil, nil, ErrNoConvergence
	}
	var right mat.Dense
	svd.VTo(&right)
	s, v = everyOther(svd.Values(nil)), complexBasis(&right)

	// The left vectors are those of a·v. Where that is only rounding error, any
	// direction that is still free will do.
	left := Clone(Mul(a, v).T())
	for j := range cols {
		x := Row(left, j)
		free := Orthonormalize(x, left, j) > 1e-15*s[0]
		for axis := 0; !free; axis++ {
			clear(x)
			x[axis] = 1
			free = Orthonormalize(x, left, j) > 0.5/math.Sqrt(float64(rows))
		}
	}
	return Clone(left.T()), s, v, nil
}

// Eigen returns the eigenvalues of the square matrix a, in no set order, and its
// right eigenvectors as columns of unit length.
func Eigen(a mat.CMatrix) (values []complex128, vectors *mat.CDense, err error) {
	// The embedding has the eigenvalues of a and their conjugates. A shift that
	// lifts those of a above the real axis tells the two sets apart.
	shifted := Clone(a)
	shift := complex(0, 2*Norm(shifted))
	if shift == 0 {
		shift = 1i
	}
	AddDiagonal(shifted, shift)
	e, err := Embed(shifted)
	if err != nil {
		return nil, nil, err
	}
	var eig mat.Eigen
	if !eig.Factorize(e, mat.EigenRight) {
		return nil, nil, ErrNoConvergence
	}
	var all mat.CDense
	eig.VectorsTo(&all)
	n, _ := a.Dims()
	var picked []complex128
	for j, value := range eig.Values(nil) {
		if imag(value) > 0 {
			x := Col(&all, j)[:n]
			cmplxs.ScaleReal(1/cmplxs.Norm(x, 2), x)
			values, picked = append(values, value-shift), append(picked, x...)
		}
	}
	if len(values) != n {
		return nil, nil, ErrNoConvergence
	}
	return values, Clone(mat.NewCDense(n, n, picked).T()), nil
}

func everyOther(doubled []float64) []float64 {
	values := make([]float64, len(doubled)/2)
	for i := range values {
		values[i] = doubled[2*i]
	}
	return values
}

// complexBasis turns the 2n ordered eigenvectors of an embedding into n complex
// ones. Each complex vector x appears twice, as x and ix, and repeated
// eigenvalues mix them freely. Vector j is therefore whichever of the first
// 2j+2 has most left after the earlier picks are projected out.
func complexBasis(embedded *mat.Dense) *mat.CDense {
	candidates := Clone(unstack(embedded).T())
	_, n := candidates.Dims()
	basis := mat.NewCDense(n, n, nil)
	for j := range n {
		best, most := 0, -1.0
		for c := range 2*j + 2 {
			if left := Energy(Row(candidates, c)); left > most {
				best, most = c, left
			}
		}
		x := Row(basis, j)
		cmplxs.ScaleRealTo(x, 1/math.Sqrt(most), Row(candidates, best))
		for c := range 2 * n {
			y := Row(candidates, c)
			cmplxs.AddScaled(y, -cmplxs.Dot(x, y), x)
		}
	}
	return Clone(basis.T())
}

// Orthonormalize projects the first n rows of basis out of x, scales x to unit
// length, and returns the length that it had before that scaling.
func Orthonormalize(x []complex128, basis *mat.CDense, n int) float64 {
	for range 2 { // once is not enough when little of x is left
		for i := range n {
			b := Row(basis, i)
			cmplxs.AddScaled(x, -cmplxs.Dot(b, x), b)
		}
	}
	norm := cmplxs.Norm(x, 2)
	if norm > 0 {
		cmplxs.ScaleReal(1/norm, x)
	}
	return norm
}
