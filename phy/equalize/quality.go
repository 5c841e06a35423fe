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

// Confusion returns the Bhattacharyya parameter of a coded bit at the end of the
// frame: 0 if it is certain, and 1 if nothing is known of it. A path at distance
// d from the true one wins with a probability under its dth power.
func (e *Equalizer) Confusion() float64 {
	// near is the share of bits that lie half a step from a boundary. The others
	// lie at least twice as far.
	near := [...]float64{1: 1, 2: 1, 4: 3.0 / 4, 6: 7.0 / 12}[e.bits]
	var sum float64
	for _, i := range &ofdm.DataBins {
		b := math.Exp(-float64(e.slicer.Weight[i] * e.slicer.Step * e.slicer.Step / 4))
		sum += near*b + (1-near)*b*b*b*b
	}
	return sum / float64(len(ofdm.DataBins))
}

// Moving reports whether the channel changed during the frame.
func (e *Equalizer) Moving() bool { return e.channel.drifts > 2 }
