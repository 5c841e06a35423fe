package estimate

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// maxPencilWindow bounds the cost of a long series.
const maxPencilWindow = 64

// MatrixPencil is Prony's method in its matrix-pencil form. It returns the n poles z
// for which each run is closest to a sum of c·z^i. The runs are evenly sampled and
// share the poles; each has amplitudes c of its own. n may be up to half the
// longest run, and 63 at most.
func MatrixPencil(runs [][]complex128, n int) ([]complex128, error) {
	longest := 0
	for _, run := range runs {
		longest = max(longest, len(run))
	}
	window := min(longest/2+1, maxPencilWindow)
	if n < 1 || n >= window {
		return nil, fmt.Errorf("matrix pencil: a run of %d samples cannot give %d poles", longest, n)
	}
	var hankel [][]complex128
	for _, run := range runs {
		for i := 0; i+window <= len(run); i++ {
			hankel = append(hankel, run[i:i+window])
		}
	}
	// The leading eigenvectors span the sequences z^i, so moving down one sample
	// acts on them as a matrix whose eigenvalues are the poles.
	_, span, err := cmat.EigenHermitian(cmat.Moment(hankel, nil))
	var shift *mat.CDense
	if err == nil {
		shift, err = cmat.Solve(span.Slice(0, window-1, 0, n), span.Slice(1, window, 0, n))
	}
	var poles []complex128
	if err == nil {
		poles, _, err = cmat.Eigen(shift)
	}
	if err != nil {
		return nil, fmt.Errorf("matrix pencil: %w", err)
	}
	return poles, nil
}
