package link

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/optimize"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

// Limits on the frames that Calibrate sends at each rate.
const (
	MinCalibrationFrames = 300
	MaxCalibrationFrames = 1_000_000
)

// The links that a calibration takes turns over. The standard models are left
// out, so that they can test it.
var (
	calibrationModels  = []string{"awgn", "exp-25", "exp-50", "exp-75", "exp-100"}
	calibrationLengths = []int{100, 1000, 1000, 2500}
)

// Calibrate fits a Predictor to what becomes of frames through the transmitter,
// fresh draws of exponential channels, and the receiver. Of s it uses Frames, for
// each rate, and the width, the front end, the receiver and the seed.
func Calibrate(ctx context.Context, s Settings) (*Predictor, error) {
	if s.Frames < MinCalibrationFrames || s.Frames > MaxCalibrationFrames {
		return nil, fmt.Errorf("frames: %d is outside %d to %d", s.Frames, MinCalibrationFrames, MaxCalibrationFrames)
	}
	p := &Predictor{Version: predictorVersion, Waterfalls: make([]Waterfall, len(phy.Rates()))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, rate := range phy.Rates() {
		group.Go(func() (err error) {
			p.Waterfalls[i], err = calibrateRate(ctx, s, rate)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return p, nil
}

// probe is a link, with a twin of its fading that tells a frame's channel before
// the frame is sent.
type probe struct {
	trial  *Trial
	fading *channel.Fading
}

// A link loses its frames in its worst draws, whose notches are deeper than most.
// So each frame is sent through the worst of up to outageDraws.
const outageDraws = 16

// worstDraw returns the one of n draws, from first on, that needs the most SNR.
func (p probe) worstDraw(w Waterfall, first, n int64) (index int64, gains []float64) {
	least, scratch := math.Inf(1), make([]float64, 52)
	for i := first; i < first+n; i++ {
		p.fading.Draw(uint64(i))
		response := p.fading.Response(0)
		g := powerGains(nil, response[:])
		if e := w.effective(scratch, g, subcarrierSNR(w.ThresholdDB+5)); e < least {
			index, gains, least = i, g, e
		}
	}
	return index, gains
}

type observation struct {
	gains  []float64
	snr    float64 // per subcarrier
	length int
	failed bool
}

// calibrateRate spends its frames where they tell most: it picks each frame's SNR
// to put it on the waterfall as known so far, and refits as they come.
func calibrateRate(ctx context.Context, s Settings, rate phy.Rate) (Waterfall, error) {
	var probes []probe
	for _, name := range calibrationModels {
		for _, length := range calibrationLengths {
			model, err := channel.Load(name)
			if err != nil {
				return Waterfall{}, err
			}
			s.Model, s.Length, s.IntervalS = model, length, 0
			trial, trialErr := NewTrial(s)
			fading, err := channel.NewFading(model, s.Width, s.Seed)
			if err = cmp.Or(trialErr, err); err != nil {
				return Waterfall{}, err
			}
			probes = append(probes, probe{trial, fading})
		}
	}
	threshold := firstSNR[rate] + 2.5
	w := Waterfall{Rate: rate, Beta: decibel.Power(threshold) / 2, ThresholdDB: threshold, Slope: 12, Growth: 1}
	var source random.Source
	rng := source.Start(s.Seed, streamCalibration, uint64(rate))
	var seen []observation
	for round, upTo := range []int64{max(150, s.Frames/10), max(225, s.Frames/3), s.Frames} {
		for i := int64(len(seen)); i < upTo; i++ {
			if err := ctx.Err(); err != nil {
				return w, err
			}
			p := probes[i%int64(len(probes))]
			index, gains := p.worstDraw(w, i*outageDraws, 1+rng.Int64N(outageDraws))
			o := observation{gains: gains, length: p.trial.settings.Length}
			snrDB := w.snrFor(0.7*math.Pow(0.03, rng.Float64()), o.length, [][]float64{o.gains})
			if round == 0 { // the first guess may be several dB out
				snrDB += 6*rng.Float64() - 3
			}
			o.snr, o.failed = subcarrierSNR(snrDB), p.trial.Run(rate, snrDB, index).Failed()
			seen = append(seen, o)
		}
		var err error
		if w, err = fitWaterfall(w, seen); err != nil {
			return w, err
		}
	}
	for _, v := range []*float64{&w.Beta, &w.ThresholdDB, &w.Slope, &w.Growth} {
		*v = math.Round(*v*1000) / 1000
	}
	return w, nil
}

// fitWaterfall maximises the likelihood of the outcomes.
func fitWaterfall(start Waterfall, seen []observation) (Waterfall, error) {
	lost := 0
	for _, o := range seen {
		if o.failed {
			lost++
		}
	}
	if lost == 0 || lost == len(seen) {
		return start, fmt.Errorf("rate %d: %d of %d frames were lost, so there is no waterfall to fit", start.Rate, lost, len(seen))
	}
	at := func(x []float64) Waterfall {
		return Waterfall{start.Rate, start.Beta * math.Exp(x[0]), start.ThresholdDB + x[1], start.Slope * math.Exp(x[2]), start.Growth + x[3]}
	}
	scratch := make([]float64, len(seen[0].gains))
	cost := func(x []float64) (sum float64) {
		w := at(x)
		if !w.plausible() {
			return math.Inf(1)
		}
		for _, o := range seen {
			// One frame in a thousand may defy the model, so that it cannot bend the fit.
			chance := 0.001 + 0.998*w.per(w.effective(scratch, o.gains, o.snr), o.length)
			if !o.failed {
				chance = 1 - chance
			}
			sum -= math.Log(chance)
		}
		return sum
	}
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-3, Iterations: 30}}
	result, err := optimize.Minimize(optimize.Problem{Func: cost}, make([]float64, 4), settings, &optimize.NelderMead{SimplexSize: 0.3})
	if err != nil {
		return start, fmt.Errorf("rate %d: fitting the waterfall: %w", start.Rate, err)
	}
	return at(result.X), nil
}
