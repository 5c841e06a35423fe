package fit

import (
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/channel"
)

// motion is how the scattered part moves in time.
type motion struct {
	shape    channel.Spectrum
	hz       float64 // fd
	directHz float64 // the steady part's shift; its sign cannot be seen in |H|²
	steady   float64 // power of the steady part
	power    float64 // of the scattered part

	// The change in |H|² across a lag is nugget + scale·(what the above predict).
	nugget, scale float64
	misfit        float64
	lags          []lag
}

// watched returns the subcarriers whose power is followed through time.
func watched(s series) []int {
	picks := make([]int, min(len(s.Subcarriers), 16))
	for i := range picks {
		picks[i] = (2*i + 1) * len(s.Subcarriers) / (2 * len(picks))
	}
	return picks
}

// timeLags measures how |H|² changes with time, the last lag being an infinite one.
// Pairs of rows are binned by the time between them, so times may be uneven.
func timeLags(s series) []lag {
	const anchors, binRatio = 10000, 1.07
	n, picks := len(s.Rows), watched(s)
	width := len(picks)
	powers, mean := make([]float64, n*width), make([]float64, width)
	row := func(i int) []float64 { return powers[i*width:][:width] }
	for i := range n {
		for j, k := range picks {
			row(i)[j] = s.power(i, k)
		}
		floats.AddScaled(mean, 1/float64(n), row(i))
	}
	change := func(a, b []float64) (sum float64) {
		for j, x := range a {
			sum += (x - b[j]) * (x - b[j])
		}
		return sum / float64(width)
	}
	bins, all := map[int]*lag{}, lag{distance: math.Inf(1), weight: 1}
	for i := range n {
		all.change += change(row(i), mean) / float64(n)
	}
	for offset := 1; offset <= n/3; offset += 1 + offset/14 {
		for i := 0; i+offset < n; i += 1 + n/anchors {
			if seconds := s.Times[i+offset] - s.Times[i]; seconds > 0 {
				key := int(math.Floor(math.Log(seconds) / math.Log(binRatio)))
				b := bins[key]
				if b == nil {
					b = new(lag)
					bins[key] = b
				}
				b.distance, b.change, b.weight = b.distance+seconds, b.change+change(row(i), row(i+offset))/2, b.weight+1
			}
		}
	}
	// Thin bins join their longer neighbours, within an octave.
	var lags []lag
	var sum lag
	plenty, first := float64(min(n, anchors)), 0
	for _, key := range slices.Sorted(maps.Keys(bins)) {
		if sum.weight == 0 || key > first+10 {
			sum, first = lag{}, key
		}
		b := bins[key]
		sum.distance, sum.change, sum.weight = sum.distance+b.distance, sum.change+b.change, sum.weight+b.weight
		if sum.weight >= max(plenty/3, 20) {
			lags = append(lags, lag{distance: sum.distance / sum.weight, change: sum.change / sum.weight, weight: min(sum.weight/plenty, 1)})
			sum = lag{}
		}
	}
	return append(lags, all)
}

