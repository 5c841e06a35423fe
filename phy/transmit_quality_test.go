package phy

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"

	"github.com/dot11a/dot11a/phy/ofdm"
)

// spectrumOf returns the transform of samples, multiplied by any window.
func spectrumOf(fft *fourier.CmplxFFT, samples []complex64, taper window.Values) []complex128 {
	x := make([]complex128, fft.Len())
	for n := range x {
		x[n] = complex128(samples[n])
	}
	return fft.Coefficients(nil, taper.TransformComplex(x))
}

func squared(x complex128) float64 { return real(x * cmplx.Conj(x)) }

// The error is against the points sent, at the level promised, so that this
// tests the level too.
func TestTransmitEVM(t *testing.T) {
	toByte := func(x float32) float32 { return float32(min(max(math.Round(128*float64(x)), -128), 127) / 128) }
	gain := ofdm.Size * math.Sqrt(math.Pow(10, DefaultLevel/10)/52)
	fft, random := fourier.NewCmplxFFT(ofdm.Size), rand.NewChaCha8([32]byte{3})
	for _, r := range Rates() {
		p := Packet{Rate: r, PSDU: make([]byte, 70*int(r)), ScramblerSeed: 1}
		_, _ = random.Read(p.PSDU)
		samples, _ := Encode(nil, p)
		_, _, data := tracePacket(p)
		evm := func() float64 {
			sum := 0.0
			for i := range r.Symbols(len(p.PSDU)) {
				for k, x := range spectrumOf(fft, samples[416+ofdm.SymbolLen*i:], nil) {
					if k > 0 && (k <= 26 || k >= 38) {
						sum += squared(x/complex(gain, 0) - complex128(data.spectra[64*i+(k^32)]))
					}
				}
			}
			return 10 * math.Log10(sum/float64(52*r.Symbols(len(p.PSDU))))
		}
		exact := evm()
		for n, x := range samples {
			samples[n] = complex(toByte(real(x)), toByte(imag(x)))
		}
		if rounded := evm(); !(exact < -120 && rounded < -38) {
			t.Errorf("rate %d: EVM %.1f dB as floats and %.1f dB at 8 bits, want under -120 and -38", r, exact, rounded)
		}
	}
}

// 20 MS/s shows the mask (17.3.9.2) out to 10 MHz. Beyond that, the spectrum is
// the interpolator's.
func TestTransmitMask(t *testing.T) {
	const size = 200 // 100 kHz bins
	samples := appendAll(t, TxConfig{}, mixedPackets(60))
	fft, taper, density := fourier.NewCmplxFFT(size), window.NewValues(window.Hann, size), make([]float64, size)
	for ; len(samples) >= size; samples = samples[size:] {
		for k, x := range spectrumOf(fft, samples, taper) {
			density[k] += squared(x)
		}
	}
	for k := 90; k <= 110; k++ {
		mhz := float64(min(k, size-k)) / 10
		if got, limit := 10*math.Log10(density[k]/slices.Max(density)), -10*(mhz-9); got > limit-10 {
			t.Errorf("%.1f MHz: %.1f dBr is within 10 dB of the mask's %.1f", mhz, got, limit)
		}
	}
}
