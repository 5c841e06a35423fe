package transmit

import (
	"context"
	"math"

	"github.com/dot11a/dot11a/phy"
)

// Endless is a number of frames or rounds that is never reached.
const Endless = math.MaxInt

// Plan lays a script out in time: a gap, then rounds of frames, each frame with a
// gap after it.
type Plan struct {
	Script
	Rate          phy.Rate
	ScramblerSeed uint8
	Tx            phy.TxConfig
	Rounds        int
	// Period is the number of samples from one round's start to the next, which
	// must be at least roundSamples. 0 sends them back to back.
	Period int64
	// PadLast fills the last round's period too, so that a file can be looped.
	PadLast bool
	// BeforeFrame, if set, is called between the writes of one frame and the next.
	BeforeFrame func()
}

// Totals counts what has been written.
type Totals struct{ Frames, Samples int64 }

// roundSamples returns the length of a round with its gaps, or just over limit
// if it is longer.
func (p Plan) roundSamples(limit int64) int64 {
	var n int64
	if p.Tx.Gap == 0 {
		n++ // the window's tail
	}
	for i := 0; i < p.Frames && n <= limit; i++ {
		n += p.slot(i)
	}
	return n
}

// slot returns the length of frame i and its gap.
func (p Plan) slot(i int) int64 { return int64(p.Rate.Samples(p.Length(i)) + p.Tx.Gap) }

// Send writes the whole transmission to sink, and does not close it.
func (p Plan) Send(ctx context.Context, sink phy.SampleWriter) (Totals, error) {
	tx, err := phy.NewTransmitter(p.Tx)
	if err != nil {
		return Totals{}, err
	}
	out := &timeline{plan: p, sink: sink}
	err = out.pad(ctx, int64(p.Tx.Gap))
	together := p.Rounds
	if p.Period > 0 {
		together = 1
	}
	for round := 0; round < p.Rounds && err == nil; round += together {
		out.next, out.left = out.Samples, int64(together)
		if err = p.run(ctx, tx, round, together, out); err != nil || p.Period == 0 {
			break
		}
		if round+1 < p.Rounds {
			err = out.pad(ctx, int64(p.Tx.Gap)+int64(round+1)*p.Period)
		} else if p.PadLast {
			err = out.pad(ctx, int64(round+1)*p.Period)
		}
	}
	return out.Totals, err
}

// run sends some rounds through the transmitter's pipeline.
func (p Plan) run(ctx context.Context, tx *phy.Transmitter, first, rounds int, sink phy.SampleWriter) error {
	ctx, cancel := context.WithCancel(ctx)
	packets := make(chan phy.Packet, 256)
	go func() {
		defer close(packets)
		for round := range rounds {
			for i := range p.Frames {
				select {
				case packets <- phy.Packet{Rate: p.Rate, PSDU: p.PSDU(first+round, i), ScramblerSeed: p.ScramblerSeed}:
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	err := tx.Run(ctx, packets, sink)
	cancel()
	for range packets {
	}
	return err
}

// timeline follows the samples on their way to the sink, and so knows where each
// frame starts.
type timeline struct {
	Totals
	plan  Plan
	sink  phy.SampleWriter
	next  int64 // the sample at which the next frame starts
	index int   // that frame's number in its round
	left  int64 // rounds still to come before the next padding
	zeros []complex64
}

func (t *timeline) Write(src []complex64) (int, error) {
	start, done := t.Samples, 0
	flush := func(end int) error {
		n, err := t.sink.Write(src[done:end])
		done += n
		t.Samples += int64(n)
		return err
	}
	for t.left > 0 && t.next < start+int64(len(src)) {
		if t.plan.BeforeFrame != nil {
			if err := flush(int(t.next - start)); err != nil {
				return done, err
			}
			t.plan.BeforeFrame()
		}
		t.Frames++
		t.next += t.plan.slot(t.index)
		if t.index++; t.index == t.plan.Frames {
			t.index, t.left = 0, t.left-1
		}
	}
	err := flush(len(src))
	return done, err
}

// pad writes zeros up to a sample of the stream.
func (t *timeline) pad(ctx context.Context, until int64) error {
	if t.zeros == nil {
		t.zeros = make([]complex64, 1<<14)
	}
	for t.Samples < until {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := t.Write(t.zeros[:min(until-t.Samples, int64(len(t.zeros)))]); err != nil {
			return err
		}
	}
	return nil
}
