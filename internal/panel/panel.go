// Package panel lays a table of observations out for the matrix kernels: in
// cache-sized panels, with an observation in each column.
package panel

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Width is the number of observations in each panel but the last. It is not a
// power of two, so that a panel's rows fall in different cache sets.
const Width = 240

// Set is N observations x of Dim features, each less Origin.
type Set struct {
	N, Dim int
	Origin []float64
	// Panels have Dim+2 rows: x, then 1, then |x|². One product with them gives
	// any affine function of x, or any squared distance from it.
	Panels []kernel.Matrix
}

// Centred lays out the rows of x about their mean.
func Centred(x mat.Matrix) (*Set, error) {
	n, dim := x.Dims()
	mean, row := make([]float64, dim), make([]float64, dim)
	for i := range n {
		floats.Add(mean, rowOf(row, i, x))
	}
	floats.Scale(1/float64(n), mean)
	return New(x, mean)
}

// New lays out the rows of x about origin. It refuses values that are not
// finite.
func New(x mat.Matrix, origin []float64) (*Set, error) {
	n, dim := x.Dims()
	if n == 0 || dim == 0 {
		return nil, errors.New("there are no data")
	}
	if dim != len(origin) {
		return nil, fmt.Errorf("rows have %d features, not %d", dim, len(origin))
	}
	s := &Set{N: n, Dim: dim, Origin: origin}
	scratch, storage := make([]float64, dim), kernel.NewMatrix(n, dim+2)
	for start := 0; start < n; start += Width {
		p := storage.Slice(start, n).Shaped(dim+2, min(Width, n-start))
		for i := range p.Cols {
			var square float64
			for j, v := range rowOf(scratch, start+i, x) {
				if !(v*v < 1e200) {
					return nil, fmt.Errorf("row %d has the value %g: values must be finite and under 1e100", start+i, v)
				}
				v -= origin[j]
				p.Data[j*p.Stride+i] = v
				square += v * v
			}
			p.Data[dim*p.Stride+i], p.Data[(dim+1)*p.Stride+i] = 1, square
		}
		s.Panels = append(s.Panels, p)
	}
	return s, nil
}

func rowOf(scratch []float64, i int, x mat.Matrix) []float64 {
	if raw, ok := x.(mat.RawRowViewer); ok {
		return raw.RawRowView(i)
	}
	return mat.Row(scratch, i, x)
}

// Point copies observation i, less Origin, to dst[:Dim] and returns that.
func (s *Set) Point(dst []float64, i int) []float64 {
	p := &s.Panels[i/Width]
	dst = dst[:s.Dim]
	for j := range dst {
		dst[j] = p.Data[j*p.Stride+i%Width]
	}
	return dst
}

// SumOfSquares returns the sum of |x|² over the observations.
func (s *Set) SumOfSquares() float64 {
	var sum float64
	for _, p := range s.Panels {
		sum += floats.Sum(p.Row(s.Dim + 1))
	}
	return sum
}

// Probe sets dst, of length len(point)+2, to the row whose product with a panel
// is scale times each squared distance from point.
func Probe(dst, point []float64, scale float64) {
	dim := len(point)
	dst[dim], dst[dim+1] = scale*floats.Dot(point, point), scale
	floats.ScaleTo(dst[:dim], -2*scale, point)
}

// Dense returns m as a gonum matrix on the same storage.
func Dense(m kernel.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data[:m.Rows*m.Cols]) }

// View returns m as a kernel matrix on the same storage.
func View(m *mat.Dense) kernel.Matrix { return kernel.Matrix(m.RawMatrix()) }

// Transpose sets dst to the transpose of m.
func Transpose(dst, m kernel.Matrix) {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
