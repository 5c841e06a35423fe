package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// Goal is what a reduction must reach. Exactly one field is set.
type Goal struct {
	Order int     // the best model with at most this many states or taps
	Error float64 // the smallest model with at most this error, between 0 and 1
}

func (g Goal) validate() error {
	if g.Order > 0 && g.Error == 0 || g.Order == 0 && g.Error > 0 && g.Error < 1 {
		return nil
	}
	return fmt.Errorf("order %d and error %g: give either an order of 1 or more, or an error between 0 and 1", g.Order, g.Error)
}

// LowerOrder is a channel that does not fade, as a small state-space model. Its
// errors are H-infinity norms, as shares of the full model's peak gain.
type LowerOrder struct {
	OrderBefore int `json:"order_before"`
	Order       int `json:"order"`
	// Method is "balanced", or "moments" where moment matching did better.
	Method string  `json:"method"`
	Error  float64 `json:"error"`
	// No model of this order beats LowerBound. Balanced truncation is sure to meet UpperBound.
	LowerBound    float64 `json:"lower_bound"`
	UpperBound    float64 `json:"upper_bound"`
	BalancedError float64 `json:"balanced_error"`
	// MomentsError is for moment matching at evenly spread frequencies. It is nil if
	// rounding left that system unstable.
	MomentsError *float64  `json:"moments_error"`
	Hankel       []float64 `json:"hankel_singular_values"` // on the same scale
	// ResidualDB is the power of the measured response that the full model misses. It is
	// nil if the full model was given.
	ResidualDB *float64 `json:"residual_db"`

	// Full is the full model's gain, and Balanced and Moments each method's error, in
	// dB against Hz.
	Full     Curve          `json:"-"`
	Balanced Curve          `json:"-"`
	Moments  Curve          `json:"-"`
	Model    *channel.Model `json:"-"`
}

// ReduceResponse reduces the response that the rows share. They must be repeated
// measurements of a channel that stands still, or a single row.
func ReduceResponse(c *csi.Cleaned, goal Goal) (*LowerOrder, error) {
	if err := cmp.Or(goal.validate(), c.Validate()); err != nil {
		return nil, err
	}
	if len(c.Subcarriers) < MinSubcarriers {
		return nil, fmt.Errorf("%d subcarriers are too few for a response; it takes at least %d", len(c.Subcarriers), MinSubcarriers)
	}
	search, err := newPathSearch(&c.Set)
	if err != nil {
		return nil, err
	}
	if search.steady < 1-steadyShape {
		return nil, fmt.Errorf("the channel fades (%.0f%% of its power has a common shape), so it has no one response: take a single row, or fit a model and reduce that", 100*search.steady)
	}
	size := max(64, 2<<bits.Len(uint(max(-c.Subcarriers[0], c.Subcarriers[len(c.Subcarriers)-1]))))
	taps, residual, err := causalFilter(search, c.Response(), size)
	if err != nil {
		return nil, err
	}
	r, err := reduceSystem(reduce.FIR(taps), float64(size)*c.SpacingHz, goal)
	if err != nil {
		return nil, err
	}
	r.ResidualDB = new(decibels(residual))
	return r, nil
}

// ReduceStatic reduces a model that does not fade: a state-space model, or fixed taps.
// A tap whose phase is not set counts as having phase 0.
func ReduceStatic(m *channel.Model, goal Goal) (*LowerOrder, error) {
	if err := cmp.Or(goal.validate(), m.Validate()); err != nil {
		return nil, err
	}
	if s := m.StateSpace; s != nil {
		system := reduce.System{B: s.B, C: s.C, D: complex128(s.D)}
		if n := len(s.A); n > 0 {
			system.A = cmat.Build(n, n, func(i, j int) complex128 { return s.A[i][j] })
		}
		return reduceSystem(system, s.SampleRateHz, goal)
	}
	if !Static(m) {
		return nil, errors.New("the model fades or moves")
	}
	set := csi.Set{Subcarriers: csi.Legacy(), SpacingHz: csi.DefaultSpacingHz, Times: []float64{0}}
	row := make([]complex128, len(set.Subcarriers))
	for _, t := range m.Taps {
		for k, hz := range set.Frequencies() {
			row[k] += cmplx.Rect(decibel.Amplitude(t.PowerDB), *cmp.Or(t.PhaseDeg, new(0.0))*math.Pi/180-2*math.Pi*hz*t.DelayNs/1e9)
		}
	}
	set.Rows = append(set.Rows, row)
	c, err := csi.Clean(&set, csi.CleanOptions{})
	if err != nil {
		return nil, err
	}
	return ReduceResponse(c, goal)
}

// Static reports whether m is a model for ReduceStatic, and not for ReduceTaps.
func Static(m *channel.Model) bool {
	for _, t := range m.Taps {
		if !t.Fixed || t.DirectDopplerHz != 0 {
			return false
		}
	}
	return m.Markov == nil
}

