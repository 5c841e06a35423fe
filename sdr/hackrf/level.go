package hackrf

import (
	"math"

	"github.com/dot11a/dot11a/internal/decibel"
)

// A buffer's level is judged from a short probe in every stride. The shortest
// frame, 480 samples, always holds a whole probe.
const (
	probeSamples = 64
	probeStride  = 256
	// probeSpread is how far, in dB, the loudest and the quietest of many probes
	// lie from the mean of a noise-like signal.
	probeSpread = 2
	// A probe with this many values at the converter's limits is clipped. OFDM
	// gets there at about -7 dBFS.
	clippedRails = 3
	// lullProbes is how much of a buffer's end must be quiet for a lull: 0.8 ms.
	lullProbes = 64
)

// level is what one buffer shows, in dBFS with DC taken out.
type level struct {
	peak    float64 // mean power of the loudest burst
	floor   float64 // mean power of the quietest stretch
	tail    float64 // peak of the buffer's end alone
	clipped int     // probes
}

// measureLevel takes signed 8-bit I, Q pairs.
func measureLevel(data []byte) level {
	var l level
	peak, tail, floor := int32(0), int32(0), int32(math.MaxInt32)
	for ; len(data) >= 2*probeStride; data = data[2*probeStride:] {
		energy, rails := probe((*[2 * probeSamples]byte)(data))
		peak, floor = max(peak, energy), min(floor, energy)
		if len(data) <= 2*probeStride*lullProbes {
			tail = max(tail, energy)
		}
		if rails >= clippedRails {
			l.clipped++
		}
	}
	l.peak, l.tail = probeDBFS(peak)-probeSpread, probeDBFS(tail)-probeSpread
	l.floor = probeDBFS(floor) + probeSpread
	return l
}

// probe returns the energy about the mean, and the number of values at a limit.
func probe(p *[2 * probeSamples]byte) (energy int32, rails int) {
	var sumI, sumQ int32
	for n := 0; n < len(p); n += 2 {
		i, q := int32(int8(p[n])), int32(int8(p[n+1]))
		sumI, sumQ, energy = sumI+i, sumQ+q, energy+i*i+q*q
	}
	if energy >= clippedRails*127*127 {
		for _, v := range p {
			if v-127 <= 2 { // 127, -128 and -127
				rails++
			}
		}
	}
	return energy - (sumI*sumI+sumQ*sumQ)/probeSamples, rails
}

func probeDBFS(energy int32) float64 {
	return decibel.Of(float64(max(energy, 1)) / (probeSamples * 128 * 128))
}
