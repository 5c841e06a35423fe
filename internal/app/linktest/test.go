package linktest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// Test is a link test, or one half of one.
type Test struct {
	Tx, Rx  string // endpoints; one may be empty
	TxPort  radio.Port
	RxFlags radio.RxFlags
	Tuning  sdr.Tuning
	Plan    Plan // the sender's
	Seed    uint64

	// Answers is where a sender without a receiver reads the operator's leave for
	// each rise in gain. With nil it rises unasked.
	Answers io.Reader
	Log     io.Writer
}

// Run runs the test. The result is nil for a sender alone. After an error it
// holds the points that were finished, if there are any.
func (t Test) Run(ctx context.Context) (*Result, error) {
	tx, errTx := radio.TxFlags{Port: t.TxPort}.Config(t.Tuning)
	rx, errRx := t.RxFlags.Config(t.Tuning)
	if err := cmp.Or(errTx, errRx, t.check()); err != nil {
		return nil, err
	}
	var s *sender
	if t.Tx != "" {
		device, err := radio.Open(t.Tx)
		if err != nil {
			return nil, fmt.Errorf("--tx: %w", err)
		}
		defer device.Close()
		s = &sender{script: newScript(t.Plan, t.Seed), device: device, config: tx, log: t.Log}
	}
	if t.Rx == "" {
		return nil, s.run(ctx, newOperator(t.Answers, t.Log))
	}
	return t.receive(ctx, rx, s)
}

func (t Test) check() error {
	for _, endpoint := range []string{t.Tx, t.Rx} {
		if _, err := radio.Serial(endpoint); endpoint != "" && err != nil {
			return err
		}
	}
	switch rate := t.Tuning.SampleRate; {
	case t.Tx == "" && t.Rx == "":
		return cli.Usagef("name a radio with --tx or --rx, or one with each")
	case strings.EqualFold(t.Tx, t.Rx):
		return cli.Usagef("--tx and --rx need a radio each, named as hackrf:SERIAL: a HackRF is half duplex")
	case rate != 0 && rate != t.Tuning.Width.SampleRate():
		return cli.Usagef("a link test runs at the channel's own sample rate: leave out --sample-rate")
	}
	return nil
}

// receive runs the receiver, and the sender too unless that is nil.
func (t Test) receive(ctx context.Context, config hackrf.RxConfig, s *sender) (*Result, error) {
	device, err := radio.Open(t.Rx)
	if err != nil {
		return nil, fmt.Errorf("--rx: %w", err)
	}
	defer device.Close()
	config.Settling, config.Headroom = true, true
	source, err := device.Receive(config)
	if err != nil {
		return nil, fmt.Errorf("--rx: %w", err)
	}
	defer source.Close()

	l := &listener{source: source, width: t.Tuning.Width, seed: t.Seed, alone: s == nil, log: t.Log}
	if l.alone {
		fmt.Fprintln(t.Log, "listening: start the sender, with the same frequency and --seed")
		err = l.run(ctx)
	} else {
		l.tally = newTally(t.Plan, t.Seed)
		err = runBoth(ctx, s, l)
	}

	var points []Point
	if l.tally != nil {
		l.account()
		points = l.tally.result(t.Tuning.Width)
	}
	if points == nil {
		why := "no frame of the test was heard: check the cable, the frequency and the seed, or list higher TX gains"
		if l.clipped {
			why = "no frame of the test was heard, and the receiver clipped: add attenuation"
		}
		return nil, errors.Join(err, errors.New(why))
	}
	return &Result{
		Version: formatVersion, FreqHz: t.Tuning.Frequency, WidthMHz: t.Tuning.Width.SampleRate() / 1e6,
		Length: l.tally.Length, Seed: t.Seed, RxGainDB: source.SegmentAt(l.read.Load()).GainDB,
		Clipped: l.clipped, Skipped: l.tally.Gains[(l.tally.done()+len(l.tally.Rates)-1)/len(l.tally.Rates):], Points: points,
	}, err
}

// runBoth stops the sender if the receiver fails.
func runBoth(ctx context.Context, s *sender, l *listener) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.run(ctx) })
	group.Go(func() error {
		defer l.ended.Store(true)
		if err := s.run(ctx, l); err != nil {
			return err
		}
		return l.catchUp(ctx)
	})
	err := group.Wait()
	if err == nil {
		l.tally.skipTo(int64(s.done) * int64(s.Frames))
	}
	return err
}

// operator is the overseer of a sender that cannot see its receiver.
type operator struct {
	answers *bufio.Scanner // nil: always go on
	log     io.Writer
}

func newOperator(answers io.Reader, log io.Writer) operator {
	if answers == nil {
		return operator{}
	}
	return operator{bufio.NewScanner(answers), log}
}

func (operator) warm(context.Context) (bool, error) { return false, nil }
func (operator) begin()                             {}

func (o operator) mayRise(ctx context.Context, next int) (bool, error) {
	if o.answers == nil {
		return true, nil
	}
	fmt.Fprintf(o.log, "Raise the TX gain to %d dB? Say no if the receiver has reported clipping. [y/N] ", next)
	answer := make(chan string, 1)
	go func() {
		o.answers.Scan()
		answer <- strings.ToLower(strings.TrimSpace(o.answers.Text()))
	}()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case a := <-answer:
		if a != "y" && a != "yes" {
			fmt.Fprintf(o.log, "\nstopping short of %d dB; --yes rises without asking\n", next)
			return false, nil
		}
		return true, nil
	}
}
