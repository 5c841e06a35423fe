package phy

import (
	"slices"

	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/equalize"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// A burst is a frame whose SIGNAL field is known and whose DATA is not yet.
type burst struct {
	start    int64
	rate     Rate
	length   int // 0 for a greenfield 802.11n burst, which has no legacy SIGNAL
	faint    bool
	training equalize.Training

	end       int64 // of the samples that it needs
	overtaken int   // the number of frames that began inside it
	samples   acquire.Stream
}

// mostOvertaken is the number of frames that may begin inside another before
// that one is given up. It bounds the work that false lengths can cause.
const mostOvertaken = 3

// synchronizer is the receiver's first stage. It finds preambles, reads their
// SIGNAL fields, and holds each burst until its samples have all come. The
// search goes on inside a burst, so neither a stronger frame nor the one after
// a false length is lost.
type synchronizer struct {
	receiver  *Receiver
	detector  acquire.Detector
	equalizer equalize.Equalizer
	bits      bitDecoder
	pending   []burst
}

// reset ends a stream, and lets go of its samples.
func (s *synchronizer) reset() {
	s.detector.Reset()
	s.equalizer.Close()
	clear(s.pending[:cap(s.pending)])
	s.pending = s.pending[:0]
}

// oldest returns the index of the first sample that is still needed.
func (s *synchronizer) oldest() int64 {
	if len(s.pending) > 0 {
		return min(s.detector.Oldest(), s.pending[0].start)
	}
	return s.detector.Oldest()
}

// scan goes as far through the stream as it can, and emits, in order, each
// burst that is complete. The burst is valid during the call only.
func (s *synchronizer) scan(stream acquire.Stream, emit func(*burst)) {
	for {
		p, found := s.detector.Next(stream)
		if !found {
			break
		}
		s.release(stream, min(p.Horizon-1, stream.End()), emit)
		s.admit(stream, p)
	}
	known := stream.End()
	if stream.Ended {
		known += int64(2 * Rate6.Samples(MaxLength))
	}
	s.release(stream, known, emit)
}

// release emits the leading bursts that end at or before index known.
func (s *synchronizer) release(stream acquire.Stream, known int64, emit func(*burst)) {
	n := 0
	for ; n < len(s.pending) && s.pending[n].end <= known; n++ {
		b := &s.pending[n]
		b.samples = stream.Slice(b.start, b.end)
		emit(b)
	}
	s.pending = s.pending[:copy(s.pending, s.pending[n:])]
}

// admit makes a pending burst of a preamble, if its SIGNAL field is valid.
func (s *synchronizer) admit(stream acquire.Stream, p acquire.Preamble) {
	if stream.Ended && p.Start+ofdm.PreambleLen+ofdm.Size > stream.End() {
		return
	}
	s.receiver.counters.preambles.Add(1)
	n := len(s.pending)
	pending := slices.Grow(s.pending, 1)[:n+1]
	b := &pending[n]
	if !s.readSignal(b, stream.Slice(p.Start, p.Horizon), p) {
		s.receiver.counters.badSignal.Add(1)
		return
	}
	b.start, b.faint, b.overtaken = p.Start, p.Faint(), 0
	b.end = p.Start + int64(b.training.Reach(b.rate.Symbols(b.length)))
	s.detector.Occupy(p, b.rate.Samples(b.length))
	for i := range n {
		if earlier := &pending[i]; p.Horizon <= earlier.end {
			if earlier.overtaken++; earlier.overtaken > mostOvertaken {
				earlier.end = p.Start
			}
		}
	}
	if p.Corrects && n > 0 && p.Horizon <= pending[n-1].end {
		pending = slices.Delete(pending, n-1, n)
	}
	s.pending = pending
}

// readSignal trains on the preamble and decodes the SIGNAL field (17.3.4).
func (s *synchronizer) readSignal(b *burst, near acquire.Stream, p acquire.Preamble) (ok bool) {
	if !s.equalizer.Train(&b.training, near, p, s.receiver.config.Estimator) {
		return false
	}
	symbols := s.bits.symbols(1)
	if greenfield := s.equalizer.Signal(&symbols[0]); greenfield {
		b.rate, b.length = Rate6, 0
		return true
	}
	s.bits.load(Rate6, Rate6.Scheme().DataBits())
	b.rate, b.length, ok = parseSignal([3]byte(s.bits.likeliest(true)))
	return ok
}
