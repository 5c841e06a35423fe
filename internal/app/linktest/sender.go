package linktest

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

const (
	gap = 320 // samples between frames: a SIFS
	// A round of notices at the lowest gain lets the receiver settle its own.
	// Each takes 0.1 s at 20 MHz.
	warmUpRounds, warmUpNotices = 4, 600
	// noticeRepeats is how often any other notice is sent.
	noticeRepeats = 10
)

// An overseer knows how the receiver is faring.
type overseer interface {
	// warm is asked after each round of warm-up whether that was enough.
	warm(ctx context.Context) (bool, error)
	// begin is told that the frames are about to start.
	begin()
	// mayRise is asked after the frames at a gain whether to go on to the next.
	mayRise(ctx context.Context, next int) (bool, error)
}

// sender is the transmitting half.
type sender struct {
	*script
	device *hackrf.Device
	config hackrf.TxConfig
	log    io.Writer
	done   int // points sent
}

func (s *sender) run(ctx context.Context, o overseer) error {
	for warm, round := false, 0; !warm && round < warmUpRounds; round++ {
		err := s.transmit(ctx, s.Gains[0], func(b *burst) { b.repeat(s.notice(false), warmUpNotices, 4*gap) })
		if err == nil {
			warm, err = o.warm(ctx)
		}
		if err != nil {
			return err
		}
	}
	o.begin()
	for i, gain := range s.Gains {
		fmt.Fprintf(s.log, "TX gain %d dB: sending %d frames\n", gain, len(s.Rates)*s.Frames)
		if err := s.transmit(ctx, gain, s.sendPoints); err != nil {
			return err
		}
		s.done += len(s.Rates)
		if i+1 == len(s.Gains) {
			break
		}
		if rise, err := o.mayRise(ctx, s.Gains[i+1]); err != nil {
			return err
		} else if !rise {
			return s.transmit(ctx, s.Gains[0], func(b *burst) { b.repeat(s.notice(true), noticeRepeats, gap) })
		}
	}
	return nil
}

func (s *sender) notice(last bool) notice { return notice{s.Plan, s.key, s.done, last} }

// sendPoints sends each rate's frames, with notices before and after.
func (s *sender) sendPoints(b *burst) {
	n := s.notice(false)
	b.repeat(n, noticeRepeats, gap)
	for range s.Rates {
		for i := 0; i < s.Frames && b.err == nil; i++ {
			b.send(s.packet(int64(n.done)*int64(s.Frames)+int64(i)), 0)
		}
		n.done++
		b.repeat(n, noticeRepeats, gap)
	}
}

// A burst is the transmitter from a start to a stop. It keeps its first error.
type burst struct {
	tx      *phy.Transmitter
	sink    *hackrf.Sink
	samples []complex64
	err     error
}

// send sends a frame after some further silence.
func (b *burst) send(p phy.Packet, silence int) {
	if b.err == nil {
		b.samples, b.err = b.tx.Append(append(b.samples[:0], make([]complex64, silence)...), p)
	}
	if b.err == nil {
		_, b.err = b.sink.Write(b.samples)
	}
}

func (b *burst) repeat(n notice, times, silence int) {
	p := n.packet()
	for range times {
		b.send(p, silence)
	}
}

// transmit returns when all that fill has sent is on the air, and the radio off.
func (s *sender) transmit(ctx context.Context, gain int, fill func(*burst)) error {
	tx, err := phy.NewTransmitter(phy.TxConfig{Gap: gap, Seed: s.seed + uint64(s.done)})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	config := s.config
	config.Gain = gain
	sink, err := s.device.Transmit(config)
	if err != nil {
		return err
	}
	defer sink.Abort()
	defer context.AfterFunc(ctx, sink.Abort)()
	b := burst{tx: tx, sink: sink}
	if fill(&b); b.err == nil {
		b.err = sink.Close()
	}
	if b.err != nil {
		return cmp.Or(ctx.Err(), b.err)
	}
	return nil
}
