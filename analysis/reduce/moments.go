package reduce

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/internal/cmat"
)

// MatchMoments returns a system with a state for each of the frequencies, in cycles
// a sample, whose response there equals that of s. Each repeat of a frequency matches
// one more derivative there. The error elsewhere has no bound. s must be stable,
// and so is the result, which is smaller if fewer states give the whole response.
func MatchMoments(s System, frequencies []float64) (System, error) {
	n := s.Order()
	basis, err := krylov(s.B, min(len(frequencies), n), func(j int, v []complex128) ([]complex128, error) {
		shifted := cmat.Clone(s.A)
		cmat.AddDiagonal(shifted, -cmplx.Rect(1, 2*math.Pi*frequencies[j]))
		return estimate.LeastSquares(shifted, v)
	})
	if err != nil {
		return System{}, fmt.Errorf("matching moments: %w", err)
	}
	if basis == nil {
		return System{D: s.D}, nil
	}
	// Projecting at right angles as the observability Gramian measures them is what
	// keeps the result stable.
	_, q, err := s.Gramians()
	if err != nil {
		return System{}, fmt.Errorf("matching moments: %w", err)
	}
	cmat.AddDiagonal(q, complex(1e-12*cmat.Norm(q), 0))
	weighted := cmat.Mul(basis.H(), q)
	left, err := cmat.Solve(cmat.Mul(weighted, basis), weighted)
	if err != nil {
		return System{}, fmt.Errorf("matching moments: %w", err)
	}
	return s.project(left, basis), nil
}

// krylov returns n orthonormal columns, unless the space runs out first, or nil for
// none. Column j is what is new in next(j, column j-1), starting from v.
func krylov(v []complex128, n int, next func(j int, v []complex128) ([]complex128, error)) (*mat.CDense, error) {
	var found []complex128
	for j := range n {
		x, err := next(j, v)
		if err != nil {
			return nil, err
		}
		found = append(found, x...)
		basis := mat.NewCDense(j+1, len(x), found)
		if v = cmat.Row(basis, j); cmat.Orthonormalize(v, basis, j) <= 1e-12*math.Sqrt(cmat.Energy(x)) {
			found = found[:j*len(x)]
			break
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	return cmat.Clone(mat.NewCDense(len(found)/len(v), len(v), found).T()), nil
}

// Quadrature replaces a distribution of non-negative weights at points by one on n
// nodes that has the same moments up to order 2n-1: Gaussian quadrature. The nodes
// rise, and lie within the range of the points. There are fewer than n only if the
// distribution has fewer distinct points.
func Quadrature(points, weights []float64, n int) (nodes, nodeWeights []float64, err error) {
	total, centre := floats.Sum(weights), stat.Mean(points, weights)
	if n < 1 || !(total > 0) || math.IsNaN(centre-centre) || slices.Min(weights) < 0 {
		return nil, nil, errors.New("quadrature: needs at least one node, finite points, and weights that are not negative or all zero")
	}
	position, start := make([]complex128, len(points)), make([]complex128, len(points))
	for i, x := range points {
		position[i], start[i] = complex(x-centre, 0), complex(math.Sqrt(weights[i]), 0)
	}
	basis, _ := krylov(start, min(n, len(points)), func(j int, v []complex128) ([]complex128, error) {
		if j == 0 {
			return v, nil
		}
		return cmplxs.MulTo(make([]complex128, len(v)), position, v), nil
	})
	rows, cols := basis.Dims()
	moved := cmat.Build(rows, cols, func(i, j int) complex128 { return position[i] * basis.At(i, j) })
	nodes, vectors, err := cmat.EigenHermitian(cmat.Mul(basis.H(), moved))
	if err != nil {
		return nil, nil, fmt.Errorf("quadrature: %w", err)
	}
	for j := range nodes {
		nodes[j] = max(slices.Min(points), min(nodes[j]+centre, slices.Max(points)))
		nodeWeights = append(nodeWeights, total*cmat.Abs2(vectors.At(0, j)))
	}
	slices.Reverse(nodes)
	slices.Reverse(nodeWeights)
	return nodes, nodeWeights, nil
}
