package endpoint

import (
	"math"
	"strings"

	"github.com/dot11a/dot11a/sdr/iqfile"
)

// rereads reports whether the listener gets its samples from a second reading.
// With --frames, how far the receiver has read past the last frame depends on
// timing, and a recording must give the same output every time.
func (in *Input) rereads(l Listener) bool {
	name := in.flags.Endpoint
	shared := name == "-" || name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") // its position, with the first reading
	return in.flags.Frames > 0 && (l.Raw != nil || l.Wide != nil) && in.Stored() && !shared
}

// reread gives the listener the samples up to a symbol past the reception's end.
func (s *session) reread() error {
	source, err := iqfile.Open(s.flags.Endpoint, iqfile.Config{Format: s.flags.Format})
	if err != nil {
		return err
	}
	defer source.Close()
	symbol := int64(math.Ceil(80 * s.SampleRate / s.flags.Width.SampleRate()))
	r := &reader{source: source, listener: &s.listener, swap: s.flags.SwapIQ, limit: min(s.summary.Samples+symbol, s.reader.limit)}
	r.decoded.Store(true)
	for block := make([]complex64, 16<<10); !r.ended; {
		r.readSource(block)
	}
	return r.err
}
