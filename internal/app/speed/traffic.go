package speed

import (
	"io"
	"math/rand/v2"
	"slices"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

// The traffic that is timed, unless a job says otherwise.
const (
	gap           = 320 // samples: a SIFS of 16 µs
	strongSNR     = 30  // dB
	streamSamples = 1 << 19
)

// traffic is a stream of frames of one rate and length.
type traffic struct {
	packets  []phy.Packet
	sent     []complex64
	received []complex64
	period   int // samples from frame to frame
}

// traffic returns about streamSamples of frames, and at least minFrames.
func (b *bench) traffic(rate phy.Rate, length, minFrames int) *traffic {
	t := &traffic{period: rate.Samples(length) + gap}
	t.packets = make([]phy.Packet, max(streamSamples/t.period, minFrames))
	random := rand.New(rand.NewPCG(b.Seed, 0))
	for i := range t.packets {
		mpdu := make([]byte, length-4, length)
		for j := range mpdu {
			mpdu[j] = byte(random.Uint32())
		}
		t.packets[i] = phy.Packet{Rate: rate, PSDU: phy.AppendFCS(mpdu)}
		var err error
		t.sent, err = b.tx.Append(slices.Grow(t.sent, len(t.packets)*t.period-len(t.sent)), t.packets[i])
		b.fail(err)
	}
	t.received = b.addNoise(nil, t.sent, strongSNR)
	return t
}

// addNoise returns samples with noise, in buf's storage. Every call draws the
// same noise.
func (b *bench) addNoise(buf, samples []complex64, snr float64) []complex64 {
	s, err := channel.New(channel.Config{SNRdB: &snr, Seed: b.Seed})
	if err != nil {
		b.fail(err)
		return nil
	}
	return s.Burst(buf[:0], samples, 0)
}

// replay is a phy.SampleReader that gives the same samples several times.
type replay struct {
	samples     []complex64
	next, total int
}

func newReplay(samples []complex64, times int) *replay {
	return &replay{samples: samples, total: times * len(samples)}
}

func (r *replay) Read(dst []complex64) (int, error) {
	if r.next == r.total {
		return 0, io.EOF
	}
	n := copy(dst, r.samples[r.next%len(r.samples):])
	r.next += n
	return n, nil
}

// discard is a phy.SampleWriter that keeps nothing.
type discard struct{}

func (discard) Write(samples []complex64) (int, error) { return len(samples), nil }
