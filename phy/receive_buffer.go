package phy

import (
	"github.com/dot11a/dot11a/phy/acquire"
)

// rxBlock is the most samples that Run asks for at a time: enough to make the
// cost of waking a goroutine small, and few enough to stay in the cache.
const rxBlock = 1 << 15

// rxBufferSamples is the size of a buffer that holds no very long frame.
const rxBufferSamples = 4 * rxBlock

// rxBuffer holds the latest samples of a stream. Workers read their frames in
// place while more samples are added behind them, so a full array that has been
// lent is not overwritten: the samples still needed move to another.
type rxBuffer struct {
	acquire.Stream
	lent bool
}

// room returns the space for the next read, which is empty if it is too small.
func (b *rxBuffer) room() []complex64 {
	free := b.Samples[len(b.Samples):cap(b.Samples)]
	if len(free) < rxBlock/4 {
		return nil
	}
	return free[:min(len(free), rxBlock)]
}

// move makes room by moving the samples from index oldest on to the start of
// array, or of a larger one if need be.
func (b *rxBuffer) move(array []complex64, oldest int64) {
	kept := b.Slice(oldest, b.End())
	if need := len(kept.Samples) + rxBlock; cap(array) < need {
		array = make([]complex64, 0, max(need, rxBufferSamples))
	}
	b.Samples, b.First, b.lent = append(array[:0], kept.Samples...), kept.First, false
}
