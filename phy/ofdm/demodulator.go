package ofdm

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Demodulator takes the spectra of received symbols (17.3.5.9), less the
// radio's DC, carrier offset and timing offset. Call Tune before Spectrum.
type Demodulator struct {
	mixer  Bins // first, to share the alignment of its allocation
	padded [Size]complex64

	Samples []complex64 // reads beyond either end give silence
	DC      complex64
}

// Tune sets the carrier offset, in turns per sample, and the gain.
func (d *Demodulator) Tune(frequency float64, gain float32) {
	for i := range Size {
		d.mixer.Re[i], d.mixer.Im[i] = gain, 0
	}
	kernel.Tilt(&d.mixer, &d.mixer, 0, float32(-frequency))
}

// Window says where to take a symbol's FFT and what to undo.
type Window struct {
	At    int     // the first sample
	Phase float64 // of the carrier at the middle of the window, in turns
	Delay float32 // from At to the end of the symbol's cyclic prefix, in samples
}

// Spectrum sets dst to the unnormalised FFT of a window of the samples.
func (d *Demodulator) Spectrum(dst *Bins, w Window) {
	d.Transform(dst, d.Cut(w.At), d.DC)
	kernel.Tilt(dst, dst, float32(math.Floor(w.Phase)-w.Phase), w.Delay/Size)
}

// Cut returns the samples of the window that starts at index at. They are
// valid until the next call.
func (d *Demodulator) Cut(at int) *[Size]complex64 {
	if at >= 0 && at+Size <= len(d.Samples) {
		return (*[Size]complex64)(d.Samples[at:])
	}
	for i := range d.padded {
		d.padded[i] = d.DC
		if n := at + i; n >= 0 && n < len(d.Samples) {
			d.padded[i] = d.Samples[n]
		}
	}
	return &d.padded
}

// Transform is Spectrum for samples and a DC that the caller supplies. It leaves
// the window's phase and delay in.
func (d *Demodulator) Transform(dst *Bins, samples *[Size]complex64, dc complex64) {
	kernel.Spectrum(dst, samples, dc, &d.mixer)
}

// DelayProfile sets dst[n] to the power of the inverse FFT of a frequency
// response at a delay of n samples, modulo Size.
func DelayProfile(dst *[Size]float32, response *Bins) {
	var taps [Size]complex64
	kernel.Inverse(&taps, response)
	for n, h := range &taps {
		dst[n] = Norm(h)
	}
}
