//go:build linux

package hackrfrig

import (
	"bytes"
	"slices"
	"time"
)

const (
	// deviceBuffer is how many bytes the firmware holds. A transmitter sends none
	// of them until more come, and a stop discards them.
	deviceBuffer = 32 << 10
	// hostTransfers is how many transfers libhackrf keeps in flight.
	hostTransfers = 4
	// silenceTime is how long a transfer takes with nothing on the air.
	silenceTime = 10 * time.Millisecond
)

// A stream is a radio's work from a start to a stop, on a goroutine of its own.
type stream struct {
	radio   *Radio
	ended   chan struct{}
	heard   chan emission // a receiver's
	sending bool          // a transmitter has begun; guarded by the rig
}

// sleep waits for a time, and reports whether the stream still runs.
func (s *stream) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.ended:
	case <-s.radio.rig.closing:
	}
	return false
}

// await returns the host's next transfer once it may go ahead, or nil at the end.
// The transfer can still be cancelled.
func (s *stream) await() *bulkTransfer {
	r := s.radio
	for {
		var t *bulkTransfer
		r.rig.mu.Lock()
		held := r.stalled || r.options.Stepped && r.state.Mode == Receiving && r.steps == 0
		if r.stream == s && len(r.pending) > 0 && !held {
			t = r.pending[0]
		}
		r.rig.mu.Unlock()
		if t != nil {
			return t
		}
		select {
		case <-r.changed:
			if isClosed(s.ended) {
				r.change(func() {}) // the signal was the next stream's
				return nil
			}
		case <-s.ended:
			return nil
		case <-r.rig.closing:
			return nil
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// complete ends t, unless the host has cancelled it.
func (s *stream) complete(t *bulkTransfer, data []byte) {
	r := s.radio
	r.change(func() {
		if r.stream == s && len(r.pending) > 0 && r.pending[0] == t {
			r.pending = r.pending[1:]
			t.complete(transferCompleted, data)
		}
	})
}

func (s *stream) transmit() {
	r := s.radio
	var held []byte
	for t := s.await(); t != nil; t = s.await() {
		held = append(held, t.data...)
		n := max(0, len(held)-deviceBuffer)
		data := held[:n]
		held = slices.Clone(held[n:])

		var listeners []*stream
		var e emission
		r.change(func() {
			s.sending = true
			r.state.Moved += int64(n / 2)
			if r.options.Record {
				r.state.Sent = append(r.state.Sent, data...)
			}
			e = emission{s, r.state.Settings, data}
			for _, other := range r.rig.radios {
				if other.hears(r) {
					listeners = append(listeners, other.stream)
				}
			}
		})
		for _, l := range listeners {
			select {
			case l.heard <- e:
			case <-l.ended:
			case <-s.ended:
			case <-r.rig.closing:
			}
		}
		if silent := bytes.Count(t.data, []byte{0}) == len(t.data); silent && len(t.data) > deviceBuffer {
			s.sleep(silenceTime)
		}
		s.complete(t, nil)
	}
}

func (s *stream) receive() {
	r := s.radio
	front := newFrontEnd(s)
	clock := pacer{next: time.Now()}
	replayed := 0
	for t := s.await(); t != nil; t = s.await() {
		if r.options.Paced && !clock.wait(s, t) {
			return
		}
		var skip int
		r.change(func() { skip, r.skip = r.skip, 0 })
		var data []byte
		if replay := r.options.Replay; replay != nil {
			if !r.options.Paced && !r.options.Stepped && !s.sleep(silenceTime) {
				return
			}
			r.change(func() { r.advance(s, t) })
			data, replayed = cycle(replay, replayed+skip, int(t.Length))
		} else if data = front.sample(skip/2, t); data == nil {
			return
		}
		s.complete(t, data)
		clock.completed = append(clock.completed[max(0, len(clock.completed)-hostTransfers+1):], time.Now())
	}
}

// advance counts the samples of a transfer that is being filled.
func (r *Radio) advance(s *stream, t *bulkTransfer) {
	if r.stream == s {
		r.state.Moved += int64(t.Length / 2)
		r.steps = max(0, r.steps-1)
	}
}

// cycle returns n bytes of a loop from an offset on, and the offset after them.
func cycle(loop []byte, offset, n int) (data []byte, next int) {
	if offset %= len(loop); offset+n <= len(loop) {
		return loop[offset : offset+n], offset + n
	}
	for data = make([]byte, 0, n); len(data) < n; offset %= len(loop) {
		part := loop[offset:min(len(loop), offset+n-len(data))]
		data, offset = append(data, part...), offset+len(part)
	}
	return data, offset
}

// pacer runs a receiver in real time.
type pacer struct {
	next      time.Time   // when the next transfer begins to fill
	completed []time.Time // of the last transfers, oldest first
}

// wait returns when t is full. The host has until its other transfers and the
// device's buffer are full to hand one back. That time runs from when it really
// got the transfer, so the rig's own lateness is not held against it.
func (p *pacer) wait(s *stream, t *bulkTransfer) bool {
	r := s.radio
	bytesPerSecond := 2 * r.State().SampleRate
	duration := func(bytes int32) time.Duration {
		return time.Duration(float64(bytes) / bytesPerSecond * float64(time.Second))
	}
	if len(p.completed) == hostTransfers {
		allowed := duration((hostTransfers-1)*t.Length + deviceBuffer)
		if late := t.submitted.Sub(p.completed[0]) - allowed; late > 0 {
			r.change(func() { r.shortfall(int(late.Seconds()*bytesPerSecond)&^31 + 32) })
			p.next = p.next.Add(late)
			p.completed = nil // one stall delays all the transfers, and is one loss
		}
	}
	p.next = p.next.Add(duration(t.Length))
	return s.sleep(time.Until(p.next))
}
