package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const formatVersion = 1

// Header says how a result was made.
type Header struct {
	Version int `json:"version"` // of the format
	// Release names the program. The caller sets it, and Merge wants it equal.
	Release string `json:"release,omitempty"`
	// Kernels is the architectures and kernel levels that ran frames. They round
	// differently, which can change the fate of a frame on the edge.
	Kernels  []string `json:"kernels"`
	Settings Settings `json:"settings"`
	Shard    Shard    `json:"shard,omitzero"`
	Complete bool     `json:"complete"`
}

// Result is the points of a sweep, by rising rate and then SNR. One that was
// read from a bare table has a zero Header.
type Result struct {
	Header
	Points []Point `json:"points"`
	// Crossings is the SNR at 10% and at 1% PER of each rate that passes them.
	Crossings []Crossing `json:"crossings"`
}

// Estimate sets the error rates, the intervals and the crossings from the counts.
func (r *Result) Estimate() {
	for i := range r.Points {
		p := &r.Points[i]
		p.Estimate(r.Settings.Errors > 0 && p.FrameErrors >= r.Settings.Errors, r.Settings.Seed)
	}
	r.cross()
}

func (r *Result) cross() {
	r.Crossings = []Crossing{}
	for _, curve := range Curves(r.Points) {
		for _, per := range []float64{0.1, 0.01} {
			if c, ok := Cross(curve, per); ok {
				r.Crossings = append(r.Crossings, c)
			}
		}
	}
}

// ShardError is why Merge refuses the shard at one place in its list.
type ShardError struct {
	Place int
	Err   error
}

func (e *ShardError) Error() string { return fmt.Sprintf("result %d: %v", e.Place+1, e.Err) }
func (e *ShardError) Unwrap() error { return e.Err }

// Merge joins all the shards of a sweep, in any order, into the result that one
// machine would have given.
func Merge(shards []*Result) (*Result, error) {
	if len(shards) == 0 {
		return nil, errors.New("no shards to merge")
	}
	whole := &Result{Header: shards[0].Header}
	for _, p := range shards[0].Points {
		whole.Points = append(whole.Points, Point{RateMbps: p.RateMbps, SNRdB: p.SNRdB})
	}
	seen := map[int]bool{}
	for place, r := range shards {
		if err := r.fits(shards[0], seen); err != nil {
			return nil, &ShardError{place, err}
		}
		seen[r.Shard.Index] = true
		whole.Kernels = union(whole.Kernels, r.Kernels)
		for i, p := range r.Points {
			whole.Points[i].merge(p)
		}
	}
	var missing []string
	for i := range int(whole.Shard.stride()) {
		if !seen[i] {
			missing = append(missing, strconv.Itoa(i))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%d of %d shards are missing, counted from 0: %.200s", len(missing), whole.Shard.Count, strings.Join(missing, ","))
	}
	whole.Shard = Shard{}
	whole.Estimate()
	return whole, nil
}

// fits checks that r is a further shard of the same sweep as first.
func (r *Result) fits(first *Result, seen map[int]bool) error {
	if r.Version == 0 {
		return errors.New("it is a table without its sweep's settings")
	}
	sweep, err := NewSweep(first.Settings, r.Shard)
	if err == nil {
		err = sweep.Resume(r)
	}
	switch {
	case err != nil:
		return err
	case r.Shard.Count != first.Shard.Count:
		return fmt.Errorf("it is one of %d shards, and the first is one of %d", r.Shard.stride(), first.Shard.stride())
	case r.Release != first.Release:
		return fmt.Errorf("it is from release %s, and the first is from %s", r.Release, first.Release)
	case seen[r.Shard.Index]:
		return fmt.Errorf("shard %v is repeated", r.Shard)
	case !sweep.done() || len(r.Points) != len(first.Points):
		return fmt.Errorf("shard %v is not finished", r.Shard)
	}
	return nil
}

// check refuses counts that no run could give, and sorts the points.
func (r *Result) check() error {
	order := func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.RateMbps, b.RateMbps), cmp.Compare(a.SNRdB, b.SNRdB))
	}
	slices.SortStableFunc(r.Points, order)
	if r.Version != 0 {
		if err := cmp.Or(r.Settings.Validate(), r.Shard.validate(r.Settings)); err != nil {
			return fmt.Errorf("settings: %w", err)
		}
	}
	for i, p := range r.Points {
		if err := p.checkRanges(); err != nil {
			return fmt.Errorf("%g Mb/s at %g dB: %w", p.RateMbps, p.SNRdB, err)
		}
		ok := 0 <= p.Missed && p.Missed <= p.FrameErrors && p.FrameErrors <= p.Frames && p.Frames <= MaxFrames &&
			0 <= p.BitErrors && p.BitErrors <= p.Bits
		if r.Version != 0 {
			frames, bitErrors := p.Missed, int64(0)
			for size, n := range p.Bursts {
				ok = ok && size > 0 && size <= 8*r.Settings.Length && n > 0 && n <= p.Frames
				frames, bitErrors = frames+n, bitErrors+int64(size)*n
			}
			ok = ok && frames == p.FrameErrors && bitErrors == p.BitErrors &&
				p.Bits == 8*int64(r.Settings.Length)*(p.Frames-p.Missed) && (i == 0 || order(r.Points[i-1], p) != 0)
		}
		if !ok {
			return fmt.Errorf("%g Mb/s at %g dB: the row is repeated, or its counts do not agree", p.RateMbps, p.SNRdB)
		}
	}
	return nil
}

// checkRanges refuses what no link could give, and so what a spreadsheet has
// scaled or read with the wrong decimal mark.
func (p Point) checkRanges() error {
	rates := []float64{p.PER, p.PERLow, p.PERHigh, p.BER, p.BERLow, p.BERHigh}
	switch {
	case !(p.RateMbps > 0 && p.RateMbps <= 54):
		return errors.New("802.11a has no such rate")
	case !(p.SNRdB >= -300 && p.SNRdB <= 300):
		return errors.New("the SNR is outside -300 to 300 dB")
	case slices.Min(rates) < 0 || slices.Max(rates) > 1:
		return errors.New("an error rate or an end of its interval is outside 0 to 1")
	}
	return nil
}
