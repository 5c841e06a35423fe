package endpoint

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

// Heard is a frame with its place in the endpoint's stream.
type Heard struct {
	phy.Frame
	Start, Len int64         // in the endpoint's own samples
	Elapsed    time.Duration // since the stream began, lost samples included
	Time       time.Time     // zero if unknown
	Frequency  float64       // the channel's centre, Hz; 0 if unknown
	// GainDB is the radio's gain, if HasGain. Unsteady marks a frame during which
	// the gain changed or samples were lost.
	GainDB            float64
	HasGain, Unsteady bool

	Header    mac.Header // of a good frame, if HasHeader
	HasHeader bool
}

// ErrEnough is what Listener.Frame returns to end the reception early.
var ErrEnough = errors.New("enough frames")

// Listener is what a command wants of a reception. Any function but Frame may be
// nil. Those for samples run on one goroutine and the others on Receive's. None
// may keep its argument. Raw and Wide may get their samples after the last Frame.
type Listener struct {
	Detail bool // see phy.RxConfig
	// Settle passes over a radio's frames until its gain has settled, and then
	// holds the gain.
	Settle bool

	Started func(sdr.Source)
	// Raw gets the samples as the source gives them, and the segment that they lie in.
	Raw func([]complex64, sdr.Segment) error
	// Wide gets them after any swap of I and Q, and Channel as the receiver does.
	Wide, Channel func([]complex64)
	Frame         func(*Heard) error
	// Idle is called whenever no further frame is waiting.
	Idle func() error
}

// Receive runs the receiver until the source ends, a limit is reached or ctx ends.
// The last is how a radio normally stops, and an error for anything else. The
// Summary is nil only if the source could not be started.
func (in *Input) Receive(ctx context.Context, l Listener) (*Summary, error) {
	s := &session{Input: in, listener: l, source: in.recording}
	config := in.config
	config.Detail = l.Detail
	if in.IsRadio() {
		flags := in.flags.Radio
		flags.Settling = l.Settle
		var err error
		if s.radio, err = flags.Open(context.WithoutCancel(ctx), in.flags.Endpoint, in.tuning()); err != nil {
			return nil, err
		}
		s.source, s.gainSeen = s.radio, true
		config.Workers, config.Overloaded = cmp.Or(config.Workers, radio.Workers()), s.radio.Overloaded
	}
	defer s.source.Close()
	receiver, err := phy.NewReceiver(config)
	if err != nil {
		return nil, err
	}
	if l.Started != nil {
		l.Started(s.source)
	}
	s.reader = &reader{source: s.source, listener: &l, swap: in.flags.SwapIQ, resampler: in.resampler, limit: math.MaxInt64}
	if in.flags.Duration > 0 {
		s.reader.limit = int64(min(max(math.Round(in.flags.Duration.Seconds()*in.SampleRate), 1), 1<<62))
	}
	rereads := in.rereads(l)
	if rereads {
		s.reader.listener = &Listener{Channel: l.Channel}
	}
	began := time.Now()
	if err = s.run(ctx, receiver); rereads {
		err = cmp.Or(err, s.reread())
	}
	return s.summarise(receiver.Stats(), time.Since(began)), err
}

// session is one reception.
type session struct {
	*Input
	listener Listener
	source   sdr.Source
	radio    *radio.Source // nil for a recording
	reader   *reader

	summary  Summary
	first    *sdr.Segment
	gainSeen bool
	held     bool
	heard    Heard
}

func (s *session) run(ctx context.Context, receiver *phy.Receiver) error {
	unwatch := context.AfterFunc(ctx, s.reader.close)
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	waiting := 256
	if s.listener.Detail && !s.IsRadio() {
		waiting = 4 // each holds its waveform and points: up to 1.4 MB
	}
	frames, done := make(chan phy.Frame, waiting), make(chan error, 1)
	go func() { done <- receiver.Run(running, s.reader, frames) }()

	var err error
	for s.heard.Frame = range frames {
		if err = s.handle(&s.heard); err == nil && len(frames) == 0 && s.listener.Idle != nil {
			err = s.listener.Idle()
		}
		if err != nil {
			cancel()
			s.reader.close()
			break
		}
	}
	runErr := <-done
	interrupted := !unwatch()
	switch {
	case errors.Is(err, ErrEnough):
		s.summary.Samples = s.heard.Start + s.heard.Len
		return s.reader.err
	case interrupted && !s.IsRadio():
		runErr = ctx.Err()
	}
	s.summary.Samples = s.reader.position
	return cmp.Or(err, s.reader.err, runErr)
}

func (s *session) handle(h *Heard) error {
	s.place(h)
	if h.Status == phy.OK {
		s.reader.decoded.Store(true)
		h.Header, h.HasHeader = mac.Parse(h.PSDU)
	} else {
		h.Header, h.HasHeader = mac.Header{}, false
	}
	if s.radio != nil && !s.followGain(h) {
		s.summary.Settling++
		return nil
	}
	if from := s.flags.From; from != nil && (!h.HasHeader || h.Header.Transmitter != *from) {
		s.summary.others.Add(&h.Frame)
		return nil
	}
	s.summary.Add(&h.Frame)
	if err := s.listener.Frame(h); err != nil || s.summary.Total() != s.flags.Frames {
		return err
	}
	return ErrEnough
}

// followGain shows a frame to the automatic gain, and reports whether to use it.
func (s *session) followGain(h *Heard) bool {
	observed := h.Frame
	observed.Sample = h.Start
	s.radio.Observe(&observed)
	if !s.listener.Settle {
		return true
	}
	if !s.held && s.radio.Settled() {
		s.radio.HoldGain()
		s.held = true
	}
	return s.held
}

// place fills in where and when a frame lay.
func (s *session) place(h *Heard) {
	ratio := s.SampleRate / s.flags.Width.SampleRate()
	h.Start = int64(math.Round(float64(h.Sample) * ratio))
	h.Len = int64(math.Round(float64(h.Rate.Samples(h.Length)) * ratio))
	if s.first == nil {
		s.first = new(s.source.SegmentAt(0))
	}
	segment := s.source.SegmentAt(h.Start)
	span := func(samples int64) time.Duration {
		return time.Duration(math.Round(float64(samples) / s.SampleRate * 1e9))
	}
	h.Elapsed, h.Time = span(h.Start+segment.Lost), time.Time{}
	switch {
	case !segment.Time.IsZero():
		h.Time = segment.Time.Add(span(h.Start - segment.Sample))
		// A recording made in bursts may give only the time of each.
		if !s.IsRadio() && segment.Lost == 0 && !s.first.Time.IsZero() && h.Time.Sub(s.first.Time) > h.Elapsed+time.Millisecond {
			h.Elapsed = h.Time.Sub(s.first.Time)
		}
	case !s.first.Time.IsZero():
		h.Time = s.first.Time.Add(h.Elapsed)
	}
	// A frequency from the flags overrides the recording's.
	h.Frequency = s.Frequency()
	if segment.Frequency != 0 && s.Centre == s.first.Frequency {
		h.Frequency = segment.Frequency + s.Offset
	}
	s.gainSeen = s.gainSeen || segment.HasGain || s.first.HasGain
	h.Unsteady = s.gainSeen && (!segment.HasGain || s.source.SegmentAt(h.Start+h.Len-1).Sample != segment.Sample)
	h.GainDB, h.HasGain = segment.GainDB, segment.HasGain && !h.Unsteady
}
