package sdr

import "slices"

// Filter changes a stream, and may hold some of it back. A channel.Simulator and
// a resample.Resampler are filters.
type Filter interface {
	// Process appends to dst the output that src completes.
	Process(dst, src []complex64) []complex64
	// Flush appends the rest of the output to dst.
	Flush(dst []complex64) []complex64
}

// Filtered returns a sink that writes to sink through f, one Write for each.
func Filtered(sink Sink, f Filter) Sink { return &filtered{Sink: sink, filter: f} }

type filtered struct {
	Sink
	filter  Filter
	out     []complex64
	flushed bool
}

func (f *filtered) Write(src []complex64) (int, error) {
	if f.flushed {
		return 0, errClosed
	}
	f.out = f.filter.Process(slices.Grow(f.out[:0], len(src)), src)
	if _, err := f.Sink.Write(f.out); err != nil {
		return 0, err
	}
	return len(src), nil
}

func (f *filtered) Close() error {
	if f.flushed {
		return nil
	}
	f.flushed = true
	if _, err := f.Sink.Write(f.filter.Flush(f.out[:0])); err != nil {
		f.Sink.Abort()
		return err
	}
	return f.Sink.Close()
}

func (f *filtered) Abort() {
	f.flushed = true
	f.Sink.Abort()
}
