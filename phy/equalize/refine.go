package equalize

import (
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Refine writes the soft bits of the DATA symbols again, after estimating the
// channel, the noise, the DC and the I/Q imbalance from the whole frame. labels
// holds the points that were likeliest sent, most of which must be right. It
// follows Demap or Refine, and reports whether it found a fault that may have
// spoilt those labels, so that another round could gain more.
func (e *Equalizer) Refine(dst []coding.SoftSymbol, labels []coding.Labels) (again bool) {
	var known ofdm.Bins
	step := func(n int) bool {
		ofdm.Map(&known, &labels[n], e.bits, n+1)
		return e.step(&dst[n], n+1, &known)
	}

	// A few dozen symbols tell the front end's faults well enough.
	dc, image := regression{energy: 1 / likelyDC}, regression{energy: 1 / likelyImage}
	stride := 1 + len(dst)/24
	e.rewind(channel{response: e.training.response, noise: e.training.noise})
	e.run(len(dst), true, func(n int) bool {
		ok := step(n)
		if ok && n%stride == 0 {
			e.regress(&dc, &image, &known)
		}
		return ok
	})
	e.demodulator.DC += dc.estimate(3) * complex(1/e.training.gain, 0)
	e.image += image.estimate(8)
	// DC falls on a subcarrier or two, and the image on all.
	probes := float32(1 + (len(dst)-1)/stride)
	if again = dc.explained() > 10+probes || image.explained() > 10+3*probes; again {
		e.rewind(channel{response: e.training.response, noise: e.training.noise})
		e.run(len(dst), true, step)
	}
	if e.Moving() {
		return true
	}

	c := &e.channel
	var mean ofdm.Bins
	var perEnergy kernel.Plane
	for _, i := range &ofdm.UsedBins {
		perEnergy[i] = 1 / (c.energy[i] + 2)
	}
	kernel.AddScaled(&mean, &c.cross, 2, &e.training.measured)
	kernel.Weigh(&mean, &mean, &perEnergy)
	still := channel{noise: c.noise}
	still.fit(&mean, &c.noise, float32(len(dst)+2))
	e.rewind(still)
	for n := range dst {
		step(n)
	}
	return again
}

// rewind returns to the first DATA symbol, with known points and the channel c.
// The offsets of the carrier and the clock stay as the whole frame told them.
func (e *Equalizer) rewind(c channel) {
	carrier, clock := e.training.carrier, e.training.clock
	carrier.adopt(e.carrier)
	clock.adopt(e.clock)
	e.carrier, e.clock, e.time, e.channel = carrier, clock, e.training.time, c
	e.demodulator.Tune(carrier.rate, e.training.gain)
	e.expect(e.bits, true)
}

// The variances that the faults are taken to have before they are measured. A
// DC that falls on the empty centre subcarrier would otherwise be a guess of any size.
const (
	likelyDC    = 0.03 / (ofdm.Size * ofdm.Size) // 15 dB under the signal
	likelyImage = 0.03
)

// A regression finds how much of one waveform the errors hold.
type regression struct {
	cross  complex64
	energy float32 // of the waveform, over the noise; it starts as the prior's precision
}

// add takes in one symbol's errors and waveform, both equalised.
func (r *regression) add(errors, waveform *ofdm.Bins, weight *kernel.Plane) {
	var weighted ofdm.Bins
	kernel.Weigh(&weighted, waveform, weight)
	r.cross += kernel.Dot(errors, &weighted)
	r.energy += real(kernel.Dot(waveform, &weighted))
}

// explained returns the energy, over the noise, that the waveform explains. It
// is 1 on average when the errors hold none of it.
func (r *regression) explained() float32 {
	return ofdm.Norm(r.coefficient()) * r.energy
}

func (r *regression) coefficient() complex64 {
	return complex(real(r.cross)/r.energy, imag(r.cross)/r.energy)
}

// estimate returns the waveform's coefficient, or 0 if it explains under least.
func (r *regression) estimate(least float32) complex64 {
	if !(r.explained() > least) {
		return 0
	}
	return r.coefficient()
}

// regress compares the last symbol's errors with a constant, and with the
// mirror image of its samples.
func (e *Equalizer) regress(dc, image *regression, known *ofdm.Bins) {
	s := &e.slicer
	var errors, waveform ofdm.Bins
	kernel.AddScaled(&errors, &s.Points, -1, known)
	kernel.AddScaled(&errors, &waveform, complex(real(e.turn), -imag(e.turn)), &errors)
	var silence [ofdm.Size]complex64
	// The constant is of the signal's size, so that the sums stay in range.
	e.demodulator.Transform(&waveform, &silence, complex(-1/e.training.gain, 0))
	kernel.Multiply(&waveform, &waveform, &s.Inverse)
	dc.add(&errors, &waveform, &s.Weight)
	e.mirror(&waveform)
	kernel.Multiply(&waveform, &waveform, &s.Inverse)
	image.add(&errors, &waveform, &s.Weight)
}

// mirror sets dst to the spectrum of the conjugate of the window's samples,
// some of which a receiver's I/Q imbalance adds to them.
func (e *Equalizer) mirror(dst *ofdm.Bins) {
	var conjugate [ofdm.Size]complex64
	for i, x := range e.demodulator.Cut(e.at) {
		conjugate[i] = complex(real(x), -imag(x))
	}
	dc := e.demodulator.DC
	e.demodulator.Transform(dst, &conjugate, complex(real(dc), -imag(dc)))
}
