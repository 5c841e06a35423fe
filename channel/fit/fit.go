package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// The least that Fit works from.
const (
	MinRows        = 30
	MinSubcarriers = 4
)

const (
	// sampleRows is how many aligned rows are enough to show the channel's shape.
	// The statistics of |H|² use every row.
	sampleRows = 5000
	// modelTaps is the most scattered taps in a model: the simulator's time grows with them.
	modelTaps = 64
)

// Options adjusts Fit. The zero value is the usual choice.
type Options struct {
	Level Level // "" is LevelAuto

	modelOnly bool // skip the held-out score, which costs a second fit
}

// Report is what a set of measurements says about a channel. A figure that the data
// cannot support is nil, and Unknown gives the reason under the figure's JSON name.
type Report struct {
	Rows        int     `json:"rows"` // used, after Dropped were left out
	Dropped     int     `json:"dropped"`
	Subcarriers int     `json:"subcarriers"`
	DurationS   float64 `json:"duration_s"`
	Level       Level   `json:"level"` // what the rows' level was taken to follow

	RMSDelayNs float64 `json:"rms_delay_ns"`
	// KFactorDB is the power of everything that stands still over that of everything
	// that fades.
	KFactorDB *float64 `json:"k_factor_db"`
	// CoherenceBandwidthHz and CoherenceTimeS are where the correlation falls to 0.5:
	// of the whole response across frequency, and of its fading part in time.
	CoherenceBandwidthHz *float64 `json:"coherence_bandwidth_hz"`
	CoherenceTimeS       *float64 `json:"coherence_time_s"`
	// DopplerHz is the fd of a spectrum of DopplerShape. DirectDopplerHz is the size of
	// the steady part's shift.
	DopplerHz       *float64         `json:"doppler_hz"`
	DopplerShape    channel.Spectrum `json:"doppler_shape,omitempty"`
	DirectDopplerHz float64          `json:"direct_doppler_hz,omitempty"`
	// Rank is the number of principal components above the noise, and Rank99 the
	// number that hold 99% of their power.
	Rank   int `json:"rank"`
	Rank99 int `json:"rank_99"`
	// NoiseDB is the power of what is independent from one subcarrier to the next,
	// against the channel's.
	NoiseDB float64 `json:"noise_db"`

	Prediction *Prediction       `json:"prediction"`
	HeldOut    *HeldOut          `json:"held_out"`
	Unknown    map[string]string `json:"unknown"`

	// Scattered and Steady are the power delay profile: dB against ns, a point a tap.
	Scattered Curve `json:"scattered_profile"`
	Steady    Curve `json:"steady_profile"`
	// DopplerSpectrum is dB against Hz. |H|² shows only its symmetric part.
	DopplerSpectrum Curve `json:"doppler_spectrum"`
	// Components is the principal components' shares of the power, in dB against their
	// number, and EdgeDB the Marchenko-Pastur edge on that scale.
	Components Curve   `json:"-"`
	EdgeDB     float64 `json:"-"`
	// Frequency and Time are the correlation of |H|² against Hz and against seconds.
	Frequency Comparison `json:"-"`
	Time      Comparison `json:"-"`

	Model *channel.Model `json:"-"`
}

// Curve is a list of points.
type Curve struct {
	X []float64 `json:"x,omitempty"`
	Y []float64 `json:"y,omitempty"`
}

func (c *Curve) add(x, y float64) { c.X, c.Y = append(c.X, x), append(c.Y, y) }

// Comparison is a statistic of the measurements beside the model's.
type Comparison struct{ Measured, Model Curve }