// causalFilter returns taps, size of which would span a symbol, that have the given
// response but for a delay, and the share of its power that they miss. The guard band
// was not measured: regularised least squares fills it as mildly as it can.
func causalFilter(search *pathSearch, response []complex128, size int) (taps []complex128, residual float64, err error) {
	sample := -2 * math.Pi / float64(size)
	slopes, prior := make([]float64, min(size/2, 3*size/(4*search.step), 96)), []float64(nil)
	for n := range slopes {
		slopes[n], prior = sample*float64(n), append(prior, math.Exp(-6*float64(n)/float64(len(slopes))))
	}
	design := estimate.Steering(search.x, slopes)
	// What lies beyond the longest filter's reach is noise.
	noise := search.floor
	if loose, err := estimate.NewRidge(estimate.Steering(search.x, search.grid[len(search.grid)/5:4*len(search.grid)/5]), nil, 1e-2); err == nil {
		noise = max(noise, 3*missed(loose.Smoother(), response))
	}
	ridge, err := estimate.NewRidge(design, prior, 4*noise)
	if err != nil {
		return nil, 0, err
	}
	delayed := func(samples float64) []complex128 {
		y := cmat.Col(estimate.Steering(search.x, []float64{sample * samples}), 0)
		cmplxs.Mul(y, response)
		return y
	}

	// Each sample of needless delay would cost a state, so find the delay that suits a
	// decaying profile best: the one with the least regularised misfit.
	smoother, least, rough := ridge.Smoother(), math.Inf(1), 0.0
	for delay := -float64(size) / 8; delay < float64(size)/4; delay += 0.25 {
		y := delayed(delay)
		if misfit := -real(cmat.Dot(y, cmat.MulVec(nil, smoother, y))); misfit < least {
			rough, least = delay, misfit
		}
	}
	// Near it, prefer few and early taps. Whole samples come after the fractions, as only
	// taps that fall on samples can do without a lead.
	least, best := math.Inf(1), rough
	for _, step := range []float64{1. / 4, 1. / 16, 1. / 64, 1, 1. / 256} {
		for i, centre := -3.0, best; i <= 3; i++ {
			trial, miss, err := sparseTaps(design, ridge, delayed(centre+i*step), noise)
			if err != nil {
				return nil, 0, err
			}
			cost := 0.01 * miss / noise
			for n, tap := range trial {
				cost += cmplx.Abs(tap) * math.Sqrt(float64(1+n))
			}
			if cost < least {
				least, best, taps, residual = cost, centre+i*step, trial, miss
			}
		}
	}
	return taps, residual, nil
}

// sparseTaps solves for the taps, and then lets those found be the prior, which clears
// the ones that were only noise. It also returns the share of y's power that they miss.
func sparseTaps(design *mat.CDense, ridge *estimate.Ridge, y []complex128, noise float64) (taps []complex128, miss float64, err error) {
	taps = ridge.Solve(nil, y)
	prior := make([]float64, len(taps))
	for range 4 {
		for n, tap := range taps {
			prior[n] = cmat.Abs2(tap)
		}
		if ridge, err = estimate.NewRidge(design, prior, noise); err != nil {
			return nil, 0, err
		}
		ridge.Solve(taps, y)
	}
	for len(taps) > 1 && cmat.Abs2(taps[len(taps)-1]) < 1e-8 {
		taps = taps[:len(taps)-1]
	}
	return taps, missed(ridge.Smoother(), y), nil
}

// missed returns the share of y's power that the smoother removes.
func missed(smoother *mat.CDense, y []complex128) float64 {
	rest := cmat.MulVec(nil, smoother, y)
	cmplxs.Sub(rest, y)
	return cmat.Energy(rest) / cmat.Energy(y)
}

func reduceSystem(full reduce.System, rate float64, goal Goal) (*LowerOrder, error) {
	balanced, err := reduce.Balance(full)
	if err != nil {
		return nil, err
	}
	peak, err := reduce.Distance(full, reduce.System{})
	if err != nil {
		return nil, err
	}
	r := &LowerOrder{OrderBefore: full.Order(), Hankel: []float64{}}
	for _, value := range balanced.Hankel {
		r.Hankel = append(r.Hankel, value/peak)
	}
	var best reduce.System
	for order := min(goal.Order, full.Order()); order <= full.Order(); order++ {
		lower, upper := balanced.Bounds(order)
		if goal.Order == 0 && lower > goal.Error*peak && order < full.Order() {
			continue
		}
		best = balanced.Truncate(order)
		distance, err := reduce.Distance(full, best)
		if err != nil {
			return nil, fmt.Errorf("at order %d: %w", order, err)
		}
		r.LowerBound, r.UpperBound, r.BalancedError = lower/peak, upper/peak, distance/peak
		if goal.Order > 0 || r.BalancedError <= goal.Error {
			break
		}
	}
	r.Method, r.Error = "balanced", r.BalancedError
	r.Full, r.Balanced = gap(full, reduce.System{}, rate, peak), gap(full, best, rate, peak)

	frequencies := make([]float64, best.Order())
	for i := range frequencies {
		frequencies[i] = (float64(i)+0.5)/float64(len(frequencies)) - 0.5
	}
	if matched, err := reduce.MatchMoments(full, frequencies); err == nil {
		if distance, err := reduce.Distance(full, matched); err == nil {
			r.MomentsError, r.Moments = new(distance/peak), gap(full, matched, rate, peak)
			if *r.MomentsError < r.Error-1e-9 {
				best, r.Method, r.Error = matched, "moments", *r.MomentsError
			}
		}
	}
	r.Order = best.Order()
	space := &channel.StateSpace{SampleRateHz: rate, A: []channel.Vector{}, B: best.B, C: best.C, D: channel.Complex(best.D)}
	for i := range best.Order() {
		space.A = append(space.A, cmat.Row(best.A, i))
	}
	r.Model = &channel.Model{Name: "reduced", Description: fmt.Sprintf("Reduced from order %d", full.Order()), StateSpace: space}
	return r, r.Model.Validate()
}

// gap returns |a - b|/peak across frequency, for stable systems.
func gap(a, b reduce.System, rate, peak float64) (c Curve) {
	first, _ := a.Impulse()
	second, _ := b.Impulse()
	for f := -0.5; f <= 0.5; f += 1.0 / 512 {
		c.add(f*rate, max(decibels(cmat.Abs2(reduce.Response(first, f)-reduce.Response(second, f))/(peak*peak)), -100))
	}
	return c
}
