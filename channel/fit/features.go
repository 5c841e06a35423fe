package fit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// Features describe a row by its magnitudes alone, which a packet's phase and
// timing offset leave as they are. Stored classifiers depend on every detail
// here: a change needs a new format version.
//
// The columns are:
//   - the level, in dB;
//   - the ripple: the energy of |H|² in bands of polynomial order, in dB. Longer
//     echoes reach higher orders, and a direct path lowers them all;
//   - the shape: the polynomial coefficients of |H|, which tell one place from
//     another.
//
// Polynomials orthogonal on the subcarriers at hand leak nothing across the gap
// at DC, as a Fourier transform would.
type features struct {
	*mat.Dense
	shape int // the first column of the shape
}

const (
	minFeatureSubcarriers = 8
	shapeOrders           = 16
	// rippleFloor, in each order, is about what noise 30 dB down leaves.
	rippleFloor = 5e-5
)

// rippleBands holds the first order of each band, and the end of the last.
var rippleBands = []int{1, 3, 5, 8, 11, 15, 20, 27, 36}

func newFeatures(s *csi.Set) (features, error) {
	n := len(s.Subcarriers)
	if n < minFeatureSubcarriers {
		return features{}, fmt.Errorf("%d subcarriers are too few to describe a row; it takes %d", n, minFeatureSubcarriers)
	}
	bands := 0
	for bands+1 < len(rippleBands) && rippleBands[bands+1] <= n*3/4 {
		bands++
	}
	orders, shapes := rippleBands[bands], min(shapeOrders, n/2)
	basis := polynomials(s.Subcarriers, max(orders, shapes+1))
	f := features{mat.NewDense(len(s.Rows), 1+bands+shapes, nil), 1 + bands}
	profiles, coefficients := kernel.NewMatrix(2, n), kernel.NewMatrix(2, basis.Cols)
	for i, row := range s.Rows {
		mean := max(cmat.Energy(row)/float64(n), 1e-300)
		for k, h := range row {
			power := cmat.Abs2(h) / mean
			profiles.Row(0)[k], profiles.Row(1)[k] = power, math.Sqrt(power)
		}
		kernel.MatMul(coefficients, profiles, basis)
		out := f.RawRowView(i)
		out[0] = decibels(mean)
		for b := range bands {
			band := coefficients.Row(0)[rippleBands[b]:rippleBands[b+1]]
			out[1+b] = decibels(floats.Dot(band, band)/float64(len(band)) + rippleFloor)
		}
		copy(out[f.shape:], coefficients.Row(1)[1:])
	}
	return f, nil
}

// polynomials returns orthogonal polynomials of orders from 0, a column each,
// scaled so that a profile's product with them gives coefficients whose squares
// sum to its mean square.
func polynomials(index []int, orders int) kernel.Matrix {
	n := len(index)
	p := kernel.NewMatrix(orders, n)
	for order := range orders {
		row := p.Row(order)
		for i, k := range index {
			if row[i] = 1; order > 0 {
				row[i] = p.Row(order - 1)[i] * (float64(k) - float64(index[0]+index[n-1])/2)
			}
		}
		for pass := range 2 * order { // twice over, to be rid of rounding
			lower := p.Row(pass % order)
			floats.AddScaled(row, -floats.Dot(row, lower), lower)
		}
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	floats.Scale(1/math.Sqrt(float64(n)), p.Data)
	columns := kernel.NewMatrix(n, orders)
	panel.Transpose(columns, p)
	return columns
}

// unitScales returns, for each column, the factor that gives it variance 1, or 0
// if it varies by no more than rounding.
func unitScales(x *mat.Dense) []float64 {
	rows, cols := x.Dims()
	scales, column := make([]float64, cols), make([]float64, rows)
	for j := range scales {
		if deviation := stat.PopStdDev(mat.Col(column, j, x), nil); deviation > 1e-5 {
			scales[j] = 1 / deviation
		}
	}
	return scales
}

// scaled returns a copy of x with each column times its scale.
func scaled(x *mat.Dense, scales []float64) *mat.Dense {
	out := mat.DenseCopyOf(x)
	for i := range out.RawMatrix().Rows {
		floats.Mul(out.RawRowView(i), scales)
	}
	return out
}

// centred returns a copy of x with each column less its mean.
func centred(x *mat.Dense) *mat.Dense {
	out := mat.DenseCopyOf(x)
	rows, cols := x.Dims()
	mean := make([]float64, cols)
	for i := range rows {
		floats.AddScaled(mean, 1/float64(rows), x.RawRowView(i))
	}
	for i := range rows {
		floats.Sub(out.RawRowView(i), mean)
	}
	return out
}
