package equalize

import (
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// The channel is updated after each block of symbols. Blocks grow while the
// channel stays still.
const shortestBlock, longestBlock = 4, 64

// channel follows the response and the noise through a frame. While the
// response is still, this is recursive least squares with growing memory, under
// the smoother. When the errors outgrow what that explains, it forgets, and
// learns the response's velocity.
type channel struct {
	response
	noise noise
	// reliability is how much of an error in the estimate shows on each
	// subcarrier: wrong decisions hide some of it.
	reliability kernel.Plane

	velocity ofdm.Bins // per symbol
	drift    float32   // the variance that a block adds to the response
	drifts   int       // the number of blocks in which it has moved

	// misturn is the sum of the block's squared phase errors, in radians, that
	// the decisions found after the slicer had counted them.
	misturn float32

	// Sums over the frame, of received·conj(point) and of |point|².
	cross  ofdm.Bins
	energy kernel.Plane
}

// hesitation is, by bits on a subcarrier, the squared margin at which decisions
// are half reliable. The margin is the squared distance to a decision boundary
// over the noise variance on that axis.
var hesitation = [...]float32{1: 0.8, 2: 3, 4: 9, 6: 10}

// precision is how sharply one symbol's decisions tell phase and timing.
type precision struct {
	reliability float32 // the mean, by weight
	pilots      float32 // the sum of the pilots' weights
	slope       float32
	weight      float32 // the mean over the data subcarriers
}

// prepare sets the slicer from the channel, for points of this many bits that
// are decided or known.
func (c *channel) prepare(s *kernel.Slicer, bits int, known bool) (p precision) {
	kernel.Power(&s.Weight, &c.bins)
	margin, doubt := 2*ofdm.Scale(bits)*ofdm.Scale(bits), hesitation[bits]
	if known {
		doubt = 1e-20
	}
	tiny, blur := 1e-8*c.smoother.power, c.variance*c.share
	var trusted, sharp, moment, inertia float32
	for _, i := range &ofdm.UsedBins {
		power := s.Weight[i] + tiny
		inverse, weight := 1/power, power/(c.noise.level[i]+blur)
		s.Inverse.Re[i], s.Inverse.Im[i], s.Weight[i] = c.bins.Re[i]*inverse, -c.bins.Im[i]*inverse, weight
		m := weight * margin
		c.reliability[i] = m * m / (m*m + doubt)
	}
	for _, i := range &ofdm.PilotBins {
		c.reliability[i] = 1
		p.pilots += s.Weight[i]
	}
	for _, i := range &ofdm.UsedBins {
		s.Trust[i] = s.Weight[i] * c.reliability[i]
		k, w := float32(i-ofdm.Centre), s.Trust[i]*c.reliability[i]
		p.weight += s.Weight[i]
		trusted += s.Trust[i]
		sharp += w
		moment += w * k
		inertia += w * k * k
	}
	centre := moment / sharp
	for _, i := range &ofdm.UsedBins {
		s.Lever[i] = s.Trust[i] * (float32(i-ofdm.Centre) - centre)
	}
	for _, i := range &ofdm.PilotBins {
		s.Trust[i] = 0 // they have had their say on the phase before the decisions
	}
	p.weight = (p.weight - p.pilots) / float32(len(ofdm.DataBins))
	p.reliability = min(max(sharp-p.pilots, 0)/max(trusted-p.pilots, 1e-6*trusted), 1)
	p.slope = max(inertia-moment*centre, 0)
	return p
}

// observe takes in the slicer's sums over a block of symbols, and returns the
// mean error of the response on each subcarrier.
func (c *channel) observe(s *kernel.Slicer, symbols int) (miss ofdm.Bins) {
	kernel.Multiply(&miss, &s.Cross, &c.bins)
	kernel.AddScaled(&c.cross, &c.cross, 1, &miss)
	var power, along, perEnergy kernel.Plane
	kernel.Power(&power, &c.bins)
	kernel.Power(&along, &s.Cross)
	for _, i := range &ofdm.DataBins {
		along[i] += c.misturn * s.Energy[i] * (1 - 1/float32(symbols))
	}
	c.misturn = 0
	for _, i := range &ofdm.UsedBins {
		energy := s.Energy[i]
		c.cross.Re[i] += c.bins.Re[i] * energy
		c.cross.Im[i] += c.bins.Im[i] * energy
		c.energy[i] += energy
		// What a change of the response or the phase cannot explain is noise.
		perEnergy[i] = 1 / energy
		power[i] *= max(s.Error[i]-along[i]*perEnergy[i], s.Error[i]/16)
	}
	if symbols > 1 {
		c.noise.add(&power, &c.reliability, float32(symbols-1))
	}
	kernel.Weigh(&miss, &miss, &perEnergy)
	return miss
}

// follow corrects the response by its mean error over a block, in which each
// subcarrier carried this much energy, and carries it on to the next block.
func (c *channel) follow(miss *ofdm.Bins, energy *kernel.Plane, symbols int) {
	n := float32(symbols)
	c.variance += c.drift
	c.adapt(miss, energy, n)

	var gain kernel.Plane
	var learnt float32
	for _, i := range &ofdm.UsedBins {
		r := c.reliability[i]
		x := c.variance * energy[i] * r
		gain[i] = x / (x*r + c.noise.level[i])
		learnt += gain[i] * r
	}
	learnt /= float32(used)
	var change ofdm.Bins
	kernel.Weigh(miss, miss, &gain)
	c.smoother.apply(&change, miss, 4*min(c.variance, c.noise.floor))
	kernel.AddScaled(&c.bins, &c.bins, 1, &change)
	c.variance *= 1 - learnt

	if c.drift > 0 {
		c.drifts++
		kernel.AddScaled(&c.velocity, &c.velocity, complex(0.6*learnt/(2-learnt)/n, 0), &change)
	}
	if c.drifts > 0 {
		kernel.AddScaled(&c.velocity, &c.velocity, complex(-min(0.01*n, 1), 0), &c.velocity)
		kernel.AddScaled(&c.bins, &c.bins, complex(n, 0), &c.velocity)
	}
}

// adapt compares the smooth part of a block's error with what noise and the
// estimate's variance explain, and lays any excess to the channel's motion. An
// excess outside the smoother is a path that was faded during the preamble.
func (c *channel) adapt(miss *ofdm.Bins, energy *kernel.Plane, symbols float32) {
	var weight kernel.Plane
	var seen, noise float32
	for _, i := range &ofdm.UsedBins {
		r := c.reliability[i]
		weight[i] = r * energy[i] * c.noise.floor / (symbols * c.noise.level[i])
		seen += weight[i] * weight[i] * r * r
		noise += weight[i] * r
	}
	seen /= float32(used)
	noise *= c.noise.floor / symbols / float32(used)
	var weighted ofdm.Bins
	kernel.Weigh(&weighted, miss, &weight)
	// Motion 42 dB down is not worth following.
	s := c.smoother
	expected := noise + seen*c.variance + 6e-5*s.power
	// Motion shows first in the directions that hold most of the channel.
	found, dimensions := s.passes(&weighted, s.power/2)
	if roomy := s.roomy(); roomy.span > s.span && (c.drifts > 0 || symbols >= 16) {
		all, allDimensions := roomy.passes(&weighted, s.power/8)
		within, withinDimensions := s.passes(&weighted, s.power/50)
		if more := allDimensions - withinDimensions; more > 2 && all-within > more*expected*outlying(more) {
			c.smoother, found, dimensions = roomy, all, allDimensions
		}
	}
	excess := found/dimensions - expected
	switch {
	case excess > expected*(outlying(dimensions)-1):
		excess = min(excess/seen, s.power)
		c.variance += excess
		c.drift += excess / 4
	case c.drift > 0:
		c.drift *= 1 + 0.15*min(excess/expected, 2)
		if c.drift < 0.02*c.variance {
			c.drift = 0
		}
	}
}

// block returns the length of the block that follows this many symbols.
func (c *channel) block(symbols int) int {
	if c.drift > 0 {
		return shortestBlock
	}
	return min(max(symbols, shortestBlock), longestBlock)
}
