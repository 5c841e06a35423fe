package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// MaxReducedTaps is the most scattered taps that ReduceTaps gives.
const MaxReducedTaps = 64

// FewerTaps is a fading model with a smaller profile.
type FewerTaps struct {
	TapsBefore int `json:"taps_before"`
	Taps       int `json:"taps"`
	// Moments is how many moments of the scattered part's delay are kept exactly, after
	// its power.
	Moments          int     `json:"moments"`
	RMSDelayBeforeNs float64 `json:"rms_delay_before_ns"`
	RMSDelayNs       float64 `json:"rms_delay_ns"`
	// Error is the RMS change in the correlation of |H|² between two subcarriers of a
	// 20 MHz channel, which is what a code's diversity rests on.
	Error float64 `json:"error"`
	// Before and After are the profiles, in dB against ns.
	Before Curve `json:"-"`
	After  Curve `json:"-"`
	// Frequency is that correlation against Hz, for the first model and the new one.
	Frequency Comparison     `json:"-"`
	Model     *channel.Model `json:"-"`
}

// ReduceTaps replaces the scattered taps of a tapped delay line by fewer whose delay
// has the same moments. Direct paths stay as they are, and count towards goal.Order.
// Each new tap takes the Doppler spectrum of the old one nearest to it.
func ReduceTaps(m *channel.Model, goal Goal) (*FewerTaps, error) {
	if err := cmp.Or(goal.validate(), m.Validate()); err != nil {
		return nil, err
	}
	direct, scattered := splitTaps(m.Taps)
	switch {
	case len(scattered) == 0:
		return nil, errors.New("the model is not a single profile of fading taps")
	case goal.Order > 0 && goal.Order <= len(direct):
		return nil, fmt.Errorf("the model has %d direct paths, so it needs at least %d taps", len(direct), len(direct)+1)
	}
	whole := newDelayProfile(scattered)
	most := min(len(whole.delays), MaxReducedTaps)
	best := whole.reduce(min(max(goal.Order-len(direct), 1), most))
	for n := 2; goal.Order == 0 && best.error > goal.Error; n++ {
		if n > most {
			return nil, fmt.Errorf("%d taps leave an error of %.3g; allow more than %g", most, best.error, goal.Error)
		}
		best = whole.reduce(n)
	}

	model := &channel.Model{Name: m.Name, Description: fmt.Sprintf("Reduced from %d taps", len(m.Taps)), Taps: direct}
	for i, delay := range best.delays {
		tap := slices.MinFunc(scattered, func(a, b channel.Tap) int {
			return cmp.Compare(math.Abs(a.DelayNs-delay), math.Abs(b.DelayNs-delay))
		})
		tap.DelayNs, tap.PowerDB = delay, decibels(best.powers[i])
		model.Taps = append(model.Taps, tap)
	}
	tidyTaps(model.Taps)
	r := &FewerTaps{TapsBefore: len(m.Taps), Taps: len(model.Taps), Moments: best.moments, Error: best.error,
		RMSDelayBeforeNs: m.RMSDelayNs(), RMSDelayNs: model.RMSDelayNs(), Before: profileCurve(m), After: profileCurve(model), Model: model}
	for hz := 0.0; hz <= 52*csi.DefaultSpacingHz; hz += csi.DefaultSpacingHz / 4 {
		r.Frequency.Measured.add(hz, whole.powerCorrelation(hz))
		r.Frequency.Model.add(hz, best.powerCorrelation(hz))
	}
	return r, model.Validate()
}

func profileCurve(m *channel.Model) (c Curve) {
	delays, powers := m.Profile()
	for i, delay := range delays {
		c.add(delay, decibels(powers[i]))
	}
	return c
}

// splitTaps returns each tap's direct and scattered parts as taps of their own.
func splitTaps(taps []channel.Tap) (direct, scattered []channel.Tap) {
	for _, t := range taps {
		switch {
		case t.Fixed:
			direct = append(direct, t)
		case t.KdB == nil:
			scattered = append(scattered, t)
		default:
			rest := t.PowerDB - decibels(1+decibel.Power(*t.KdB))
			direct = append(direct, channel.Tap{DelayNs: t.DelayNs, PowerDB: rest + *t.KdB, Fixed: true, PhaseDeg: t.PhaseDeg, DirectDopplerHz: t.DirectDopplerHz})
			scattered = append(scattered, channel.Tap{DelayNs: t.DelayNs, PowerDB: rest, Spectrum: t.Spectrum, DopplerHz: t.DopplerHz, ShiftHz: t.ShiftHz})
		}
	}
	return direct, scattered
}

