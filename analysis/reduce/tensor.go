package reduce

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// Tensor is a three-way array as a sum of outer products: element (i, j) of
// slice k is the sum over r of A[i,r]·B[j,r]·C[k,r]. The columns of A and B have
// length 1.
type Tensor struct {
	A, B, C  *mat.CDense
	Residual float64 // the share of the array's energy that the sum leaves out
}

// Jennrich decomposes the array with the given slices into rank terms. Two
// random mixtures of the slices share their eigenvectors, which are the columns
// of A; it keeps the best of several draws. The result is exact, and unique up
// to order, when A and B have independent columns and no two columns of C are
// parallel.
func Jennrich(slices []*mat.CDense, rank int, seed uint64) (*Tensor, error) {
	if len(slices) < 2 {
		return nil, errors.New("a tensor needs at least two slices")
	}
	rows, cols := slices[0].Dims()
	if rank < 1 || rank > min(rows, cols) {
		return nil, fmt.Errorf("rank %d: slices of %d by %d have from 1 to %d terms", rank, rows, cols, min(rows, cols))
	}
	left, right := mat.NewCDense(rows, rows, nil), mat.NewCDense(cols, cols, nil)
	var energy float64
	for k, s := range slices {
		if r, c := s.Dims(); r != rows || c != cols {
			return nil, fmt.Errorf("slice %d is %d by %d, and the first %d by %d", k, r, c, rows, cols)
		}
		left, right = cmat.AddScaled(left, 1, cmat.Mul(s, s.H())), cmat.AddScaled(right, 1, cmat.Mul(s.H(), s))
		energy += math.Pow(cmat.Norm(s), 2)
	}
	u, err := leadingSpace(left, rank)
	if err != nil {
		return nil, err
	}
	v, err := leadingSpace(right, rank)
	if err != nil {
		return nil, err
	}
	// A column for each slice, cut down to rank by rank and read row by row.
	cores := mat.NewCDense(rank*rank, len(slices), nil)
	for k, s := range slices {
		core := cmat.Mul(u.H(), s, v)
		for i := range rank * rank {
			cores.Set(i, k, core.At(i/rank, i%rank))
		}
	}
	// Mixtures are drawn from the span of the strongest ones, where noise is least.
	span, err := strongestMixtures(cores, min(rank, len(slices)))
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, 0x6a656e))
	var best *Tensor
	for range 8 {
		t, err := diagonalise(span, rank, rng)
		if err == nil && (best == nil || t.Residual < best.Residual) {
			best = t
		}
	}
	if best == nil {
		return nil, fmt.Errorf("the array has no decomposition into %d independent terms", rank)
	}
	if err := best.fitThird(cores); err != nil {
		return nil, err
	}
	best.Residual = max(0, 1-(math.Pow(cmat.Norm(cores), 2)-best.Residual)/energy)
	best.A, best.B = cmat.Mul(u, best.A), cmat.Mul(v.H().T(), best.B)
	return best, nil
}

func leadingSpace(gram *mat.CDense, rank int) (*mat.CDense, error) {
	values, vectors, err := cmat.EigenHermitian(gram)
	if err != nil {
		return nil, err
	}
	if values[rank-1] <= 1e-14*values[0] {
		return nil, fmt.Errorf("the array has fewer than %d independent terms", rank)
	}
	return cmat.Clone(vectors.Slice(0, len(values), 0, rank)), nil
}

// strongestMixtures returns the leading left singular vectors of cores, times
// their singular values.
func strongestMixtures(cores *mat.CDense, count int) (*mat.CDense, error) {
	values, vectors, err := cmat.EigenHermitian(cmat.Mul(cores, cores.H()))
	if err != nil {
		return nil, err
	}
	return cmat.Build(len(values), count, func(i, j int) complex128 {
		return vectors.At(i, j) * complex(math.Sqrt(max(0, values[j])), 0)
	}), nil
}

// diagonalise is one draw. With M = A·D·Bᵀ and N = A·E·Bᵀ, M·N⁻¹ = A·(D/E)·A⁻¹.
func diagonalise(cores *mat.CDense, rank int, rng *rand.Rand) (*Tensor, error) {
	_, count := cores.Dims()
	mixture := func() *mat.CDense {
		weights := make([]complex128, count)
		for i := range weights {
			weights[i] = cmplx.Rect(1, 2*math.Pi*rng.Float64())
		}
		return mat.NewCDense(rank, rank, cmat.MulVec(nil, cores, weights))
	}
	m, n := mixture(), mixture()
	ratio, err := cmat.Solve(n.T(), m.T())
	if err != nil {
		return nil, err
	}
	_, a, err := cmat.Eigen(ratio.T())
	if err != nil {
		return nil, err
	}
	b, err := cmat.Solve(a, n)
	if err != nil {
		return nil, err
	}
	for r := range rank {
		cmplxs.ScaleReal(1/cmplxs.Norm(cmat.Row(b, r), 2), cmat.Row(b, r))
	}
	t := &Tensor{A: a, B: cmat.Clone(b.T())}
	return t, t.fitThird(cores)
}

// fitThird sets C by least squares, and Residual to the energy left in cores.
func (t *Tensor) fitThird(cores *mat.CDense) error {
	rank, _ := t.A.Dims()
	terms := cmat.Build(rank*rank, rank, func(i, r int) complex128 { return t.A.At(i/rank, r) * t.B.At(i%rank, r) })
	c, err := cmat.Solve(terms, cores)
	if err != nil {
		return err
	}
	t.C, t.Residual = cmat.Clone(c.T()), math.Pow(cmat.Norm(cmat.AddScaled(cores, -1, cmat.Mul(terms, c))), 2)
	return nil
}
