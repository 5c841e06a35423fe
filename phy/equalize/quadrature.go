package equalize

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Quadrature looks for the BPSK on the Q axis that marks 802.11n in the first
// DATA symbol and 802.11ac in the second (802.11-2016, 19.3.9.4.3 and
// 21.3.8.3.3). It says whether that is likelier than BPSK on I, and whether it is
// beyond doubt. It may follow Open, and leaves the frame open.
func (e *Equalizer) Quadrature() (likely, sure bool) {
	e.expect(1, false)
	for symbol := 1; symbol <= 2; symbol++ {
		e.advance(symbol)
		if !e.followPilots(pilotsOf(symbol)) {
			break
		}
		kernel.Decide(&e.slicer, &e.spectrum, e.turn, pilotsOf(symbol))
		l, s := e.onQuadrature()
		likely, sure = likely || l, sure || s
	}
	e.carrier, e.clock, e.time = e.training.carrier, e.training.clock, e.training.time
	return likely, sure
}

// onQuadrature is Quadrature for the slicer's points.
func (e *Equalizer) onQuadrature() (likely, sure bool) {
	var lean, weight float32
	z := &e.slicer.Points
	for _, i := range &ofdm.DataBins {
		lean += e.slicer.Weight[i] * (z.Im[i]*z.Im[i] - z.Re[i]*z.Re[i])
		weight += e.slicer.Weight[i]
	}
	// lean is near weight on Q and near -weight on I.
	deviation := float32(math.Sqrt(float64(2*weight) + float64(len(ofdm.DataBins))))
	return lean > 0.25*weight, lean > 0.6*weight && lean < 2*weight && weight > 8*deviation
}
