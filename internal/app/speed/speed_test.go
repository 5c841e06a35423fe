package speed

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/phy"
)

func TestMeterDividesWorkByTime(t *testing.T) {
	// Each call does 3000 units in 10 µs of a clock that ticks every 15.6 ms.
	var spent time.Duration
	coarse := func() time.Duration { return spent.Truncate(15600 * time.Microsecond) }
	m := meter{ctx: t.Context(), budget: 20 * time.Millisecond}
	got := m.millions(coarse, 3000, func() {
		spent += 10 * time.Microsecond
		for start := wallTime(); wallTime()-start < 5*time.Microsecond; {
			runtime.Gosched()
		}
	})
	if got < 295 || got > 305 {
		t.Errorf("%g million a second, want 300", got)
	}
}

func TestRunFillsTheReport(t *testing.T) {
	defer goleak.VerifyNone(t)
	cores := runtime.GOMAXPROCS(0)
	r, err := Run(t.Context(), Config{Rates: []phy.Rate{phy.Rate24, phy.Rate24}, Length: 200, Time: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	r.Verdict.WidthMHz = 1 // 0 is a fair answer
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	// The only zeros are the PERs of the short, the long and the noisy frames.
	if zeros := regexp.MustCompile(`"\w+":(0[,}]|-|""|null)`).FindAll(text, -1); len(zeros) != 3 || len(r.Rates) != 1 {
		t.Errorf("fields %s are empty in %s", zeros, text)
	}
	if w := r.WeakFrames; w.PER < 0.1 || w.PER > 0.2 || w.SNRdB < 5 || w.SNRdB > 10 {
		t.Errorf("weak frames: %+v, want a PER of 10%% near 7 dB", w)
	}
	if !strings.Contains(r.String(), "24 Mb/s") || runtime.GOMAXPROCS(0) != cores {
		t.Errorf("GOMAXPROCS went from %d to %d, and the report is\n%s", cores, runtime.GOMAXPROCS(0), r)
	}
}

func TestRunRefusesAndStops(t *testing.T) {
	for want, c := range map[string]Config{
		"rate 11":     {Rates: []phy.Rate{11}, Length: 100, Time: time.Second},
		"length 4":    {Length: 4, Time: time.Second},
		"length 4096": {Length: 4096, Time: time.Second},
		"time 0s":     {Length: 100},
	} {
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v", want, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, Config{Rates: []phy.Rate{phy.Rate6}, Length: 100, Time: maxTime}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: error %v", err)
	}
}

func TestPacedSourceIsNeverEarly(t *testing.T) {
	source, given := pacedSource{newReplay(make([]complex64, 5000), 4), wallTime()}, 0
	for {
		n, err := source.Read(make([]complex64, 10000))
		if errors.Is(err, io.EOF) {
			break
		}
		given += n
		if n > radioBlock || wallTime()-source.start < time.Duration(given)*50*time.Nanosecond {
			t.Fatalf("%d samples after %v, the last %d at once", given, wallTime()-source.start, n)
		}
	}
	if given != 20000 {
		t.Errorf("%d samples, want 20000", given)
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		short, weak, cores float64
		width              int
		text               string
	}{
		{4, 2, 1, 20, "weak frames included"},
		{4, 0.5, 2, 20, "no second pass"},
		{1, 1, 1, 10, "--width 10"},
		{0.5, 0.5, 4, 20, "2.00 cores"},
		{0.2, 0.1, 2, 5, "--width 5"},
		{0.2, 0.1, 1, 0, "Record first"},
	} {
		fast := Speed{RealTime: 10}
		v := judge(&Report{
			Rates: []Stages{{ReceivePipeline: fast, TransmitPipeline: fast}}, Noise: fast,
			NoisyFrames: Case{Speed: fast}, LongFrames: Case{Speed: fast},
			ShortFrames: Case{Speed: Speed{RealTime: c.short}}, WeakFrames: Case{Speed: Speed{RealTime: c.weak}},
			Scaling: []Scaling{{Cores: 4, Speed: Speed{RealTime: 10 * c.cores}}},
		})
		if v.WidthMHz != c.width || v.KeepsUp != (c.width == 20) || !strings.Contains(v.Text, c.text) {
			t.Errorf("%+v: %+v", c, v)
		}
	}
}
