package equalize

import (
	"math"

	"github.com/dot11a/dot11a/phy/ofdm"
)

// Quality describes a frame as the equalizer last saw it. Ratios are linear.
type Quality struct {
	Power     float64 // of the signal alone
	SNR       float64 // over the whole channel width
	EVM       float64 // the mean squared error of the data subcarriers
	Frequency float64 // the carrier offset, in turns per sample
	Clock     float64 // the share by which the transmitter's clock is the faster
	// Channel is the response on the used subcarriers, with mean power Power.
	// If it moved during the frame, it is the response at the preamble.
	Channel [used]complex64
}

// Quality returns what is known of the open frame.
func (e *Equalizer) Quality() Quality {
	r := &e.channel.response
	if e.channel.drifts > 0 {
		r = &e.training.response
	}
	power := float64(energyOf(&r.bins)) / float64(used)
	if e.training.estimator == LeastSquares {
		power = float64(r.smoother.power)
	}
	noise := float64(e.channel.noise.floor)
	level := math.Sqrt(float64(used)) / (ofdm.Size * float64(e.training.gain))
	q := Quality{
		Power:     power * level * level,
		SNR:       power / noise * float64(used) / ofdm.Size,
		EVM:       noise / power,
		Frequency: e.carrier.rate,
		Clock:     -e.clock.rate,
	}
	if e.symbols > 0 {
		q.EVM = float64(e.squaredError) / float64(e.symbols*len(ofdm.DataBins))
	}
	for n, i := range &ofdm.UsedBins {
		q.Channel[n] = complex(r.bins.Re[i]*float32(level), r.bins.Im[i]*float32(level))
	}
	return q
}

// Capacity returns about what share of each coded bit the channel carries, from
// 0 to 1. No code of a higher rate can be decoded.
func (e *Equalizer) Capacity() float64 {
	var sum float64
	for _, i := range &ofdm.DataBins {
		// A Gaussian channel's capacity, bent so that it levels off at the bits
		// of the constellation. BPSK uses one axis and half the noise.
		snr, bits := float64(e.slicer.Weight[i]), float64(e.bits)
		if e.bits == 1 {
			snr, bits = 2*snr, 2
		}
		x := math.Log2(1+snr) / bits
		x4 := x * x * x * x
		sum += x / math.Sqrt(math.Sqrt(math.Sqrt(1+x4*x4)))
	}
	return sum / float64(len(ofdm.DataBins))
}
