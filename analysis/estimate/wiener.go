package estimate

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// Wiener is the smoother of Ridge for a signal whose covariance a·diag(prior)·aᴴ
// is real, kept in its eigenbasis so that one factorisation serves every noise
// level: the smoother is Vectors·diag(Gains(noise))·Vectorsᵀ.
type Wiener struct {
	Values  []float64  // the variance in each direction, largest first, none negative
	Vectors *mat.Dense // the directions, as orthonormal columns
}

// NewWiener factorises the signal's covariance.
func NewWiener(covariance mat.Symmetric) (*Wiener, error) {
	values, vectors, err := cmat.EigenSymmetric(covariance)
	if err != nil {
		return nil, fmt.Errorf("signal covariance: %w", err)
	}
	for i, v := range values {
		values[i] = max(v, 0)
	}
	return &Wiener{Values: values, Vectors: vectors}, nil
}

// Gains sets dst to the share of each direction that survives white noise of the
// given variance, and returns it. A nil dst is allocated.
func (w *Wiener) Gains(dst []float64, noise float64) []float64 {
	if dst == nil {
		dst = make([]float64, len(w.Values))
	}
	for i, v := range w.Values {
		dst[i] = 0
		if v > 0 {
			dst[i] = v / (v + noise)
		}
	}
	return dst
}
