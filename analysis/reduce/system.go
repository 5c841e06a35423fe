package reduce

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// ErrUnstable is returned for a system whose impulse response does not die away.
var ErrUnstable = errors.New("the system is not stable")

// maxImpulse is the longest impulse response that Impulse follows.
const maxImpulse = 1 << 17

// System is a discrete-time linear system with one input u and one output y:
//
//	x[n+1] = A·x[n] + B·u[n]
//	y[n]   = C·x[n] + D·u[n]
//
// A plain gain has no state: A is nil, and B and C are empty.
type System struct {
	A    *mat.CDense
	B, C []complex128
	D    complex128
}

// FIR returns the system whose impulse response is taps, which must not be empty.
func FIR(taps []complex128) System {
	s := System{D: taps[0]}
	if n := len(taps) - 1; n > 0 {
		s.A, s.B, s.C = mat.NewCDense(n, n, nil), make([]complex128, n), slices.Clone(taps[1:])
		s.B[0] = 1
		for i := 1; i < n; i++ {
			s.A.Set(i, i-1, 1)
		}
	}
	return s
}

// Order returns the number of states.
func (s System) Order() int { return len(s.B) }

// Impulse returns the impulse response, until the state has died away to rounding
// error.
func (s System) Impulse() ([]complex128, error) {
	h := []complex128{s.D}
	x, next, c := slices.Clone(s.B), make([]complex128, s.Order()), slices.Clone(s.C)
	for i := range c {
		c[i] = cmplx.Conj(c[i])
	}
	for peak := 0.0; len(h) < maxImpulse && cmat.Finite(x); x, next = cmat.MulVec(next, s.A, x), x {
		energy := cmat.Energy(x)
		if peak = max(peak, energy); math.IsInf(peak, 0) {
			break
		}
		if energy <= 1e-28*peak {
			return h, nil
		}
		h = append(h, cmat.Dot(c, x))
	}
	return nil, ErrUnstable
}

// Response returns the frequency response of the impulse response h at f cycles a
// sample.
func Response(h []complex128, f float64) complex128 {
	var sum complex128
	z := cmplx.Rect(1, -2*math.Pi*f)
	for _, tap := range slices.Backward(h) {
		sum = sum*z + tap
	}
	return sum
}

// Distance returns the H-infinity norm of a - b: the largest difference between
// their responses at any frequency. With a zero b it is the norm of a.
func Distance(a, b System) (float64, error) {
	h, err := a.Impulse()
	if err != nil {
		return 0, err
	}
	other, err := b.Impulse()
	if err != nil {
		return 0, err
	}
	h = append(h, make([]complex128, max(0, len(other)-len(h)))...)
	cmplxs.Sub(h[:len(other)], other)

	// Sixteen points or more to each ripple put the grid within 2% of every peak.
	// The highest of its local maxima are then climbed exactly.
	n := 16 << bits.Len(uint(len(h)))
	spectrum := fourier.NewCmplxFFT(n).Coefficients(nil, append(slices.Clone(h), make([]complex128, n-len(h))...))
	gain := make([]float64, n)
	cmplxs.Abs(gain, spectrum)
	var peaks []int
	for i, g := range gain {
		if g >= gain[(i+n-1)%n] && g >= gain[(i+1)%n] {
			peaks = append(peaks, i)
		}
	}
	if len(peaks) == 0 {
		return 0, fmt.Errorf("the H-infinity norm: %w", cmat.ErrNotFinite)
	}
	slices.SortFunc(peaks, func(i, j int) int { return cmp.Compare(gain[j], gain[i]) })
	var norm float64
	for _, i := range peaks[:min(len(peaks), 16)] {
		at := func(bin float64) float64 { return cmplx.Abs(Response(h, bin/float64(n))) }
		bin, height := float64(i), gain[i]
		for step := 0.5; step > 1e-6; step /= 2 {
			for _, next := range [2]float64{bin - step, bin + step} {
				if g := at(next); g > height {
					bin, height = next, g
				}
			}
		}
		norm = max(norm, height)
	}
	return norm, nil
}

// project returns the system on the states left·x, where left·right is the identity.
func (s System) project(left, right mat.CMatrix) System {
	return System{
		A: cmat.Mul(left, s.A, right),
		B: cmat.Col(cmat.Mul(left, cmat.Column(s.B)), 0),
		C: cmat.Row(cmat.Mul(cmat.Column(s.C).T(), right), 0),
		D: s.D,
	}
}
