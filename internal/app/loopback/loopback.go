// Package loopback is the loopback command: both pipelines, joined by the
// simulated radio.
package loopback

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/air"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/live"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/transmit"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

const (
	defaultFrames  = 5000
	defaultCrystal = 20.0 // ppm
	gap            = 320  // samples
)

// Options is the flags of loopback.
type Options struct {
	Rate   *float64  `placeholder:"MBPS" help:"6, 9, 12, 18, 24, 36, 48 or 54; half that at --width 10, a quarter at 5. Default: the highest."`
	Length int       `default:"1000" placeholder:"BYTES" help:"Frame length, FCS included (default ${default})."`
	Frames *int      `placeholder:"N" help:"Frames to send. Default: 5000, or until Ctrl-C with --http."`
	Width  phy.Width `default:"20" placeholder:"MHZ" help:"Channel width: 20, or 10 or 5 for 802.11p (default ${default})."`
	Seed   uint64    `default:"1" placeholder:"N" help:"Seed of all that is random (default ${default})."`
	HTTP   string    `name:"http" placeholder:"ADDR" help:"Serve a live page, such as at 127.0.0.1:8080, until Ctrl-C."`

	SNR float64   `name:"snr" default:"30" group:"Channel" placeholder:"DB" help:"Frame power over noise power in the channel's width (default ${default})."`
	Air air.Flags `embed:""`

	endpoint.ReceiverFlags `embed:""`
}

// Result is how the link did.
type Result struct {
	Sent     int64   `json:"sent"`
	Received int64   `json:"received"` // byte for byte as sent
	Repaired int64   `json:"repaired"`
	RateMbps float64 `json:"rate_mbps"`
	Length   int     `json:"length"`
	Channel  string  `json:"channel"`
	// The offsets that the channel applied.
	CFOHz    float64 `json:"cfo_hz"`
	ClockPPM float64 `json:"clock_ppm"`
	// The receiver's estimates, averaged in dB over the frames that it found; nil if
	// it found none.
	SNRdB *float64 `json:"snr_db"`
	EVMdB *float64 `json:"evm_db"`

	Samples  int64   `json:"samples"`
	Seconds  float64 `json:"seconds"`   // by the clock, for both pipelines and the channel
	RealTime float64 `json:"real_time"` // air time over Seconds
	Kernel   string  `json:"kernel"`
}

// Run runs the link, and calls report at its end or at Ctrl-C.
func (o Options) Run(ctx context.Context, log io.Writer, report func(Result) error) error {
	l, err := o.link()
	if err != nil {
		return err
	}
	if o.HTTP != "" {
		if l.page, err = endpoint.ServePage(o.HTTP, live.Config{Source: "loopback", Width: o.Width}, log); err != nil {
			return err
		}
		defer l.page.Close()
	}
	began := time.Now()
	if err := l.run(ctx); err != nil {
		return err
	}
	r, offsets := l.result, l.simulator.Offsets()
	r.RateMbps, r.Length, r.Channel = l.plan.Rate.Mbps(o.Width), o.Length, cmp.Or(o.Air.Channel, "awgn")
	r.CFOHz, r.ClockPPM, r.Kernel = offsets.CFOHz, offsets.ClockPPM, kernel.Active().String()
	r.Seconds = max(time.Since(began), time.Microsecond).Seconds()
	r.RealTime = float64(r.Samples) / o.Width.SampleRate() / r.Seconds
	if l.found > 0 {
		r.SNRdB, r.EVMdB = new(l.snr/l.found), new(l.evm/l.found)
	}
	if err := report(r); err != nil || l.plan.Frames == transmit.Endless {
		return err
	}
	if r.Sent < int64(l.plan.Frames) {
		return ctx.Err()
	}
	if l.page != nil {
		endpoint.Linger(ctx, log)
	}
	return nil
}

type link struct {
	width     phy.Width
	plan      transmit.Plan
	simulator *channel.Simulator
	receiver  *phy.Receiver
	page      *live.Server

	result          Result
	found, snr, evm float64
}

func (o Options) link() (*link, error) {
	l := &link{width: o.Width, plan: transmit.Plan{Rate: phy.Rate54, Rounds: 1, Tx: phy.TxConfig{Gap: gap, Seed: o.Seed}}}
	err := cmp.Or(cli.Usage(o.Width.Validate()), transmit.CheckSNR(o.SNR))
	if err == nil && o.Rate != nil {
		l.plan.Rate, err = phy.ParseRate(*o.Rate, o.Width)
	}
	if err != nil {
		return nil, cli.Usage(err)
	}
	frames := defaultFrames
	if o.HTTP != "" {
		frames = transmit.Endless
	}
	if l.plan.Script, err = transmit.CheckedRandom(*cmp.Or(o.Frames, &frames), o.Length, o.Seed); err != nil {
		return nil, err
	}
	if a := &o.Air; a.CrystalPPM == nil && a.CFO == nil && a.ClockPPM == nil && a.FrontEnd != "hackrf" {
		a.CrystalPPM = new(defaultCrystal)
		if o.Width == 5 {
			*a.CrystalPPM /= 2 // as the standard's tolerance is
		}
	}
	config, err := o.Air.Config(o.Width)
	if err != nil {
		return nil, err
	}
	config.SNRdB, config.Seed = &o.SNR, o.Seed
	if l.simulator, err = channel.New(config); err != nil {
		return nil, err
	}
	l.plan.BeforeFrame = transmit.Redraw(l.simulator, o.Air)
	rx, err := o.Config(o.Width)
	if err != nil {
		return nil, err
	}
	rx.Detail = o.HTTP != ""
	l.receiver, err = phy.NewReceiver(rx)
	return l, err
}

// run stops only the transmitter when ctx ends, so that each frame sent has its
// chance.
func (l *link) run(ctx context.Context) error {
	sink, source := sdr.Simulate(l.simulator, l.width.SampleRate())
	var heard phy.SampleReader = source
	if l.page != nil {
		heard = l.page.Watch(source)
	}
	frames, clockPPM := make(chan phy.Frame, 256), l.simulator.Offsets().ClockPPM
	var sent transmit.Totals
	var group errgroup.Group
	group.Go(func() (err error) {
		if sent, err = l.plan.Send(ctx, sink); errors.Is(err, context.Canceled) {
			err = nil
		}
		return errors.Join(err, sink.Close())
	})
	group.Go(func() error {
		defer source.Close()
		return l.receiver.Run(context.WithoutCancel(ctx), heard, frames)
	})
	l.check(frames, clockPPM)
	err := group.Wait()
	l.result.Sent, l.result.Samples = sent.Frames, sent.Samples
	return err
}

// check compares each frame with the one that was sent at its time.
func (l *link) check(frames <-chan phy.Frame, clockPPM float64) {
	slot := float64(l.plan.Rate.Samples(l.plan.Length(0)) + gap)
	last := -1
	// anchor is the sample at which frame last began.
	anchor := gap - slot
	for f := range frames {
		l.found, l.snr, l.evm = l.found+1, l.snr+f.SNRdB, l.evm+f.EVMdB
		i := last + int(math.Round((float64(f.Sample)-anchor)*(1+clockPPM/1e6)/slot))
		summary := ""
		if i > last && bytes.Equal(f.PSDU, l.plan.PSDU(0, i)) {
			last, anchor = i, float64(f.Sample)
			l.result.Received++
			if f.Repaired {
				l.result.Repaired++
			}
			if header, ok := mac.Parse(f.PSDU); ok && l.page != nil {
				summary = header.String()
			}
		}
		if l.page != nil {
			l.page.Frame(&f, summary)
		}
	}
}
