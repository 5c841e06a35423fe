package reduce

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// NMF is a factorisation X ≈ Weights·Parts in which nothing is negative.
type NMF struct {
	Weights  *mat.Dense // how much of each part, in a column, is in each row of X
	Parts    *mat.Dense // a row for each, summing to 1; the heaviest comes first
	Residual float64    // Frobenius norm of X - Weights·Parts
}

// NewNMF factorises x into k parts by alternating least squares, one part at a
// time (HALS). It starts from separable anchors: rows of x that hold one part
// alone, or columns in which one part alone is present, whichever fit better.
// Nothing in it is random.
func NewNMF(x mat.Matrix, k int) (*NMF, error) {
	rows, err := nonNegative(x)
	if err != nil {
		return nil, err
	}
	if k < 1 || k > min(rows.N, rows.Dim) {
		return nil, fmt.Errorf("%d parts: %d rows of %d columns have from 1 to %d", k, rows.N, rows.Dim, min(rows.N, rows.Dim))
	}
	// The start is found on a sample of the rows.
	sample := mat.NewDense(min(rows.N, max(2000, 20*k)), rows.Dim, nil)
	for i, n := 0, sample.RawMatrix().Rows; i < n; i++ {
		rows.Point(sample.RawRowView(i), i*rows.N/n)
	}
	start, err := anchoredStart(sample, k)
	if errors.Is(err, errFewParts) && sample.RawMatrix().Rows < rows.N {
		start, err = anchoredStart(mat.DenseCopyOf(x), k)
	}
	if err != nil {
		return nil, err
	}
	f := newFactors(rows, start)
	f.fitWeights(2)
	f.alternate(500)
	return f.result(), nil
}

// Fit returns the non-negative weights that best make the rows of x from the
// same parts.
func (n *NMF) Fit(x mat.Matrix) (*NMF, error) {
	rows, err := nonNegative(x)
	if err != nil {
		return nil, err
	}
	if _, dim := n.Parts.Dims(); dim != rows.Dim {
		return nil, fmt.Errorf("rows have %d columns, and the parts %d", rows.Dim, dim)
	}
	f := newFactors(rows, n.Parts)
	f.fitWeights(100)
	return &NMF{f.denseWeights(), n.Parts, math.Sqrt(f.squaredError())}, nil
}

func nonNegative(x mat.Matrix) (*panel.Set, error) {
	_, dim := x.Dims()
	s, err := panel.New(x, make([]float64, dim))
	if err != nil {
		return nil, err
	}
	for _, p := range s.Panels {
		if least := floats.Min(p.Data); least < 0 {
			return nil, fmt.Errorf("the data hold the negative value %g", least)
		}
	}
	return s, nil
}

var errFewParts = errors.New("the rows are identical, or mixtures of fewer parts than were asked for")

func anchoredStart(x *mat.Dense, k int) (*mat.Dense, error) {
	n, dim := x.Dims()
	transposed := mat.DenseCopyOf(x.T())
	pureRows, pureColumns := anchors(transposed, k), anchors(x, k)
	if pureRows == nil || pureColumns == nil {
		return nil, errFewParts
	}
	rows, err := panel.New(x, make([]float64, dim))
	if err != nil {
		return nil, err
	}
	columns, err := panel.New(transposed, make([]float64, n))
	if err != nil {
		return nil, err
	}
	byRow, byColumn := newFactors(rows, pureRows), newFactors(columns, pureColumns)
	byRow.fitWeights(20)
	byColumn.fitWeights(20)
	if byRow.squaredError() < byColumn.squaredError() {
		return pureRows, nil
	}
	return mat.DenseCopyOf(byColumn.denseWeights().T()), nil
}

// anchors returns, as rows, the k columns of x that are most nearly corners of
// the cone that holds them all, by successive projection. It returns nil if x
// has a rank under k.
func anchors(x *mat.Dense, k int) *mat.Dense {
	length, count := x.Dims()
	rest := panel.View(mat.DenseCopyOf(x))
	scale := make([]float64, count)
	for i := range length {
		floats.Add(scale, rest.Row(i))
	}
	// Faint columns are mostly noise, so they are not brought up to full size.
	faint := floats.Sum(scale)/float64(count)/2 + 1e-300
	for j, sum := range scale {
		scale[j] = 1 / max(sum, faint)
	}
	for i := range length {
		kernel.MulEach(rest.Row(i), rest.Row(i), scale)
	}
	chosen := mat.NewDense(k, length, nil)
	direction, along, squares := kernel.NewMatrix(1, length), kernel.NewMatrix(1, count), make([]float64, count)
	for found := range k {
		clear(squares)
		for i := range length {
			floats.AddScaled(rest.Row(i), -direction.Data[i], along.Data)
			kernel.MulEach(scale, rest.Row(i), rest.Row(i))
			floats.Add(squares, scale)
		}
		j := floats.MaxIdx(squares)
		if squares[j] < 1e-24 {
			return nil
		}
		mat.Col(chosen.RawRowView(found), j, x)
		floats.Scale(1/math.Sqrt(squares[j]), mat.Col(direction.Data, j, panel.Dense(rest)))
		kernel.MatMul(along, direction, rest)
	}
	return chosen
}

