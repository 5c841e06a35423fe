package equalize

import (
	"fmt"
	"strings"
)

// Estimator is a way to estimate the channel.
type Estimator uint8

const (
	// Adaptive smooths the estimate to suit the frame's delay spread and SNR,
	// and refines it with the data.
	Adaptive Estimator = iota
	// LeastSquares takes the mean of the two long training symbols, and keeps
	// it for the whole frame.
	LeastSquares
)

// String returns "adaptive" or "ls".
func (e Estimator) String() string {
	if e == LeastSquares {
		return "ls"
	}
	return "adaptive"
}

// MarshalText returns the estimator's name.
func (e Estimator) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads a name that String returns.
func (e *Estimator) UnmarshalText(text []byte) error {
	for _, named := range []Estimator{LeastSquares, Adaptive} {
		if strings.EqualFold(string(text), named.String()) {
			*e = named
			return nil
		}
	}
	return fmt.Errorf("estimator %q: the estimators are adaptive and ls", text)
}
