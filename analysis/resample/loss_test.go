package resample_test

import (
	"fmt"
	"testing"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/phy"
)

// roundTrip takes samples up to a rate, off its centre, and back down.
func roundTrip(t testing.TB, rate float64) func([]complex64) []complex64 {
	up, errUp := resample.New(resample.Config{InRate: 20e6, OutRate: rate, Shift: 2e6})
	down, errDown := resample.New(resample.Config{InRate: rate, OutRate: 20e6, Shift: -2e6})
	if errUp != nil || errDown != nil {
		t.Fatal(errUp, errDown)
	}
	return func(x []complex64) []complex64 { return down.Flush(down.Process(nil, up.Flush(up.Process(nil, x)))) }
}

var recordingRates = []float64{25e6, 30.72e6, 40e6, 61.44e6}

// An error of -35 dB costs 0.07 dB at the 17 dB that 54 Mb/s needs.
func TestFramesSurviveBothWays(t *testing.T) {
	trial, err := link.NewTrial(link.Settings{Length: 1000})
	if err != nil {
		t.Fatal(err)
	}
	_, x, _ := trial.Send(phy.Rate54, 80, 0)
	for _, rate := range recordingRates {
		frames := phy.Decode(roundTrip(t, rate)(x))
		if len(frames) != 1 || frames[0].Status != phy.OK {
			t.Errorf("at %g S/s: %d frames, or a bad one", rate, len(frames))
		} else if frames[0].EVMdB > -35 {
			t.Errorf("at %g S/s: EVM %.1f dB", rate, frames[0].EVMdB)
		}
	}
}

// BenchmarkLoss reports how far two resamplings move the 10% PER point of
// 54 Mb/s, on the same frames and noise. Run it with -benchtime 3000x.
func BenchmarkLoss(b *testing.B) {
	trial, errTrial := link.NewTrial(link.Settings{Length: 1000})
	rx, err := phy.NewReceiver(phy.RxConfig{})
	if errTrial != nil || err != nil {
		b.Fatal(errTrial, err)
	}
	crossing := func(frames int, through func([]complex64) []complex64) float64 {
		curve := []link.Point{{SNRdB: 15.5}, {SNRdB: 16.1}}
		for i := range curve {
			for index := range int64(frames) {
				sent, x, _ := trial.Send(phy.Rate54, curve[i].SNRdB, index)
				got := append(rx.Decode(through(x)), phy.Frame{})
				curve[i].Add(index, 1000, link.Score(sent, &got[0]))
			}
			curve[i].Estimate(false, 1)
		}
		c, _ := link.Cross(curve, 0.1)
		return c.SNRdB
	}
	for _, rate := range recordingRates {
		b.Run(fmt.Sprint(rate/1e6), func(b *testing.B) {
			b.ReportMetric(crossing(b.N, roundTrip(b, rate))-crossing(b.N, func(x []complex64) []complex64 { return x }), "dB")
		})
	}
}
