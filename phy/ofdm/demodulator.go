package ofdm

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
)

// Demodulator takes the spectra of received symbols, less the radio's DC,
// carrier offset and timing offset. Call Tune before Spectrum.
type Demodulator struct {
	Samples []complex64 // reads beyond either end give silence
	DC      complex64

	mixer  Bins
	padded [Size]complex64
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
	d.Transform(dst, d.Cut(w.At), d.DC, w)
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

// Transform is Spectrum for samples and a DC that the caller supplies.
func (d *Demodulator) Transform(dst *Bins, samples *[Size]complex64, dc complex64, w Window) {
	kernel.Spectrum(dst, samples, dc, &d.mixer)
	kernel.Tilt(dst, dst, float32(math.Floor(w.Phase)-w.Phase), w.Delay/Size)
}

// DelayProfile sets dst[n] to the power of the inverse FFT of a frequency
// response at a delay of n samples, modulo Size.
func DelayProfile(dst *[Size]float32, response *Bins) {
	var taps [Size]complex64
	kernel.Inverse(&taps, response)
	for n, h := range &taps {
		dst[n] = real(h)*real(h) + imag(h)*imag(h)
	}
}

// Phasor returns exp(2πj·turns).
func Phasor(turns float64) complex64 {
	s, c := math.Sincos(2 * math.Pi * turns)
	return complex(float32(c), float32(s))
}

// Turns returns the angle of z in turns, from -0.5 to 0.5.
func Turns(z complex64) float64 {
	return math.Atan2(float64(imag(z)), float64(real(z))) / (2 * math.Pi)
}

// Norm returns |z|².
func Norm(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }
