package link

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/phy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func small(t *testing.T) Settings {
	return Settings{RatesMbps: []float64{54, 24}, SNRs: []float64{10, 19, 35, 40}, Length: 20, Model: model(t, "tgn-b"), Frames: 61, Seed: 7}
}

func run(t *testing.T, s Settings, shard Shard, workers int) *Result {
	t.Helper()
	w, err := NewSweep(s, shard)
	if err == nil {
		err = w.Run(t.Context(), workers)
	}
	if err != nil {
		t.Fatal(err)
	}
	r := w.Snapshot()
	r.Estimate()
	return r
}

func asCSV(t *testing.T, r *Result) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteCSV(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func read(t *testing.T, text string) *Result {
	t.Helper()
	r, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestStoppingRules(t *testing.T) {
	s := small(t)
	s.Errors, s.Floor = 12, 0.01
	r, tr := run(t, s, Shard{}, 3), trial(t, s)
	for _, curve := range Curves(r.Points) {
		for i, p := range curve {
			var want Point
			for want.Frames < s.Frames && want.FrameErrors < s.Errors {
				want.Add(want.Frames, s.Length, tr.Run(phy.Rate(p.RateMbps), p.SNRdB, want.Frames))
			}
			if p.Frames != want.Frames || p.BitErrors != want.BitErrors || (p.PERMethod == NegativeBinomial) != (want.FrameErrors == 12) {
				t.Errorf("%+v, and a plain loop gives %+v", p, want)
			}
			if (p.PER < s.Floor) != (i == len(curve)-1) {
				t.Errorf("%g Mb/s: point %d of %d has PER %g", p.RateMbps, i+1, len(curve), p.PER)
			}
		}
	}
}

// impatient is a context that ends once it has been asked a number of times.
type impatient struct {
	context.Context
	left atomic.Int64
}

func (c *impatient) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestWorkersAndInterruptionsChangeNothing(t *testing.T) {
	stopping := small(t)
	stopping.Errors, stopping.Floor = 12, 0.01
	for _, s := range []Settings{small(t), stopping} {
		want := asCSV(t, run(t, s, Shard{}, 1))
		if got := asCSV(t, run(t, s, Shard{}, 7)); got != want {
			t.Errorf("7 workers give\n%s\nand 1 gives\n%s", got, want)
		}
		r, runs := new(Result), 0
		for ; !r.Complete; runs++ {
			w, err := NewSweep(s, Shard{})
			if runs > 0 {
				err = w.Resume(r)
			}
			ctx := &impatient{Context: context.Background()}
			ctx.left.Store(13)
			if err != nil || w.Run(ctx, 3) != nil && w.Snapshot().Complete {
				t.Fatal("cannot resume, or failed with the work done:", err)
			}
			var checkpoint bytes.Buffer
			if err := w.Snapshot().WriteJSON(&checkpoint); err != nil {
				t.Fatal(err)
			}
			r = read(t, checkpoint.String())
			if done, left := w.Progress(); done <= 0 || (left > 0) == r.Complete {
				t.Errorf("progress %g, %g with complete %v", done, left, r.Complete)
			}
		}
		if r.Estimate(); runs < 3 || asCSV(t, r) != want {
			t.Errorf("%d runs give\n%s\nand 1 gives\n%s", runs, asCSV(t, r), want)
		}
	}
}

func shards(t *testing.T, s Settings, n int) (parts []*Result) {
	for i := n - 1; i >= 0; i-- {
		parts = append(parts, read(t, asCSV(t, run(t, s, Shard{i, n}, 2))))
	}
	return parts
}

func TestShardsMergeExactly(t *testing.T) {
	for _, frames := range []int64{61, 2} { // with 2, one shard has no frames
		s := small(t)
		s.Frames = frames
		whole, err := Merge(shards(t, s, 3))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := asCSV(t, whole), asCSV(t, run(t, s, Shard{}, 1)); got != want {
			t.Errorf("shards give\n%s\nand one machine gives\n%s", got, want)
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	s := small(t)
	s.Frames = 6
	parts := shards(t, s, 3)
	altered := func(change func(*Result)) []*Result {
		r := read(t, asCSV(t, parts[2]))
		change(r)
		return []*Result{parts[0], parts[1], r}
	}
	for want, list := range map[string][]*Result{
		"missing, counted from 0: 1": {parts[0], parts[2]},
		"repeated":                   append(slices.Clone(parts), parts[1]),
		"seed (8 against 7)":         altered(func(r *Result) { r.Settings.Seed++ }),
		"model":                      altered(func(r *Result) { r.Settings.Model.Taps[3].PowerDB++ }),
		"one of 4 shards":            altered(func(r *Result) { r.Shard.Count++ }),
		"release":                    altered(func(r *Result) { r.Release = "v2" }),
		"not finished":               altered(func(r *Result) { r.Points = r.Points[1:] }),
		"without its sweep's":        altered(func(r *Result) { r.Header = Header{} }),
	} {
		if _, err := Merge(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	whole, err := Merge(altered(func(r *Result) { r.Kernels = []string{"other/portable"} }))
	if err != nil || len(whole.Kernels) != 2 {
		t.Errorf("another kernel level: %v, %+v", err, whole)
	}
}

func TestBadSettings(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"rates":    func(s *Settings) { s.Width = 10 },
		"snr":      func(s *Settings) { s.SNRs = []float64{1e9} },
		"length":   func(s *Settings) { s.Length = 4 },
		"frames":   func(s *Settings) { s.Frames = 0 },
		"floor":    func(s *Settings) { s.Floor = 1 },
		"gap":      func(s *Settings) { s.Gap = new(-1) },
		"receiver": func(s *Settings) { s.Ideal, s.NoRepair = true, true },
		"shard":    func(s *Settings) { s.Errors = 5 },
	} {
		s := small(t)
		change(&s)
		if _, err := NewSweep(s, Shard{0, 2}); err == nil || !strings.HasPrefix(err.Error(), want+":") {
			t.Errorf("error %v, want one about %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, small(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
