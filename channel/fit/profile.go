package fit

import (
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

// profile is a channel of mean power 1, as a steady part, a scattered part and
// noise. Delays are in nanoseconds from the aligned rows' origin.
type profile struct {
	steadyNs []float64
	steady   []complex128 // gain at each of steadyNs
	response []complex128 // of the steady part on the subcarriers; nil if there is none

	scatteredNs []float64
	scattered   spectrum

	pca     *reduce.PCA
	moments *powerMoments
	lags    []lag
}

// leastSteadyShare is the smallest steady share of the power that counts as one: a
// K-factor of -3.7 dB. Packets lost in deep fades imitate up to about that much.
const leastSteadyShare = 0.3

// steadyLimit returns the largest steady share that would go unnoticed.
func (m *powerMoments) steadyLimit() float64 {
	return max(math.Sqrt(3*m.share2Error), leastSteadyShare)
}

// fitProfile fits a steady part if the moments prove one, or if steady is set.
func fitProfile(s series, steady bool) (*profile, error) {
	rows := s.sample(sampleRows)
	p := &profile{moments: newPowerMoments(s)}
	if p.moments.scatteredPower() < 1e-8 { // rounding error
		return nil, errConstant
	}
	var err error
	if p.pca, err = reduce.NewPCA(rows, false); err != nil {
		return nil, err
	}
	var mean []complex128
	if steady || math.Sqrt(p.moments.share2) > min(p.moments.steadyLimit(), 0.8) {
		mean = make([]complex128, len(s.Subcarriers))
		for _, row := range rows {
			cmplxs.AddScaled(mean, complex(1/float64(len(rows)), 0), row)
		}
		if err := p.fitSteady(s.Set, mean); err != nil {
			return nil, err
		}
	} else {
		p.moments.flatten() // Rayleigh fading is flat on average: any slope is the radios'
	}
	p.lags = p.moments.lags(s.Subcarriers, p.response)

	toNs := -1e9 / (2 * math.Pi * s.SpacingHz)
	var anchor, strongest float64
	for i, gain := range p.steady {
		if cmat.Abs2(gain) > strongest {
			anchor, strongest = p.steadyNs[i]/toNs, cmat.Abs2(gain)
		}
	}
	// Twice the simulator's bandwidth is all the resolution that a model can use.
	from, to := 0, len(s.Subcarriers)
	for to-from > 64 && s.Subcarriers[to-1]-s.Subcarriers[from] > 128 {
		from, to = from+1, to-1
	}
	middle := &csi.Set{Subcarriers: s.Subcarriers[from:to]}
	slopes, prior, err := alignedProfile(middle, cmat.Clone(cmat.Moment(rows, mean).Slice(from, to, from, to)), len(rows), anchor)
	if err != nil {
		return nil, err
	}
	for _, slope := range slopes {
		p.scatteredNs = append(p.scatteredNs, slope*toNs)
	}
	if total := floats.Sum(prior.powers); total > 0 {
		floats.Scale(max(p.moments.scatteredPower()-prior.noise, total/2)/total, prior.powers)
	}
	p.scattered, err = matchPower(p.lags, func(atom int, distance float64) complex128 {
		return cmplx.Rect(1, slopes[atom]*distance)
	}, prior)
	p.scattered.noise = max(p.scattered.noise, prior.noise/2) // the aligned rows show it better
	return p, err
}

// fitSteady finds the steady part as a few paths. The aligned rows' mean gives its
// phase. That mean has absorbed some of the fading, so the magnitude comes from the
// moments of |H|².
func (p *profile) fitSteady(set *csi.Set, mean []complex128) error {
	scattered := p.moments.scatteredPower()
	p.response = p.pca.Denoise(nil, mean)
	for k, h := range p.response {
		p.response[k] = cmplx.Rect(math.Sqrt(max(p.moments.mean[k]-scattered, 0)), cmplx.Phase(h))
	}
	search, err := newPathSearch(&csi.Set{Subcarriers: set.Subcarriers, SpacingHz: set.SpacingHz, Rows: [][]complex128{p.response}})
	if err != nil {
		return err
	}
	// Detail well below the fading is sampling error, and would not matter if real.
	search.floor, search.mostPower = 1e-3+scattered/2, 3
	found := search.run([]Method{Pursuit, Pencil}, 0)
	if found == nil {
		return errNoPath
	}
	ridge, err := estimate.NewRidge(estimate.Steering(search.x, found.Frequencies), nil, search.floor)
	if err != nil {
		return err
	}
	p.steady = ridge.Solve(nil, p.response)
	fitted := cmat.MulVec(nil, ridge.Smoother(), p.response)
	cmplxs.ScaleReal(math.Sqrt(cmat.Energy(p.response)/cmat.Energy(fitted)), p.steady)
	for _, f := range found.Frequencies {
		p.steadyNs = append(p.steadyNs, f*search.toNs())
	}
	return nil
}

func (p *profile) steadyPower() float64 {
	return cmat.Energy(p.response) / float64(len(p.moments.mean))
}

// alignedProfile returns the likeliest delay profile for rows with the given
// covariance, without the delays at which there is only noise. Delays are phase
// slopes, in radians per subcarrier index, earliest first, on a grid that passes
// through anchor.
func alignedProfile(set *csi.Set, covariance *mat.CDense, rows int, anchor float64) (slopes []float64, found spectrum, err error) {
	const pointsPerCell, mostPoints = 5, 450
	x, width := indices(set), len(set.Subcarriers)
	period := 2 * math.Pi / float64(set.Step())
	cell := 2 * math.Pi / (x[width-1] - x[0] + float64(set.Step()))
	pitch := max(cell/pointsPerCell, 0.7*period/mostPoints)
	for slope := anchor + pitch*math.Round(0.25*period/pitch); slope > anchor-0.45*period; slope -= pitch {
		slopes = append(slopes, slope)
	}
	if found, err = likeliestSpectrum(set.Subcarriers, slopes, covariance); err != nil {
		return nil, spectrum{}, err
	}

	// A delay stays if its cell holds more than uneven noise might leave there, and is
	// within 35 dB of the total.
	reach := int(cell / pitch / 2)
	total := floats.Sum(found.powers)
	threshold := max(3e-4*total, found.noise/float64(width)*(1.5+8/math.Sqrt(float64(rows))))
	kept, keptSlopes := spectrum{noise: found.noise}, []float64(nil)
	for i, power := range found.powers {
		inCell := floats.Sum(found.powers[max(i-reach, 0):min(i+reach+1, len(slopes))])
		// Each lends a little to its neighbours, so that a path between two can settle there.
		power += 0.03 * floats.Sum(found.powers[max(i-1, 0):min(i+2, len(slopes))])
		if inCell > threshold && power > 1e-5*total {
			kept.powers, keptSlopes = append(kept.powers, power), append(keptSlopes, slopes[i])
		}
	}
	return keptSlopes, kept, nil
}

// likeliestSpectrum maximises the Gaussian likelihood by multiplicative updates: each
// power is scaled by the ratio of what its Capon filter passes of the measured
// covariance to what it passes of the model's. Unlike least squares, that is as
// exact, in proportion, for the weak tail of a profile as for its peak.
func likeliestSpectrum(index []int, slopes []float64, measured *mat.CDense) (spectrum, error) {
	width := len(index)
	var power float64
	for k := range width {
		power += real(measured.At(k, k)) / float64(width)
	}
	floor := 1e-6 * power
	cmat.AddDiagonal(measured, complex(floor, 0))
	s := spectrum{slices.Repeat([]float64{power / float64(len(slopes))}, len(slopes)), power / 100}

	// The model is Toeplitz, so everything reduces to sums along diagonals.
	distances := make([]float64, index[width-1]-index[0]+1)
	floats.Span(distances, 0, float64(len(distances)-1))
	ramps := cmat.Clone(estimate.Steering(distances, slopes).T())
	diagonals := func(m *mat.CDense) []complex128 {
		sums := make([]complex128, len(distances))
		for k := range width {
			for l, v := range cmat.Row(m, k)[:k+1] {
				sums[index[k]-index[l]] += v
			}
		}
		sums[0] /= 2
		return sums
	}
	for range 12 {
		correlation := make([]complex128, len(distances))
		correlation[0] = complex(s.noise, 0)
		for i, p := range s.powers {
			cmplxs.AddScaled(correlation, complex(p, 0), cmat.Row(ramps, i))
		}
		model := cmat.Build(width, width, func(k, l int) complex128 { return correlation[max(index[k]-index[l], 0)] })
		inverse, _, err := cmat.InvertPositive(model)
		if err != nil {
			return spectrum{}, err
		}
		passed, expected := diagonals(cmat.Mul(inverse, measured, inverse)), diagonals(inverse)
		for i := range s.powers {
			ramp := cmat.Row(ramps, i)
			s.powers[i] *= max(real(cmat.Dot(ramp, passed))/real(cmat.Dot(ramp, expected)), 1e-3)
		}
		s.noise = max(s.noise*real(passed[0])/real(expected[0]), floor)
	}
	return s, nil
}

func indices(set *csi.Set) []float64 {
	x := make([]float64, len(set.Subcarriers))
	for i, k := range set.Subcarriers {
		x[i] = float64(k)
	}
	return x
}
