// Package transmit is the tx command: it chooses the frames, lays them out in
// time, and sends them to an endpoint.
package transmit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/air"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/internal/app/transfer"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

const (
	defaultLength  = 1000
	beaconInterval = 102400 * time.Microsecond
	// filterGap is a gap that covers all that the channel and the resampler hold
	// back, so that a radio gets each frame in one piece.
	filterGap = 320
)

// Options is the flags of tx.
type Options struct {
	Rate   *float64 `placeholder:"MBPS" help:"6, 9, 12, 18, 24, 36, 48 or 54; half that at --width 10, a quarter at 5. Default: the lowest."`
	PSDU   string   `name:"psdu" xor:"what" placeholder:"HEXFILE" help:"Send each line of this file, in hex, verbatim."`
	Data   string   `xor:"what" placeholder:"FILE" help:"Send a file in numbered data frames, for rx --data."`
	Frames *int     `xor:"what" placeholder:"N" help:"Send N frames of random data. Default: one, except on a radio."`
	Beacon *string  `xor:"what" placeholder:"SSID" help:"Send a beacon."`
	Length *int     `placeholder:"BYTES" help:"Frame length for --frames and --data, FCS included (default 1000)."`

	Gap           int           `default:"320" placeholder:"SAMPLES" help:"Silence before and after each frame, at the channel's rate (default ${default})."`
	Repeat        *int          `placeholder:"N" help:"Send it all N times; 0 is until Ctrl-C."`
	Interval      time.Duration `placeholder:"T" help:"Time from one repeat's start to the next, such as 100ms."`
	ScramblerSeed *int          `placeholder:"1..127" help:"The scrambler's first state. Default: it changes from frame to frame."`
	Level         *float64      `placeholder:"DBFS" help:"Mean frame power (default -12, and lower where noise or fading would clip)."`
	Seed          uint64        `default:"1" placeholder:"N" help:"Seed of all that is random (default ${default})."`

	endpoint.OutputFlags `embed:""`

	SNR *float64  `name:"snr" group:"Channel" placeholder:"DB" help:"Add noise: frame power over noise power in the channel's width."`
	Air air.Flags `embed:""`
}

// Result is what was sent.
type Result struct {
	Frames     int64   `json:"frames"`
	RateMbps   float64 `json:"rate_mbps"`
	Seconds    float64 `json:"seconds"`
	SampleRate float64 `json:"sample_rate"`
	LevelDBFS  float64 `json:"level_dbfs"`
	Output     string  `json:"output"`
}

// Run transmits. Ctrl-C is the normal end of --repeat 0, and otherwise an error
// that leaves no file.
func (o Options) Run(ctx context.Context) (Result, error) {
	var plan Plan
	if err := cli.Interruptible(ctx, func() (err error) {
		plan, err = o.plan() // which may wait for standard input
		return err
	}); err != nil {
		return Result{}, err
	}
	link, err := o.channel()
	if err != nil {
		return Result{}, err
	}
	endless := plan.Rounds == Endless
	out, err := o.Open(ctx, []string{o.PSDU, o.Data, o.Air.Channel}, endless)
	if err != nil {
		return Result{}, err
	}
	defer out.Abort()
	plan.Tx.LevelDBFS, plan.PadLast = o.level(out), out.Recording != nil
	filters := []sdr.Filter{out.Resampler}
	if link != nil {
		link.SignalDBFS = &plan.Tx.LevelDBFS
		simulator, err := channel.New(*link)
		if err != nil {
			return Result{}, cli.Usage(err)
		}
		filters, plan.BeforeFrame = append(filters, simulator), Redraw(simulator, o.Air)
		// The resampler's filter would remove what an amplifier spreads beyond the channel.
		if o.amplifierOnly() {
			slices.Reverse(filters)
		}
	}
	sink := out.Sink
	for _, f := range filters {
		if f != nil {
			sink = sdr.Filtered(sink, f)
		}
	}

	totals, err := plan.Send(ctx, sink)
	result := Result{totals.Frames, plan.Rate.Mbps(o.Width), float64(totals.Samples) / o.Width.SampleRate(), out.SampleRate, plan.Tx.LevelDBFS, o.Output}
	if endless && errors.Is(err, context.Canceled) {
		if out.Recording == nil {
			return result, nil
		}
		result.Output, _ = out.Recording.StepAside()
	} else if err != nil {
		return result, err
	}
	return result, sink.Close()
}

// Redraw returns the Plan.BeforeFrame that gives each frame its own fading, or nil
// if the flags ask for none.
func Redraw(s *channel.Simulator, f air.Flags) func() {
	if f.Continuous || !fades(f) {
		return nil
	}
	return s.Redraw
}

func fades(f air.Flags) bool { return f.Channel != "" && !strings.EqualFold(f.Channel, "awgn") }

func (o Options) amplifierOnly() bool {
	rest := o.Air
	rest.Backoff, rest.Smoothness = nil, nil
	return o.SNR == nil && !rest.Given()
}

// channel returns nil if the samples go out as they are.
func (o Options) channel() (*channel.Config, error) {
	if o.SNR == nil && !o.Air.Given() {
		return nil, nil
	}
	if o.SNR != nil {
		if err := CheckSNR(*o.SNR); err != nil {
			return nil, err
		}
	}
	c, err := o.Air.Config(o.Width)
	c.SNRdB, c.Seed = o.SNR, o.Seed
	if t, _ := o.Tuning(); c.FrontEnd.CarrierHz == 0 {
		c.FrontEnd.CarrierHz = t.Frequency
	}
	return &c, err
}

