package sweep

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/dot11a/dot11a/channel/link"
)

// logEvery is the least time between lines of progress that are not redrawn.
const logEvery = 10 * time.Second

// progress shows a running sweep: on a terminal as a table that is redrawn, and
// elsewhere as a line now and then.
type progress struct {
	out      io.Writer
	sweep    *link.Sweep
	terminal bool
	lines    int // on the screen

	start, logged time.Time
	resumed       float64 // work done before start
}

func newProgress(out io.Writer, sweep *link.Sweep) *progress {
	p := &progress{out: out, sweep: sweep, start: time.Now(), logged: time.Now()}
	p.resumed, _ = sweep.Progress()
	if f, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		width, height, err := term.GetSize(int(f.Fd()))
		p.terminal = err == nil && (width == 0 || width >= 60 && height > 10)
	}
	return p
}

func (p *progress) draw() {
	if !p.terminal && time.Since(p.logged) < max(logEvery, time.Since(p.start)/10) {
		return
	}
	done, left := p.sweep.Progress()
	share, remaining := done/max(done+left, 1), "?"
	if done > p.resumed {
		seconds := min(time.Since(p.start).Seconds()*left/(done-p.resumed), 1e9)
		remaining = (time.Duration(seconds+1) * time.Second).String()
	}
	r := p.sweep.Snapshot()
	if !p.terminal {
		p.logged = time.Now()
		fmt.Fprintf(p.out, "%.0f%%, %d frames, about %s left\n", 100*share, frames(r), remaining)
		return
	}
	const bar = 20
	var b strings.Builder
	fmt.Fprintf(&b, "%5s %7s %11s %9s %10s\n", "Mb/s", "SNR dB", "frames", "errors", "PER")
	for _, curve := range link.Curves(r.Points) {
		q := curve[len(curve)-1]
		fmt.Fprintf(&b, "%5g %7g %11d %9d %10.3g\n", q.RateMbps, q.SNRdB, q.Frames, q.FrameErrors, float64(q.FrameErrors)/float64(max(q.Frames, 1)))
	}
	fmt.Fprintf(&b, "[%-*s] %3.0f%%, about %s left\n", bar, strings.Repeat("=", int(bar*share)), 100*share, remaining)
	fmt.Fprint(p.out, p.erase()+b.String())
	p.lines = strings.Count(b.String(), "\n")
}

// erase returns what takes the table off the screen.
func (p *progress) erase() string {
	if p.lines == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", p.lines)
}

func (p *progress) clear() { fmt.Fprint(p.out, p.erase()) }
