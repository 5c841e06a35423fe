package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
)

// MaxWorkers is the most goroutines that a Sweep runs on.
const MaxWorkers = 4096

// Run runs a whole sweep on all cores.
func Run(ctx context.Context, s Settings) (*Result, error) {
	sweep, err := NewSweep(s, Shard{})
	if err != nil {
		return nil, err
	}
	if err := sweep.Run(ctx, 0); err != nil {
		return nil, err
	}
	result := sweep.Snapshot()
	result.Estimate()
	return result, nil
}

// Sweep is a sweep in progress. Snapshot and Progress are safe at any time.
type Sweep struct {
	settings Settings
	shard    Shard
	frames   int64 // of a full point, in this shard
	kernels  []string

	mu     sync.Mutex
	curves []*curve
	change *sync.Cond // a batch came back
}

// curve is the state of one rate. Workers run batches of frames ahead of the
// count, which takes them in order and so stops at the same frame every time.
type curve struct {
	rate   phy.Rate
	snrs   []float64
	points []Point
	// Points before counting are finished. The next batch starts at frame issued
	// of point issuing.
	counting, issuing int
	issued            int64
	early             map[batch][]Outcome // back, but not yet next in order
	running           int
}

// batch is a run of a shard's frames at one point.
type batch struct {
	point int
	first int64
}

// NewSweep returns a sweep, or one shard of it, that has not started.
func NewSweep(s Settings, shard Shard) (*Sweep, error) {
	if err := cmp.Or(s.Validate(), shard.validate(s)); err != nil {
		return nil, err
	}
	if shard.Count == 1 {
		shard = Shard{}
	}
	w := &Sweep{settings: s.canonical(), shard: shard, frames: shard.frames(s.Frames), kernels: []string{kernelName()}}
	w.change = sync.NewCond(&w.mu)
	for _, mbps := range w.settings.RatesMbps {
		rate, _ := phy.ParseRate(mbps, s.Width)
		c := &curve{rate: rate, snrs: w.settings.snrs(rate), early: map[batch][]Outcome{}}
		for _, snr := range c.snrs {
			c.points = append(c.points, Point{RateMbps: mbps, SNRdB: snr})
		}
		w.count(c)
		w.curves = append(w.curves, c)
	}
	return w, nil
}

func kernelName() string { return runtime.GOARCH + "/" + kernel.Active().String() }

