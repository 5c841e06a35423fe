package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

func ExampleValues() {
	var snrs Values
	err := snrs.UnmarshalText([]byte("-0.2:0.1:0.1,5,9:7:-2"))
	fmt.Println(snrs, err)
	// Output: [-0.2 -0.1 0 0.1 5 9 7] <nil>
}

var badValues = []string{"", "a", "1,", "1:", "nan", "inf", "5:1", "1:5:0", "1:1:0", "0:0.5:20", "0:1:1e-9", "1:2:3:4"}

func TestBadValues(t *testing.T) {
	for _, text := range badValues {
		if v := new(Values); v.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q gives %v", text, *v)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, text := range append(badValues, "0:20:0.5", "6,54") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v := new(Values); v.UnmarshalText([]byte(text)) == nil && (len(*v) == 0 || len(*v) > link.MaxSNRs) {
			t.Errorf("%q gives %d values", text, len(*v))
		}
	})
}

func TestShard(t *testing.T) {
	for _, c := range []struct{ flag, slurm, want string }{
		{"", "", "0/1"}, {"0/4", "", "0/4"}, {"4/4", "", "0/4"}, {"5/4", "", ""}, {"1/0", "", ""}, {"3", "", ""},
		{"", "ID=3 MIN=0 MAX=7 STEP=1 COUNT=8", "3/8"},
		{"", "ID=30 MIN=10 MAX=40 STEP=10 COUNT=4", "2/4"},
		{"", "ID=4 MIN=1 MAX=4", "3/4"},
		{"", "ID=7 MIN=1 MAX=7 STEP=1 COUNT=3", ""},
		{"", "ID=7", ""},
		{"1/2", "ID=3 MIN=0 MAX=7 COUNT=8", "1/2"},
	} {
		shard, err := Shard(c.flag, func(name string) string {
			for pair := range strings.FieldsSeq(c.slurm) {
				if value, ok := strings.CutPrefix("SLURM_ARRAY_TASK_"+pair, name+"="); ok {
					return value
				}
			}
			return ""
		})
		if (err != nil) != (c.want == "") || err == nil && shard.String() != c.want {
			t.Errorf("%+v: %v, %v", c, shard, err)
		}
	}
}

func TestStop(t *testing.T) {
	for _, c := range []struct {
		frames, errors *int64
		floor          *float64
		want           string
	}{
		{nil, nil, nil, "5000 100 0.002"},
		{new(int64(7)), nil, nil, "7 0 0"},
		{nil, nil, new(1e-5), "1000000 100 1e-05"},
		{nil, new(int64(1000)), new(0.1), "50000 1000 0.1"}, // a high floor must not cut a point short
	} {
		var s link.Settings
		if err := Stop(&s, c.frames, c.errors, c.floor); err != nil || fmt.Sprint(s.Frames, s.Errors, s.Floor) != c.want {
			t.Errorf("%+v, %v; want %s", s, err, c.want)
		}
	}
}

func smallJob(output string) Job {
	return Job{Settings: link.Settings{RatesMbps: []float64{36}, SNRs: []float64{9}, Length: 40, Frames: 60}, Output: output, Log: io.Discard}
}

func TestCheckpointGuardsItsName(t *testing.T) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	job := smallJob(filepath.Join(t.TempDir(), "r.csv"))
	if _, err := job.Run(stopped); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	other := job
	other.Settings.Seed++
	if _, err := other.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "seed") {
		t.Errorf("other settings: %v", err)
	}
	if r, err := job.Run(t.Context()); err != nil || !r.Complete {
		t.Errorf("the same settings: %v", err)
	}
	if files, _ := os.ReadDir(filepath.Dir(job.Output)); len(files) != 1 {
		t.Errorf("left %v", files)
	}
}

func TestSweepWithNoOutputResumesFromTheCache(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	var log strings.Builder
	job := smallJob("")
	job.Log, job.Force = &log, true
	for _, ctx := range []context.Context{stopped, t.Context(), t.Context()} {
		if _, err := job.Run(ctx); !errors.Is(err, ctx.Err()) {
			t.Fatal(err)
		}
	}
	if strings.Count(log.String(), "resuming") != 1 {
		t.Errorf("logged %q", &log)
	}
}

func TestReplayedFrameFailsInTheSameWay(t *testing.T) {
	dir := t.TempDir()
	r, err := smallJob(filepath.Join(dir, "r.json")).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p, name := r.Points[0], filepath.Join(dir, "frame.cf32")
	var sum int64
	for failure := range p.FrameErrors {
		got, err := Replay{RateMbps: 36, SNRdB: 9, Failure: failure + 1}.Write(t.Context(), r, name, "")
		if err != nil {
			t.Fatal(err)
		}
		sum += int64(got.BitErrors)
		file, err := iqfile.Open(name, iqfile.Config{})
		if err != nil {
			t.Fatal(err)
		}
		samples := make([]complex64, got.Samples+1)
		n, _ := file.Read(samples)
		file.Close()
		if n != got.Samples || slices.ContainsFunc(phy.Decode(samples[:n]), func(f phy.Frame) bool { return f.Status == phy.OK }) {
			t.Errorf("frame %d has %d of %d samples, or does not fail", got.Frame, n, got.Samples)
		}
	}
	if p.FrameErrors < 8 || p.FrameErrors == p.Frames || sum != p.BitErrors {
		t.Errorf("%d bit errors in the replays of %+v", sum, p)
	}
}
