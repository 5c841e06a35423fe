package phy_test

import (
	"fmt"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

func BenchmarkReceive(b *testing.B) {
	for _, rate := range []phy.Rate{phy.Rate6, phy.Rate54} {
		for _, length := range []int{14, 1000} {
			samples := air{snrDB: 30, frontEnd: crystal20}.pass(b, spacedFrames(b, 34, rate, length))
			b.Run(fmt.Sprintf("%dMbps/%dbytes", rate, length), func(b *testing.B) { timeDecode(b, samples) })
		}
	}
}

// The slowest traffic is frames at the highest rate that are searched in vain,
// just above the SNR at which the second pass gives up.
func BenchmarkFailingFrames(b *testing.B) {
	for _, length := range []int{600, 1000} {
		sent := spacedFrames(b, 35, phy.Rate54, length)
		for tenths := 140; tenths <= 155; tenths++ {
			snr := float64(tenths) / 10
			b.Run(fmt.Sprintf("%dbytes/%.1fdB", length, snr), func(b *testing.B) {
				timeDecode(b, air{snrDB: snr}.pass(b, sent))
			})
		}
	}
}

// spacedFrames returns a million samples of random frames, 320 samples apart.
func spacedFrames(b *testing.B, seed uint64, rate phy.Rate, length int) (samples []complex64) {
	for r := seeded(seed); len(samples) < 1e6; {
		samples = mix(samples, len(samples)+320, waveform(b, randomPacket(r, rate, length)), 0)
	}
	return samples
}

func timeDecode(b *testing.B, samples []complex64) {
	for b.Loop() {
		phy.Decode(samples)
	}
	b.ReportMetric(float64(b.N*len(samples))/b.Elapsed().Seconds()/1e6, "MS/s")
}
