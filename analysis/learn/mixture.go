package learn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// MixtureConfig sets up FitMixture. Only K is required.
type MixtureConfig struct {
	K        int
	Restarts int // 0: 1
	// MinVariance is the least variance of a component in any direction. 0 is a
	// millionth of the features' mean variance.
	MinVariance float64
	// Tolerance is the gain in log-likelihood per row at which EM stops. 0: 1e-3.
	Tolerance float64
	Seed      uint64
}

// Gaussian is one component of a mixture.
type Gaussian struct {
	Weight     float64
	Mean       []float64
	Covariance *mat.SymDense
}

// Mixture is a sum of Gaussians with full covariances.
type Mixture struct {
	Components []Gaussian
	// History is the mean log-likelihood of the training rows at each step of
	// EM. It never falls, and its last value is that of Components.
	History []float64
	// BIC is the Bayesian information criterion. Lower is better.
	BIC float64
}

// FitMixture fits a mixture by expectation-maximisation from k-means starts.
func FitMixture(x mat.Matrix, c MixtureConfig) (*Mixture, error) {
	s, err := clusterable(x, c.K)
	if err != nil {
		return nil, err
	}
	return fitMixture(s, c)
}

// ChooseMixture fits from 1 up to c.K components and returns the mixture with
// the lowest BIC, and the BIC of each count that it tried. It stops when three
// counts in a row have brought nothing, or the rows run short.
func ChooseMixture(x mat.Matrix, c MixtureConfig) (best *Mixture, bic []float64, err error) {
	s, err := clusterable(x, c.K)
	if err != nil {
		return nil, nil, err
	}
	most := min(c.K, max(1, s.N/(2*s.Dim+2)))
	for c.K = 1; c.K <= most && (best == nil || c.K <= len(best.Components)+3); c.K++ {
		m, err := fitMixture(s, c)
		if errors.Is(err, errFewPoints) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		if bic = append(bic, m.BIC); best == nil || m.BIC < best.BIC {
			best = m
		}
	}
	return best, bic, nil
}

func fitMixture(s *panel.Set, c MixtureConfig) (*Mixture, error) {
	floor := cmp.Or(c.MinVariance, 1e-6*s.SumOfSquares()/float64(s.N*s.Dim))
	rng := newRand(c.Seed)
	var best *Mixture
	for range max(1, c.Restarts) {
		start, err := bestKMeans(s, c.K, 1, rng)
		if err != nil {
			return nil, err
		}
		m, err := runEM(s, start, floor, cmp.Or(c.Tolerance, 1e-3))
		if err != nil {
			return nil, err
		}
		if best == nil || m.BIC < best.BIC {
			best = m
		}
	}
	for _, g := range best.Components {
		floats.Add(g.Mean, s.Origin)
	}
	return best, nil
}

func runEM(s *panel.Set, start *Clusters, floor, tolerance float64) (*Mixture, error) {
	const maxSteps = 200
	k, _ := start.Centres.Dims()
	sums := newMoments(k, s.Dim)
	scratch := kernel.NewMatrix(k, panel.Width)
	for i, p := range s.Panels {
		share := scratch.Shaped(k, p.Cols)
		clear(share.Data)
		for j, label := range start.Labels[i*panel.Width:][:p.Cols] {
			share.Row(label)[j] = 1
		}
		sums.add(p, share)
	}
	m := &Mixture{}
	for step, last := 0, false; ; step++ {
		m.Components = sums.gaussians(s.N, floor)
		d, err := newDensity(m.Components, make([]float64, s.Dim))
		if err != nil {
			return nil, err
		}
		var total float64
		for _, p := range s.Panels {
			share, logLikelihood := d.posterior(p)
			total += logLikelihood
			if !last {
				sums.add(p, share)
			}
		}
		m.History = append(m.History, total/float64(s.N))
		if last {
			parameters := k*(1+s.Dim+s.Dim*(s.Dim+1)/2) - 1
			m.BIC = float64(parameters)*math.Log(float64(s.N)) - 2*total
			return m, nil
		}
		last = step == maxSteps || step > 0 && m.History[step]-m.History[step-1] < tolerance
	}
}

// moments holds, for each component, the lower triangle of the weighted sum of
// [x 1]ᵀ[x 1]: second moments, first moments and count in one.
type moments struct {
	sums     []kernel.Matrix
	weighted kernel.Matrix
}

func newMoments(k, dim int) *moments {
	m := &moments{weighted: kernel.NewMatrix(4, panel.Width)}
	for range k {
		m.sums = append(m.sums, kernel.NewMatrix(dim+1, dim+1))
	}
	return m
}

func (m *moments) add(p, share kernel.Matrix) {
	for k, sum := range m.sums {
		for from := 0; from < sum.Rows; from += m.weighted.Rows {
			to := min(from+m.weighted.Rows, sum.Rows)
			weighted, block := m.weighted.Shaped(to-from, p.Cols), sum.Slice(from, to)
			for j := range weighted.Rows {
				kernel.MulEach(weighted.Row(j), p.Row(from+j), share.Row(k))
			}
			block.Cols = to
			kernel.AddMatMulT(block, weighted, p.Slice(0, to))
		}
	}
}

// gaussians is the M step. It empties the sums.
func (m *moments) gaussians(n int, floor float64) []Gaussian {
	var all []Gaussian
	for _, sum := range m.sums {
		dim := sum.Rows - 1
		count := sum.Row(dim)[dim] + 1e-100
		g := Gaussian{count / float64(n), make([]float64, dim), mat.NewSymDense(dim, nil)}
		floats.ScaleTo(g.Mean, 1/count, sum.Row(dim)[:dim])
		for i := range dim {
			for j := range i + 1 {
				g.Covariance.SetSym(i, j, sum.Row(i)[j]/count-g.Mean[i]*g.Mean[j])
			}
		}
		raiseEigenvalues(g.Covariance, floor)
		clear(sum.Data)
		all = append(all, g)
	}
	return all
}

