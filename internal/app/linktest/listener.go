package linktest

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// inFlight is more samples than can be between an antenna and the ring.
const inFlight = 12 << 17

// listener is the receiving half. Where the sender is in the same process, it is
// also the sender's overseer.
type listener struct {
	source *hackrf.Source
	width  phy.Width
	seed   uint64
	alone  bool // the sender is elsewhere
	log    io.Writer

	read  atomic.Int64 // samples
	ended atomic.Bool

	mu        sync.Mutex
	tally     *tally       // nil until the plan is known
	held      bool         // the gain is
	accounted hackrf.Stats // what has been put down to a point, or came before any
	clipped   bool         // since the gain was held
	clippedIn int          // the point in which it first did
	otherSeed bool         // another test has been heard
}

// run listens until the test or ctx ends.
func (l *listener) run(ctx context.Context) error {
	return radio.Listen(ctx, l.source, l, l.width, l.frame)
}

// Read is the radio's, and ends once the test has.
func (l *listener) Read(dst []complex64) (int, error) {
	if l.ended.Load() {
		return 0, io.EOF
	}
	n, err := l.source.Read(dst)
	l.read.Add(int64(n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held && !l.clipped && l.source.Stats().Clipped > l.accounted.Clipped {
		l.noteClipping()
	}
	return n, err
}

func (l *listener) noteClipping() {
	if l.clipped {
		return
	}
	l.clipped, l.clippedIn = true, l.tally.done()
	if l.alone {
		fmt.Fprintln(l.log, "THE RECEIVER CLIPS: do not let the sender raise its gain")
	}
}

func (l *listener) frame(f *phy.Frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n, isNotice := parseNotice(f.PSDU)
	switch {
	case l.alone && l.ended.Load():
	case isNotice && f.Status == phy.OK:
		l.notice(n)
	case l.tally != nil && l.tally.frame(f):
		l.hold()
		l.account()
	}
}

func (l *listener) notice(n notice) {
	if n.key != key(l.seed) {
		if !l.otherSeed {
			fmt.Fprintln(l.log, "a link test with another --seed is on the air")
		}
		l.otherSeed = true
		return
	}
	if l.tally == nil {
		l.tally = newTally(n.Plan, l.seed)
		fmt.Fprintf(l.log, "hearing a test of %d rates at %d TX gains\n", len(n.Rates), len(n.Gains))
	}
	t := l.tally
	t.skipTo(min(int64(n.done)*int64(t.Frames), t.total()))
	if l.alone && l.source.Settled() {
		l.hold()
	}
	gainIsDone := n.done > l.clippedIn && n.done%len(t.Rates) == 0
	if l.alone && (n.last || t.next == t.total() || l.clipped && gainIsDone) {
		l.ended.Store(true)
	}
}

// hold ends the automatic gain. What clipped before then was its to mend.
func (l *listener) hold() {
	if !l.held {
		l.source.HoldGain()
		l.held, l.accounted = true, l.source.Stats()
	}
}

func (l *listener) account() {
	now, before := l.source.Stats(), l.accounted
	if now.Clipped > before.Clipped {
		l.noteClipping()
	}
	l.tally.trouble(now.Clipped > before.Clipped, now.Dropped+now.Overrun-before.Dropped-before.Overrun)
	l.accounted = now
}

// catchUp returns when all that has been on the air has been read.
func (l *listener) catchUp(ctx context.Context) error {
	target := l.source.Stats().Received + inFlight
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for {
		if read := l.read.Load(); read+l.source.SegmentAt(read).Lost >= target {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

func (l *listener) warm(ctx context.Context) (bool, error) {
	err := l.catchUp(ctx)
	return l.source.Settled(), err
}

func (l *listener) begin() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hold()
}

func (l *listener) mayRise(ctx context.Context, _ int) (bool, error) {
	err := l.catchUp(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.clipped, err
}