// Fit measures a channel and builds a model of it: steady paths, scattered taps
// with one Doppler spectrum, and a mean power of 1.
func Fit(c *csi.Cleaned, options Options) (*Report, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if len(c.Rows) < MinRows {
		return nil, fmt.Errorf("%d usable rows are too few for a channel's statistics; it takes at least %d", len(c.Rows), MinRows)
	}
	if len(c.Subcarriers) < MinSubcarriers {
		return nil, fmt.Errorf("%d subcarriers are too few for a delay profile; it takes at least %d", len(c.Subcarriers), MinSubcarriers)
	}
	s, level, err := newSeries(&c.Set, options.Level)
	if err != nil {
		return nil, err
	}
	r := &Report{Rows: len(c.Rows), Dropped: c.Dropped, Subcarriers: len(c.Subcarriers), Level: level, Unknown: map[string]string{}}
	r.DurationS = slices.Max(c.Times) - slices.Min(c.Times)
	lags := timeLags(s)
	p, err := fitProfile(s, false)
	if err == nil && p.response == nil && steadyInTime(p, lags, r.DurationS) {
		p, err = fitProfile(s, true)
	}
	if err != nil {
		return nil, err
	}
	r.describeRank(p)
	r.describeKFactor(p)
	m, err := r.describeMotion(s, p, lags)
	if err != nil {
		return nil, err
	}
	if r.Model, err = p.model(m); err != nil {
		return nil, err
	}
	r.Model.Description = fmt.Sprintf("Fitted to %d measured rows of %d subcarriers", r.Rows, r.Subcarriers)
	r.describeProfile(s.Set, p)
	if options.modelOnly {
		return r, nil
	}
	if r.HeldOut, err = holdOut(s, p.response != nil); err != nil {
		r.Unknown["held_out"] = err.Error()
	}
	return r, nil
}

var errConstant = errors.New("the channel is constant: every row has the same response, so it has no statistics to fit; resolve its paths or reduce it instead")

// model returns the profile as a tapped delay line. m may be nil.
func (p *profile) model(m *motion) (*channel.Model, error) {
	if m == nil {
		m = new(motion)
	}
	model := &channel.Model{Name: "fitted"}
	total := p.steadyPower() + floats.Sum(p.scattered.powers)
	delays, powers := mergeTaps(p.scatteredNs, p.scattered.powers, modelTaps)
	for i, power := range powers {
		model.Taps = append(model.Taps, channel.Tap{DelayNs: delays[i], PowerDB: decibels(power / total), Spectrum: m.shape, DopplerHz: round(m.hz, 4)})
	}
	for i, gain := range p.steady {
		model.Taps = append(model.Taps, channel.Tap{DelayNs: p.steadyNs[i], PowerDB: decibels(cmat.Abs2(gain) / total),
			Fixed: true, PhaseDeg: new(round(cmplx.Phase(gain)*180/math.Pi, 5)), DirectDopplerHz: round(m.directHz, 4)})
	}
	if len(model.Taps) == 0 {
		return nil, errors.New("the rows are only noise: nothing in them carries from one subcarrier to the next")
	}
	// Faint taps ahead of all the others are the radio's ringing, and no echo.
	tidyTaps(model.Taps)
	for faint := 0.0; len(model.Taps) > 1; model.Taps = model.Taps[1:] {
		if faint += decibel.Power(model.Taps[0].PowerDB); faint > 2e-4 {
			break
		}
	}
	tidyTaps(model.Taps)
	return model, model.Validate()
}

// tidyTaps sorts the taps, starts them at delay 0, and drops meaningless digits.
func tidyTaps(taps []channel.Tap) {
	slices.SortStableFunc(taps, func(a, b channel.Tap) int { return cmp.Compare(a.DelayNs, b.DelayNs) })
	for i, first := 0, taps[0].DelayNs; i < len(taps); i++ {
		taps[i].DelayNs, taps[i].PowerDB = math.Round((taps[i].DelayNs-first)*100)/100, math.Round(taps[i].PowerDB*1000)/1000
	}
}

// round keeps the given number of significant digits.
func round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

func (r *Report) describeRank(p *profile) {
	variances := p.pca.Variances
	total := floats.Sum(variances)
	// Rows that the receiver smoothed have no white floor. What they hold below
	// -40 dB is the smoothed noise.
	edge := max(p.pca.Edge, 1e-4*total)
	for i, v := range variances {
		if v > edge {
			r.Rank++
		}
		r.Components.add(float64(i+1), max(decibels(v/total), -80))
	}
	for left := 0.99 * (floats.Sum(variances[:r.Rank]) - float64(r.Rank)*p.pca.Noise); left > 0 && r.Rank99 < r.Rank; r.Rank99++ {
		left -= variances[r.Rank99] - p.pca.Noise
	}
	r.EdgeDB, r.NoiseDB = decibels(edge/total), decibels(p.scattered.noise/(1-min(p.scattered.noise, 0.999)))
}

