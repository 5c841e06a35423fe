package link

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/textfile"
	"github.com/dot11a/dot11a/phy"
)

const predictorVersion = 1

// Predictor gives a frame's chance of loss from the channel's response, without
// sending it. A response tells it nothing of echoes that outlast the guard
// interval, of change within a frame, or of the front end.
type Predictor struct {
	Version    int         `json:"version"`
	Waterfalls []Waterfall `json:"waterfalls"` // one for each rate, slowest first
}

// Waterfall is one rate's PER against effective SNR, which is
//
//	e = -Beta·ln(mean of exp(-snr/Beta) over the subcarriers)
//
// A frame of n bytes is lost with probability 1 - exp(-events), where
//
//	ln events = Slope·(1 - e/threshold) + Growth·ln(n/1000)
type Waterfall struct {
	Rate        phy.Rate `json:"rate"`
	Beta        float64  `json:"beta"`
	ThresholdDB float64  `json:"threshold_db"` // per subcarrier
	Slope       float64  `json:"slope"`
	Growth      float64  `json:"growth"`
}

//go:embed predictor.json
var shippedPredictor []byte

// DefaultPredictor returns the calibration of this release's receiver, which
// "bench calibrate" made. It is shared: do not change it.
var DefaultPredictor = sync.OnceValue(func() *Predictor {
	p, err := ReadPredictor(bytes.NewReader(shippedPredictor))
	if err != nil {
		panic(err)
	}
	return p
})

// ReadPredictor reads what Write wrote.
func ReadPredictor(r io.Reader) (*Predictor, error) {
	var p Predictor
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), 1<<20))
	if err != nil {
		return nil, err
	}
	switch err := textfile.ExplainJSON(data, json.Unmarshal(data, &p)); {
	case p.Version > predictorVersion:
		return nil, fmt.Errorf("the calibration has version %d, and this release reads version %d", p.Version, predictorVersion)
	case err != nil:
		return nil, fmt.Errorf("not a calibration file: %w", err)
	case p.Version != predictorVersion || len(p.Waterfalls) != len(phy.Rates()):
		return nil, fmt.Errorf("not a calibration file: it needs a version, and a waterfall for each of the %d rates", len(phy.Rates()))
	}
	for i, w := range p.Waterfalls {
		if w.Rate != phy.Rates()[i] || !w.plausible() {
			return nil, fmt.Errorf("the waterfall for rate %d is out of order or out of range: %+v", phy.Rates()[i], w)
		}
	}
	return &p, nil
}

func (w Waterfall) plausible() bool {
	return w.Beta > 0.01 && w.Beta < 1e4 && math.Abs(w.ThresholdDB) < 60 && w.Slope > 0.1 && w.Slope < 1e3 && w.Growth > -1 && w.Growth < 5
}

// Write writes the calibration as JSON.
func (p *Predictor) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(p)
}

// PER returns the chance that a frame of length bytes is lost. The response may be
// on any subcarriers that span the channel. snrDB is the SNR that a response of
// mean power 1 would give. The rate must be valid.
func (p *Predictor) PER(rate phy.Rate, length int, response []complex128, snrDB float64) float64 {
	w := p.waterfall(rate)
	var room [64]float64
	gains := powerGains(room[:0], response)
	return w.per(w.effective(gains, gains, subcarrierSNR(snrDB)), length)
}

func (p *Predictor) waterfall(rate phy.Rate) Waterfall {
	for _, w := range p.Waterfalls {
		if w.Rate == rate {
			return w
		}
	}
	panic(fmt.Sprintf("link: no rate %d", rate))
}

func powerGains(dst []float64, response []complex128) []float64 {
	for _, h := range response {
		dst = append(dst, cmat.Abs2(h))
	}
	return dst
}

// subcarrierSNR allows for the 12 of 64 bins that hold noise and no signal.
func subcarrierSNR(snrDB float64) float64 { return decibel.Power(snrDB) * 64 / 52 }

// effective returns the effective SNR of subcarriers with these power gains.
// scratch may be gains.
func (w Waterfall) effective(scratch, gains []float64, snr float64) float64 {
	least := floats.Min(gains)
	terms := floats.ScaleTo(scratch[:len(gains)], -snr/w.Beta, gains)
	floats.AddConst(least*snr/w.Beta, terms)
	kernel.ExpEach(terms)
	return least*snr - w.Beta*math.Log(floats.Sum(terms)/float64(len(terms)))
}

func (w Waterfall) events(effective float64, length int) float64 {
	return math.Exp(w.Slope*(1-effective*math.Exp(-w.ThresholdDB*math.Ln10/10)) + w.Growth*math.Log(float64(length)/1000))
}

func (w Waterfall) per(effective float64, length int) float64 {
	return -math.Expm1(-w.events(effective, length))
}

func (w Waterfall) meanPER(snrDB float64, length int, gains [][]float64) (mean float64) {
	snr, scratch := subcarrierSNR(snrDB), make([]float64, len(gains[0]))
	for _, g := range gains {
		mean += w.per(w.effective(scratch, g, snr), length) / float64(len(gains))
	}
	return mean
}

// snrFor returns the SNR, in dB, at which the mean PER falls to per. It is +Inf if
// that takes more than 100 dB.
func (w Waterfall) snrFor(per float64, length int, gains [][]float64) float64 {
	const most = 100
	low, high := -40.0, float64(most)
	for high-low > 0.002 {
		if middle := (low + high) / 2; w.meanPER(middle, length, gains) > per {
			low = middle
		} else {
			high = middle
		}
	}
	if high == most {
		return math.Inf(1)
	}
	return high
}
