//go:build linux

package linktest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// cabled returns a test between two radios, with about 10 dB of SNR at a TX gain
// of 0. The receiver clips from about 24 dB on.
func cabled(t *testing.T, gains ...int) (test Test, tx, rx *hackrfrig.Radio) {
	rig := hackrfrig.New(t)
	rig.SetLoss(50)
	tx, rx = rig.Plug(hackrfrig.Options{CrystalPPM: 12, Remembers: true}), rig.Plug(hackrfrig.Options{CrystalPPM: -9})
	return Test{
		Tx: tx.Endpoint(), Rx: rx.Endpoint(), Tuning: sdr.Tuning{Frequency: 5180e6}, Seed: 3, Log: io.Discard,
		Plan: Plan{Rates: []phy.Rate{phy.Rate12, phy.Rate54}, Gains: gains, Frames: 30, Length: 400},
	}, tx, rx
}

// sentGains checks that the radio is off and never had its amplifier on, and
// returns the gains that it used.
func sentGains(t *testing.T, tx *hackrfrig.Radio) (gains []int) {
	t.Helper()
	state := tx.State()
	for _, s := range state.Starts {
		if gains = append(gains, s.TxGain); s.Amp || s.BiasTee {
			t.Errorf("started with %+v", s)
		}
	}
	if state.Mode != hackrfrig.Off || state.Claimed {
		t.Errorf("the sender is left as %+v", state.Settings)
	}
	return slices.Compact(gains)
}

// checkFirstGains checks the points at 0 and 16 dB. 54 Mb/s needs 17 dB of SNR.
func checkFirstGains(t *testing.T, r *Result) {
	t.Helper()
	for _, p := range r.Points {
		if p.TxGainDB > 16 {
			continue
		}
		wantErrors := int64(0)
		if p.RateMbps == 54 && p.TxGainDB == 0 {
			wantErrors = 30
		}
		if p.Frames != 30 || p.FrameErrors != wantErrors || p.Missed > 0 || p.Clipped || math.Abs(p.SNRdB-10-float64(p.TxGainDB)) > 1.5 || *p.EVMdB > -8 {
			t.Errorf("TX gain %d dB: %+v", p.TxGainDB, p)
		}
	}
}

func TestSweepStopsRisingAtClipping(t *testing.T) {
	test, tx, _ := cabled(t, 0, 16, 30, 40, 47)
	r, err := test.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checkFirstGains(t, r)
	if got := sentGains(t, tx); !slices.Equal(got, []int{0, 16, 30, 0}) {
		t.Errorf("sent at gains %v", got)
	}
	if len(r.Points) != 6 || !r.Clipped || !slices.Equal(r.Skipped, []int{40, 47}) {
		t.Fatalf("result %+v", r)
	}
	for _, name := range []string{"r.csv", "r.JSON"} {
		var file bytes.Buffer
		if err := r.Write(&file, name); err != nil {
			t.Fatal(err)
		}
		if read, err := link.Read(&file); err != nil || len(read.Points) != 6 {
			t.Errorf("%s does not open as a sweep: %v", name, err)
		}
	}
}

func TestHalvesShareOnlyASeed(t *testing.T) {
	for name, c := range map[string]struct {
		gains, sent []int
		answers     string
		clipped     bool
	}{
		"the operator stops": {[]int{0, 16, 20}, []int{0, 16, 0}, "Y\r\n", false},
		"the receiver clips": {[]int{0, 16, 30, 40}, []int{0, 16, 30, 0}, "y\nyes\nn\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			sending, tx, rx := cabled(t, c.gains...)
			var log strings.Builder
			receiving := Test{Rx: sending.Rx, Tuning: sending.Tuning, Seed: sending.Seed, Log: &log}
			sending.Rx, sending.Answers = "", strings.NewReader(c.answers)

			var r *Result
			done := make(chan error)
			go func() {
				var err error
				r, err = receiving.Run(t.Context())
				done <- err
			}()
			rx.AwaitMode(hackrfrig.Receiving)
			if _, err := sending.Run(t.Context()); errors.Join(err, <-done) != nil || r == nil {
				t.Fatalf("%v\n%s", err, &log)
			}
			checkFirstGains(t, r)
			if got := sentGains(t, tx); !slices.Equal(got, c.sent) {
				t.Errorf("sent at gains %v", got)
			}
			if len(r.Points) != 2*(len(c.gains)-1) || r.Clipped != c.clipped || strings.Contains(log.String(), "CLIPS") != c.clipped {
				t.Errorf("result %+v\n%s", r, &log)
			}
		})
	}
}

func TestSenderStopsWithTheReceiver(t *testing.T) {
	for name, want := range map[string]error{"unplugged": hackrf.ErrDisconnected, "interrupted": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			test, tx, rx := cabled(t, 0, 10)
			test.Plan.Frames = maxFrames
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error)
			go func() {
				_, err := test.Run(ctx)
				done <- err
			}()
			tx.AwaitMode(hackrfrig.Transmitting)
			if name == "unplugged" {
				rx.Unplug()
			} else {
				cancel()
			}
			if err := <-done; !errors.Is(err, want) || !slices.Equal(sentGains(t, tx), []int{0}) {
				t.Errorf("error %v, gains %v", err, sentGains(t, tx))
			}
		})
	}
}

func TestWrongCallsSendNothing(t *testing.T) {
	good, tx, _ := cabled(t, 0)
	for want, spoil := range map[string]func(*Test){
		"needs a frequency": func(t *Test) { t.Tuning.Frequency = 0 },
		"half duplex":       func(t *Test) { t.Rx = t.Tx },
		"is not a radio":    func(t *Test) { t.Rx = "x.cf32" },
		"--rx: no HackRF":   func(t *Test) { t.Rx = strings.TrimSuffix(t.Rx, "2") + "9" },
	} {
		test := good
		spoil(&test)
		if _, err := test.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) || len(sentGains(t, tx)) > 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
