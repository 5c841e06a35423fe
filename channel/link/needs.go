package link

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// neededPER is the PER at which a Need is stated.
const neededPER = 0.1

// Need is the SNR at which a rate loses 10% of its frames. A figure is nil when
// the PER never falls that far, or when it was not measured.
type Need struct {
	RateMbps    float64  `json:"rate_mbps"`
	PredictedDB *float64 `json:"predicted_snr_db"`
	MeasuredDB  *float64 `json:"measured_snr_db,omitempty"`
	// BaselineDB is the prediction from each response's mean SNR alone.
	BaselineDB *float64 `json:"mean_snr_baseline_db"`
	// SNRs and PERs are the predicted curve, and Points the measured one.
	SNRs   []float64 `json:"snr_db"`
	PERs   []float64 `json:"per"`
	Points []Point   `json:"-"`
}

// Needs predicts what each rate needs over a channel that gives these responses,
// at least one, with SNR measured against a response of power 1.
func (p *Predictor) Needs(responses [][]complex128, length int, width phy.Width) []Need {
	return p.needs(responses, length, width, 0)
}

// needs allows for interference of this share of the mean power.
func (p *Predictor) needs(responses [][]complex128, length int, width phy.Width, interference float64) []Need {
	var gains, flat [][]float64
	for _, response := range responses {
		g := powerGains(nil, response)
		gains, flat = append(gains, g), append(flat, []float64{floats.Sum(g) / float64(len(g))})
	}
	finite := func(dB float64) *float64 {
		if math.IsInf(dB, 0) {
			return nil
		}
		return new(math.Round(dB*100) / 100)
	}
	var needs []Need
	for _, w := range p.Waterfalls {
		n := Need{RateMbps: w.Rate.Mbps(width), BaselineDB: finite(w.snrFor(neededPER, length, flat))}
		n.PredictedDB = finite(addInterference(w.snrFor(neededPER, length, gains), -interference))
		for snr, per := math.Floor(w.ThresholdDB)-4, 1.0; per > 1e-3 && snr < 60; snr += 0.5 {
			per = w.meanPER(addInterference(snr, interference), length, gains)
			n.SNRs, n.PERs = append(n.SNRs, snr), append(n.PERs, per)
		}
		needs = append(needs, n)
	}
	return needs
}

// ModelNeeds is Needs over the fresh draws that the first s.Frames frames of a
// sweep would meet, allowing for the model's late echoes. With measure, it also sends those frames, at four SNRs about
// each prediction.
func (p *Predictor) ModelNeeds(ctx context.Context, s Settings, measure bool) ([]Need, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	fading, err := channel.NewFading(s.canonical().Model, s.Width, s.Seed)
	if err != nil {
		return nil, err
	}
	var responses [][]complex128
	for i := range uint64(s.Frames) {
		fading.Draw(i)
		response := fading.Response(0)
		responses = append(responses, response[:])
	}
	needs := p.needs(responses, s.Length, s.Width, lateEchoes(s.canonical().Model, s.Width))
	for i, n := range needs {
		if !measure || n.PredictedDB == nil {
			continue
		}
		s.RatesMbps, s.SNRs = []float64{n.RateMbps}, []float64{-1.2, -0.3, 0.3, 1.2}
		floats.AddConst(*n.PredictedDB, s.SNRs)
		result, err := Run(ctx, s)
		if err != nil {
			return nil, err
		}
		needs[i].Points = result.Points
		if crossing, ok := Cross(result.Points, neededPER); ok {
			needs[i].MeasuredDB = new(math.Round(crossing.SNRdB*100) / 100)
		}
	}
	return needs, nil
}

// lateEchoes returns the share of a model's power that falls outside the guard
// interval, with the FFT window at its best, and so interferes.
func lateEchoes(m *channel.Model, w phy.Width) float64 {
	const guard = ofdm.SymbolLen - ofdm.Size
	delaysNs, powers := m.Profile()
	delays := floats.ScaleTo(make([]float64, len(powers)), w.SampleRate()/1e9, delaysNs)
	least := 1.0
	for start := floats.Min(delays); start <= floats.Max(delays); start++ {
		var lost float64
		for i, delay := range delays {
			kept := max(0, 1-max(0, start-delay, delay-start-guard)/ofdm.Size)
			lost += powers[i] * (1 - kept*kept)
		}
		least = min(least, lost)
	}
	return least
}

// addInterference turns an SNR into the one that is left beside interference of
// this share of the power. A negative share does the reverse, and gives +Inf where
// no SNR is enough.
func addInterference(snrDB, share float64) float64 {
	return -decibel.Of(max(0, decibel.Power(-snrDB)+share*64/52))
}