// raiseEigenvalues lifts those under floor to it. Unlike a ridge, that is the
// exact maximum under the constraint, so that EM still never loses likelihood.
func raiseEigenvalues(s *mat.SymDense, floor float64) {
	test := s.RawSymmetric()
	test.Data = slices.Clone(test.Data)
	for i := range test.N {
		test.Data[i*test.Stride+i] -= floor
	}
	var eigen mat.EigenSym
	if _, ok := lapack64.Potrf(test); ok || !eigen.Factorize(s, true) {
		return
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for i, value := range eigen.RawValues() {
		if value < floor {
			s.SymRankOne(s, floor-value, vectors.ColView(i))
		}
	}
}

// density evaluates a mixture on panels.
type density struct {
	whiten       []kernel.Matrix // takes [x 1] of a component to a standard normal
	logScale     []float64       // log of weight times peak density
	halves       kernel.Matrix
	white, joint kernel.Matrix
	peak, sum    []float64
}

func newDensity(components []Gaussian, origin []float64) (*density, error) {
	dim := len(origin)
	d := &density{
		halves: kernel.NewMatrix(1, dim+1),
		white:  kernel.NewMatrix(dim+1, panel.Width), joint: kernel.NewMatrix(len(components), panel.Width),
		peak: make([]float64, panel.Width), sum: make([]float64, panel.Width),
	}
	floats.AddConst(-0.5, d.halves.Data)
	for _, g := range components {
		// With the features in reverse, the factor comes out upper triangular, and
		// the offset lies next to it.
		w := kernel.NewMatrix(dim, dim+1)
		factor := make([]float64, dim*dim)
		for i := range dim {
			for j := range dim {
				factor[i*dim+j] = g.Covariance.At(dim-1-i, dim-1-j)
			}
		}
		root, ok := lapack64.Potrf(blas64.Symmetric{N: dim, Stride: dim, Data: factor, Uplo: blas.Lower})
		if !ok || !lapack64.Trtri(root) {
			return nil, errors.New("a component's covariance is singular: raise the least variance")
		}
		scale := math.Log(g.Weight) - float64(dim)/2*math.Log(2*math.Pi)
		for i := range dim {
			row := w.Row(i)
			for j := i; j < dim; j++ {
				row[j] = factor[(dim-1-i)*dim+dim-1-j]
				row[dim] -= row[j] * (g.Mean[j] - origin[j])
			}
			scale += math.Log(row[i])
		}
		d.whiten, d.logScale = append(d.whiten, w), append(d.logScale, scale)
	}
	return d, nil
}

// logJoint returns log(weight·density), a row for each component.
func (d *density) logJoint(p kernel.Matrix) kernel.Matrix {
	dim := p.Rows - 2
	joint, white := d.joint.Shaped(len(d.whiten), p.Cols), d.white.Shaped(dim+1, p.Cols)
	copy(white.Row(dim), p.Row(dim))
	for k, w := range d.whiten {
		for from := 0; from < dim; from += 4 {
			to := min(from+4, dim)
			block := w.Slice(from, to)
			block.Data, block.Cols = block.Data[from:], dim+1-from
			kernel.MatMul(white.Slice(from, to), block, p.Slice(from, dim+1))
		}
		kernel.MulEach(white.Data, white.Data, white.Data)
		d.halves.Data[dim] = d.logScale[k]
		kernel.MatMul(joint.Slice(k, k+1), d.halves, white)
	}
	return joint
}

// posterior is the E step: each component's share of each observation, and the
// panel's log-likelihood.
func (d *density) posterior(p kernel.Matrix) (share kernel.Matrix, logLikelihood float64) {
	share = d.logJoint(p)
	peak, sum := d.peak[:p.Cols], d.sum[:p.Cols]
	copy(peak, share.Row(0))
	for k := 1; k < share.Rows; k++ {
		kernel.MaxEach(peak, peak, share.Row(k))
	}
	clear(sum)
	for k := range share.Rows {
		floats.Sub(share.Row(k), peak)
		kernel.ExpEach(share.Row(k))
		floats.Add(sum, share.Row(k))
	}
	// Each sum is from 1 to MaxClusters, so one logarithm can serve 64 of them.
	logLikelihood = floats.Sum(peak)
	for run := range slices.Chunk(sum, 64) {
		logLikelihood += math.Log(floats.Prod(run))
	}
	for i, v := range sum {
		sum[i] = 1 / v
	}
	for k := range share.Rows {
		kernel.MulEach(share.Row(k), share.Row(k), sum)
	}
	return share, logLikelihood
}

// LogJoint returns log(weight·density) of each row of x under each component,
// in a column each. The likeliest component has the largest value in its row,
// and floats.LogSumExp of a row is its log-likelihood.
func (m *Mixture) LogJoint(x mat.Matrix) (*mat.Dense, error) {
	s, err := panel.New(x, m.Components[0].Mean)
	if err != nil {
		return nil, err
	}
	d, err := newDensity(m.Components, s.Origin)
	if err != nil {
		return nil, err
	}
	out := kernel.NewMatrix(s.N, len(m.Components))
	for i, p := range s.Panels {
		panel.Transpose(out.Slice(i*panel.Width, i*panel.Width+p.Cols), d.logJoint(p))
	}
	return panel.Dense(out), nil
}

// Best returns the column of the largest value in each row of scores.
func Best(scores *mat.Dense) []int {
	n, _ := scores.Dims()
	labels := make([]int, n)
	for i := range labels {
		labels[i] = floats.MaxIdx(scores.RawRowView(i))
	}
	return labels
}
