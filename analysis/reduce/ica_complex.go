package reduce

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// ComplexICA is ICA for complex data. The order and phases of its sources mean
// nothing.
type ComplexICA struct {
	Mean      []complex128
	Mixing    *mat.CDense // a column for each source
	Unmixing  *mat.CDense // a row for each source, which takes a row of X, less Mean, to it
	Principal *mat.CDense // the same for the leading principal components, where ICA starts
	Converged bool
}

// NewComplexICA finds k sources of variance 1 by the non-circular form of
// FastICA (Novey and Adali, 2008) with the contrast log(1+|y|²). A source may
// turn in the complex plane, or move along a line in it.
func NewComplexICA(x *mat.CDense, k int, seed uint64) (*ComplexICA, error) {
	s, err := panel.Centred(sideBySide{x})
	if err != nil {
		return nil, err
	}
	dim, moments := s.Dim/2, secondMoments(s)
	values, vectors, err := cmat.EigenHermitian(timesAdjoint(moments))
	if err != nil {
		return nil, err
	}
	if err := checkSources(k, values, s); err != nil {
		return nil, err
	}
	whiten := cmat.Build(k, dim, func(i, j int) complex128 { return cmplx.Conj(vectors.At(j, i)) / complex(math.Sqrt(values[i]), 0) })
	colour := cmat.Build(dim, k, func(i, j int) complex128 { return vectors.At(i, j) * complex(math.Sqrt(values[j]), 0) })
	embedded, err := cmat.Embed(whiten)
	if err != nil {
		return nil, err
	}
	white := mapPanels(embedded, s.Panels)
	// The conjugate of the mean of z·zᵀ, which is 0 for circular sources.
	improper := cmat.Mul(whiten, cmat.Build(dim, dim, func(i, j int) complex128 {
		return complex(moments.At(i, j)-moments.At(dim+i, dim+j), moments.At(dim+i, j)+moments.At(i, dim+j))
	}), whiten.T()).H()

	ica := &ComplexICA{Mean: cmplxs.Complex(make([]complex128, dim), s.Origin[:dim], s.Origin[dim:]), Principal: whiten}
	w, next := mat.NewCDense(k, k, nil), timesAdjoint(randomSquare(2*k, seed))
	for step := 0; step < icaSteps && !ica.Converged; step++ {
		if embedded, err = cmat.Embed(next); err != nil {
			return nil, err
		}
		rotation, last := nearestRotation(embedded), w
		w = cmat.Build(k, k, func(i, j int) complex128 { return complex(rotation.At(i, j), rotation.At(k+i, j)) })
		ica.Converged = true
		for i := range k {
			ica.Converged = ica.Converged && 1-cmplx.Abs(cmplxs.Dot(cmat.Row(w, i), cmat.Row(last, i))) < icaTolerance
		}
		next = complexStep(w, panel.View(rotation), improper, white)
	}
	ica.Unmixing, ica.Mixing = cmat.Mul(w, whiten), cmat.Mul(colour, w.H())
	return ica, nil
}

// complexStep is one fixed-point step, up to a factor, with g = 1/(1+|y|²).
// embedded is the real embedding of w.
func complexStep(w *mat.CDense, embedded kernel.Matrix, improper mat.CMatrix, white []kernel.Matrix) *mat.CDense {
	k, _ := w.Dims()
	scratch := kernel.NewMatrix(2*k, panel.Width)
	sums, squares := kernel.NewMatrix(2*k, 2*k), kernel.NewMatrix(2*k, 2*k)
	slope, buffer := make([]float64, k), kernel.NewMatrix(3, panel.Width)
	floats.AddConst(1, buffer.Row(2))
	for _, z := range white {
		y := scratch.Shaped(2*k, z.Cols)
		kernel.MatMul(y, embedded, z)
		g, part, ones := buffer.Row(0)[:z.Cols], buffer.Row(1)[:z.Cols], buffer.Row(2)[:z.Cols]
		for i := range k {
			re, im := y.Row(i), y.Row(k+i)
			kernel.MulEach(g, re, re)
			kernel.MulEach(part, im, im)
			floats.Add(g, part)
			floats.Add(g, ones)
			floats.DivTo(g, ones, g)
			kernel.MulEach(re, re, g)
			kernel.MulEach(im, im, g)
			slope[i] += floats.Dot(g, g) // g + g'·|y|²
		}
		kernel.AddMatMulT(sums, y, z)
		kernel.AddMatMulT(squares, y, y)
	}
	pull := timesAdjoint(panel.Dense(sums))
	skew := cmat.Mul(w.H().T(), improper)
	return cmat.Build(k, k, func(i, j int) complex128 {
		bend := complex(squares.Row(i)[i]-squares.Row(k + i)[k+i], 2*squares.Row(i)[k+i]) // -g'·y²
		return pull.At(i, j) - complex(slope[i], 0)*w.At(i, j) + bend*skew.At(i, j)
	})
}

// sideBySide is a complex matrix as its real part, then its imaginary part.
type sideBySide struct{ m *mat.CDense }

func (s sideBySide) T() mat.Matrix { return mat.Transpose{Matrix: s} }

func (s sideBySide) Dims() (rows, cols int) {
	rows, cols = s.m.Dims()
	return rows, 2 * cols
}

func (s sideBySide) At(i, j int) float64 {
	row := cmat.Row(s.m, i)
	if j < len(row) {
		return real(row[j])
	}
	return imag(row[j-len(row)])
}

// timesAdjoint turns [Re a; Im a]·[Re b; Im b]ᵀ into a·bᴴ.
func timesAdjoint(p mat.Matrix) *mat.CDense {
	n, _ := p.Dims()
	n /= 2
	return cmat.Build(n, n, func(i, j int) complex128 {
		return complex(p.At(i, j)+p.At(n+i, n+j), p.At(n+i, j)-p.At(i, n+j))
	})
}
