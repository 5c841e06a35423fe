// Package sdr says where samples come from and where they go. A recording
// (package iqfile), a radio (package hackrf) and the simulated radio here are
// all a Source or a Sink, and plug into the pipelines of package phy.
package sdr

import (
	"time"

	"github.com/dot11a/dot11a/phy"
)

// Info describes a stream. A zero field is unknown.
type Info struct {
	SampleRate float64 // Hz
	Hardware   string  // the radio's name
}

// A Segment is a stretch of a stream with one tuning and one gain, and with no
// samples missing. It lasts until the next one.
type Segment struct {
	Sample    int64     // index of its first sample, among those that Read returns
	Lost      int64     // samples missing from the whole stream before it
	Frequency float64   // centre, Hz; 0 if unknown
	Time      time.Time // when its first sample was taken; zero if unknown
	GainDB    float64   // the receiver's whole gain, if HasGain
	HasGain   bool
}

// Source is a stream of received samples.
type Source interface {
	// Read waits for at least one sample, and need not fill dst. One call's
	// samples all lie in one segment. At the end it returns io.EOF.
	Read(dst []complex64) (int, error)
	Info() Info
	// SegmentAt returns the segment of a sample that Read has returned. It is
	// safe during a Read and after Close. An endless source may forget segments
	// that are many seconds old, and return the oldest that it has.
	SegmentAt(sample int64) Segment
	// Close may be called more than once, and from any goroutine. A Read that is
	// waiting, and every later one, then returns an error.
	Close() error
}

// Sink is a stream of samples to send.
type Sink interface {
	// Write takes all of src or returns an error, and does not keep src. A radio
	// sends zeros when it runs dry, but never inside one call's samples.
	Write(src []complex64) (int, error)
	// Close returns once all that was written is sent or stored. A second Close
	// does nothing, and a later Write returns an error.
	Close() error
	// Abort ends the stream at once: a radio stops, and a file is discarded.
	// After Close it does nothing, so it can be deferred.
	Abort()
}

// Radio is a Source that does not wait for its reader. Its samples are those of
// FromInt8, unscaled, so ToInt8 gives back the radio's own bytes. Its methods
// are safe to call from any goroutine.
type Radio interface {
	Source
	// Lost returns the number of samples dropped so far.
	Lost() int64
	// Overloaded reports that the reader is falling behind. It is meant for
	// phy.RxConfig.
	Overloaded() bool
	// Observe gives the automatic gain a frame that was found in the stream, with
	// Sample counted as Read counts.
	Observe(f *phy.Frame)
	// Settled reports whether the gain has found its level, or is fixed.
	Settled() bool
	// HoldGain ends automatic gain changes.
	HoldGain()
}

// Tuning is what a radio is set to.
type Tuning struct {
	Frequency  float64 // centre, Hz
	SampleRate float64 // Hz
	Width      phy.Width
}
