package endpoint

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/app/diagnose"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/sdr"
)

// reader brings a source's samples to the channel's rate and centre. However the
// source ends, Read returns io.EOF, so that the receiver finishes the frames that
// it has.
type reader struct {
	source    sdr.Source
	listener  *Listener
	swap      bool
	resampler *resample.Resampler
	limit     int64 // samples of the source

	probe   diagnose.Probe
	decoded atomic.Bool // a good frame has come, so the probe can rest
	closed  atomic.Bool

	position      int64
	ended         bool
	err           error
	in, out, left []complex64
}

func (r *reader) Read(dst []complex64) (n int, err error) {
	if r.resampler == nil {
		n = r.readSource(dst)
	} else {
		n = r.readResampled(dst)
	}
	if n == 0 && r.ended {
		return 0, io.EOF
	}
	if r.listener.Channel != nil {
		r.listener.Channel(dst[:n])
	}
	return n, nil
}

func (r *reader) readResampled(dst []complex64) int {
	if r.in == nil {
		r.in = make([]complex64, 16<<10)
	}
	for len(r.left) == 0 && !r.ended {
		r.out = r.resampler.Process(r.out[:0], r.in[:r.readSource(r.in)])
		if r.ended {
			r.out = r.resampler.Flush(r.out)
		}
		r.left = r.out
	}
	n := copy(dst, r.left)
	r.left = r.left[n:]
	return n
}

func (r *reader) readSource(dst []complex64) int {
	if r.ended {
		return 0
	}
	n, err := r.source.Read(dst[:min(int64(len(dst)), r.limit-r.position)])
	if errors.Is(err, io.EOF) || err != nil && r.closed.Load() {
		r.ended, err = true, nil
	}
	if n > 0 && r.listener.Raw != nil {
		err = errors.Join(err, r.listener.Raw(dst[:n], r.source.SegmentAt(r.position)))
	}
	if !r.decoded.Load() {
		r.probe.Add(dst[:n])
	}
	if r.swap {
		kernel.SwapIQ(dst[:n])
	}
	if r.listener.Wide != nil {
		r.listener.Wide(dst[:n])
	}
	r.position += int64(n)
	r.ended, r.err = r.ended || err != nil || r.position == r.limit, err
	return n
}

// close ends the source from another goroutine.
func (r *reader) close() {
	r.closed.Store(true)
	r.source.Close()
}
