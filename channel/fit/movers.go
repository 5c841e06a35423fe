package fit

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
)

// Mover is a part of the channel that changes independently of the others.
type Mover struct {
	DelayNs float64 `json:"delay_ns"` // after the strongest still path
	// DopplerHz is the peak of its spectrum, or nil if the rows' times give none.
	DopplerHz *float64 `json:"doppler_hz"`
	PowerDB   float64  `json:"power_db"` // against the whole channel
	// Signal is its gain in each row, with variance 1, most of it in the real part.
	Signal []complex128 `json:"-"`
	// Spectrum is its periodogram, from -MaxDopplerHz to MaxDopplerHz.
	Spectrum []float64 `json:"-"`
}

// Movers is the changing part of a channel as independent sources.
type Movers struct {
	Sources      []Mover `json:"sources"` // strongest first; none if only noise changes
	MaxDopplerHz float64 `json:"max_doppler_hz"`
	// Kurtosis is how far the sources are from Gaussian on held-out rows: the mean
	// size of their excess kurtosis. Mixing lowers it, and near 0 nothing can be told
	// apart. Baseline is the same for the principal components.
	Kurtosis  float64 `json:"held_out_kurtosis"`
	Baseline  float64 `json:"principal_kurtosis"`
	Converged bool    `json:"converged"`
}

// FindMovers separates what changes about the channel's still part into count
// sources, by complex ICA. With a count of 0 it takes the principal components
// that stand above the noise, within 17 dB of the first and 35 dB of the channel.
func FindMovers(c *csi.Cleaned, count int, seed uint64) (*Movers, error) {
	if err := checkSeparable(c, count); err != nil {
		return nil, err
	}
	rows, n, split := len(c.Rows), len(c.Subcarriers), trainingPart(len(c.Rows))
	still := (&csi.Cleaned{Set: *c.Slice(0, split)}).Response()
	seen := newVisible(still, c.Frequencies())
	changes, training := mat.NewCDense(rows, n, nil), make([][]complex128, split)
	for i, row := range c.Rows {
		scale := cmplx.Rect(1/math.Sqrt(cmat.Energy(row)), -cmplx.Phase(cmat.Dot(still, row)))
		if seen.project(cmplxs.ScaleTo(cmat.Row(changes, i), scale, row)); i < split {
			training[i] = cmat.Row(changes, i)
		}
	}
	if count == 0 {
		pca, err := reduce.NewPCA(training, true)
		if err != nil {
			return nil, err
		}
		// The two directions that were projected out hold no noise, so the edge that
		// the others give is a little low.
		edge := max(pca.Edge*float64(n)/float64(n-2), 0.02*pca.Variances[0], 3e-4)
		for count < min(pca.Rank, MaxParts, n/2) && pca.Variances[count] > max(edge, 2*pca.Variances[n/2]) {
			count++
		}
	}
	m := &Movers{Sources: []Mover{}, Converged: true}
	if count == 0 {
		return m, nil
	}
	ica, err := reduce.NewComplexICA(changes.Slice(0, split, 0, n).(*mat.CDense), count, seed)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		cmplxs.Sub(cmat.Row(changes, i), ica.Mean)
	}
	m.Converged = ica.Converged
	run, _ := longestStretch(c.Times, minSeparableRows/2, 1<<14) // without one, there is no Doppler
	for j := range count {
		mixing := cmat.Col(ica.Mixing, j)
		source := Mover{
			DelayNs: seen.delayNs(mixing), PowerDB: decibels(cmat.Energy(mixing)),
			Signal: cmat.MulVec(nil, changes, cmat.Row(ica.Unmixing, j)),
		}
		cmplxs.Scale(cmplx.Rect(1, -cmplx.Phase(meanSquare(source.Signal))/2), source.Signal)
		if run != nil {
			turn, _ := run.line(source.Signal[run.from:run.to])
			source.DopplerHz, source.Spectrum = new(run.hertz(turn)), run.spectrum(source.Signal[run.from:run.to])
			m.MaxDopplerHz = run.hertz(math.Pi)
		}
		m.Kurtosis += kurtosisSize(source.Signal[split:]) / float64(count)
		m.Baseline += kurtosisSize(cmat.MulVec(nil, changes, cmat.Row(ica.Principal, j))[split:]) / float64(count)
		m.Sources = append(m.Sources, source)
	}
	slices.SortFunc(m.Sources, func(a, b Mover) int { return cmp.Compare(b.PowerDB, a.PowerDB) })
	return m, nil
}

func meanSquare(y []complex128) (mean complex128) {
	for _, v := range y {
		mean += v * v
	}
	return mean / complex(float64(len(y)), 0)
}

// kurtosisSize is 0 for any complex Gaussian, and 1 for a steady rotation.
func kurtosisSize(y []complex128) float64 {
	y = slices.Clone(y)
	cmplxs.AddConst(-cmplxs.Sum(y)/complex(float64(len(y)), 0), y)
	var fourth float64
	for _, v := range y {
		fourth += cmat.Abs2(v) * cmat.Abs2(v) / float64(len(y))
	}
	power := cmat.Energy(y)/float64(len(y)) + 1e-100
	return math.Abs((fourth-cmat.Abs2(meanSquare(y)))/(power*power) - 2)
}

// visible is the changes that cannot be taken for a packet's own gain, phase or
// timing: all but two directions.
type visible struct {
	hidden  [2][]complex128 // orthonormal
	delays  []float64       // seconds
	echoes  [][]complex128  // the visible part of a path at each delay
	stillAt float64
}

func newVisible(still []complex128, hz []float64) *visible {
	v := &visible{hidden: [2][]complex128{slices.Clone(still), slices.Clone(still)}}
	for k, f := range hz {
		v.hidden[1][k] *= complex(f, 0)
	}
	for i, direction := range v.hidden {
		if i > 0 {
			cmplxs.AddScaled(direction, -cmat.Dot(v.hidden[0], direction), v.hidden[0])
		}
		cmplxs.ScaleReal(1/math.Sqrt(cmat.Energy(direction)+1e-300), direction)
	}
	cell, cells := 1/(hz[len(hz)-1]-hz[0]), float64(len(hz)-2)
	v.delays = floats.Span(make([]float64, 24*len(hz)), -cells/3*cell, 2*cells/3*cell)
	var most float64
	for _, delay := range v.delays {
		echo := cmat.Col(estimate.Steering(hz, []float64{-2 * math.Pi * delay}), 0)
		if power := cmat.Abs2(cmat.Dot(echo, still)); power > most {
			v.stillAt, most = delay, power
		}
		v.echoes = append(v.echoes, v.project(echo))
	}
	return v
}

func (v *visible) project(row []complex128) []complex128 {
	for _, direction := range v.hidden {
		cmplxs.AddScaled(row, -cmat.Dot(direction, row), direction)
	}
	return row
}

// delayNs returns the delay of the path that would look most like this change.
func (v *visible) delayNs(change []complex128) float64 {
	match := make([]float64, len(v.delays))
	for d, echo := range v.echoes {
		match[d] = cmat.Abs2(cmat.Dot(echo, change)) / (cmat.Energy(echo) + 1e-6)
	}
	return (v.delays[floats.MaxIdx(match)] - v.stillAt) * 1e9
}