// factors is a factorisation under way. Each factor has 2k rows: itself, then
// the product of the data with the other factor.
type factors struct {
	k       int
	x       *panel.Set
	weights []kernel.Matrix // for each panel
	parts   kernel.Matrix
	gram    kernel.Matrix // of the weights
	energy  float64
}

func newFactors(x *panel.Set, parts mat.Matrix) *factors {
	k, _ := parts.Dims()
	f := &factors{k: k, x: x, parts: kernel.NewMatrix(2*k, x.Dim), gram: kernel.NewMatrix(k, k), energy: x.SumOfSquares()}
	panel.Dense(f.parts.Slice(0, k)).Copy(parts)
	for _, p := range x.Panels {
		f.weights = append(f.weights, kernel.NewMatrix(2*k, p.Cols))
	}
	return f
}

// descent is coordinate descent on one factor, given the other's Gram matrix.
type descent struct {
	steps     kernel.Matrix // row j takes a factor to the best value of its row j
	row, zero kernel.Matrix
}

func newDescent(gram kernel.Matrix, cols int) descent {
	k := gram.Rows
	d := descent{kernel.NewMatrix(k, 2*k), kernel.NewMatrix(1, cols), kernel.NewMatrix(1, cols)}
	for j := range k {
		step := d.steps.Row(j)
		if own := gram.Row(j)[j]; own > 0 {
			floats.ScaleTo(step[:k], -1/own, gram.Row(j))
			step[j], step[k+j] = 0, 1/own
		} else {
			step[j] = 1
		}
	}
	return d
}

func (d descent) run(factor kernel.Matrix, sweeps int) {
	row := d.row.Shaped(1, factor.Cols)
	for range sweeps {
		for j := range d.steps.Rows {
			kernel.MatMul(row, d.steps.Slice(j, j+1), factor)
			kernel.MaxEach(factor.Row(j), row.Data, d.zero.Data)
		}
	}
}

func (f *factors) partsGram() kernel.Matrix {
	gram, parts := kernel.NewMatrix(f.k, f.k), f.parts.Slice(0, f.k)
	kernel.AddMatMulT(gram, parts, parts)
	return gram
}

// fitWeights makes one pass over the data. It improves the weights, and gathers
// all that the parts' turn needs while each panel is in the cache.
func (f *factors) fitWeights(sweeps int) {
	d, products := newDescent(f.partsGram(), panel.Width), f.parts.Slice(f.k, 2*f.k)
	clear(products.Data)
	clear(f.gram.Data)
	for i, p := range f.x.Panels {
		x, w := p.Slice(0, f.x.Dim), f.weights[i].Slice(0, f.k)
		kernel.MatMul(f.weights[i].Slice(f.k, 2*f.k), f.parts.Slice(0, f.k), x)
		d.run(f.weights[i], sweeps)
		kernel.AddMatMulT(products, w, x)
		kernel.AddMatMulT(f.gram, w, w)
	}
}

// alternate carries the parts on past each step, further for as long as that
// pays (Ang and Gillis, 2019). It stops only after a step without momentum, or
// one that gained.
func (f *factors) alternate(steps int) {
	parts := f.parts.Data[:f.k*f.x.Dim]
	previous, momentum, last := slices.Clone(parts), 0.0, f.squaredError()
	for step := range steps {
		newDescent(f.gram, f.x.Dim).run(f.parts, 4)
		if step == steps-1 {
			momentum = 0
		}
		for i, v := range parts {
			parts[i], previous[i] = max(0, v+momentum*(v-previous[i])), v
		}
		f.fitWeights(3)
		now := f.squaredError()
		switch {
		case now > last && momentum > 0:
			momentum = 0
		case last-now < 1e-4*now+1e-12*f.energy:
			return
		default:
			momentum = (1 + 2*momentum) / 3.3
		}
		last = now
	}
}

func (f *factors) squaredError() float64 {
	half := f.k * f.x.Dim
	return max(0, f.energy-2*floats.Dot(f.parts.Data[:half], f.parts.Data[half:])+floats.Dot(f.gram.Data, f.partsGram().Data))
}

func (f *factors) denseWeights() *mat.Dense {
	w := kernel.NewMatrix(f.x.N, f.k)
	for i, p := range f.weights {
		panel.Transpose(w.Slice(i*panel.Width, i*panel.Width+p.Cols), p.Slice(0, f.k))
	}
	return panel.Dense(w)
}

// result scales the parts and sorts them.
func (f *factors) result() *NMF {
	w := f.denseWeights()
	mass, order := make([]float64, f.k), make([]int, f.k)
	for j := range f.k {
		sum := floats.Sum(f.parts.Row(j)) + 1e-300
		column := mat.Col(nil, j, w)
		floats.Scale(sum, column)
		w.SetCol(j, column)
		mass[j] = floats.Sum(column)
	}
	floats.Argsort(mass, order)
	slices.Reverse(order)
	parts := mat.NewDense(f.k, f.x.Dim, nil)
	for j, from := range order {
		floats.ScaleTo(parts.RawRowView(j), 1/(floats.Sum(f.parts.Row(from))+1e-300), f.parts.Row(from))
	}
	w.PermuteCols(order, false)
	return &NMF{w, parts, math.Sqrt(f.squaredError())}
}
