package phy

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/dot11a/dot11a/phy/acquire"
)

// rxBlock is the most samples that Run asks for at a time: enough to make the
// cost of waking a goroutine small, and few enough to stay in the cache.
const rxBlock = 1 << 15

// rxBatch is the bursts that one read completed, with a copy of their samples.
type rxBatch struct {
	bursts  []burst
	samples []complex64
	frames  []Frame
	decoded chan struct{} // holds a token once frames is complete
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
	batches := 2*r.config.Workers + 2
	free, work, ordered := make(chan *rxBatch, batches), make(chan *rxBatch, batches), make(chan *rxBatch, batches)
	for range batches {
		free <- &rxBatch{decoded: make(chan struct{}, 1)}
	}

	var group errgroup.Group
	for range r.config.Workers {
		group.Go(func() error {
			decoder := frameDecoder{receiver: r}
			for b := range work {
				for i := 0; i < len(b.bursts) && ctx.Err() == nil; i++ {
					b.frames = decoder.decode(b.frames, &b.bursts[i])
				}
				b.decoded <- struct{}{}
			}
			return nil
		})
	}
	group.Go(func() error { return deliver(ctx, ordered, free, frames) })

	err := r.synchronize(ctx, src, free, func(b *rxBatch) {
		work <- b
		ordered <- b
	})
	close(work)
	close(ordered)
	if cancelled := group.Wait(); cancelled != nil {
		return cancelled
	}
	return err
}

// synchronize reads src through the synchronizer, and dispatches batches.
func (r *Receiver) synchronize(ctx context.Context, src SampleReader, free <-chan *rxBatch, dispatch func(*rxBatch)) error {
	r.synchronizer.reset()
	var stream acquire.Stream
	var batch *rxBatch
	for ctx.Err() == nil {
		if batch == nil {
			select {
			case batch = <-free:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		room := makeRoom(&stream, r.synchronizer.oldest())
		n, err := src.Read(room)
		r.counters.samples.Add(int64(n))
		stream.Samples, stream.Ended = stream.Samples[:len(stream.Samples)+n], err != nil
		r.synchronizer.scan(stream, batch.add)
		if len(batch.bursts) > 0 {
			dispatch(batch)
			batch = nil
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// makeRoom returns rxBlock samples of space after the stream's. It may drop
// those before index oldest.
func makeRoom(s *acquire.Stream, oldest int64) []complex64 {
	if cap(s.Samples)-len(s.Samples) < rxBlock {
		kept := s.Slice(oldest, s.End())
		buffer := s.Samples[:0]
		if need := 2*len(kept.Samples) + rxBlock; cap(buffer) < need {
			buffer = make([]complex64, 0, need+rxBlock/2)
		}
		s.Samples, s.First = append(buffer, kept.Samples...), kept.First
	}
	return s.Samples[len(s.Samples):][:rxBlock]
}

func (b *rxBatch) add(next *burst) {
	// Growing leaves the earlier bursts with the old array, which is still whole.
	from := len(b.samples)
	b.samples = append(b.samples, next.samples.Samples...)
	b.bursts = append(b.bursts, *next)
	b.bursts[len(b.bursts)-1].samples.Samples = b.samples[from:]
}

// deliver sends the frames of each batch once it is decoded, and frees it.
func deliver(ctx context.Context, ordered <-chan *rxBatch, free chan<- *rxBatch, frames chan<- Frame) error {
	for b := range ordered {
		<-b.decoded
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range b.frames {
			select {
			case frames <- b.frames[i]:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		clear(b.frames)
		b.bursts, b.samples, b.frames = b.bursts[:0], b.samples[:0], b.frames[:0]
		free <- b
	}
	return nil
}
