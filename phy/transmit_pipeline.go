package phy

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/dot11a/dot11a/phy/coding"
)

const (
	// txBlock is the number of samples at which the second stage writes: few
	// enough to stay in the cache.
	txBlock = 1 << 14
	// txBatchSamples is the air time at which the first stage hands over a batch:
	// enough to make the cost of waking a goroutine small.
	txBatchSamples = 1 << 18
	// txBatches is the number of batches in flight.
	txBatches = 3
)

// txBatch is coded frames on their way from the first stage to the second.
type txBatch struct {
	labels []coding.Labels
	frames []txFrame
}

// txFrame is a frame whose symbols end at labels[end].
type txFrame struct {
	rate Rate
	end  int
}

// Run sends packets to sink until the channel is closed, with the coding and the
// modulation in a goroutine each. It writes the samples that Append and Flush
// would give, never holds a frame back to wait for another, and never splits a
// frame over two writes. A PSDU must not change once it is on the channel.
//
// Run returns ctx's error if it is cancelled, sink's if a write fails, and an
// invalid packet's after sending those before it. It then stops reading packets,
// so a sender should also watch a context that ends when Run returns.
func (t *Transmitter) Run(ctx context.Context, packets <-chan Packet, sink SampleWriter) error {
	free, coded := make(chan *txBatch, txBatches), make(chan *txBatch, txBatches)
	for range txBatches {
		free <- new(txBatch)
	}
	var invalid error
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(coded)
		invalid = t.coder.run(running, packets, free, coded)
		return nil
	})
	group.Go(func() error { return t.modulateBatches(running, coded, free, sink) })
	if err := group.Wait(); err != nil {
		t.modulator.Tail()
		return err
	}
	return invalid
}

// run codes packets into batches until they end, one is invalid or ctx is done.
func (c *frameCoder) run(ctx context.Context, packets <-chan Packet, free <-chan *txBatch, coded chan<- *txBatch) error {
	for {
		select {
		case b := <-free:
			more, err := c.fill(ctx, b, packets)
			coded <- b
			if !more {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// fill waits for one packet, then adds those that are ready.
func (c *frameCoder) fill(ctx context.Context, b *txBatch, packets <-chan Packet) (more bool, err error) {
	b.labels, b.frames = b.labels[:0], b.frames[:0]
	var p Packet
	select {
	case p, more = <-packets:
	case <-ctx.Done():
	}
	for samples := 0; more; {
		if err := p.Validate(); err != nil {
			return false, err
		}
		b.labels = c.encode(b.labels, p)
		b.frames = append(b.frames, txFrame{p.Rate, len(b.labels)})
		if samples += p.Rate.Samples(len(p.PSDU)); samples >= txBatchSamples {
			break
		}
		select {
		case p, more = <-packets:
		default:
			return true, nil
		}
	}
	return more, nil
}

// modulateBatches writes the frames of each batch, and returns it to free.
func (t *Transmitter) modulateBatches(ctx context.Context, coded <-chan *txBatch, free chan<- *txBatch, sink SampleWriter) error {
	var block []complex64
	started := false
	for b := range coded {
		start := 0
		for i, f := range b.frames {
			gap := min(t.gap, txBlock)
			block = t.modulate(block, b.labels[start:f.end], f.rate, gap)
			start, started = f.end, true
			if len(block) < txBlock && i < len(b.frames)-1 {
				continue
			}
			if err := writeBlock(ctx, sink, block); err != nil {
				return err
			}
			// A long gap goes out a block at a time.
			for left := t.gap - gap; left > 0; left -= txBlock {
				clear(block[:txBlock])
				if err := writeBlock(ctx, sink, block[:min(left, txBlock)]); err != nil {
					return err
				}
			}
			block = block[:0]
		}
		free <- b
	}
	if started {
		block = t.Flush(block)
	}
	return writeBlock(ctx, sink, block)
}

// writeBlock writes a block that is not empty, unless ctx is done.
func writeBlock(ctx context.Context, sink SampleWriter, block []complex64) error {
	if err := ctx.Err(); err != nil || len(block) == 0 {
		return err
	}
	n, err := sink.Write(block)
	if err == nil && n < len(block) {
		return io.ErrShortWrite
	}
	return err
}
