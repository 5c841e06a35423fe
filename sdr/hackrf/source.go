package hackrf

import (
	"cmp"
	"sync"
	"time"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

const (
	// overloadBuffers is the backlog at which a Source asks its reader to shed
	// work: 0.1 s at 20 MS/s, long before the ring is full.
	overloadBuffers = 16
	// settleTime is allowed for an amplifier to reach a new gain, in seconds.
	settleTime = 20e-6
	// leastShortfall is the unit in which the radio drops samples.
	leastShortfall = 16
)

// Stats is a Source's account of trouble so far.
type Stats struct {
	// Dropped is the number of samples that the reader was too slow for.
	Dropped int64
	// Overruns is how often the radio found USB too slow, and Overrun a lower
	// bound on the samples lost so: the radio reports only its longest loss.
	Overruns, Overrun int64
	// Clipped is roughly the number of samples read in stretches that clipped.
	Clipped int64
	// Received is the number of samples that have come over USB, read or not.
	Received int64
}

// Source is a HackRF that is receiving. It is an [sdr.Radio].
//
// The library's callback needs a free Go processor within 20 ms, so keep fewer
// goroutines busy than GOMAXPROCS.
type Source struct {
	stream *stream
	ring   *ring
	config RxConfig

	reading sync.Mutex // held through a Read; guards slot, unread and closed
	slot    []byte
	unread  []byte
	closed  bool

	mu       sync.Mutex
	timeline timeline
	stats    Stats
	agc      *agc  // nil if the gain is fixed or held
	steady   int64 // the position from which the gain has been as it is now
}

var _ sdr.Radio = (*Source)(nil)

// Receive starts the receiver.
func (d *Device) Receive(c RxConfig) (*Source, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	st, err := d.claim()
	if err != nil {
		return nil, err
	}
	s := &Source{stream: st, ring: rings.Get().(*ring), config: c}
	gains := DefaultGains()
	if c.Gains != nil {
		gains = *c.Gains
	} else {
		s.agc = newAGC(c)
	}
	st.id = register(hooks{receive: func(buffer []byte) {
		st.buffers.Add(1)
		s.ring.put(buffer)
	}})
	if err = d.do(func(h handle) error { return c.apply(h, gains.apply) }); err == nil {
		err = st.start(func(h handle) error { return lib.startRx(h, callbacks().receive, st.id).err() }, lib.stopRx)
	}
	if err != nil {
		st.finish(err)
		return nil, err
	}
	now := time.Now()
	s.timeline = timeline{start: now, sampleRate: c.sampleRate(), segments: []sdr.Segment{
		{Frequency: c.Frequency, Time: now, GainDB: s.gainDB(gains), HasGain: true},
	}}
	go func() { st.finish(s.supervise()) }()
	return s, nil
}

func (s *Source) gainDB(g Gains) float64 { return float64(g.total() + ampDB*int(flag(s.config.Amp))) }

// supervise watches for a failure, and for losses in the radio, until the end.
func (s *Source) supervise() error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var last m0State
	for {
		select {
		case <-s.stream.quit:
			return errClosed
		case <-ticker.C:
		}
		state, err := s.stream.device.counters()
		if err := cmp.Or(s.stream.checkRunning(), err, s.stream.checkProgress()); err != nil {
			return err
		}
		s.noteOverruns(last, state)
		last = state
	}
}

// noteOverruns starts a segment where the radio's stream had got to when its
// loss was noticed, which is up to a tick after the loss.
func (s *Source) noteOverruns(last, now m0State) {
	count := int64(now.shortfalls - last.shortfalls)
	lost := count * leastShortfall
	if now.longest > last.longest {
		// Without a new shortfall, one that was in progress has gone on.
		if count == 0 {
			lost = int64(now.longest-last.longest) / 2
		} else {
			lost += int64(now.longest)/2 - leastShortfall
		}
	}
	if lost <= 0 {
		return
	}
	position := s.position(now)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Overruns += count
	s.stats.Overrun += lost
	s.timeline.add(position, func(seg *sdr.Segment) { seg.Lost += lost })
}

// position unwraps the radio's 32-bit count of bytes, which is always close to
// what has arrived.
func (s *Source) position(state m0State) int64 {
	received, _ := s.ring.counts()
	return received + int64(int32(state.sampled-uint32(2*received)))/2
}

