package reduce

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// MatchMoments returns a system of at most the given order whose response, with its
// first order-1 derivatives, equals that of s at frequency zero. It has no bound on
// its error elsewhere. The result is stable if s comes from FIR.
func MatchMoments(s System, order int) (System, error) {
	n := s.Order()
	if order = min(order, n); order <= 0 {
		return System{D: s.D}, nil
	}
	resolvent, err := cmat.Solve(cmat.AddScaled(cmat.Identity(n), -1, s.A), cmat.Identity(n))
	if err != nil {
		return System{}, fmt.Errorf("matching moments: %w", err)
	}
	basis := krylov(resolvent, cmat.MulVec(nil, resolvent, s.B), order)
	if basis == nil {
		return System{D: s.D}, nil
	}
	return s.project(basis.H(), basis), nil
}

// krylov returns orthonormal columns that span v, a·v, a²·v and so on: n of them,
// unless the space runs out first. For a zero v it returns nil.
func krylov(a *mat.CDense, v []complex128, n int) *mat.CDense {
	basis, found := mat.NewCDense(n, len(v), nil), 0
	for ; found < n; found++ {
		x := cmat.Row(basis, found)
		copy(x, v)
		if before := math.Sqrt(cmat.Energy(x)); cmat.Orthonormalize(x, basis, found) <= 1e-12*before {
			break
		}
		v = cmat.MulVec(nil, a, x)
	}
	if found == 0 {
		return nil
	}
	return cmat.Clone(basis.Slice(0, found, 0, len(v)).T())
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
	position, start := mat.NewCDense(len(points), len(points), nil), make([]complex128, len(points))
	for i, x := range points {
		position.Set(i, i, complex(x-centre, 0))
		start[i] = complex(math.Sqrt(weights[i]), 0)
	}
	basis := krylov(position, start, min(n, len(points)))
	nodes, vectors, err := cmat.EigenHermitian(cmat.Mul(basis.H(), position, basis))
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
