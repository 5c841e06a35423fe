package equalize

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// earliest is the delay of a profile's first tap. Delays count from the first
// strong path, so most of the room lies after it.
const earliest = -20

// A profile is the power at each delay from earliest on, less the noise.
type profile [ofdm.Size]float32

// taper is a Hann window over the subcarriers, scaled so that noise of power 1
// on each gives power 1 in each tap.
var taper = func() (w kernel.Plane) {
	for _, i := range ofdm.UsedBins {
		w[i] = float32((1 + math.Cos(math.Pi*float64(i-ofdm.Centre)/30)) / math.Sqrt(86))
	}
	return w
}()

// measure sets p from a response with this much noise on each subcarrier.
func (p *profile) measure(response *ofdm.Bins, noise float32) {
	// Subcarrier 0 is bridged, since a hole there would spread over all delays.
	var tapered ofdm.Bins
	kernel.Weigh(&tapered, response, &taper)
	const c = ofdm.Centre
	tapered.Set(c, (4*(tapered.At(c-1)+tapered.At(c+1))-tapered.At(c-2)-tapered.At(c+2))*(1.0/6))
	var cyclic [ofdm.Size]float32
	ofdm.DelayProfile(&cyclic, &tapered)
	var peak float32
	for _, x := range &cyclic {
		if x > peak {
			peak = x
		}
	}
	floor := min(max(6*noise, 4e-4*peak), peak/2)
	for n := range p {
		p[n] = 0
		if x := cyclic[(n+earliest)&(ofdm.Size-1)]; x > floor {
			p[n] = x - floor
		}
	}
}

// smoother returns a first guess of the smoother for a channel of this power.
func (p *profile) smoother(power float32) smoother {
	first, last := 0, len(p)-1
	for first < last && p[first] == 0 {
		first++
	}
	for last > first && p[last] == 0 {
		last--
	}
	// The taper widens each path by about two samples a side.
	s := smoother{centre: float32(first+last)/2 + earliest, power: power}
	for s.span+1 < len(spans) && spans[s.span] < float32(last-first-4) {
		s.span++
	}
	if s.span == 0 && last > first {
		var sum, moment float32
		for n := first; n <= last; n++ {
			sum += p[n]
			moment += p[n] * float32(n)
		}
		s.centre = moment/sum + earliest
	}
	return s
}

// advance returns how many samples before the end of the cyclic prefix the FFT
// window should start. A path leaks between symbols in proportion to how far
// it lies outside the prefix. Where several windows are free of that, the one
// that centres the paths leaves most room for those under the noise.
func (p *profile) advance() int {
	const lowest, highest = -8, 20
	// before[n] and after[n] are the leaks of the taps outside a prefix that
	// begins, or ends, at tap n.
	var before, after [ofdm.Size]float32
	var power, moment, rest float32
	for n := 1; n < len(p); n++ {
		power += p[n-1]
		moment += p[n-1] * float32(n-1)
		before[n] = before[n-1] + power
		rest += p[len(p)-n]
		after[len(p)-1-n] = after[len(p)-n] + rest
	}
	best, least := ofdm.Guard/2, float32(math.MaxFloat32)
	for advance := lowest; advance <= highest; advance++ {
		begin := -advance - earliest
		off := moment/power - float32(begin) - 6
		if leak := before[begin] + after[begin+ofdm.Guard-1] + 2e-5*power*off*off; leak < least {
			best, least = advance, leak
		}
	}
	return best
}
