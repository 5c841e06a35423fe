package fit

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
)

// series is aligned rows, with a gain for each that brings their mean power to 1.
type series struct {
	*csi.Set
	gains []float64 // of power
}

func (s series) slice(from, to int) series { return series{s.Slice(from, to), s.gains[from:to]} }

// power returns |H|² on subcarrier k of row n.
func (s series) power(n, k int) float64 { return s.gains[n] * cmat.Abs2(s.Rows[n][k]) }

// sample returns a scaled copy of at most n rows, evenly spread.
func (s series) sample(n int) [][]complex128 {
	rows := make([][]complex128, min(n, len(s.Rows)))
	for i := range rows {
		from := int(int64(i) * int64(len(s.Rows)) / int64(len(rows)))
		rows[i] = slices.Clone(s.Rows[from])
		cmplxs.ScaleReal(math.Sqrt(s.gains[from]), rows[i])
	}
	return rows
}

// powerMoments is the first two moments of |H|² across subcarriers.
type powerMoments struct {
	mean       []float64
	level      []float64 // the mean as measured, which flatten leaves alone
	covariance kernel.Matrix
	// If H is a steady part m plus a Gaussian, then 2·E[|H|²]² - E[|H|⁴] is |m|⁴.
	// share2 is that over E[|H|²]², averaged over the subcarriers. It is zero for
	// Rayleigh fading behind any filter.
	share2, share2Error float64
}

func newPowerMoments(s series) *powerMoments {
	const batches, block = 20, 256
	n, width := len(s.Rows), len(s.Subcarriers)
	m := &powerMoments{mean: make([]float64, width), covariance: kernel.NewMatrix(width, width)}
	for i := range n {
		for k := range width {
			m.mean[k] += s.power(i, k) / float64(n)
		}
	}
	m.level = slices.Clone(m.mean)
	// Whole stretches of time give the standard error, as neighbouring rows may be alike.
	shares, rowsIn := make([]float64, batches), make([]float64, batches)
	scratch := kernel.NewMatrix(width, block)
	for from := 0; from < n; from += block {
		deviations := scratch.Shaped(width, min(block, n-from))
		for i := range deviations.Cols {
			var sum float64
			for k, mean := range m.mean {
				d := s.power(from+i, k) - mean
				deviations.Data[k*deviations.Stride+i] = d
				d /= max(mean, 1e-9)
				sum += 1 + 2*d - d*d // this row's influence on the statistic
			}
			batch := int(int64(from+i) * batches / int64(n))
			shares[batch] += sum / float64(width)
			rowsIn[batch]++
		}
		kernel.AddMatMulT(m.covariance, deviations, deviations)
	}
	floats.Scale(1/float64(n), m.covariance.Data)
	floats.Div(shares, rowsIn)
	m.share2, m.share2Error = stat.Mean(shares, rowsIn), stat.StdDev(shares, nil)/math.Sqrt(batches)
	return m
}

// scatteredPower returns the power d, the same on every subcarrier, of the Gaussian
// part: the one for which the variance of |H|² is d² + 2·d·(mean - d).
func (m *powerMoments) scatteredPower() float64 {
	var variance float64
	for k := range m.mean {
		variance += m.covariance.Row(k)[k] / float64(len(m.mean))
	}
	mean := stat.Mean(m.mean, nil)
	return mean - math.Sqrt(max(mean*mean-variance, 0))
}

// flatten scales every subcarrier to a mean of 1.
func (m *powerMoments) flatten() {
	for k, a := range m.mean {
		for l, b := range m.mean {
			m.covariance.Row(k)[l] /= max(a*b, 1e-18)
		}
	}
	for k := range m.mean {
		m.mean[k] = 1
	}
}

// lag is what |H|² does across one separation, of subcarriers or in time.
type lag struct {
	distance float64
	// change is half the variance of the difference in |H|². At an infinite distance
	// that is the variance of |H|² itself.
	change   float64
	variance float64 // of |H|², at the two ends
	weight   float64 // 1 where there is most data
	// The steady part's mean power at the two ends, and its mean m(far)·conj(m(near)).
	steadyPower float64
	steadyCross complex128
}

