package link

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

// MaxAdaptSeconds is the longest training, and the longest test.
const MaxAdaptSeconds = 3600

// AdaptSettings describes a contest between rate controllers.
type AdaptSettings struct {
	Model  *channel.Model // one continuous fading process; nil means AWGN
	Width  phy.Width
	SNRdB  float64 // the mean over the fading
	Length int     // bytes, with the FCS
	// Controllers run for TrainS seconds unscored, and are scored on the next TestS.
	TrainS, TestS float64
	// Real repeats the test with every frame and acknowledgement sent through the
	// transmitter, the channel and the receiver. Otherwise Predictor decides which
	// frames are lost; nil means DefaultPredictor.
	Real      bool
	Predictor *Predictor
	// Others join the built-in controllers.
	Others []Contender
	Seed   uint64
}

// Contender makes a fresh controller each time that New is called.
type Contender struct {
	Name string
	New  func() Controller
}

// Performance is how one controller did in the test.
type Performance struct {
	Controller  string  `json:"controller"`
	GoodputMbps float64 `json:"goodput_mbps"`
	OfOracle    float64 `json:"of_oracle"`
	Frames      int     `json:"frames"`
	PER         float64 `json:"per"`
	// Uses counts the frames at each rate, slowest first.
	Uses [8]int `json:"frames_by_rate"`
	// Goodputs is the goodput in each of 40 equal parts of the training and the test
	// together. Trace is the test's first frames.
	Goodputs []float64 `json:"-"`
	Trace    []Attempt `json:"-"`
}

// Attempt is one frame of a test.
type Attempt struct {
	TimeS, Mbps, SNRdB float64 // the SNR is the channel's at that time
	Acked              bool
}

// Contest is the performance of the oracle, Q-learning, Minstrel, ARF, the best
// fixed rate and any others, in that order.
type Contest struct {
	Predicted []Performance `json:"predicted"`
	Real      []Performance `json:"real,omitempty"`
}

// Adapt runs each controller on a link that always has a frame to send, over the
// same fading. The oracle knows the channel and takes the rate of the highest
// expected goodput. The fixed rate is the best in hindsight.
func Adapt(ctx context.Context, s AdaptSettings) (*Contest, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s.Predictor, s.Model = cmp.Or(s.Predictor, DefaultPredictor()), s.link().canonical().Model
	var goodputs, needsDB []float64
	for _, rate := range rates {
		goodputs = append(goodputs, 8*float64(s.Length)/airtime(rate, s.Length, s.Width)/1e6)
		needsDB = append(needsDB, s.Predictor.waterfall(rate).snrFor(0.5, s.Length, [][]float64{{1}}))
	}
	entries := []entry{
		{Contender{Name: "oracle"}, true},
		{Contender{"Q-learning", func() Controller { return newQController(goodputs, needsDB, s.Seed) }}, true},
		{Contender{"Minstrel", func() Controller {
			return &minstrel{goodputs: goodputs, rng: new(random.Source).Start(s.Seed, streamSampling, 0)}
		}}, true},
		{Contender{"ARF", func() Controller { return new(arf) }}, true},
	}
	fixed := len(entries)
	for _, rate := range rates {
		name := fmt.Sprintf("fixed %g Mb/s", rate.Mbps(s.Width))
		entries = append(entries, entry{Contender{name, func() Controller { return fixedRate(rate) }}, false})
	}
	for _, other := range s.Others {
		entries = append(entries, entry{other, true})
	}
	predicted, err := play(ctx, s, entries, false)
	if err != nil {
		return nil, err
	}
	for i := fixed; i < fixed+len(rates); i++ {
		if predicted[i].GoodputMbps > predicted[fixed].GoodputMbps {
			predicted[fixed], entries[fixed] = predicted[i], entries[i]
		}
	}
	c := &Contest{Predicted: againstOracle(slices.Delete(predicted, fixed+1, fixed+len(rates)))}
	if !s.Real {
		return c, nil
	}
	entries = slices.Delete(entries, fixed+1, fixed+len(rates))
	entries[0].trains = false
	c.Real = make([]Performance, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range entries {
		group.Go(func() error {
			one, err := play(ctx, s, entries[i:i+1], true)
			copy(c.Real[i:], one)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	againstOracle(c.Real)
	return c, nil
}

// Validate returns an error that names the first setting that is wrong.
func (s AdaptSettings) Validate() error {
	if !(s.TrainS >= 0 && s.TrainS <= MaxAdaptSeconds) {
		return fmt.Errorf("train: %g s is outside 0 to %d", s.TrainS, MaxAdaptSeconds)
	}
	if !(s.TestS >= 0.05 && s.TestS <= MaxAdaptSeconds) {
		return fmt.Errorf("duration: %g s is outside 0.05 to %d", s.TestS, MaxAdaptSeconds)
	}
	return s.link().Validate()
}

// link has a frame index for each microsecond of the fading.
func (s AdaptSettings) link() Settings {
	return Settings{SNRs: []float64{s.SNRdB}, Length: s.Length, Width: s.Width, Model: s.Model, IntervalS: 1e-6, Frames: 1, Seed: s.Seed}
}

func againstOracle(all []Performance) []Performance {
	for i := range all {
		if all[0].GoodputMbps > 0 {
			all[i].OfOracle = all[i].GoodputMbps / all[0].GoodputMbps
		}
	}
	return all
}
