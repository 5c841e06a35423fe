package phy_test

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

// The SNRs at which the ideal receiver loses 10% of 1000-byte frames, from an
// independent simulator, in the order of phy.Rates.
var (
	idealAWGN  = []float64{-0.3, 2.25, 2.7, 5.3, 8.2, 11.55, 15.65, 17.1}
	idealExp50 = []float64{6.2, 10.8, 9.2, 13.8, 14.9, 19.7, 22.4, 24.8}
)

// A trial is frames of one kind through one channel.
type trial struct {
	air
	rate   phy.Rate
	length int
}

// run passes each of n frames, alone in its noise, to seen.
func (c trial) run(t *testing.T, config phy.RxConfig, n int, seen func(phy.Packet, []phy.Frame)) {
	r, path, receiver := seeded(30), c.simulator(t), newReceiver(t, config)
	var sent, heard []complex64
	for i := range uint64(n) {
		p := randomPacket(r, c.rate, c.length)
		sent = append(sent[:0], silence(200+r.IntN(64))...)
		sent = append(append(sent, waveform(t, p)...), silence(100)...)
		heard = path.Burst(heard[:0], sent, i)
		seen(p, receiver.Decode(heard))
	}
}

func (c trial) lost(t *testing.T, config phy.RxConfig, n int) (lost int) {
	c.run(t, config, n, func(p phy.Packet, frames []phy.Frame) {
		if !received(frames, p) {
			lost++
		}
	})
	return lost
}

func TestSensitivity(t *testing.T) {
	if testing.Short() {
		t.Skip("needs hundreds of frames a point")
	}
	type point struct {
		name string
		trial
		percent, frames int
	}
	dc, tone := crystal20, crystal20
	dc.DCdBc, tone.ToneDBc, tone.ToneHz = new(10.0), new(-3.0), 3.3e6
	equalTone := tone
	equalTone.ToneDBc = new(0.0)
	imbalance := channel.FrontEnd{IQGainDB: 1.2, IQPhaseDeg: 8}
	points := []point{
		{"HackRF, fading", trial{air{"exp-50", 0, 22, channel.HackRF()}, phy.Rate24, 1000}, 2, 300},
		{"HackRF", trial{air{"", 0, 24, channel.HackRF()}, phy.Rate54, 1000}, 2, 100},
		{"DC", trial{air{"", 0, 10, dc}, phy.Rate12, 1000}, 2, 100},
		{"longest, fast", trial{air{"", 0, 22, crystal40}, phy.Rate54, 4095}, 2, 50},
		{"longest, slow", trial{air{"", 0, 4, crystal40}, phy.Rate6, 4095}, 2, 50},
		{"Doppler", trial{air{"exp-100", 500, 20, crystal20}, phy.Rate12, 1000}, 5, 100},
		{"exp-150", trial{air{"exp-150", 0, 22, crystal20}, phy.Rate24, 1000}, 5, 100},
		{"tone", trial{air{"", 0, 20, tone}, phy.Rate12, 1000}, 2, 150},
		{"tone as strong as the signal", trial{air{"", 0, 20, equalTone}, phy.Rate12, 200}, 5, 150},
		{"I/Q imbalance 21 dB down", trial{air{"", 0, 18, imbalance}, phy.Rate54, 1000}, 5, 100},
		{"clipped", trial{air{"", 0, 20, channel.FrontEnd{LevelDBFS: new(3.0), Bits: 8}}, phy.Rate18, 1000}, 2, 50},
		{"one count", trial{air{"", 0, 20, channel.FrontEnd{LevelDBFS: new(-42.0), Bits: 8}}, phy.Rate18, 1000}, 2, 50},
		{"compressed", trial{air{"", 0, 25, channel.FrontEnd{BackoffDB: new(3.0)}}, phy.Rate36, 1000}, 2, 50},
	}
	far := channel.FrontEnd{CFOHz: 600e3, ClockPPM: 100, RandomSign: true}
	for i, rate := range phy.Rates() {
		points = append(points,
			point{fmt.Sprint("0.5 dB past ideal at ", rate), trial{air{snrDB: idealAWGN[i] - 0.5}, rate, 1000}, 10, 100},
			point{fmt.Sprint("exp-50 at ", rate), trial{air{"exp-50", 0, idealExp50[i] + 0.5, crystal20}, rate, 1000}, 10, 200},
			point{fmt.Sprint("600 kHz at ", rate), trial{air{"", 0, idealAWGN[i] + 5, far}, rate, 1000}, 2, 50})
	}
	for _, p := range points {
		if lost := p.lost(t, phy.RxConfig{}, p.frames); lost*100 > p.percent*p.frames {
			t.Errorf("%s: lost %d of %d frames, want at most %d%%", p.name, lost, p.frames, p.percent)
		}
	}
}

func TestShortFramesCloseTogether(t *testing.T) {
	r := seeded(31)
	var samples []complex64
	var packets []phy.Packet
	for range 200 {
		packets = append(packets, randomPacket(r, phy.Rate24, 14))
		samples = mix(samples, len(samples)+56, waveform(t, packets[len(packets)-1]), 0)
	}
	frames := phy.Decode(air{snrDB: 15, frontEnd: crystal20}.pass(t, samples))
	for i, p := range packets {
		if !received(frames, p) {
			t.Errorf("frame %d is lost", i)
		}
	}
}

