package phy

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/equalize"
)

// Estimator is a way to estimate the channel.
type Estimator = equalize.Estimator

const (
	// Adaptive smooths the estimate to suit each frame's delay spread and SNR,
	// and refines it with the data.
	Adaptive = equalize.Adaptive
	// LeastSquares takes the mean of the two long training symbols, and keeps it
	// for the whole frame.
	LeastSquares = equalize.LeastSquares
)

// MaxWorkers is the largest RxConfig.Workers.
const MaxWorkers = 256

// usefulWorkers is the number of workers that one synchronizer can keep busy.
const usefulWorkers = 8

// RxConfig sets up a receiver. The zero value is the default.
type RxConfig struct {
	// Width scales Frame.CFOHz. The samples must come at its SampleRate.
	Width Width
	// Workers is the number of frames that Run decodes at once. Zero means one
	// for each core, up to 8. The frames do not depend on it.
	Workers   int
	Estimator Estimator
	// NoRepair turns off the second pass over frames that fail their FCS.
	NoRepair bool
	// Detail fills each frame's Waveform and Points.
	Detail bool
	// Overloaded, if set, is asked before each second pass, by several
	// goroutines at once. If it returns true the pass is skipped, so that a live
	// radio's samples are not lost instead.
	Overloaded func() bool
}

// RxStats counts what a receiver has met since it was made.
type RxStats struct {
	Samples   int64
	Preambles int64
	BadSignal int64 // preambles with no valid SIGNAL field, or no symbols after it
	Shed      int64 // second passes skipped for RxConfig.Overloaded
}

type rxCounters struct{ samples, preambles, badSignal, shed atomic.Int64 }

// Receiver finds and decodes frames. It serves one call of Decode or Run at a
// time.
type Receiver struct {
	config       RxConfig
	counters     rxCounters
	synchronizer synchronizer
	decoder      frameDecoder
}

// NewReceiver returns a receiver, or an error that names the bad setting.
func NewReceiver(config RxConfig) (*Receiver, error) {
	if err := config.Width.Validate(); err != nil {
		return nil, err
	}
	if config.Workers < 0 || config.Workers > MaxWorkers {
		return nil, fmt.Errorf("%d workers: the number must be 1 to %d, or 0 for the default", config.Workers, MaxWorkers)
	}
	if config.Estimator != Adaptive && config.Estimator != LeastSquares {
		return nil, fmt.Errorf("estimator %d: the estimators are Adaptive and LeastSquares", config.Estimator)
	}
	return newReceiver(config), nil
}

func newReceiver(config RxConfig) *Receiver {
	if config.Workers == 0 {
		config.Workers = min(runtime.GOMAXPROCS(0), usefulWorkers)
	}
	r := &Receiver{config: config}
	r.synchronizer.receiver, r.decoder.receiver = r, r
	return r
}

// Stats returns the receiver's counts. It may be called at any time.
func (r *Receiver) Stats() RxStats {
	c := &r.counters
	return RxStats{c.samples.Load(), c.preambles.Load(), c.badSignal.Load(), c.shed.Load()}
}

// Decode returns the frames in a whole stream, in the order in which they
// start. It works on the caller's goroutine, and gives the same frames as Run.
func (r *Receiver) Decode(samples []complex64) []Frame {
	var frames []Frame
	r.counters.samples.Add(int64(len(samples)))
	defer r.synchronizer.reset()
	defer r.decoder.equalizer.Close()
	r.synchronizer.scan(acquire.Stream{Samples: samples, Ended: true}, func(b *burst) {
		frames = r.decoder.decode(frames, b)
	})
	return frames
}

var defaultReceivers = sync.Pool{New: func() any { return newReceiver(RxConfig{}) }}

// Decode returns the frames in samples, as a receiver with the default settings
// finds them. It is safe for concurrent use.
func Decode(samples []complex64) []Frame {
	r := defaultReceivers.Get().(*Receiver)
	defer defaultReceivers.Put(r)
	return r.Decode(samples)
}
