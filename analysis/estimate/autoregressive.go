package estimate

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dot11a/dot11a/internal/cmat"
)

// AR is an autoregressive model of a series of zero mean:
//
//	x[n] = Coefficients[0]·x[n-1] + Coefficients[1]·x[n-2] + ... + innovation
type AR struct {
	Coefficients []complex128
	Variance     float64 // of the innovation
}

// FitAR fits a model of the given order by RLS to unbroken runs of a series, oldest
// first. With forgetting under 1 the model describes the latest samples.
func FitAR(runs [][]complex128, order int, forgetting float64) (*AR, error) {
	var energy, samples float64
	usable := 0
	for _, run := range runs {
		energy, samples, usable = energy+cmat.Energy(run), samples+float64(len(run)), usable+max(len(run)-order, 0)
	}
	if usable <= order {
		return nil, fmt.Errorf("autoregression: %d usable samples are too few for order %d", usable, order)
	}
	if !(energy > 0) || math.IsInf(energy, 0) {
		return nil, errors.New("autoregression: the series is zero, or holds NaN or an infinity")
	}
	rls, err := NewRLS(order, forgetting, 1e6*samples/energy)
	if err != nil {
		return nil, err
	}
	past := make([]complex128, order)
	for _, run := range runs {
		for n := order; n < len(run); n++ {
			copy(past, run[n-order:n])
			slices.Reverse(past)
			rls.Update(past, run[n])
		}
	}
	m := &AR{Coefficients: rls.Weights()}
	var weight float64
	for _, run := range runs {
		for n := order; n < len(run); n++ {
			m.Variance = forgetting*m.Variance + cmat.Abs2(run[n]-m.Predict(run[:n]))
			weight = forgetting*weight + 1
		}
	}
	m.Variance /= weight
	return m, nil
}

// Predict returns the expected next sample after past, whose last element is the
// latest. Samples from before its start count as zero.
func (m *AR) Predict(past []complex128) complex128 {
	var next complex128
	for i, c := range m.Coefficients[:min(len(m.Coefficients), len(past))] {
		next += c * past[len(past)-1-i]
	}
	return next
}

// Spectrum returns the power spectral density at n frequencies, element i being at
// i/n cycles a sample. Its mean is the series' power. n must exceed the order.
func (m *AR) Spectrum(n int) []float64 {
	polynomial := make([]complex128, n)
	polynomial[0] = -1
	copy(polynomial[1:len(m.Coefficients)+1], m.Coefficients)
	density := make([]float64, n)
	for i, z := range fourier.NewCmplxFFT(n).Coefficients(nil, polynomial) {
		density[i] = m.Variance / max(real(z*cmplx.Conj(z)), 1e-30)
	}
	return density
}
