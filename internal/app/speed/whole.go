package speed

import (
	"fmt"
	"slices"

	"github.com/dot11a/dot11a/phy"
)

// repeats returns the number of times that one run of a pipeline takes the
// traffic: enough that starting and draining it count for little.
func (b *bench) repeats() int { return min(16, 1+int(b.Time.Milliseconds()/3)) }

func (b *bench) transmit(t *traffic) Speed {
	var samples []complex64
	return b.eachFrame(t, func(i int) { samples, _ = b.tx.Append(samples[:0], t.packets[i]) }) // sent once already
}

func (b *bench) transmitPipeline(t *traffic) Speed {
	packets := slices.Repeat(t.packets, b.repeats())
	return b.speed(cpuTime, b.repeats()*len(t.sent), func() {
		queue := make(chan phy.Packet, len(packets))
		for _, p := range packets {
			queue <- p
		}
		close(queue)
		b.fail(b.tx.Run(b.ctx, queue, discard{}))
	})
}

// receive times Decode, and counts the frames that it gets right.
func (b *bench) receive(samples []complex64) (s Speed, good int) {
	var frames []phy.Frame
	s = b.speed(cpuTime, len(samples), func() { frames = b.rx.Decode(samples) })
	return s, count(frames, isGood)
}

// receiveAll times Decode on traffic that it must get right.
func (b *bench) receiveAll(t *traffic) Speed {
	s, good := b.receive(t.received)
	b.require(good, t)
	return s
}

// require fails unless all of the traffic was decoded: the speed of a receiver
// that loses strong frames means nothing.
func (b *bench) require(good int, t *traffic) {
	if good != len(t.packets) {
		b.fail(fmt.Errorf("decoded %d of %d frames at %d Mb/s and %d dB", good, len(t.packets), t.packets[0].Rate, strongSNR))
	}
}

// receivePipeline times Run with a worker for each core that Go now uses.
func (b *bench) receivePipeline(now clock, t *traffic) Speed {
	rx, err := phy.NewReceiver(phy.RxConfig{})
	b.fail(err)
	return b.speed(now, b.repeats()*len(t.received), func() {
		b.stream(rx, newReplay(t.received, b.repeats()), func(phy.Frame) {})
	})
}

// stream runs a receiver to the end of src.
func (b *bench) stream(rx *phy.Receiver, src phy.SampleReader, each func(phy.Frame)) {
	frames, done := make(chan phy.Frame, 64), make(chan error, 1)
	go func() { done <- rx.Run(b.ctx, src, frames) }()
	for f := range frames {
		each(f)
	}
	b.fail(<-done)
}

func isGood(f phy.Frame) bool { return f.Status == phy.OK }

func count[T any](values []T, match func(T) bool) (n int) {
	for _, v := range values {
		if match(v) {
			n++
		}
	}
	return n
}
