package kernel

import "math"

// Plane is one real value for each of the 64 bins.
type Plane [64]float32

// Tilt sets dst[i] to src[i]·exp(2πj·(phase + slope·(i-32))). The angles are
// in turns, and should be within a few of 0.
func Tilt(dst, src *Bins, phase, slope float32) { tilt(dst, src, phase, slope) }

// AddScaled sets dst to a + c·b.
func AddScaled(dst, a *Bins, c complex64, b *Bins) { addScaled(dst, a, c, b) }

// Weigh sets dst[i] to src[i]·w[i].
func Weigh(dst, src *Bins, w *Plane) { weigh(dst, src, w) }

// Multiply sets dst[i] to a[i]·b[i].
func Multiply(dst, a, b *Bins) { multiply(dst, a, b) }

// Power sets dst[i] to |src[i]|².
func Power(dst *Plane, src *Bins) { power(dst, src) }

// Dot returns the sum of a[i]·conj(b[i]).
func Dot(a, b *Bins) (sum complex64) {
	dot(&sum, a, b)
	return sum
}

// Project sets dst[r] to the sum of basis[r][i]·src[i], for each row of basis.
func Project(dst []complex64, basis []Plane, src *Bins) {
	if len(basis) > 0 {
		project(dst[:len(basis)], basis, src)
	}
}

// Expand sets dst[i] to the sum of basis[r][i]·src[r] over the rows of basis.
func Expand(dst *Bins, basis []Plane, src []complex64) {
	expand(dst, basis, src[:len(basis)])
}

func tiltGo(dst, src *Bins, phase, slope float32) {
	s, c := math.Sincos(2 * math.Pi * (float64(phase) - 32*float64(slope)))
	ds, dc := math.Sincos(2 * math.Pi * float64(slope))
	for i := range 64 {
		re, im, c32, s32 := src.Re[i], src.Im[i], float32(c), float32(s)
		dst.Re[i], dst.Im[i] = re*c32-im*s32, re*s32+im*c32
		c, s = c*dc-s*ds, c*ds+s*dc
	}
}

func addScaledGo(dst, a *Bins, c complex64, b *Bins) {
	for i := range 64 {
		re, im := b.Re[i], b.Im[i]
		dst.Re[i], dst.Im[i] = a.Re[i]+re*real(c)-im*imag(c), a.Im[i]+re*imag(c)+im*real(c)
	}
}

func weighGo(dst, src *Bins, w *Plane) {
	for i, x := range w {
		dst.Re[i], dst.Im[i] = src.Re[i]*x, src.Im[i]*x
	}
}

func multiplyGo(dst, a, b *Bins) {
	for i := range 64 {
		dst.Re[i], dst.Im[i] = a.Re[i]*b.Re[i]-a.Im[i]*b.Im[i], a.Re[i]*b.Im[i]+a.Im[i]*b.Re[i]
	}
}

func powerGo(dst *Plane, src *Bins) {
	for i := range dst {
		dst[i] = src.Re[i]*src.Re[i] + src.Im[i]*src.Im[i]
	}
}

func dotGo(dst *complex64, a, b *Bins) {
	var re, im float32
	for i := range 64 {
		re += a.Re[i]*b.Re[i] + a.Im[i]*b.Im[i]
		im += a.Im[i]*b.Re[i] - a.Re[i]*b.Im[i]
	}
	*dst = complex(re, im)
}

func projectGo(dst []complex64, basis []Plane, src *Bins) {
	for r := range basis {
		var re, im float32
		for i, x := range &basis[r] {
			re += x * src.Re[i]
			im += x * src.Im[i]
		}
		dst[r] = complex(re, im)
	}
}

func expandGo(dst *Bins, basis []Plane, src []complex64) {
	*dst = Bins{}
	for r, c := range src {
		for i, x := range &basis[r] {
			dst.Re[i] += x * real(c)
			dst.Im[i] += x * imag(c)
		}
	}
}
