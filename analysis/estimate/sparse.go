package estimate

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// MatchingPursuit explains the columns of y by a few columns of the dictionary a,
// the same few for all of them, by orthogonal matching pursuit. It stops at
// maxAtoms, or when the residual's energy is at most tolerance times y's. It
// returns the columns in the order chosen, and a row of coefficients for each.
func MatchingPursuit(a, y mat.CMatrix, maxAtoms int, tolerance float64) (support []int, coefficients *mat.CDense, err error) {
	atoms, residual := cmat.Clone(a.H()), cmat.Clone(y)
	n, rows := atoms.Dims()
	if !cmat.Finite(atoms.RawCMatrix().Data) || !cmat.Finite(residual.RawCMatrix().Data) {
		return nil, nil, fmt.Errorf("matching pursuit: %w", cmat.ErrNotFinite)
	}
	goal := max(tolerance, 1e-24) * energy(residual)
	for len(support) < min(maxAtoms, n, rows) && energy(residual) > goal {
		matches := cmat.Mul(atoms, residual)
		best, most := -1, 0.0
		for j := range n {
			if match := cmat.Energy(cmat.Row(matches, j)) / cmat.Energy(cmat.Row(atoms, j)); match > most && !slices.Contains(support, j) {
				best, most = j, match
			}
		}
		if most <= 1e-20*energy(residual) {
			break
		}
		support = append(support, best)
		chosen := cmat.Build(rows, len(support), func(i, j int) complex128 { return a.At(i, support[j]) })
		if coefficients, err = cmat.Solve(chosen, y); err != nil {
			return nil, nil, fmt.Errorf("matching pursuit: %w", err)
		}
		residual = cmat.AddScaled(y, -1, cmat.Mul(chosen, coefficients))
	}
	if len(support) == 0 {
		return nil, nil, errors.New("matching pursuit: no column of the dictionary explains any of the data")
	}
	return support, coefficients, nil
}

func energy(m *mat.CDense) float64 {
	norm := cmat.Norm(m)
	return norm * norm
}
