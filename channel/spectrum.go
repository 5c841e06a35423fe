package channel

import "math"

// Spectrum is the shape of a Doppler spectrum. The empty one is Jakes.
type Spectrum string

// The shapes, for a Doppler frequency fd.
const (
	// Jakes is 1/sqrt(1 - (f/fd)²) within ±fd: scatterers on all sides.
	Jakes Spectrum = "jakes"
	// Bell is 1/(1 + 9(f/fd)²) within ±5 fd: still radios, moving people.
	Bell Spectrum = "bell"
	// HalfBathtub is Jakes between 0 and fd, which may be negative.
	HalfBathtub Spectrum = "half-bathtub"
	// Flat is constant within ±fd.
	Flat Spectrum = "flat"
)

var spectra = []Spectrum{Jakes, Bell, HalfBathtub, Flat}

// quantile returns the frequency, in units of fd, that has the share u of the
// power below it.
func (s Spectrum) quantile(u float64) float64 {
	switch s {
	case Bell:
		const edge = 1.5042281630190728 // atan(3·5)
		return math.Tan((2*u-1)*edge) / 3
	case HalfBathtub:
		return math.Sin(u * math.Pi / 2)
	case Flat:
		return 2*u - 1
	}
	return -math.Cos(u * math.Pi)
}
