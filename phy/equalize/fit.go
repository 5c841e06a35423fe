package equalize

import (
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// A response is an estimate of the channel on each subcarrier.
type response struct {
	bins     ofdm.Bins
	smoother smoother
	// variance is the noise of the measurements behind it, and share the part
	// of that which smoothing left.
	variance, share float32
}

// fit sets r from a measured response, which is the mean of count symbols, and
// returns its delay profile.
func (r *response) fit(measured *ofdm.Bins, n *noise, count float32) (p profile) {
	r.variance = n.floor / count
	mended := *measured
	var trust kernel.Plane
	if n.loud {
		trust = n.trust()
		bridge(&mended, &trust)
	}
	p.measure(&mended, r.variance)
	power := max(energyOf(&mended)/float32(used)-r.variance, r.variance/10)
	r.smoother = p.smoother(power).refit(&mended, r.variance)
	r.share = r.smoother.smooth(&r.bins, &mended, r.variance)
	for i := 0; n.loud && i < 3; i++ {
		// Expectation-maximisation: noisy subcarriers lean on the last fit.
		kernel.AddScaled(&mended, measured, -1, &r.bins)
		kernel.Weigh(&mended, &mended, &trust)
		kernel.AddScaled(&mended, &mended, 1, &r.bins)
		r.share = r.smoother.smooth(&r.bins, &mended, r.variance)
	}
	return p
}

// bridge draws each subcarrier, so far as it is not trusted, toward the line
// between its nearest trusted neighbours.
func bridge(b *ofdm.Bins, trust *kernel.Plane) {
	bins := &ofdm.UsedBins
	for n, i := range bins {
		if trust[i] == 1 {
			continue
		}
		below, above := n, n
		for below >= 0 && trust[bins[below]] < 1 {
			below--
		}
		for above < used && trust[bins[above]] < 1 {
			above++
		}
		var line complex64
		switch {
		case below >= 0 && above < used:
			t := complex(float32(n-below)/float32(above-below), 0)
			line = b.At(bins[below])*(1-t) + b.At(bins[above])*t
		case below >= 0:
			line = b.At(bins[below])
		case above < used:
			line = b.At(bins[above])
		}
		b.Set(i, line+(b.At(i)-line)*complex(trust[i], 0))
	}
}
