package ofdm

import (
	"math"
	"math/bits"
	"math/cmplx"
	"testing"
)

func TestConstellationsAreGrayWithUnitPower(t *testing.T) {
	for _, n := range []int{1, 2, 4, 6} {
		points, power := make([]complex128, 1<<n), 0.0
		for label := range points {
			var labels Labels
			var spectrum Bins
			labels[DataBins[0]] = uint8(label)
			Map(&spectrum, &labels, n, 0)
			points[label] = complex128(spectrum.At(DataBins[0]))
			power += real(points[label]*cmplx.Conj(points[label])) / float64(len(points))
		}
		if math.Abs(power-1) > 1e-6 {
			t.Errorf("%d bits: mean power %g", n, power)
		}
		for a := range points {
			for b := range a {
				steps := cmplx.Abs(points[a]-points[b]) / float64(2*Scale(n))
				if steps < 0.999 || steps < 1.001 && bits.OnesCount(uint(a^b)) != 1 {
					t.Errorf("%d bits: labels %b and %b are %g steps apart", n, a, b, steps)
				}
			}
		}
	}
}

func TestPilots(t *testing.T) {
	// The start of equation 25.
	for symbol, p := range []float32{1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, -1, 1, 1, -1, 1} {
		if want := [4]float32{p, p, p, -p}; Pilots(symbol) != want || Pilots(symbol+127) != want {
			t.Errorf("Pilots(%d) = %v, want %v", symbol, Pilots(symbol), want)
		}
	}
}
