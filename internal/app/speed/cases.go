package speed

import (
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// ackLength is the length of the shortest MAC frame.
const ackLength = 14

// Case is the speed of Decode on one kind of traffic.
type Case struct {
	Rate   phy.Rate `json:"rate_mbps"`
	Length int      `json:"length"`
	SNRdB  float64  `json:"snr_db"`
	PER    float64  `json:"per"`
	Speed
}

// slowest times strong frames of one length at each rate, and keeps the worst.
func (b *bench) slowest(length int) (worst Case) {
	for i, rate := range b.Rates {
		if s := b.receiveAll(b.traffic(rate, length, 1)); i == 0 || s.MSps < worst.MSps {
			worst = Case{Rate: rate, Length: length, SNRdB: strongSNR, Speed: s}
		}
	}
	return worst
}

func (b *bench) noise() Speed {
	s, _ := b.receive(b.addNoise(nil, make([]complex64, streamSamples), strongSNR))
	return s
}

// weak times frames at the SNR where one in ten is lost, found by bisection, and
// 3 dB above it. There they pass at once, but unlike strong frames they have
// errors for the Viterbi decoder to correct throughout.
func (b *bench) weak(rate phy.Rate) (weak, noisy Case) {
	t := b.traffic(rate, b.Length, 30)
	low, high := -6.0, 22.0
	for high-low > 0.06 && !b.stopped() {
		middle := (low + high) / 2
		t.received = b.addNoise(t.received, t.sent, middle)
		if 10*count(b.rx.Decode(t.received), isGood) > 9*len(t.packets) {
			high = middle
		} else {
			low = middle
		}
	}
	at := func(snr float64) Case {
		s, good := b.receive(b.addNoise(t.received, t.sent, snr))
		return Case{rate, b.Length, snr, 1 - float64(good)/float64(len(t.packets)), s}
	}
	return at(low), at(low + 3)
}

// viterbi returns the decoder's speed in Mb per CPU second, traceback included,
// on blocks of 8000 bits at rate 1/2 and an Eb/N0 of 5 dB.
func (b *bench) viterbi() float64 {
	const bits, blocks, amplitude, ebN0 = 8000, 16, 24, 5.0
	random, encoder := rand.New(rand.NewPCG(b.Seed, 1)), coding.NewEncoder(ofdm.DataBins)
	data, deviation := make([]byte, bits/8), decibel.Amplitude(-ebN0)
	var soft [blocks][2 * (bits + 6)]coding.Soft
	for i := range soft {
		for j := range data {
			data[j] = byte(random.Uint32())
		}
		coded := encoder.Convolve(data, phy.Rate6.Scheme(), phy.Rate6.Symbols(len(data)))
		for j := range soft[i] {
			x := 2*float64(coded[j/8]>>(j%8)&1) - 1 + deviation*random.NormFloat64()
			soft[i][j] = coding.Soft(min(max(math.Round(amplitude*x), -127), 127))
		}
	}
	var d coding.Decoder
	return b.millions(cpuTime, blocks*bits, func() {
		for i := range soft {
			data = d.Decode(data[:0], soft[i][:], true)
		}
	})
}

// Sweep is the frames per CPU second of a sweep at 30 dB, on two channels.
type Sweep struct {
	Rate phy.Rate `json:"rate_mbps"`
	AWGN float64  `json:"awgn"`
	TGnD float64  `json:"tgn_d"`
}

// sweep returns a sweep's frames a second.
func (b *bench) sweep(now clock, rate phy.Rate, model string) float64 {
	m, err := channel.Load(model)
	b.fail(err)
	frames := 1 + b.repeats()*streamSamples/4/(rate.Samples(b.Length)+gap)
	settings := link.Settings{
		RatesMbps: []float64{rate.Mbps(0)}, SNRs: []float64{strongSNR}, Length: b.Length,
		Model: m, Frames: int64(frames), Seed: b.Seed,
	}
	return 1e6 * b.millions(now, frames, func() {
		_, err := link.Run(b.ctx, settings)
		b.fail(err)
	})
}

// Scaling is the speed by the clock, on some cores, of the streaming receiver and
// of a sweep in AWGN.
type Scaling struct {
	Rate  phy.Rate `json:"rate_mbps"`
	Cores int      `json:"cores"`
	Speed
	SweepFrames float64 `json:"sweep_frames_per_s"`
}

// scaling times them on one core, on two and on all.
func (b *bench) scaling(rate phy.Rate) (rows []Scaling) {
	t, all := b.traffic(rate, b.Length, 1), runtime.GOMAXPROCS(0)
	defer runtime.GOMAXPROCS(all)
	for cores := 1; cores <= all; cores++ {
		if cores <= 2 || cores == all {
			runtime.GOMAXPROCS(cores)
			rows = append(rows, Scaling{rate, cores, b.receivePipeline(wallTime, t), b.sweep(wallTime, rate, "awgn")})
		}
	}
	return rows
}