// Resume starts from a Snapshot of a sweep with the same settings. It must come
// before Run.
func (w *Sweep) Resume(r *Result) error {
	if d := r.Settings.Difference(w.settings); d != "" {
		return fmt.Errorf("its settings differ in %s", d)
	}
	if r.Shard != w.shard {
		return fmt.Errorf("it is shard %v, not %v", r.Shard, w.shard)
	}
	for _, p := range r.Points {
		i := slices.Index(w.settings.RatesMbps, p.RateMbps)
		if i < 0 || !slices.Contains(w.curves[i].snrs, p.SNRdB) || p.Frames > w.frames {
			return errors.New("its points are not those of its settings")
		}
		w.curves[i].points[slices.Index(w.curves[i].snrs, p.SNRdB)] = p.clone()
	}
	for _, c := range w.curves {
		c.counting = 0
		w.count(c)
	}
	if w.done() {
		w.kernels = nil
	}
	w.kernels = union(w.kernels, r.Kernels)
	return nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Run runs the frames that are left on a number of workers, or on all cores for
// 0. If ctx ends first it returns the cause, and can be called again.
func (w *Sweep) Run(ctx context.Context, workers int) error {
	if workers < 0 || workers > MaxWorkers {
		return fmt.Errorf("workers: %d is outside 0 to %d", workers, MaxWorkers)
	}
	var group sync.WaitGroup
	for range cmp.Or(workers, runtime.GOMAXPROCS(0)) {
		group.Go(func() { w.work(ctx) })
	}
	group.Wait()
	if !w.done() {
		return context.Cause(ctx)
	}
	return nil
}

func (w *Sweep) done() bool {
	return !slices.ContainsFunc(w.curves, func(c *curve) bool { return c.counting < len(c.snrs) })
}

func (w *Sweep) work(ctx context.Context) {
	trial, err := NewTrial(w.settings)
	if err != nil {
		panic(err) // NewSweep made one from the same settings
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for ctx.Err() == nil && !w.done() {
		c, b, n := w.issue()
		if c == nil {
			w.change.Wait()
			continue
		}
		c.running++
		w.mu.Unlock()
		outcomes := make([]Outcome, n)
		for i := range outcomes {
			outcomes[i] = trial.Run(c.rate, c.snrs[b.point], w.index(b.first+int64(i)))
		}
		w.mu.Lock()
		c.running--
		if b.point >= c.counting {
			c.early[b] = outcomes
			w.count(c)
		}
		w.change.Broadcast()
	}
}

// index returns the index of the shard's frame number n.
func (w *Sweep) index(n int64) int64 { return n*w.shard.stride() + int64(w.shard.Index) }

// issue returns the next batch of the least busy curve that has one.
func (w *Sweep) issue() (c *curve, b batch, n int64) {
	for _, other := range w.curves {
		// With a floor, no point starts before the last is known to be above it.
		ready := other.issuing < len(other.snrs) && (w.settings.Floor == 0 || other.issuing == other.counting)
		if ready && (c == nil || other.running < c.running) {
			c = other
		}
	}
	if c == nil {
		return nil, b, 0
	}
	// Batches grow with the point, so that little is run past its last error.
	b, n = batch{c.issuing, c.issued}, min(4+c.issued/16, 32, w.frames-c.issued)
	if c.issued += n; c.issued == w.frames {
		c.issuing, c.issued = c.issuing+1, 0
	}
	return c, b, n
}

func (w *Sweep) finished(p *Point) bool {
	return p.Frames >= w.frames || w.settings.Errors > 0 && p.FrameErrors >= w.settings.Errors
}

// count takes in the batches that are next in order.
func (w *Sweep) count(c *curve) {
	for c.counting < len(c.snrs) {
		p := &c.points[c.counting]
		if w.finished(p) {
			for b := range c.early {
				if b.point == c.counting {
					delete(c.early, b)
				}
			}
			if c.counting++; float64(p.FrameErrors) < w.settings.Floor*float64(p.Frames) {
				c.counting = len(c.snrs)
			}
			continue
		}
		b := batch{c.counting, p.Frames}
		outcomes, ok := c.early[b]
		if !ok {
			if c.issuing < b.point || c.issuing == b.point && c.issued < b.first {
				c.issuing, c.issued = b.point, b.first
			}
			return
		}
		delete(c.early, b)
		for _, o := range outcomes {
			if !w.finished(p) {
				p.Add(w.index(p.Frames), w.settings.Length, o)
			}
		}
	}
	c.issuing = c.counting
}

// Snapshot returns the counts so far. The result's Estimate adds the error rates.
func (w *Sweep) Snapshot() *Result {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := &Result{Header: Header{Version: formatVersion, Settings: w.settings, Shard: w.shard, Kernels: w.kernels, Complete: w.done()}}
	for _, c := range w.curves {
		for _, p := range c.points {
			if p.Frames > 0 || w.frames == 0 {
				r.Points = append(r.Points, p.clone())
			}
		}
	}
	return r
}

// Progress returns the work that is done, and an estimate of the work that is
// left, in units that take about equal time.
func (w *Sweep) Progress() (done, left float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.settings
	for _, c := range w.curves {
		cost, per := float64(c.rate.Samples(s.Length)+8*s.Length+2000), 1.0
		for i, p := range c.points {
			done += cost * float64(p.Frames)
			if p.Frames > 0 {
				per = (float64(p.FrameErrors) + 0.5) / (float64(p.Frames) + 0.5)
			} else if i > 0 && s.fades() {
				per *= decibel.Power(-1.5 * (c.snrs[i] - c.snrs[i-1])) // a guess at the slope
			} else if i > 0 {
				per *= decibel.Power(-10 * (c.snrs[i] - c.snrs[i-1]))
			}
			if i < c.counting {
				continue
			}
			frames := float64(w.frames - p.Frames)
			if s.Errors > 0 {
				frames = min(frames, float64(s.Errors-p.FrameErrors)/per)
			}
			if left += cost * frames; per < s.Floor {
				break
			}
		}
	}
	return done, left
}
