package phy_test

import (
	"fmt"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

func BenchmarkReceive(b *testing.B) {
	for _, rate := range []phy.Rate{phy.Rate6, phy.Rate54} {
		for _, length := range []int{14, 1000} {
			r := seeded(34)
			var samples []complex64
			for len(samples) < 1e6 {
				samples = mix(samples, len(samples)+320, waveform(b, randomPacket(r, rate, length)), 0)
			}
			samples = air{snrDB: 30, frontEnd: crystal20}.pass(b, samples)
			b.Run(fmt.Sprintf("%dMbps/%dbytes", rate, length), func(b *testing.B) { timeDecode(b, samples) })
		}
	}
}

// The slowest traffic is frames at the highest rate that are searched in vain,
// just above the SNR at which the second pass gives up.
func BenchmarkFailingFrames(b *testing.B) {
	for _, length := range []int{600, 1000} {
		r := seeded(35)
		var sent []complex64
		for len(sent) < 1e6 {
			sent = mix(sent, len(sent)+320, waveform(b, randomPacket(r, phy.Rate54, length)), 0)
		}
		for tenths := 140; tenths <= 155; tenths++ {
			snr := float64(tenths) / 10
			b.Run(fmt.Sprintf("%dbytes/%.1fdB", length, snr), func(b *testing.B) {
				timeDecode(b, air{snrDB: snr}.pass(b, sent))
			})
		}
	}
}

func timeDecode(b *testing.B, samples []complex64) {
	for b.Loop() {
		phy.Decode(samples)
	}
	b.ReportMetric(float64(b.N*len(samples))/b.Elapsed().Seconds()/1e6, "MS/s")
}