// Read waits for samples. When the radio is lost, it first returns all that had
// arrived, and then an error that wraps [ErrDisconnected].
func (s *Source) Read(dst []complex64) (int, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if isClosed(s.stream.quit) {
		return 0, errClosed
	}
	if len(dst) == 0 {
		return 0, nil
	}
	for len(s.unread) == 0 {
		if err := s.nextSlot(); err != nil {
			return 0, err
		}
	}
	s.mu.Lock()
	n := s.timeline.advance(min(len(dst), len(s.unread)/2))
	s.mu.Unlock()
	sdr.FromInt8(dst[:n], s.unread[:2*n])
	s.unread = s.unread[2*n:]
	return n, nil
}

func (s *Source) releaseSlot() {
	if s.slot != nil {
		s.ring.release(s.slot)
		s.slot, s.unread = nil, nil
	}
}

func (s *Source) nextSlot() error {
	s.releaseSlot()
	var next slot
	select {
	case next = <-s.ring.filled:
	case <-s.stream.done:
		if len(s.ring.filled) == 0 {
			return s.stream.err
		}
		next = <-s.ring.filled
	}
	s.slot, s.unread = next.data, next.data
	level := measureLevel(next.data)
	seconds := float64(len(next.data)/2) / s.config.sampleRate()

	s.mu.Lock()
	s.timeline.seek(next.position)
	s.stats.Clipped += int64(level.clipped) * probeStride
	var gains *Gains
	if s.agc != nil && next.position >= s.steady && !isClosed(s.stream.done) {
		if step := s.agc.buffer(level, seconds, len(s.ring.filled) == 0); step != 0 {
			gains = new(s.agc.move(step))
			s.steady = 1 << 62
		}
	}
	s.mu.Unlock()
	if gains != nil {
		s.setGains(*gains)
	}
	return nil
}

// setGains moves the gain. The stream does not show where, so the radio's sample
// count is read before and after, and what lies between has no known gain.
func (s *Source) setGains(g Gains) {
	from, _ := s.ring.counts()
	if before, err := s.stream.device.counters(); err == nil {
		from = max(from, s.position(before))
	}
	err := s.stream.device.do(g.apply)
	after, errAfter := s.stream.device.counters()
	to := max(from, s.position(after)) + int64(settleTime*s.config.sampleRate())

	s.mu.Lock()
	defer s.mu.Unlock()
	s.timeline.add(from, func(seg *sdr.Segment) { seg.GainDB, seg.HasGain = 0, false })
	// After a failure the gain stays unknown, and supervise reports the radio.
	if err == nil && errAfter == nil {
		s.timeline.add(to, func(seg *sdr.Segment) { seg.GainDB, seg.HasGain = s.gainDB(g), true })
		s.steady = to
	}
}

// Observe gives the automatic gain a frame that was found in the stream.
func (s *Source) Observe(f *phy.Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agc == nil || s.timeline.position < s.steady {
		return
	}
	if last := s.timeline.segments[len(s.timeline.segments)-1]; last.HasGain && f.Sample >= last.Sample {
		s.agc.frame(f.PowerDBFS, f.SNRdB, f.Status != phy.BadFCS)
	}
}

// Settled reports whether the gain is fixed, held, or right for the frames that
// Observe has been given.
func (s *Source) Settled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.agc == nil || s.agc.settled()
}

// HoldGain ends automatic gain changes.
func (s *Source) HoldGain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agc = nil
}

// Info describes the stream.
func (s *Source) Info() sdr.Info {
	return sdr.Info{SampleRate: s.config.sampleRate(), Hardware: s.stream.device.info.Board}
}

// SegmentAt returns the segment of a sample that Read has returned. A gain step
// has a short segment of its own, without a gain.
func (s *Source) SegmentAt(sample int64) sdr.Segment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.timeline.at(sample)
}

// Stats may be called at any time.
func (s *Source) Stats() Stats {
	s.mu.Lock()
	stats := s.stats
	s.mu.Unlock()
	stats.Received, stats.Dropped = s.ring.counts()
	return stats
}

// Lost returns the number of samples known to be lost, here or in the radio.
func (s *Source) Lost() int64 {
	stats := s.Stats()
	return stats.Dropped + stats.Overrun
}

// Overloaded reports that the reader is falling behind.
func (s *Source) Overloaded() bool { return len(s.ring.filled) >= overloadBuffers }

// Close stops the radio, and leaves the Device open. Any failure of the radio is
// Read's to report.
func (s *Source) Close() error {
	s.stream.abort()
	s.reading.Lock()
	defer s.reading.Unlock()
	if !s.closed {
		s.closed = true
		s.releaseSlot()
		// A radio that hangs may not have stopped calling back.
		if s.stream.halted {
			s.ring.recycle()
		}
	}
	return nil
}