// fitMotion returns the likeliest motion, or the reason why there is none. lags are
// from timeLags, and the powers are those of the profile.
func fitMotion(lags []lag, seconds, steady, scattered, noise float64) (*motion, string) {
	finite, sill := lags[:len(lags)-1], lags[len(lags)-1].change
	if len(finite) < 4 {
		return nil, "the rows have too few distinct times"
	}
	fading := sill - min(noise*(noise+2*(steady+scattered)), 0.7*sill)
	// J0 has a positive sidelobe of 0.3, so less than that says nothing.
	if left := (sill - finite[0].change) / fading; left < 0.33 {
		return nil, fmt.Sprintf("rows %s apart are already independent; measure more often", duration(finite[0].distance))
	}
	half := slices.IndexFunc(finite, func(l lag) bool { return sill-l.change < 0.5*min(fading, (sill-finite[0].change)/0.7) })
	if half < 0 || finite[half].distance > seconds/25 {
		return nil, fmt.Sprintf("%s is too short to see it fade often enough; measure for longer", duration(seconds))
	}
	if half > 0 && finite[half].distance > 3*finite[half-1].distance {
		return nil, fmt.Sprintf("it fades in the gaps between bursts, after more than %s and less than %s", duration(finite[half-1].distance), duration(finite[half].distance))
	}
	halfTime := finite[half].distance
	window := lagsUpTo(lags, 5*halfTime)

	search := func(shape channel.Spectrum, directs ...float64) *motion {
		return (&motion{steady: steady, power: scattered}).search(window, shape, 0.04/halfTime, 0.7/halfTime, directs...)
	}
	// Jakes, with a steady part that stands still, unless another is clearly better.
	best := search(channel.Jakes, 0)
	rivals := []*motion{search(channel.Flat, 0), search(channel.Bell, 0)}
	if steady > 0 {
		rivals = append(rivals, search(channel.Jakes, floats.Span(make([]float64, 19), 0.1, 1)...))
	}
	for limit, i := best.misfit/3-2e-4, 0; i < len(rivals); i++ {
		if rivals[i].misfit < min(limit, best.misfit) {
			best = rivals[i]
		}
	}
	if math.IsInf(best.misfit, 0) {
		return nil, "no Doppler spectrum explains how the rows change"
	}
	return best, ""
}

// steadyInTime looks for a steady part that the moments suggest, but that too few
// fades keep them from proving. With one, the correlation of |H|² swings below zero;
// in Rayleigh fading it cannot.
func steadyInTime(p *profile, lags []lag, seconds float64) bool {
	share := math.Sqrt(max(p.moments.share2, 0))
	if share < leastSteadyShare || p.moments.share2 < p.moments.share2Error {
		return false
	}
	noise := p.scattered.noise
	without, _ := fitMotion(lags, seconds, 0, 1-noise, noise)
	with, _ := fitMotion(lags, seconds, share, max(1-noise-share, 0.01), noise)
	return with != nil && without != nil && with.directHz == 0 && with.misfit < without.misfit/2
}

// lagsUpTo returns the lags up to the given time, or the first four, and the infinite one.
func lagsUpTo(lags []lag, seconds float64) []lag {
	end := slices.IndexFunc(lags, func(l lag) bool { return l.distance > seconds })
	return append(slices.Clone(lags[:max(end, 4)]), lags[len(lags)-1])
}

// search returns the motion, with m's powers, that fits the lags best. It tries each
// fd from low to high, with the steady part shifted by each of directs times fd.
func (m *motion) search(lags []lag, shape channel.Spectrum, low, high float64, directs ...float64) *motion {
	best := &motion{misfit: math.Inf(1)}
	correlations := make([]float64, len(lags))
	for hz := low; hz < high; hz *= 1.01 {
		for i, l := range lags[:len(lags)-1] {
			correlations[i] = correlation(shape, hz*l.distance)
		}
		for _, direct := range directs {
			trial := motion{shape: shape, hz: hz, directHz: direct * hz, steady: m.steady, power: m.power, lags: lags}
			if trial.solve(correlations); trial.misfit < best.misfit {
				*best = trial
			}
		}
	}
	return best
}

// at returns l with the steady part filled in.
func (m *motion) at(l lag) lag {
	if l.steadyPower = m.steady; !math.IsInf(l.distance, 0) {
		l.steadyCross = cmplx.Rect(m.steady, 2*math.Pi*m.directHz*l.distance)
	}
	return l
}