// lags returns the nearest 64 separations of the subcarriers, in order, and then an
// infinite one. steady may be nil.
func (m *powerMoments) lags(subcarriers []int, steady []complex128) []lag {
	width := len(subcarriers)
	if steady == nil {
		steady = make([]complex128, width)
	}
	sums := make([]lag, subcarriers[width-1]-subcarriers[0]+1)
	for k := range width {
		for l := k; l < width; l++ {
			sum := &sums[subcarriers[l]-subcarriers[k]]
			sum.weight++
			sum.variance += (m.covariance.Row(k)[k] + m.covariance.Row(l)[l]) / 2
			sum.steadyPower += (cmat.Abs2(steady[k]) + cmat.Abs2(steady[l])) / 2
			if l > k {
				sum.change -= m.covariance.Row(k)[l]
				sum.steadyCross += steady[l] * cmplx.Conj(steady[k])
			}
		}
	}
	var lags []lag
	for d, sum := range sums {
		if n := sum.weight; n > 0 && len(lags) <= 64 {
			lags = append(lags, lag{float64(d), (sum.variance + sum.change) / n, sum.variance / n, n / float64(width), sum.steadyPower / n, sum.steadyCross / complex(n, 0)})
		}
	}
	// The variance sets the K-factor, and is one figure against all the others.
	lags[0].distance, lags[0].weight = math.Inf(1), float64(len(lags))
	return append(lags[1:], lags[0])
}

// expected returns the change in |H|² when the Gaussian part has the given power,
// and the given correlation across the lag (Isserlis' theorem).
func (l lag) expected(power float64, correlation complex128) float64 {
	return power*(power+2*l.steadyPower) - cmat.Abs2(correlation) - 2*real(correlation*cmplx.Conj(l.steadyCross))
}

// spectrum is a Gaussian process as a sum of independent atoms, and white noise.
type spectrum struct {
	powers []float64
	noise  float64
}

// matchPower returns the spectrum nearest to prior, in proportion, under which |H|²
// changes across the lags as measured. correlation gives that of one atom at unit
// power. Each Gauss-Newton step is a regularised non-negative least squares.
func matchPower(lags []lag, correlation func(atom int, distance float64) complex128, prior spectrum) (spectrum, error) {
	const (
		measured = 0.02 // the relative error of a lag's change
		assumed  = 0.5  // and of an atom of the prior
	)
	n := len(prior.powers) + 1 // the noise is the last unknown
	atoms := cmat.Build(len(lags), n, func(i, j int) complex128 {
		if j == n-1 || math.IsInf(lags[i].distance, 0) {
			return 0
		}
		return correlation(j, lags[i].distance)
	})
	start := append(slices.Clone(prior.powers), prior.noise)
	x := slices.Repeat([]float64{1}, n) // each power over its prior
	a, y := mat.NewDense(len(lags)+n, n, nil), make([]float64, len(lags)+n)
	for j := range n {
		a.Set(len(lags)+j, j, 1/assumed)
		y[len(lags)+j] = 1 / assumed
	}
	negligible := 1e-3 * lags[len(lags)-1].change
	for round := range 12 {
		power := floats.Dot(x, start)
		for i, l := range lags {
			var sum complex128
			for j, c := range cmat.Row(atoms, i) {
				sum += c * complex(x[j]*start[j], 0)
			}
			weight := math.Sqrt(l.weight) / (measured * (l.change + negligible))
			row := a.RawRowView(i)
			for j, c := range cmat.Row(atoms, i) {
				row[j] = weight * start[j] * 2 * (power + l.steadyPower - real(c*cmplx.Conj(sum+l.steadyCross)))
			}
			y[i] = weight*(l.change-l.expected(power, sum)) + floats.Dot(row, x)
		}
		next, err := estimate.NonNegative(a, y)
		if err != nil {
			return spectrum{}, err
		}
		if floats.Distance(next, x, math.Inf(1)) < 0.01 {
			break
		}
		// Later steps are shorter, which ends the cycles that full ones can fall into.
		floats.AddScaled(x, 1/(1+float64(round)/4), floats.SubTo(next, next, x))
	}
	floats.Mul(x, start)
	return spectrum{x[:n-1], x[n-1]}, nil
}