func TestEachRefinementPays(t *testing.T) {
	c, n := trial{air{snrDB: idealAWGN[4] - 0.3}, phy.Rate24, 1000}, scaled(100)
	plain := c.lost(t, phy.RxConfig{Estimator: phy.LeastSquares, NoRepair: true}, n)
	smoothed := c.lost(t, phy.RxConfig{NoRepair: true}, n)
	if repaired := c.lost(t, phy.RxConfig{}, n); repaired >= smoothed || smoothed >= plain {
		t.Errorf("of %d frames, least squares loses %d, the adaptive estimator %d, and the second pass %d", n, plain, smoothed, repaired)
	}
}

func TestRepairIsMarkedAndCanBeShed(t *testing.T) {
	c, n := trial{air{snrDB: idealAWGN[7] - 0.8}, phy.Rate54, 1000}, scaled(50)
	var firstPass []bool
	overloaded := phy.RxConfig{Overloaded: func() bool { return true }}
	c.run(t, overloaded, n, func(p phy.Packet, frames []phy.Frame) { firstPass = append(firstPass, received(frames, p)) })
	repaired := 0
	c.run(t, phy.RxConfig{}, n, func(p phy.Packet, frames []phy.Frame) {
		if want := received(frames, p) && !firstPass[0]; frames[0].Repaired != want {
			t.Errorf("Repaired is %v, want %v", frames[0].Repaired, want)
		} else if want {
			repaired++
		}
		firstPass = firstPass[1:]
	})
	if repaired == 0 {
		t.Error("no frame was repaired")
	}
}

func TestFrameSentWrongIsNotRepaired(t *testing.T) {
	r := seeded(32)
	for i, rate := range phy.Rates() {
		path := air{snrDB: idealAWGN[i] + 8}.simulator(t)
		for bit := range 8 * 14 {
			p := randomPacket(r, rate, 14)
			p.PSDU[bit/8] ^= 1 << (bit % 8)
			frames := phy.Decode(path.Burst(nil, waveform(t, p), uint64(bit)))
			if len(frames) != 1 || frames[0].Status != phy.BadFCS || !bytes.Equal(frames[0].PSDU, p.PSDU) {
				t.Fatalf("bit %d wrong at %d Mb/s: %v", bit, rate, statuses(frames))
			}
		}
	}
}

func TestMeasurementsAreUnbiased(t *testing.T) {
	for _, c := range []trial{
		{air{snrDB: 2}, phy.Rate6, 1000}, {air{snrDB: 13}, phy.Rate24, 1000}, {air{snrDB: 20}, phy.Rate54, 3000}, {air{snrDB: 30}, phy.Rate48, 2000},
	} {
		c.frontEnd = channel.FrontEnd{CFOHz: -451e3, ClockPPM: 87}
		var snr, cfo, ppm, power, evm float64
		const n = 20
		c.run(t, phy.RxConfig{}, n, func(_ phy.Packet, frames []phy.Frame) {
			f := frames[0]
			snr, cfo, ppm, power, evm = snr+f.SNRdB/n, cfo+f.CFOHz/n, ppm+f.ClockPPM/n, power+f.PowerDBFS/n, evm+f.EVMdB/n
		})
		if math.Abs(snr-c.snrDB) > 0.4 || math.Abs(cfo+451e3) > 100 || math.Abs(ppm-87) > 4 || math.Abs(power-phy.DefaultLevel) > 0.2 {
			t.Errorf("%d Mb/s at %g dB: SNR %.2f dB, offset %.0f Hz, clock %.1f ppm, power %.2f dBFS", c.rate, c.snrDB, snr, cfo, ppm, power)
		}
		// The SNR on a subcarrier is 0.9 dB above that of the whole width.
		if c.snrDB == 30 && math.Abs(evm+30.9) > 0.6 {
			t.Errorf("EVM %.2f dB at 30 dB", evm)
		}
	}
}

func TestChannelEstimateIsTheEchoesResponse(t *testing.T) {
	const delay, gainDB = 5, -6.0
	frame := waveform(t, randomPacket(seeded(33), phy.Rate12, 300))
	samples := air{snrDB: 30}.pass(t, mix(mix(nil, 100, frame, 0), 100+delay, frame, gainDB))
	squaredError := map[phy.Estimator]float64{}
	for _, estimator := range []phy.Estimator{phy.Adaptive, phy.LeastSquares} {
		f := newReceiver(t, phy.RxConfig{Estimator: estimator}).Decode(samples)[0]
		for i, got := range f.Channel {
			k := float64(i - 26 + i/26)
			want := 1 + cmplx.Rect(math.Pow(10, gainDB/20), -2*math.Pi*k*delay/64)
			miss := cmplx.Abs(complex128(got)/complex(math.Pow(10, phy.DefaultLevel/20.0), 0) - want)
			squaredError[estimator] += miss * miss / 52
		}
	}
	// The mean of two training symbols has half a subcarrier's noise.
	theory := math.Pow(10, -3.09) / 2
	if ls := squaredError[phy.LeastSquares]; ls < theory/2 || ls > 2*theory || squaredError[phy.Adaptive] > ls/4 {
		t.Errorf("squared errors %v; least squares should have %.2g, and smoothing under a quarter of it", squaredError, theory)
	}
}
