package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

// HeldOut compares the last fifth of the rows with the simulator's draws from a
// model that was fitted to the rest.
type HeldOut struct {
	Rows int `json:"rows"`
	// PowerGap is the largest gap between the distribution functions of |H|², from 0
	// to 1. BaselineGap is the same for Rayleigh fading, which takes no fitting.
	PowerGap    float64 `json:"power_gap"`
	BaselineGap float64 `json:"rayleigh_power_gap"`
	// SelectivityErrorDB is the RMS error, over all separations, in how much |H|
	// differs between two subcarriers.
	SelectivityErrorDB float64 `json:"selectivity_error_db"`
	// OutageErrorDB is the model's effective SNR less the rows', in the worst tenth of
	// each. Effective SNR is that of a flat channel with the same capacity, at a mean
	// of 15 dB. The error is positive when the model is the kinder.
	OutageErrorDB float64 `json:"outage_error_db"`
	// Power is the distribution function of |H|², against dB.
	Power Comparison `json:"-"`
}

const simulatedRows = 2000

func holdOut(s series, steady bool) (*HeldOut, error) {
	split := len(s.Rows) * 4 / 5
	if split < MinRows {
		return nil, fmt.Errorf("%d rows leave none to spare", len(s.Rows))
	}
	p, err := fitProfile(s.slice(0, split), steady)
	var model *channel.Model
	if err == nil {
		model, err = p.model(nil)
	}
	var fading *channel.Fading
	if err == nil {
		fading, err = channel.NewFading(model, nearestWidth(s.SpacingHz), 1)
	}
	if err != nil {
		return nil, fmt.Errorf("in the first four fifths, %w", err)
	}

	// The draws get the noise that the measurements have, and the same mean power.
	var source random.Source
	rng := source.Start(1, 0, 0)
	delays, _ := model.Profile()
	floats.Scale(-2*math.Pi/1e9, delays)
	var gains []complex128
	for i := range simulatedRows {
		fading.Draw(uint64(i))
		gains = fading.Gains(gains, 0)
	}
	responses := cmat.Mul(mat.NewCDense(simulatedRows, len(delays), gains), estimate.Steering(delays, s.Frequencies()))
	draws := make([][]complex128, simulatedRows)
	noise := math.Sqrt(p.scattered.noise / (1 - min(p.scattered.noise, 0.999)) / 2)
	for i := range draws {
		draws[i] = cmat.Row(responses, i)
		for k := range draws[i] {
			draws[i][k] += complex(noise*rng.NormFloat64(), noise*rng.NormFloat64())
		}
	}
	measured := summarise(s.slice(split, len(s.Rows)).sample(simulatedRows), 1)
	simulated := summarise(draws, 1/(1+2*noise*noise))

	h := &HeldOut{Rows: len(s.Rows) - split, OutageErrorDB: decibels(simulated.outage / measured.outage)}
	h.PowerGap = stat.KolmogorovSmirnov(measured.powers, nil, simulated.powers, nil)
	for i, x := range measured.powers {
		h.BaselineGap = max(h.BaselineGap, math.Abs((float64(i)+0.5)/float64(len(measured.powers))-(1-math.Exp(-x))))
	}
	h.SelectivityErrorDB = floats.Distance(measured.differencesDB, simulated.differencesDB, 2) / math.Sqrt(float64(len(measured.differencesDB)))
	h.Power = Comparison{measured.distribution(), simulated.distribution()}
	return h, nil
}

// nearestWidth returns the channel width whose subcarriers are about that far apart.
func nearestWidth(spacingHz float64) phy.Width {
	if w := phy.Width(math.Round(spacingHz * 64 / 1e6)); w.Validate() == nil {
		return w
	}
	return 20
}

// summary is what rows are compared by. Nothing in it depends on a row's phase or delay.
type summary struct {
	powers        []float64 // every |H|², sorted
	differencesDB []float64 // mean squared difference of |H| between columns 1, 2, ... apart
	outage        float64
}

func summarise(rows [][]complex128, gain float64) summary {
	const snr = 31.6
	width := len(rows[0])
	s := summary{differencesDB: make([]float64, min(width/2, 32))}
	effective, magnitude := make([]float64, len(rows)), make([]float64, width)
	for i, row := range rows {
		var nats float64
		for k, h := range row {
			power := gain * cmat.Abs2(h)
			s.powers, magnitude[k] = append(s.powers, power), math.Sqrt(power)
			nats += math.Log1p(snr*power) / float64(width)
		}
		effective[i] = math.Expm1(nats)
		for d := range s.differencesDB {
			distance := floats.Distance(magnitude[d+1:], magnitude[:width-d-1], 2)
			s.differencesDB[d] += distance * distance / float64(len(rows))
		}
	}
	for d, sum := range s.differencesDB {
		s.differencesDB[d] = decibels(sum)
	}
	slices.Sort(s.powers)
	slices.Sort(effective)
	s.outage = max(stat.Quantile(0.1, stat.Empirical, effective, nil), 1e-30)
	return s
}

func (s summary) distribution() (c Curve) {
	for share := 1.0; share > 1e-3; share *= 0.95 {
		c.add(max(decibels(s.powers[int(0.999*share*float64(len(s.powers)))]), -60), share)
	}
	return c
}
