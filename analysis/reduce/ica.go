package reduce

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

const (
	icaSteps     = 200
	icaTolerance = 1e-5 // of one less the cosine between successive directions
)

// ICA is a set of independent sources behind the columns of a table:
// X ≈ Mean + Sources·Mixingᵀ. Their order and signs mean nothing.
type ICA struct {
	Mean     []float64
	Sources  *mat.Dense // a column for each, of mean 0 and variance 1
	Mixing   *mat.Dense // a column for each source
	Unmixing *mat.Dense // a row for each source, which takes a row of X, less Mean, to it
	// Converged is false when the directions never settled, as with sources that
	// are Gaussian: those cannot be told apart.
	Converged bool
}

// NewICA finds k sources by symmetric FastICA with the log cosh contrast.
func NewICA(x mat.Matrix, k int, seed uint64) (*ICA, error) {
	s, err := panel.Centred(x)
	if err != nil {
		return nil, err
	}
	values, vectors, err := cmat.EigenSymmetric(secondMoments(s))
	if err != nil {
		return nil, err
	}
	if err := checkSources(k, values, s); err != nil {
		return nil, err
	}
	whiten, colour := mat.NewDense(k, s.Dim, nil), mat.NewDense(s.Dim, k, nil)
	whiten.Apply(func(i, j int, _ float64) float64 { return vectors.At(j, i) / math.Sqrt(values[i]) }, whiten)
	colour.Apply(func(i, j int, _ float64) float64 { return vectors.At(i, j) * math.Sqrt(values[j]) }, colour)
	white := mapPanels(whiten, s.Panels)

	ica := &ICA{Mean: s.Origin, Mixing: &mat.Dense{}, Unmixing: &mat.Dense{}}
	w := nearestRotation(randomSquare(k, seed))
	scratch := kernel.NewMatrix(k, panel.Width)
	for step := 0; step < icaSteps && !ica.Converged; step++ {
		next, slope := kernel.NewMatrix(k, k), make([]float64, k)
		for _, z := range white {
			y := scratch.Shaped(k, z.Cols)
			kernel.MatMul(y, panel.View(w), z)
			kernel.TanhEach(y.Data)
			kernel.AddMatMulT(next, y, z)
			for i := range k {
				slope[i] += float64(z.Cols) - floats.Dot(y.Row(i), y.Row(i))
			}
		}
		for i := range k {
			floats.AddScaled(next.Row(i), -slope[i], w.RawRowView(i))
		}
		last := w
		w, ica.Converged = nearestRotation(panel.Dense(next)), true
		for i := range k {
			ica.Converged = ica.Converged && 1-math.Abs(floats.Dot(w.RawRowView(i), last.RawRowView(i))) < icaTolerance
		}
	}
	ica.Unmixing.Mul(w, whiten)
	ica.Mixing.Mul(colour, w.T())
	sources := kernel.NewMatrix(s.N, k)
	for i, y := range mapPanels(w, white) {
		panel.Transpose(sources.Slice(i*panel.Width, i*panel.Width+y.Cols), y)
	}
	ica.Sources = panel.Dense(sources)
	return ica, nil
}

func secondMoments(s *panel.Set) *mat.SymDense {
	sum := kernel.NewMatrix(s.Dim, s.Dim)
	for _, p := range s.Panels {
		kernel.AddMatMulT(sum, p.Slice(0, s.Dim), p.Slice(0, s.Dim))
	}
	floats.Scale(1/float64(s.N), sum.Data)
	return mat.NewSymDense(s.Dim, sum.Data)
}

// checkSources refuses a count that the variances, largest first, cannot carry.
func checkSources(k int, variances []float64, s *panel.Set) error {
	switch {
	case k < 1 || k > min(len(variances), s.N-1):
		return fmt.Errorf("%d sources: %d rows of %d columns have at least 1 and at most %d", k, s.N, len(variances), min(len(variances), s.N-1))
	case variances[0] <= 1e-24*floats.Dot(s.Origin, s.Origin):
		return errors.New("all rows are identical")
	case variances[k-1] <= 1e-13*variances[0]:
		return fmt.Errorf("the rows vary in fewer than %d directions, so they cannot hold that many sources", k)
	}
	return nil
}

// mapPanels multiplies the leading rows of each panel by a.
func mapPanels(a *mat.Dense, panels []kernel.Matrix) []kernel.Matrix {
	rows, cols := a.Dims()
	out := make([]kernel.Matrix, len(panels))
	for i, p := range panels {
		out[i] = kernel.NewMatrix(rows, p.Cols)
		kernel.MatMul(out[i], panel.View(a), p.Slice(0, cols))
	}
	return out
}

func randomSquare(k int, seed uint64) *mat.Dense {
	rng, m := rand.New(rand.NewPCG(seed, 0x696361)), mat.NewDense(k, k, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// nearestRotation returns the orthogonal factor of a's polar decomposition.
func nearestRotation(a *mat.Dense) *mat.Dense {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		return a
	}
	var u, v, rotation mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	rotation.Mul(&u, v.T())
	return &rotation
}