// CheckSNR returns a usage error for an --snr out of range.
func CheckSNR(dB float64) error {
	if !(dB >= -100 && dB <= 300) {
		return cli.Usagef("--snr %g: it must be -100 to 300 dB", dB)
	}
	return nil
}

// level leaves room under an integer format's full scale for noise and fading.
func (o Options) level(out *endpoint.Output) float64 {
	const fadingRoom = 8 // dB
	if o.Level != nil {
		return *o.Level
	}
	level := phy.DefaultLevel
	if out.Recording != nil && strings.HasPrefix(out.Recording.Datatype(), "cf") {
		return level
	}
	if fades(o.Air) {
		level -= fadingRoom
	}
	if o.SNR != nil {
		level -= math.Round(decibel.Of(1 + decibel.Power(-*o.SNR)))
	}
	return level
}

func (o Options) plan() (p Plan, err error) {
	if _, err := o.Tuning(); err != nil {
		return p, err
	}
	p = Plan{Rate: phy.Rate6, Rounds: 1, Tx: phy.TxConfig{Gap: o.Gap, Seed: o.Seed}}
	if o.Rate != nil {
		if p.Rate, err = phy.ParseRate(*o.Rate, o.Width); err != nil {
			return p, cli.Usage(err)
		}
	}
	if o.Repeat != nil {
		p.Rounds = cmp.Or(*o.Repeat, Endless)
	}
	if o.ScramblerSeed != nil {
		p.ScramblerSeed = uint8(*o.ScramblerSeed)
	}
	toRadio := radio.Is(o.Output)
	filtered := o.SNR != nil || o.Air.Given() || float64(o.SampleRate) > o.Width.SampleRate()
	switch _, err := phy.NewTransmitter(p.Tx); {
	case err != nil:
		return p, cli.Usage(err)
	case o.Level != nil && !(*o.Level < 0 && *o.Level >= -200):
		return p, cli.Usagef("--level %g: it must be below 0 dBFS, and -200 or more", *o.Level)
	case o.ScramblerSeed != nil && (*o.ScramblerSeed < 1 || *o.ScramblerSeed > 127):
		return p, cli.Usagef("--scrambler-seed %d: it must be 1 to 127", *o.ScramblerSeed)
	case p.Rounds < 0 || o.Interval < 0:
		return p, cli.Usagef("--repeat and --interval cannot be negative")
	case o.Interval > 0 && o.Repeat == nil:
		return p, cli.Usagef("--interval is the time between repeats: pass --repeat N too, or --repeat 0 to go on until Ctrl-C")
	case toRadio && filtered && o.Gap < filterGap:
		return p, cli.Usagef("on a radio, oversampling and a simulated channel need --gap %d or more", filterGap)
	}
	// Beacons back to back would jam a real channel.
	if o.Beacon != nil && toRadio {
		o.Interval = cmp.Or(o.Interval, beaconInterval)
	}
	if p.Script, err = o.script(); err != nil {
		return p, err
	}
	p.Period = int64(math.Ceil(float64(o.Interval) * (o.Width.SampleRate() / 1e6) / 1e3))
	if p.Period > 0 && p.roundSamples(p.Period) > p.Period {
		return p, cli.Usagef("--interval %v is shorter than the frames and gaps that it repeats", o.Interval)
	}
	return p, nil
}

func (o Options) script() (Script, error) {
	length := *cmp.Or(o.Length, new(defaultLength))
	switch {
	case o.Length != nil && (o.PSDU != "" || o.Beacon != nil):
		return Script{}, cli.Usagef("--length goes with --frames or --data")
	case o.Frames != nil:
		return CheckedRandom(*o.Frames, length, o.Seed)
	case o.Beacon != nil:
		b := mac.Beacon{SSID: *o.Beacon, Width: o.Width, Interval: o.Interval}
		return beacons(b), cli.Usage(b.Validate())
	case o.PSDU != "":
		psdus, err := readFile(o.PSDU, readHex)
		return listed(psdus), err
	case o.Data != "":
		return fileScript(o.Data, length)
	case !radio.Is(o.Output):
		return CheckedRandom(1, length, o.Seed)
	}
	return Script{}, cli.Usagef("say what to send on the air: --frames N, --psdu HEXFILE, --data FILE or --beacon SSID")
}

// CheckedRandom returns seeded random frames for the values of --frames and --length.
func CheckedRandom(frames, length int, seed uint64) (Script, error) {
	switch {
	case frames < 1:
		return Script{}, cli.Usagef("--frames %d: it must be 1 or more", frames)
	case length < 1 || length > phy.MaxLength:
		return Script{}, cli.Usagef("--length %d: it must be 1 to %d", length, phy.MaxLength)
	}
	return randomFrames(frames, length, seed), nil
}

func fileScript(name string, length int) (Script, error) {
	if err := transfer.CheckLength(length); err != nil {
		return Script{}, cli.Usagef("--length: %w", err)
	}
	s, err := readFile(name, func(r io.Reader) (*transfer.Sender, error) { return transfer.NewSender(r, length) })
	if err != nil {
		return Script{}, err
	}
	return Script{s.Frames(), s.Length, func(_, i int) []byte { return s.Frame(i) }}, nil
}

// readFile reads a file, or standard input for "-", and names it in an error.
func readFile[T any](name string, read func(io.Reader) (T, error)) (result T, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return result, err
		}
		defer file.Close()
	}
	if result, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return result, err
}
