// Package speed times the transmitter and the receiver on this machine, and
// says whether it keeps up with a radio.
//
// Speeds are per CPU second, with all threads counted, unless they are said to
// be by the clock. Nothing else may run in the process meanwhile.
package speed

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
)

// realTime is the sample rate of a 20 MHz channel, in MS/s.
const realTime = 20

// The limits of Config.
const (
	minLength = 5 // one byte and the FCS
	minTime   = time.Millisecond
	maxTime   = 10 * time.Second
)

// Config says what to time.
type Config struct {
	Rates  []phy.Rate    // none: all eight
	Length int           // of the PSDU, FCS included
	Time   time.Duration // spent on each figure
	Seed   uint64
}

// Validate returns an error for a setting out of range.
func (c Config) Validate() error {
	for _, r := range c.Rates {
		if _, err := phy.ParseRate(float64(r), 20); err != nil {
			return err
		}
	}
	if c.Length < minLength || c.Length > phy.MaxLength {
		return fmt.Errorf("length %d: it must be %d to %d bytes", c.Length, minLength, phy.MaxLength)
	}
	if c.Time < minTime || c.Time > maxTime {
		return fmt.Errorf("time %v: it must be %v to %v", c.Time, minTime, maxTime)
	}
	return nil
}

// Speed is a rate of samples.
type Speed struct {
	MSps     float64 `json:"msps"`
	RealTime float64 `json:"real_time"` // the multiple of 20 MS/s
}

// Report is what Run measures.
type Report struct {
	CPU    string `json:"cpu"`
	Cores  int    `json:"cores"`
	System string `json:"system"`
	Kernel string `json:"kernel"`
	Length int    `json:"length"`

	Rates       []Stages  `json:"rates"`
	Noise       Speed     `json:"noise"`
	ShortFrames Case      `json:"short_frames"`
	LongFrames  Case      `json:"long_frames"`
	NoisyFrames Case      `json:"noisy_frames"`
	WeakFrames  Case      `json:"weak_frames"`
	ViterbiMbps float64   `json:"viterbi_mbps"`
	Sweep       Sweep     `json:"sweep_frames_per_cpu_s"`
	Scaling     []Scaling `json:"scaling"`
	Latency     Latency   `json:"latency"`
	Verdict     Verdict   `json:"verdict"`
}

// bench holds what the measurements share.
type bench struct {
	Config
	meter
	tx *phy.Transmitter
	rx *phy.Receiver
}

// Run takes the measurements, 14 for each rate and a few more.
func Run(ctx context.Context, c Config) (*Report, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if c.Rates = slices.Compact(slices.Sorted(slices.Values(c.Rates))); len(c.Rates) == 0 {
		c.Rates = phy.Rates()
	}
	tx, err := phy.NewTransmitter(phy.TxConfig{Gap: gap, Seed: c.Seed})
	if err != nil {
		return nil, err
	}
	rx, err := phy.NewReceiver(phy.RxConfig{})
	if err != nil {
		return nil, err
	}
	b := &bench{Config: c, meter: meter{ctx: ctx, budget: c.Time}, tx: tx, rx: rx}
	r := &Report{
		CPU:    cmp.Or(strings.TrimSpace(cpuName()), "unknown CPU"),
		Cores:  runtime.GOMAXPROCS(0),
		System: runtime.GOOS + "/" + runtime.GOARCH + ", " + runtime.Version(),
		Kernel: kernel.Active().String(),
		Length: c.Length,
	}
	for _, rate := range c.Rates {
		r.Rates = append(r.Rates, b.stages(rate))
	}
	top := slices.Max(c.Rates)
	r.Noise, r.ShortFrames, r.LongFrames = b.noise(), b.slowest(ackLength), b.slowest(phy.MaxLength)
	r.WeakFrames, r.NoisyFrames = b.weak(top)
	r.Sweep = Sweep{top, b.sweep(cpuTime, top, "awgn"), b.sweep(cpuTime, top, "tgn-d")}
	r.ViterbiMbps, r.Scaling, r.Latency = b.viterbi(), b.scaling(top), b.latency(top)
	if b.stopped() {
		return nil, b.err
	}
	r.Verdict = judge(r)
	return r, nil
}

// speed times a job that handles that many samples each time it is called.
func (b *bench) speed(now clock, samples int, job func()) Speed {
	msps := b.millions(now, samples, job)
	return Speed{msps, msps / realTime}
}
