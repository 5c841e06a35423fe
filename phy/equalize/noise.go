package equalize

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// noise is the noise power on each subcarrier. Most share one level, the
// floor; those under a tone or a residual DC stand above it, and so weigh less.
type noise struct {
	floor float32
	level kernel.Plane
	loud  bool // some level is above the floor

	// Each subcarrier's squared errors, and how many they are.
	sum   kernel.Plane
	count float32
	// The same over the subcarriers that are at the floor.
	floorSum, floorCount float32
	// absorbed is how many squared errors' worth of noise the phase tracker has
	// taken for phase since the last block.
	absorbed float32
}

// leastNoise keeps the weights of a noiseless signal finite. The demodulator's
// gain brings a subcarrier's power to about 1/52, so this is 70 dB down.
const leastNoise = 2e-9

// outlying returns how far a mean of count squared errors may exceed its
// expectation by chance, about once in 10,000 times.
func outlying(count float32) float32 {
	return 1 + 3.7/float32(math.Sqrt(float64(count))) + 4.6/count
}

// start sets the levels from the preamble. Each of heard is the mean of two
// squared errors; clean is one error, from the steadier part of the preamble.
func (n *noise) start(heard, clean *kernel.Plane) {
	const count = 2
	limit := float32(math.MaxFloat32)
	for again := true; again; {
		var sum, within float32
		n.floorSum = 0
		for _, i := range &ofdm.UsedBins {
			if heard[i] <= limit {
				sum += heard[i]
				n.floorSum += clean[i]
				within++
			}
		}
		again = within != n.floorCount && within > float32(used/2)
		n.floorCount = within
		if again {
			limit = outlying(count) * sum / within
		}
	}
	n.floor = max(n.floorSum/n.floorCount, leastNoise)
	n.count = count
	for _, i := range &ofdm.UsedBins {
		n.sum[i] = count * n.floor
		if heard[i] > limit {
			n.sum[i] = count * heard[i]
		}
	}
	n.settle()
}

// add takes in count more squared errors on each subcarrier. Wrong decisions
// hide part of the noise, so only subcarriers whose decisions are sure tell
// the floor.
func (n *noise) add(sum, reliability *kernel.Plane, count float32) {
	const memory = 100 // symbols
	keep := min(memory/(n.count+count), 1)
	n.count = keep * (n.count + count)
	var sure, bins float32
	for _, i := range &ofdm.UsedBins {
		n.sum[i] = keep * (n.sum[i] + sum[i])
		if reliability[i] > 0.93 && n.level[i] == n.floor {
			sure += sum[i]
			bins++
		}
	}
	n.floorSum += sure
	n.floorCount += max(bins*count-n.absorbed, 0)
	n.absorbed = 0
	n.floor = max(n.floorSum/n.floorCount, leastNoise)
	n.settle()
}

func (n *noise) settle() {
	limit := n.floor * outlying(n.count) * n.count
	n.loud = false
	for _, i := range &ofdm.UsedBins {
		n.level[i] = n.floor
		if n.sum[i] > limit {
			n.level[i], n.loud = n.sum[i]/n.count, true
		}
	}
}

// trust returns each subcarrier's weight, 1 at the floor.
func (n *noise) trust() (w kernel.Plane) {
	for _, i := range &ofdm.UsedBins {
		w[i] = n.floor / n.level[i]
	}
	return w
}
