package channel

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// StateSpace is a channel that does not fade, as a stable system in discrete
// time: x[n+1] = A x[n] + B u[n] and y[n] = C x[n] + D u[n].
type StateSpace struct {
	SampleRateHz float64  `json:"sample_rate_hz"`
	A            []Vector `json:"a"` // by rows
	B            Vector   `json:"b"`
	C            Vector   `json:"c"`
	D            Complex  `json:"d"`
}

// Complex is a complex number that a model file holds as [re, im].
type Complex complex128

// MarshalJSON implements json.Marshaler.
func (c Complex) MarshalJSON() ([]byte, error) { return json.Marshal([]float64{real(c), imag(c)}) }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Complex) UnmarshalJSON(data []byte) error {
	var parts []*float64
	if json.Unmarshal(data, &parts) != nil || len(parts) != 2 || parts[0] == nil || parts[1] == nil {
		return fmt.Errorf("state_space: %.40q is not a complex number, which is written [re, im]", data)
	}
	*c = Complex(complex(*parts[0], *parts[1]))
	return nil
}

// Vector is a list of complex numbers, each of which a model file holds as
// [re, im].
type Vector []complex128

// MarshalJSON implements json.Marshaler.
func (v Vector) MarshalJSON() ([]byte, error) {
	list := make([]Complex, len(v))
	for i, x := range v {
		list[i] = Complex(x)
	}
	return json.Marshal(list)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Vector) UnmarshalJSON(data []byte) error {
	var list []Complex
	err := json.Unmarshal(data, &list)
	*v = make(Vector, len(list))
	for i, x := range list {
		(*v)[i] = complex128(x)
	}
	return err
}

func (s *StateSpace) validate() error {
	n := len(s.A)
	switch {
	case n > MaxOrder:
		return fmt.Errorf("a: order %d is more than the limit of %d", n, MaxOrder)
	case len(s.B) != n:
		return fmt.Errorf("b: %d values for the %d rows of a", len(s.B), n)
	case len(s.C) != n:
		return fmt.Errorf("c: %d values for the %d rows of a", len(s.C), n)
	}
	for i, row := range s.A {
		if len(row) != n {
			return fmt.Errorf("a[%d]: %d values in a matrix of %d rows", i, len(row), n)
		}
	}
	return within("sample_rate_hz", &s.SampleRateHz, 1e6, 1e9)
}

// taps returns the impulse response as fixed taps, without a tail of -70 dB.
func (s *StateSpace) taps() ([]Tap, error) {
	const negligible = 1e-7
	if err := s.validate(); err != nil {
		return nil, err
	}
	longest := min(int(MaxDelayNs*s.SampleRateHz/1e9), MaxTaps)
	h := []complex128{complex128(s.D)}
	x, next := append([]complex128(nil), s.B...), make([]complex128, len(s.B))
	spent := 1e-60 * real(cmplxs.Dot(x, x))
	for len(h) < 2*longest+len(x) && !(real(cmplxs.Dot(x, x)) <= spent) {
		h = append(h, product(s.C, x))
		for i, row := range s.A {
			next[i] = product(row, x)
		}
		x, next = next, x
	}
	total := real(cmplxs.Dot(h, h))
	if total == 0 {
		return nil, errors.New("c: the response is zero")
	}
	for tail := 0.0; len(h) > 0; h = h[:len(h)-1] {
		if tail += cmat.Abs2(h[len(h)-1]); !(tail < negligible*total) {
			break
		}
	}
	if len(h) > longest || !(total < math.Inf(1)) {
		return nil, fmt.Errorf("a: the response has not died away after %d samples; the system is unstable, or nearly so", longest)
	}
	var taps []Tap
	for n, g := range h {
		if g != 0 {
			taps = append(taps, Tap{
				DelayNs: float64(n) * 1e9 / s.SampleRateHz, PowerDB: decibel.Of(cmat.Abs2(g) / total),
				Fixed: true, PhaseDeg: new(cmplx.Phase(g) * 180 / math.Pi),
			})
		}
	}
	return taps, nil
}

func product(a, b []complex128) (sum complex128) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
