package sdr

import (
	"errors"
	"io"
	"sync"
)

// simBuffer is the number of samples that can be in the air at once.
const simBuffer = 1 << 17

var errClosed = errors.New("the stream is closed")

// Simulate returns a simulated pair of radios: the source hears what is written
// to the sink, through air, which is usually a channel.Simulator. Time passes
// only as samples are written. The sink waits for the source's reader, so no
// sample is lost, and closing the sink ends the source.
func Simulate(air Filter, sampleRate float64) (Sink, Source) {
	r := &ring{samples: make([]complex64, simBuffer)}
	r.changed.L = &r.mu
	return Filtered(simSink{r}, air), simSource{r, sampleRate}
}

// ring joins the two radios.
type ring struct {
	mu            sync.Mutex
	changed       sync.Cond
	samples       []complex64
	read, written int64
	sinkClosed    bool
	sourceClosed  bool
}

// update changes the ring, and wakes the other side.
func (r *ring) update(change func()) {
	r.mu.Lock()
	change()
	r.mu.Unlock()
	r.changed.Broadcast()
}

// span returns up to n samples of the ring from a position, without wrapping.
func (r *ring) span(position, n int64) []complex64 {
	start := position % simBuffer
	return r.samples[start:min(start+n, simBuffer)]
}

type simSink struct{ *ring }

func (s simSink) Write(src []complex64) (done int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for done < len(src) {
		switch room := simBuffer - (s.written - s.read); {
		case s.sinkClosed || s.sourceClosed:
			return done, errClosed
		case room == 0:
			s.changed.Wait()
		default:
			n := copy(s.span(s.written, room), src[done:])
			done, s.written = done+n, s.written+int64(n)
			s.changed.Broadcast()
		}
	}
	return done, nil
}

func (s simSink) Close() error {
	s.Abort()
	return nil
}

func (s simSink) Abort() { s.update(func() { s.sinkClosed = true }) }

type simSource struct {
	*ring
	sampleRate float64
}

func (s simSource) Read(dst []complex64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case s.sourceClosed:
			return 0, errClosed
		case s.written > s.read || len(dst) == 0:
			n := copy(dst, s.span(s.read, s.written-s.read))
			s.read += int64(n)
			s.changed.Broadcast()
			return n, nil
		case s.sinkClosed:
			return 0, io.EOF
		}
		s.changed.Wait()
	}
}

func (s simSource) Info() Info { return Info{SampleRate: s.sampleRate, Hardware: "simulated radio"} }

func (s simSource) SegmentAt(int64) Segment { return Segment{} }

func (s simSource) Close() error {
	s.update(func() { s.sourceClosed = true })
	return nil
}
