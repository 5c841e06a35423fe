package kernel

import (
	"math"
	"sync"
)

// Angle is a phase in units of 2^-32 turn, so that sums wrap exactly.
type Angle uint32

// Turns returns the Angle of x whole turns.
func Turns(x float64) Angle { return Angle(int64((x-math.Floor(x))*(1<<32) + 0.5)) }

// turnBlock is the number of samples that the turning routines take at once.
const turnBlock = 16

// Spin sets dst[i] to src[i] turned by phase + i·step. Each result depends on
// its own sample and angle alone, so a stream may be cut anywhere. dst may be src.
func Spin(dst, src []complex64, phase, step Angle) {
	dst = dst[:len(src)]
	n := len(src) &^ (turnBlock - 1)
	if n > 0 {
		spin(dst[:n], src[:n], uint32(phase), uint32(step))
	}
	if n < len(src) {
		var tail [turnBlock]complex64
		copy(tail[:], src[n:])
		spin(tail[:], tail[:], uint32(phase+Angle(n)*step), uint32(step))
		copy(dst[n:], tail[:])
	}
}

// Turn sets dst[i] to src[i] turned by angles[i]. dst may be src.
func Turn(dst, src []complex64, angles []Angle) {
	dst, angles = dst[:len(src)], angles[:len(src)]
	n := len(src) &^ (turnBlock - 1)
	if n > 0 {
		turn(dst[:n], src[:n], angles[:n])
	}
	if n < len(src) {
		var tail [turnBlock]complex64
		var by [turnBlock]Angle
		copy(tail[:], src[n:])
		copy(by[:], angles[n:])
		turn(tail[:], tail[:], by[:])
		copy(dst[n:], tail[:])
	}
}

func spinGo(dst, src []complex64, phase, step uint32) {
	c := coarseCircle()
	for i, x := range src {
		dst[i] = c.turn(x, Angle(phase))
		phase += step
	}
}

func turnGo(dst, src []complex64, angles []Angle) {
	c := coarseCircle()
	for i, x := range src {
		dst[i] = c.turn(x, angles[i])
	}
}

// circle holds equally spaced points of the unit circle.
type circle [1024]complex64

var coarseCircle = sync.OnceValue(func() *circle {
	c := new(circle)
	for i := range c {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(c)))
		c[i] = complex(float32(cos), float32(sin))
	}
	return c
})

// turn turns x by the nearest point, and then by the small angle that is left.
func (c *circle) turn(x complex64, a Angle) complex64 {
	nearest := (a + 1<<21) >> 22
	sin := float32(int32(a-nearest<<22)) * (2 * math.Pi / (1 << 32))
	cos := 1 - sin*sin/2
	p := c[nearest]
	re, im := real(p)*cos-imag(p)*sin, real(p)*sin+imag(p)*cos
	return complex(real(x)*re-imag(x)*im, real(x)*im+imag(x)*re)
}