// solve sets the nugget and the scale that minimise the relative misfit, given the
// scattered part's correlation at each lag.
func (m *motion) solve(correlations []float64) {
	x, y, weights := make([]float64, len(m.lags)), make([]float64, len(m.lags)), make([]float64, len(m.lags))
	sill := m.lags[len(m.lags)-1].change
	for i, l := range m.lags {
		x[i], y[i] = m.at(l).expected(m.power, complex(m.power*correlations[i], 0)), l.change
		weights[i] = l.weight / square(l.change+0.05*sill)
	}
	if m.nugget, m.scale = stat.LinearRegression(x, y, weights, false); m.nugget < 0 {
		m.nugget, m.scale = stat.LinearRegression(x, y, weights, true)
	}
	if !(m.scale > 0) {
		m.misfit = math.Inf(1)
	}
	for i := range x {
		m.misfit += weights[i] * square(m.nugget+m.scale*x[i]-y[i]) / float64(len(x))
	}
}

// change returns the fitted change in |H|² across a finite time.
func (m *motion) change(seconds float64) float64 {
	return m.nugget + m.scale*m.at(lag{distance: seconds}).expected(m.power, complex(m.power*correlation(m.shape, m.hz*seconds), 0))
}

// coherenceTime returns when the scattered part's correlation first falls to 0.5.
func (m *motion) coherenceTime() float64 {
	x := 0.0
	for correlation(m.shape, x) > 0.5 {
		x += 0.001
	}
	return x / m.hz
}

// correlation returns that of a spectrum of the given shape after x/fd seconds.
func correlation(shape channel.Spectrum, x float64) float64 {
	w := 2 * math.Pi * x
	switch {
	case w == 0:
		return 1
	case shape == channel.Flat:
		return math.Sin(w) / w
	case shape == channel.Bell:
		var sum, total float64
		wave, turn := cmplx.Rect(1, w*0.025), cmplx.Rect(1, w*0.05)
		for f := 0.025; f < 5; f += 0.05 {
			density := 1 / (1 + 9*f*f)
			sum, total, wave = sum+real(wave)*density, total+density, wave*turn
		}
		return sum / total
	}
	return math.J0(w)
}

// measuredSpectrum lets the Doppler spectrum take any symmetric shape, and returns
// its density, in dB against its peak, from 0 Hz to twice the fitted fd or more.
func (m *motion) measuredSpectrum(measured []lag, seconds float64) (Curve, error) {
	const atoms = 25
	reach := 2 * m.hz
	if m.shape == channel.Bell {
		reach = 5 * m.hz
	}
	pitch := reach / atoms
	hz, prior := make([]float64, atoms), spectrum{powers: make([]float64, atoms), noise: 1e-6 * m.power}
	for j := range hz {
		// Start from a bump of the right width, so that the data alone gives the shape.
		hz[j] = (float64(j) + 0.5) * pitch
		prior.powers[j] = 1 / (1 + math.Pow(hz[j]/m.hz, 8))
		if m.shape == channel.Bell {
			prior.powers[j] = 1 / (1 + 9*square(hz[j]/m.hz))
		}
	}
	floats.Scale(m.power/floats.Sum(prior.powers), prior.powers)
	lags := lagsUpTo(measured, 3/m.hz)
	for i, l := range lags {
		lags[i] = m.at(l)
		lags[i].change = max(l.change-m.nugget, 0.01*l.change) / m.scale
		lags[i].weight *= math.Pow(1-m.nugget/max(l.change, m.nugget*1.01, 1e-300), 2)
		lags[i].weight *= min(1, seconds*m.hz/500) // few fades show little detail
	}
	found, err := matchPower(lags, func(atom int, apart float64) complex128 {
		return complex(math.Cos(2*math.Pi*hz[atom]*apart), 0)
	}, prior)
	if err != nil {
		return Curve{}, err
	}
	curve, peak := Curve{X: hz}, floats.Max(found.powers)
	for _, p := range found.powers {
		curve.Y = append(curve.Y, max(decibels(p/max(peak, 1e-300)), -40))
	}
	return curve, nil
}

func square(x float64) float64 { return x * x }

// duration prints a time in seconds to three digits, in a unit that suits it.
func duration(seconds float64) string {
	switch {
	case seconds < 1e-3:
		return fmt.Sprintf("%.3g µs", seconds*1e6)
	case seconds < 1:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.4g s", seconds)
}
