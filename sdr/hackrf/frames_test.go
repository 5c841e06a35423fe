//go:build linux

package hackrf

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

var testPSDU = phy.AppendFCS(bytes.Repeat([]byte("over the air"), 40))

// framed returns a frame, and silence up to a period.
func framed(t testing.TB, rate phy.Rate, period int) []complex64 {
	x, err := phy.Encode(nil, phy.Packet{Rate: rate, PSDU: testPSDU})
	check(t, err)
	return append(x, make([]complex64, period-len(x))...)
}

func newReceiver(t testing.TB) *phy.Receiver {
	rx, err := phy.NewReceiver(phy.RxConfig{})
	check(t, err)
	return rx
}

// listen decodes a stepped radio's next buffer, and shows the source its frames.
func listen(t *testing.T, radio *hackrfrig.Radio, s *Source, rx *phy.Receiver, buffer int) []phy.Frame {
	radio.Step(1)
	frames := rx.Decode(readFull(t, s, bufferSamples))
	for i := range frames {
		frames[i].Sample += int64(buffer) * bufferSamples
		s.Observe(&frames[i])
	}
	return frames
}

// The station is steady, so a frame's level less its gain must be steady too.
func TestAutomaticGainIsAccountedFor(t *testing.T) {
	for name, lossDB := range map[string]float64{"weak": 46, "strong": 14} {
		t.Run(name, func(t *testing.T) {
			rig := hackrfrig.New(t)
			radio := rig.Plug(hackrfrig.Options{Stepped: true})
			rig.SetLoss(lossDB)
			rig.Broadcast(5180e6, slices.Concat(make([]complex64, 1000), framed(t, phy.Rate12, bufferSamples-1000)))
			s, rx := receive(t, open(t, radio), RxConfig{Config: channel36}), newReceiver(t)

			var last phy.Frame
			for i := range 22 {
				for _, f := range listen(t, radio, s, rx, i) {
					first, end := s.SegmentAt(f.Sample), s.SegmentAt(f.Sample+int64(f.Rate.Samples(f.Length)))
					if first != end || !first.HasGain {
						t.Fatalf("the gain moved in the frame at %d", f.Sample)
					}
					want := phy.DefaultLevel - lossDB - 0.4 // the filter's share
					if got := f.PowerDBFS - first.GainDB; f.PowerDBFS < -8 && math.Abs(got-want) > 0.5 {
						t.Errorf("at %g dB of gain the level is %.1f dB, want %.1f", first.GainDB, got, want)
					}
					last = f
				}
			}
			gain := s.SegmentAt(last.Sample).GainDB
			if state := radio.State(); gain == 32 || gain != float64(state.LNA+state.VGA) {
				t.Errorf("the gain is said to be %g dB, and the radio has %+v", gain, state.Settings)
			}
			if last.Status != phy.OK || last.PowerDBFS < -20 || last.PowerDBFS > -10 || !s.Settled() {
				t.Errorf("the last frame is %v at %.1f dBFS, settled %t", last.Status, last.PowerDBFS, s.Settled())
			}
			if clipped := s.Stats().Clipped > 0; clipped != (name == "strong") {
				t.Errorf("clipped: %t", clipped)
			}
		})
	}
}

func TestFixedOrHeldGainNeverMoves(t *testing.T) {
	rig := hackrfrig.New(t)
	radio := rig.Plug(hackrfrig.Options{Stepped: true})
	rig.SetLoss(10)
	rig.Broadcast(5180e6, framed(t, phy.Rate6, 20_000))
	d, rx := open(t, radio), newReceiver(t)
	for _, c := range []RxConfig{fixedGain, {Config: channel36, Settling: true}} {
		s := receive(t, d, c)
		if c.Gains == nil {
			s.HoldGain()
		}
		for i := range 3 {
			listen(t, radio, s, rx, i)
		}
		if state := radio.State(); state.LNA != 16 || state.VGA != 16 || s.Stats().Clipped == 0 || !s.Settled() {
			t.Errorf("gains %+v, stats %+v", state.Settings, s.Stats())
		}
		check(t, s.Close())
	}
}

// A loss cuts one frame, and the frames after it are whole.
func TestReceiverResynchronisesAfterALoss(t *testing.T) {
	const period = 4000
	loop := make([]byte, 2*period)
	sdr.ToInt8(loop, framed(t, phy.Rate24, period))
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{Replay: loop, Stepped: true})
	s := receive(t, open(t, radio), fixedGain)
	radio.Step(1)
	x := readFull(t, s, bufferSamples)
	radio.Shortfall(2000)
	radio.Step(1)
	x = append(x, readFull(t, s, bufferSamples)...)

	good := 0
	for _, f := range newReceiver(t).Decode(x) {
		if f.Status == phy.OK && bytes.Equal(f.PSDU, testPSDU) {
			good++
		}
	}
	// 66 frames pass by, and the loss takes the end of one and the start of the next.
	if good != 64 {
		t.Errorf("%d good frames, want 64", good)
	}
}

func TestCrystalCorrection(t *testing.T) {
	rig := hackrfrig.New(t)
	a, b := rig.Plug(hackrfrig.Options{CrystalPPM: 18}), rig.Plug(hackrfrig.Options{CrystalPPM: -15})
	tx, rx := open(t, a), open(t, b)
	for _, c := range []struct{ txPPM, rxPPM, cfoHz float64 }{{0, 0, 33 * 5180}, {18, -15, 0}} {
		config := fixedGain
		config.PPM = c.rxPPM
		s := receive(t, rx, config)
		send(t, tx, TxConfig{Config: Config{Tuning: channel36.Tuning, PPM: c.txPPM}}, append(make([]complex64, 500), framed(t, phy.Rate54, 2000)...))
		var frames []phy.Frame
		for receiver, tries := newReceiver(t), 0; len(frames) == 0 && tries < 2000; tries++ {
			frames = receiver.Decode(readFull(t, s, bufferSamples))
		}
		if len(frames) != 1 || frames[0].Status != phy.OK || math.Abs(frames[0].CFOHz-c.cfoHz) > 1000 {
			t.Errorf("%+v: received %+v", c, frames)
		}
		check(t, s.Close())
	}
}
