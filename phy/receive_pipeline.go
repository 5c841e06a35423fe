package phy

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"
)

// rxBatch is the bursts that one read completed.
type rxBatch struct {
	bursts  []burst
	frames  []Frame
	decoded chan struct{} // holds a token once frames is complete
	// spent is an array of samples that no batch after this one reads.
	spent []complex64
}

// rxPipeline is the channels between Run's goroutines. Each of the first three
// has room for every batch.
type rxPipeline struct {
	free, work, ordered chan *rxBatch
	arrays              chan []complex64
}

// Run decodes src until it ends, and sends the frames in the order in which
// they start. The synchronizer, the workers and the sender are goroutines
// joined by bounded channels, so a slow consumer slows the reading, and memory
// stays bounded. A frame does not wait for samples beyond its end.
//
// Run closes frames and returns nil at io.EOF, src's error after the frames
// that came before it, or ctx's error. No goroutine outlives it. It cannot
// interrupt a Read, so a source that may block must itself watch ctx.
func (r *Receiver) Run(ctx context.Context, src SampleReader, frames chan<- Frame) error {
	defer close(frames)
	batches, arrays := 4*r.config.Workers+4, 3+r.config.Workers/2
	p := rxPipeline{
		free: make(chan *rxBatch, batches), work: make(chan *rxBatch, batches), ordered: make(chan *rxBatch, batches),
		arrays: make(chan []complex64, arrays),
	}
	for range batches {
		p.free <- &rxBatch{decoded: make(chan struct{}, 1)}
	}
	for range arrays - 1 {
		p.arrays <- nil
	}

	var group errgroup.Group
	for range r.config.Workers {
		group.Go(func() error {
			p.decode(ctx, &frameDecoder{receiver: r})
			return nil
		})
	}
	group.Go(func() error { return p.deliver(ctx, frames) })
	err := p.synchronize(ctx, r, src)
	close(p.work)
	close(p.ordered)
	if cancelled := group.Wait(); cancelled != nil {
		return cancelled
	}
	return err
}

// await returns the next value of c, or ctx's error.
func await[T *rxBatch | []complex64](ctx context.Context, c <-chan T) (T, error) {
	select {
	case v := <-c:
		return v, ctx.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// synchronize reads src through the synchronizer, and dispatches batches.
func (p *rxPipeline) synchronize(ctx context.Context, r *Receiver, src SampleReader) error {
	defer r.synchronizer.reset()
	var buffer rxBuffer
	for {
		batch, err := await(ctx, p.free)
		for err == nil && len(batch.bursts) == 0 && batch.spent == nil {
			if buffer.room() == nil {
				array := buffer.Samples
				if buffer.lent {
					batch.spent = array
					if array, err = await(ctx, p.arrays); err != nil {
						break
					}
				}
				buffer.move(array, r.synchronizer.oldest())
			}
			var n int
			n, err = src.Read(buffer.room())
			r.counters.samples.Add(int64(n))
			buffer.Samples, buffer.Ended = buffer.Samples[:len(buffer.Samples)+n], err != nil
			r.synchronizer.scan(buffer.Stream, func(b *burst) { batch.bursts, buffer.lent = append(batch.bursts, *b), true })
			if err == nil {
				err = ctx.Err()
			}
		}
		if batch != nil {
			p.work <- batch
			p.ordered <- batch
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// decode is one worker.
func (p *rxPipeline) decode(ctx context.Context, decoder *frameDecoder) {
	for b := range p.work {
		for i := 0; i < len(b.bursts) && ctx.Err() == nil; i++ {
			b.frames = decoder.decode(b.frames, &b.bursts[i])
		}
		b.decoded <- struct{}{}
	}
}

// deliver sends the frames of each batch once it is decoded, and frees it.
func (p *rxPipeline) deliver(ctx context.Context, frames chan<- Frame) error {
	for b := range p.ordered {
		<-b.decoded
		if err := ctx.Err(); err != nil {
			return err
		}
		if b.spent != nil {
			p.arrays <- b.spent
		}
		for i := range b.frames {
			select {
			case frames <- b.frames[i]:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		clear(b.frames)
		b.bursts, b.frames, b.spent = b.bursts[:0], b.frames[:0], nil
		p.free <- b
	}
	return nil
}
