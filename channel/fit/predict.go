package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/internal/cmat"
)

const (
	arOrder = 8
	arSteps = 3000 // the latest steps that the model learns from
	// arMemory is the time constant of its forgetting, in steps.
	arMemory = 1000
)

// Prediction is an autoregressive model of each subcarrier's power. It is fitted by
// RLS with forgetting, so it describes the end of the capture.
type Prediction struct {
	StepS float64 `json:"step_s"`
	// Coefficients weigh the power's past departures from its mean, latest first.
	Coefficients []float64 `json:"coefficients"`
	// ErrorDB is the error one step ahead on rows that the model has not seen, against
	// the variance of the power. HoldErrorDB is that of repeating the last value.
	ErrorDB     float64 `json:"error_db"`
	HoldErrorDB float64 `json:"hold_error_db"`
	// RecentDopplerHz is the fd that the model's own correlation implies, if any.
	RecentDopplerHz *float64 `json:"recent_doppler_hz"`
}

// predict returns nil if the rows hold too few unbroken stretches.
func predict(s series, p *profile, m *motion) *Prediction {
	// A step of a few rows sees further into the past than a step of one would.
	usual := usualStep(s.Times)
	step := usual * max(1, math.Floor(m.coherenceTime()/3/usual))
	runs := evenRuns(s, p.moments, step)
	split := len(runs) * 4 / 5
	forgetting := 1 - 1/float64(arMemory*len(watched(s)))
	ar, err := estimate.FitAR(runs[:split], arOrder, forgetting)
	if err != nil {
		return nil
	}
	var miss, hold, variance, count float64
	for _, run := range runs[split:] {
		for n := arOrder; n < len(run); n++ {
			miss += cmat.Abs2(run[n] - ar.Predict(run[:n]))
			hold += cmat.Abs2(run[n] - run[n-1])
			variance, count = variance+cmat.Abs2(run[n]), count+1
		}
	}
	if count < 10*float64(len(watched(s))) || variance == 0 {
		return nil
	}
	out := &Prediction{StepS: step, ErrorDB: decibels(miss / variance), HoldErrorDB: decibels(hold / variance)}
	if ar, err = estimate.FitAR(runs, arOrder, forgetting); err != nil {
		return nil
	}
	for _, c := range ar.Coefficients {
		out.Coefficients = append(out.Coefficients, real(c))
	}

	const points = 2048
	density := make([]complex128, points)
	for i, d := range ar.Spectrum(points) {
		density[i] = complex(d/points, 0)
	}
	covariance := fourier.NewCmplxFFT(points).Sequence(nil, density)
	var lags []lag
	for n := 1; n <= arOrder; n++ {
		lags = append(lags, lag{distance: float64(n) * step, change: real(covariance[0] - covariance[n]), weight: 1})
	}
	lags = append(lags, lag{distance: math.Inf(1), change: real(covariance[0]), weight: 1})
	if recent := m.search(lags, m.shape, m.hz/4, 4*m.hz, m.directHz/m.hz); !math.IsInf(recent.misfit, 0) {
		out.RecentDopplerHz = &recent.hz
	}
	return out
}

// usualStep returns the median time by which one row follows another. There must
// be one that does.
func usualStep(times []float64) float64 {
	var steps []float64
	for i := 1; i < len(times); i++ {
		if d := times[i] - times[i-1]; d > 0 {
			steps = append(steps, d)
		}
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

// evenRuns interpolates the latest rows' power, less its mean, at even steps, and
// breaks it where rows are missing. Short runs of each subcarrier take turns, oldest
// first, so that forgetting runs with time.
func evenRuns(s series, moments *powerMoments, step float64) [][]complex128 {
	const longest = 100
	picks := watched(s)
	var runs [][]complex128
	for end, steps := len(s.Rows)-1, 0; end > 0 && steps < arSteps; end-- {
		group := make([][]complex128, len(picks))
		for t := s.Times[end]; len(group[0]) < longest; t -= step {
			for end > 0 && s.Times[end-1] > t && s.Times[end-1] <= s.Times[end] {
				end--
			}
			if end == 0 {
				break
			}
			gap := s.Times[end] - s.Times[end-1]
			if gap <= 0 || gap > 2.5*step {
				break
			}
			w := (s.Times[end] - t) / gap
			for j, k := range picks {
				group[j] = append(group[j], complex(w*s.power(end-1, k)+(1-w)*s.power(end, k)-moments.level[k], 0))
			}
		}
		if len(group[0]) > arOrder {
			for _, run := range group {
				slices.Reverse(run)
			}
			runs, steps = append(runs, group...), steps+len(group[0])
		}
	}
	slices.Reverse(runs)
	return runs
}