// delayProfile is positive powers at rising delays, in ns.
type delayProfile struct {
	delays, powers []float64
	moments        int     // that it shares with the profile that it was made from
	error          float64 // as FewerTaps.Error
}

func newDelayProfile(taps []channel.Tap) (p delayProfile) {
	for _, t := range slices.SortedFunc(slices.Values(taps), func(a, b channel.Tap) int { return cmp.Compare(a.DelayNs, b.DelayNs) }) {
		if len(p.delays) == 0 || t.DelayNs > p.delays[len(p.delays)-1] {
			p.delays, p.powers = append(p.delays, t.DelayNs), append(p.powers, 0)
		}
		p.powers[len(p.powers)-1] += decibel.Power(t.PowerDB)
	}
	return p
}

func (p delayProfile) powerCorrelation(hz float64) float64 {
	return cmat.Abs2(frequencyCorrelation(p.delays, p.powers, hz)) / math.Pow(floats.Sum(p.powers), 2)
}

// reduce returns the best profile of at most n taps. Gaussian quadrature matches the
// most moments, but spends taps on the weak tail, where they give a code no diversity.
// So it is also tried on each of several groups of equal power.
func (p delayProfile) reduce(n int) delayProfile {
	if n >= len(p.delays) {
		return delayProfile{p.delays, p.powers, 2*len(p.delays) - 1, 0}
	}
	best := delayProfile{error: math.Inf(1)}
	for groups := 1; groups <= n; groups++ {
		if 2*groups > n+1 && groups < n {
			continue
		}
		trial := p.quadrature(n, groups)
		var sum, weight float64
		for d := 1.0; d <= 52; d++ {
			hz := d * csi.DefaultSpacingHz
			sum, weight = sum+(53-d)*math.Pow(trial.powerCorrelation(hz)-p.powerCorrelation(hz), 2), weight+53-d
		}
		if trial.error = math.Sqrt(sum / weight); trial.error < best.error {
			best = trial
		}
	}
	return best
}

// quadrature shares n nodes among groups of equal power, the latest groups, which
// are the widest, getting the odd ones.
func (p delayProfile) quadrature(n, groups int) delayProfile {
	out := delayProfile{moments: 2*(n/groups) - 1}
	cumulative := floats.CumSum(make([]float64, len(p.powers)), p.powers)
	share := cumulative[len(cumulative)-1] / float64(groups)
	for g := range groups {
		var delays, powers []float64
		for i, upTo := range cumulative {
			if part := min(upTo, float64(g+1)*share) - max(upTo-p.powers[i], float64(g)*share); part > 1e-12*share {
				delays, powers = append(delays, p.delays[i]), append(powers, part)
			}
		}
		nodes, weights, _ := reduce.Quadrature(delays, powers, (n+g)/groups) // the weights are positive
		out.delays, out.powers = append(out.delays, nodes...), append(out.powers, weights...)
	}
	// A group of one node loses its own spread: stretch the whole to make that up.
	mean, spread := stat.PopMeanStdDev(p.delays, p.powers)
	if got := stat.PopStdDev(out.delays, out.powers); out.moments == 1 && got > 1e-6*spread {
		for i, delay := range out.delays {
			out.delays[i] = mean + (delay-mean)*spread/got
		}
		out.moments = 2
	}
	return out
}

// mergeTaps joins neighbouring taps until at most n remain, and drops those of no
// power. Each time it joins the pair that moves the least power the least far, into
// one tap of their power at their mean delay. delays must rise.
func mergeTaps(delays, powers []float64, n int) (mergedDelays, mergedPowers []float64) {
	var d, p []float64
	for i, power := range powers {
		if power > 0 {
			d, p = append(d, delays[i]), append(p, power)
		}
	}
	for len(d) > n {
		best, least := 0, math.Inf(1)
		for i := range len(d) - 1 {
			if cost := p[i] * p[i+1] / (p[i] + p[i+1]) * (d[i+1] - d[i]) * (d[i+1] - d[i]); cost < least {
				best, least = i, cost
			}
		}
		sum := p[best] + p[best+1]
		d[best], p[best] = (d[best]*p[best]+d[best+1]*p[best+1])/sum, sum
		d, p = slices.Delete(d, best+1, best+2), slices.Delete(p, best+1, best+2)
	}
	return d, p
}
