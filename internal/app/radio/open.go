package radio

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// Workers returns a phy.RxConfig.Workers for a radio, and sets aside Go
// processors beyond those that such a receiver can keep busy. libhackrf's
// callback needs one at once: the system's scheduler is fair to a thread that
// has just woken, and Go's is not.
var Workers = sync.OnceValue(reserveProcessors)

func reserveProcessors() int {
	const otherStages = 6
	workers := min(runtime.GOMAXPROCS(0), 4)
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), workers+otherStages))
	return workers
}

// Open claims the radio that an endpoint names.
func Open(endpoint string) (*hackrf.Device, error) {
	serial, err := Serial(endpoint)
	if err != nil {
		return nil, err
	}
	Workers()
	return hackrf.Open(serial)
}

// Source is a receiving radio that is released when it is closed.
type Source struct {
	*hackrf.Source
	device  *hackrf.Device
	ctx     context.Context
	unwatch func() bool
}

var _ sdr.Radio = (*Source)(nil)

// Open starts receiving, until Close or the end of ctx.
func (f RxFlags) Open(ctx context.Context, endpoint string, tuning sdr.Tuning) (*Source, error) {
	config, err := f.Config(tuning)
	if err != nil {
		return nil, err
	}
	device, err := Open(endpoint)
	if err != nil {
		return nil, err
	}
	source, err := device.Receive(config)
	if err != nil {
		_ = device.Close()
		return nil, err
	}
	return &Source{source, device, ctx, context.AfterFunc(ctx, func() { _ = source.Close() })}, nil
}

// Read returns the context's error once that has ended.
func (s *Source) Read(dst []complex64) (int, error) {
	n, err := s.Source.Read(dst)
	return n, orCancelled(s.ctx, err)
}

// Close stops and releases the radio. Its failures are Read's to report.
func (s *Source) Close() error {
	s.unwatch()
	_ = s.device.Close()
	return s.Source.Close()
}

// Summary says what the radio lost and whether it clipped.
func (s *Source) Summary() string { return summary(s.Stats()) }

func summary(stats hackrf.Stats) string {
	var parts []string
	if stats.Dropped > 0 {
		parts = append(parts, fmt.Sprintf("%d samples lost because this computer fell behind", stats.Dropped))
	}
	if stats.Overruns > 0 {
		parts = append(parts, fmt.Sprintf("at least %d samples lost in %d overruns of the radio (give it a USB bus of its own)", stats.Overrun, stats.Overruns))
	}
	if parts == nil {
		parts = append(parts, "the radio lost no samples")
	}
	if stats.Clipped > 0 {
		parts = append(parts, fmt.Sprintf("about %d samples clipped", stats.Clipped))
	}
	return strings.Join(parts, "; ")
}

// sink is a transmitting radio that is released when it is closed.
type sink struct {
	*hackrf.Sink
	device  *hackrf.Device
	ctx     context.Context
	unwatch func() bool
}

// Open sets up a transmitter, which stops at once at the end of ctx.
func (f TxFlags) Open(ctx context.Context, endpoint string, tuning sdr.Tuning) (sdr.Sink, error) {
	config, err := f.Config(tuning)
	if err != nil {
		return nil, err
	}
	device, err := Open(endpoint)
	if err != nil {
		return nil, err
	}
	s, err := device.Transmit(config)
	if err != nil {
		_ = device.Close()
		return nil, err
	}
	return &sink{s, device, ctx, context.AfterFunc(ctx, s.Abort)}, nil
}

func (s *sink) Write(src []complex64) (int, error) {
	n, err := s.Sink.Write(src)
	return n, orCancelled(s.ctx, err)
}

func (s *sink) Close() error {
	defer s.unwatch()
	return cmp.Or(orCancelled(s.ctx, s.Sink.Close()), s.device.Close())
}

func (s *sink) Abort() {
	s.unwatch()
	_ = s.device.Close()
}

// orCancelled blames the context for an error that its end has caused.
func orCancelled(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(ctx.Err(), err)
}
