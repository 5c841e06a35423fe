package ofdm

import (
	"math"
)

// circle holds the phasors of whole 128ths of a turn.
var circle = func() (points [128]complex64) {
	for i := range points {
		s, c := math.Sincos(2 * math.Pi * float64(i) / float64(len(points)))
		points[i] = complex(float32(c), float32(s))
	}
	return points
}()

// Phasor returns exp(2πj·turns), for up to 2^40 turns. It is several times
// quicker than math.Sincos.
func Phasor(turns float64) complex64 {
	const n, bias = len(circle), 3 << 51 // adding the bias rounds to a whole number
	steps := turns * float64(n)
	whole := float64(steps + bias)
	x := float32(steps-(whole-bias)) * float32(2*math.Pi/float64(n))
	return Times(circle[math.Float64bits(whole)%uint64(n)], complex(1-x*x/2, x-x*x*x*(1.0/6)))
}

// Times returns a·b. Go's own product goes through float64, which is slower.
func Times(a, b complex64) complex64 {
	return complex(real(a)*real(b)-imag(a)*imag(b), real(a)*imag(b)+imag(a)*real(b))
}

// Turns returns the angle of z in turns, from -0.5 to 0.5.
func Turns(z complex64) float64 {
	return math.Atan2(float64(imag(z)), float64(real(z))) / (2 * math.Pi)
}

// Norm returns |z|².
func Norm(z complex64) float32 { return real(z)*real(z) + imag(z)*imag(z) }
