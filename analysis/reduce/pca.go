package reduce

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/internal/cmat"
)

// PCA is the principal components of complex rows, with the number of them that
// stand above white noise.
type PCA struct {
	Mean       []complex128   // zero if the rows were not centred
	Variances  []float64      // mean power along each component, largest first
	Components [][]complex128 // orthonormal
	// Noise is the variance of the white noise in each element, and Edge the most
	// that such noise would give a component: the Marchenko-Pastur edge, plus a
	// margin for a finite sample. Rank is the number of variances above Edge.
	Noise, Edge float64
	Rank        int
}

// NewPCA analyses rows of equal length, about their mean if centre is set and
// about zero otherwise.
func NewPCA(rows [][]complex128, centre bool) (*PCA, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return nil, errors.New("principal components: no data")
	}
	p := &PCA{Mean: make([]complex128, len(rows[0]))}
	samples := len(rows)
	if centre {
		for _, row := range rows {
			cmplxs.Add(p.Mean, row)
		}
		cmplxs.ScaleReal(1/float64(len(rows)), p.Mean)
		samples--
	}
	values, vectors, err := cmat.EigenHermitian(cmat.Moment(rows, p.Mean))
	if err != nil {
		return nil, fmt.Errorf("principal components: %w", err)
	}
	for j, v := range values {
		p.Variances = append(p.Variances, max(v, 0))
		p.Components = append(p.Components, cmat.Col(vectors, j))
	}
	p.findEdge(samples, len(rows))
	return p, nil
}

// findEdge takes components as signal, one at a time, for as long as the next is
// too large to belong with the noise that the remainder would be.
func (p *PCA) findEdge(samples, rows int) {
	rounding := 1e-12 * p.Variances[0]
	for p.Rank = 0; p.Rank < min(samples, len(p.Variances)); p.Rank++ {
		n, m := float64(samples-p.Rank), float64(len(p.Variances)-p.Rank)
		p.Noise = floats.Sum(p.Variances[p.Rank:]) * float64(rows) / (n * m)
		// The largest noise eigenvalue scatters about the edge on the Tracy-Widom
		// scale, and passes it by one unit of that scale 0.25% of the time.
		root := math.Sqrt(n) + math.Sqrt(m)
		scatter := root * math.Cbrt(1/math.Sqrt(n)+1/math.Sqrt(m))
		p.Edge = max(p.Noise*(root*root+scatter)/float64(rows), rounding)
		if p.Variances[p.Rank] <= p.Edge {
			return
		}
	}
}

// Project sets dst to the coordinates of row along the first len(dst) components,
// and returns it.
func (p *PCA) Project(dst, row []complex128) []complex128 {
	for j := range dst {
		dst[j] = cmat.Dot(p.Components[j], row) - cmat.Dot(p.Components[j], p.Mean)
	}
	return dst
}

// Denoise sets dst to row without what lies outside the first Rank components, and
// returns it. dst may be row; a nil dst is allocated.
func (p *PCA) Denoise(dst, row []complex128) []complex128 {
	coordinates := p.Project(make([]complex128, p.Rank), row)
	dst = append(dst[:0], p.Mean...)
	for j, c := range coordinates {
		cmplxs.AddScaled(dst, c, p.Components[j])
	}
	return dst
}
