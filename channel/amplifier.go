package channel

import (
	"math"

	"github.com/dot11a/dot11a/internal/decibel"
)

// amplifier is Rapp's model: y = x / (1 + (|x|/A)^2p)^(1/2p). It looks its gain
// up by the leading bits of |x/A|² as a float32, which space it in octaves.
type amplifier struct {
	perSaturation float32
	gains         [1<<(32-amplifierShift) + 1]float32
}

// amplifierShift leaves 32 gains for each octave of power.
const amplifierShift = 18

func newAmplifier(power, backoffDB, p float64) *amplifier {
	gain := func(u float64) float64 {
		if u > 1 {
			return math.Pow(1+math.Pow(u, -p), -1/(2*p)) / math.Sqrt(u)
		}
		return math.Pow(1+math.Pow(u, p), -1/(2*p))
	}
	// OFDM is close to Gaussian, so its power is exponential.
	const step = 1.0 / 64
	kept := 0.0
	for u := step / 2; u < 16; u += step {
		g := gain(u / decibel.Power(backoffDB))
		kept += u * g * g * math.Exp(-u) * step
	}
	a := &amplifier{perSaturation: float32(1 / (power * decibel.Power(backoffDB)))}
	for i := range math.Float32bits(math.MaxFloat32) >> amplifierShift {
		a.gains[i] = float32(gain(float64(math.Float32frombits(i<<amplifierShift))) / math.Sqrt(kept))
	}
	return a
}

func (a *amplifier) process(dst, src []complex64) []complex64 {
	for _, x := range src {
		u := math.Float32bits((real(x)*real(x) + imag(x)*imag(x)) * a.perSaturation)
		i, w := u>>amplifierShift, float32(u&(1<<amplifierShift-1))/(1<<amplifierShift)
		g := a.gains[i] + w*(a.gains[i+1]-a.gains[i])
		dst = append(dst, complex(g*real(x), g*imag(x)))
	}
	return dst
}
