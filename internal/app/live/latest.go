package live

import (
	"sync"

	"github.com/dot11a/dot11a/phy"
)

const (
	// The spectrum is taken over the last excerpts of the stream, one from every
	// excerptStride samples: 52 ms in all at 20 MS/s. The first set is taken
	// without gaps, so that a short recording has a spectrum too.
	excerptLen    = 256
	excerpts      = 128
	excerptStride = 8192

	maxPoints = 48 * 48
	maxRows   = 16
)

// A row is a frame without its bulk.
type row struct {
	frame   phy.Frame
	summary string
}

// snapshot is all that the page shows. It shares no memory that changes, so
// assignment copies it.
type snapshot struct {
	samples  int64
	kept     int64 // samples copied into excerpts
	excerpts [excerpts][excerptLen]complex64

	frames, good, bad int64
	rows              [maxRows]row // frame n is at n % maxRows

	// The last frame that had a channel estimate.
	shown   row
	points  [maxPoints]complex64
	nPoints int
}

type latest struct {
	mu sync.Mutex
	snapshot
}

// Samples shows the next samples of the stream, at the channel's own rate. It
// copies one in 32 of them.
func (s *Server) Samples(block []complex64) {
	l := &s.latest
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(block) > 0 {
		offset, n := int(l.samples%excerptStride), 0
		if offset < excerptLen || l.samples < excerpts*excerptLen {
			n = copy(l.excerpts[l.kept/excerptLen%excerpts][l.kept%excerptLen:], block)
			l.kept += int64(n)
		} else {
			n = min(len(block), excerptStride-offset)
		}
		block, l.samples = block[n:], l.samples+int64(n)
	}
}

// Watch returns a reader that shows whatever it reads from src.
func (s *Server) Watch(src phy.SampleReader) phy.SampleReader { return watcher{s, src} }

type watcher struct {
	server *Server
	src    phy.SampleReader
}

func (w watcher) Read(dst []complex64) (int, error) {
	n, err := w.src.Read(dst)
	w.server.Samples(dst[:n])
	return n, err
}

// Frame shows a frame, with a line of text about it. The constellation needs
// phy.RxConfig.Detail. Frame keeps none of f's memory.
func (s *Server) Frame(f *phy.Frame, summary string) {
	r := row{*f, summary}
	r.frame.PSDU, r.frame.Waveform, r.frame.Points = nil, nil, nil

	l := &s.latest
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows[l.frames%maxRows] = r
	l.frames++
	switch f.Status {
	case phy.OK:
		l.good++
	case phy.BadFCS:
		l.bad++
	default:
		return
	}
	l.shown, l.nPoints = r, copy(l.points[:], f.Points)
}

func (l *latest) copy() *snapshot {
	c := new(snapshot)
	l.mu.Lock()
	defer l.mu.Unlock()
	*c = l.snapshot
	return c
}