// fades reports whether the scattered part stands clear of the noise that shares
// its few dimensions.
func (p *profile) fades() bool { return floats.Sum(p.scattered.powers) > p.leastFading() }

// leastFading has a floor because a receiver that smooths its estimates hides the
// noise's level, and leaves some of it looking like fading.
func (p *profile) leastFading() float64 { return max(p.scattered.noise/10, 5e-4) }

func (r *Report) describeKFactor(p *profile) {
	const name = "k_factor_db"
	switch limit := p.moments.steadyLimit(); {
	case p.response == nil && limit >= 0.8:
		r.Unknown[name] = "there are too few independent rows to tell a steady part from fading"
	case p.response == nil:
		r.Unknown[name] = fmt.Sprintf("no steady part shows: the fading is Rayleigh, or K is under %d dB", int(math.Ceil(decibels(limit/(1-limit)))))
	case !p.fades():
		r.Unknown[name] = fmt.Sprintf("no fading shows above the noise: K is over %d dB", int(math.Floor(-decibels(p.leastFading()))))
	default:
		r.KFactorDB = new(decibels(p.steadyPower() / floats.Sum(p.scattered.powers)))
	}
}

// describeMotion returns nil if the motion is unknown.
func (r *Report) describeMotion(s series, p *profile, lags []lag) (*motion, error) {
	sill := lags[len(lags)-1].change
	for _, l := range lags[:len(lags)-1] {
		r.Time.Measured.add(l.distance, 1-l.change/sill)
	}
	var m *motion
	reason := "no fading shows above the noise"
	if p.fades() {
		m, reason = fitMotion(lags, r.DurationS, p.steadyPower(), floats.Sum(p.scattered.powers), p.scattered.noise)
	}
	if m == nil {
		r.Unknown["doppler_hz"], r.Unknown["coherence_time_s"], r.Unknown["prediction"] = reason, reason, reason
		return nil, nil
	}
	r.DopplerHz, r.DopplerShape, r.DirectDopplerHz, r.CoherenceTimeS = &m.hz, m.shape, m.directHz, new(m.coherenceTime())
	for seconds := lags[0].distance; seconds < 10**r.CoherenceTimeS; seconds *= 1.02 {
		r.Time.Model.add(seconds, 1-m.change(seconds)/sill)
	}
	if r.Prediction = predict(s, p, m); r.Prediction == nil {
		r.Unknown["prediction"] = "the rows have too few stretches without a gap"
	}
	var err error
	r.DopplerSpectrum, err = m.measuredSpectrum(lags, r.DurationS)
	return m, err
}

func (r *Report) describeProfile(set *csi.Set, p *profile) {
	r.RMSDelayNs = r.Model.RMSDelayNs()
	for _, t := range r.Model.Taps {
		if t.Fixed {
			r.Steady.add(t.DelayNs, t.PowerDB)
		} else {
			r.Scattered.add(t.DelayNs, t.PowerDB)
		}
	}
	finite, power := p.lags[:len(p.lags)-1], floats.Sum(p.scattered.powers)+p.scattered.noise
	for _, l := range finite {
		hz := l.distance * set.SpacingHz
		expected := l.expected(power, frequencyCorrelation(p.scatteredNs, p.scattered.powers, hz))
		r.Frequency.Measured.add(hz, 1-l.change/l.variance)
		r.Frequency.Model.add(hz, 1-expected/l.expected(power, 0))
	}
	delays, powers := r.Model.Profile()
	band := float64(set.Subcarriers[len(set.Subcarriers)-1]-set.Subcarriers[0]) * set.SpacingHz
	for hz := 0.0; hz <= band; hz += band / 2000 {
		if cmplx.Abs(frequencyCorrelation(delays, powers, hz)) <= 0.5 {
			r.CoherenceBandwidthHz = &hz
			return
		}
	}
	r.Unknown["coherence_bandwidth_hz"] = fmt.Sprintf("it is wider than the %.3g MHz that was measured", band/1e6)
}

// frequencyCorrelation returns the correlation of a profile's response across hz.
func frequencyCorrelation(delaysNs, powers []float64, hz float64) (sum complex128) {
	for i, ns := range delaysNs {
		sum += cmplx.Rect(powers[i], -2*math.Pi*hz*ns/1e9)
	}
	return sum
}
