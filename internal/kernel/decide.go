package kernel

import "math"

// Slicer equalises a symbol, finds the nearest constellation points, and
// gathers the errors. The assembly depends on the order of its fields.
type Slicer struct {
	Inverse Bins  // of the channel
	Limit   Bins  // the outermost level on each axis; 0 where the point is known
	Weight  Plane // of each bin's squared error
	Trust   Plane // of each bin's phase error
	Lever   Plane // of each bin's phase error, for the slope

	// Sums over the symbols so far, of error·conj(point), |point|² and |error|².
	Cross         Bins
	Energy, Error Plane

	Points        Bins    // the last symbol, equalised
	Step, PerStep float32 // the distance between levels, and its inverse
	Skew          float32 // a small slope of phase, in radians per bin
}

// Misfit sums one symbol's errors over its bins.
type Misfit struct {
	Phase    float32 // Trust·Im(error·conj(point))
	Slope    float32 // Lever·Im(error·conj(point))
	Weighted float32 // Weight·|error|²
	Trusted  float32 // Trust·|point|²
}

// Decide sets s.Points[i] to src[i]·s.Inverse[i]·turn·(1 + j·s.Skew·(i-32)). Each
// bin's point is the nearest level within s.Limit plus the bin of known, and
// its error is s.Points less that point.
func Decide(s *Slicer, src *Bins, turn complex64, known *Bins) (m Misfit) {
	decide(&m, s, src, turn, known)
	return m
}

// Demap writes the soft bits of the points src·turn, which have 1, 2, 4 or 6
// bits each and levels that are step apart. An axis's first bit is its
// coordinate; each further bit is the distance inside the boundary of the Gray
// code. All are multiplied by weight·scale.
func Demap(dst *SoftSymbol, src *Bins, turn complex64, weight *Plane, scale, step float32, bits int) {
	demap(dst, src, turn, weight, scale, step, bits)
}

// roundingBias, added to a float32 under 2^22, leaves the nearest whole number
// in the low bits.
const roundingBias = 3 << 22

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// clamp limits x to ±limit without a branch. It is exact to the rounding of
// x+limit.
func clamp(x, limit float32) float32 { return (magnitude(x+limit) - magnitude(x-limit)) / 2 }

func decideGo(m *Misfit, s *Slicer, src *Bins, turn complex64, known *Bins) {
	nearest := func(x, limit float32) float32 {
		index := float32(float32(x*s.PerStep-0.5)+roundingBias) - roundingBias
		return clamp((index+0.5)*s.Step, limit)
	}
	var sum Misfit
	for i := range 64 {
		a := src.Re[i]*s.Inverse.Re[i] - src.Im[i]*s.Inverse.Im[i]
		b := src.Re[i]*s.Inverse.Im[i] + src.Im[i]*s.Inverse.Re[i]
		skew := s.Skew * float32(i-32)
		cos, sin := real(turn)-skew*imag(turn), imag(turn)+skew*real(turn)
		re, im := a*cos-b*sin, a*sin+b*cos
		s.Points.Re[i], s.Points.Im[i] = re, im
		x, y := nearest(re, s.Limit.Re[i])+known.Re[i], nearest(im, s.Limit.Im[i])+known.Im[i]
		re, im = re-x, im-y
		across, energy, squared := im*x-re*y, x*x+y*y, re*re+im*im
		s.Cross.Re[i] += re*x + im*y
		s.Cross.Im[i] += across
		s.Energy[i] += energy
		s.Error[i] += squared
		sum.Phase += s.Trust[i] * across
		sum.Slope += s.Lever[i] * across
		sum.Weighted += s.Weight[i] * squared
		sum.Trusted += s.Trust[i] * energy
	}
	*m = sum
}

func demapGo(dst *SoftSymbol, src *Bins, turn complex64, weight *Plane, scale, step float32, bits int) {
	levels := max(bits/2, 1)
	var coordinate Plane
	c, s := real(turn), -imag(turn)
	for axis := range min(bits, 2) {
		for i := range coordinate {
			coordinate[i] = src.Re[i]*c + src.Im[i]*s
		}
		for level := range levels {
			row, boundary := &dst[axis*levels+level], step*float32(int(1)<<(levels-1-level))/2
			for i, x := range &coordinate {
				whole := int32(math.Float32bits(x*weight[i]*scale+roundingBias)) - 0x4b400000
				row[i] = Soft(min(max(whole, -127), 127))
				coordinate[i] = boundary - magnitude(x)
			}
		}
		c, s = -s, c
	}
}
