package phy_test

import (
	"bytes"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 11)) }

// scaled returns n, or a fifth of it in a short run.
func scaled(n int) int {
	if testing.Short() {
		return (n + 4) / 5
	}
	return n
}

// randomPacket has a valid FCS if there is room for one.
func randomPacket(r *rand.Rand, rate phy.Rate, length int) phy.Packet {
	psdu := make([]byte, length)
	for i := range psdu {
		psdu[i] = byte(r.Uint32())
	}
	if length > 4 {
		psdu = phy.AppendFCS(psdu[:length-4])
	}
	return phy.Packet{Rate: rate, PSDU: psdu, ScramblerSeed: uint8(1 + r.IntN(127))}
}

// waveform returns a frame's samples, less the window's tail.
func waveform(tb testing.TB, p phy.Packet) []complex64 {
	tb.Helper()
	samples, err := phy.Encode(nil, p)
	if err != nil {
		tb.Fatal(err)
	}
	return samples[:len(samples)-1]
}

func silence(n int) []complex64 { return make([]complex64, n) }

// mix adds src to dst from index at on, at a gain in dB. dst grows to hold it.
func mix(dst []complex64, at int, src []complex64, gainDB float64) []complex64 {
	dst = append(dst, silence(max(at+len(src)-len(dst), 0))...)
	gain := complex(float32(math.Pow(10, gainDB/20)), 0)
	for i, x := range src {
		dst[at+i] += gain * x
	}
	return dst
}

// air is a channel, by its model's name.
type air struct {
	model     string
	dopplerHz float64
	snrDB     float64 // +Inf for no noise
	frontEnd  channel.FrontEnd
}

var (
	crystal20 = channel.FrontEnd{CrystalPPM: 20, CarrierHz: 5.18e9, RandomSign: true}
	crystal40 = channel.FrontEnd{CrystalPPM: 40, CarrierHz: 5.825e9, RandomSign: true}
)

func (a air) simulator(tb testing.TB) *channel.Simulator {
	tb.Helper()
	config := channel.Config{FrontEnd: a.frontEnd, Seed: 7}
	if !math.IsInf(a.snrDB, 1) {
		config.SNRdB = &a.snrDB
	}
	if a.model != "" {
		model, err := channel.Load(a.model)
		if err != nil {
			tb.Fatal(err)
		}
		if config.Model = model; a.dopplerHz > 0 {
			config.Model = model.WithDoppler(a.dopplerHz)
		}
	}
	s, err := channel.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func (a air) pass(tb testing.TB, samples []complex64) []complex64 {
	return a.simulator(tb).Burst(nil, samples, 0)
}

func newReceiver(tb testing.TB, config phy.RxConfig) *phy.Receiver {
	tb.Helper()
	r, err := phy.NewReceiver(config)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// received reports whether the frames hold the packet, ok, exactly once.
func received(frames []phy.Frame, p phy.Packet) bool {
	n := 0
	for _, f := range frames {
		if f.Status == phy.OK && f.Rate == p.Rate && bytes.Equal(f.PSDU, p.PSDU) {
			n++
		}
	}
	return n == 1
}

// statuses lists the frames' statuses, for messages.
func statuses(frames []phy.Frame) (list []phy.Status) {
	for _, f := range frames {
		list = append(list, f.Status)
	}
	return list
}

// readerFunc is a phy.SampleReader.
type readerFunc func(dst []complex64) (int, error)

func (f readerFunc) Read(dst []complex64) (int, error) { return f(dst) }

// blocks reads samples in blocks of the sizes that size returns.
func blocks(samples []complex64, size func() int) readerFunc {
	return func(dst []complex64) (int, error) {
		if len(samples) == 0 {
			return 0, io.EOF
		}
		n := copy(dst[:min(len(dst), size())], samples)
		samples = samples[n:]
		return n, nil
	}
}

// runAll returns all the frames of a stream, and Run's error.
func runAll(ctx context.Context, r *phy.Receiver, src phy.SampleReader) (frames []phy.Frame, err error) {
	out, done := make(chan phy.Frame, 16), make(chan error)
	go func() { done <- r.Run(ctx, src, out) }()
	for f := range out {
		frames = append(frames, f)
	}
	return frames, <-done
}
