package channel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dot11a/dot11a/internal/decibel"
)

// Limits on a Model.
const (
	MaxDelayNs = 50_000
	MaxTaps    = 2048
	MaxStates  = 64
	MaxOrder   = 256 // of a StateSpace
)

// Model describes a channel. Exactly one of Taps, StateSpace and Markov is set.
type Model struct {
	Name        string      `json:"name,omitempty"`
	Description string      `json:"description,omitempty"`
	Taps        []Tap       `json:"taps,omitempty"`
	StateSpace  *StateSpace `json:"state_space,omitempty"`
	Markov      *Markov     `json:"markov,omitempty"`
}

// Tap is one path of a tapped delay line: the sum of a scattered part, which is
// complex Gaussian, and a direct part of constant magnitude. With neither KdB
// nor Fixed it is all scattered, which is Rayleigh fading.
type Tap struct {
	DelayNs float64 `json:"delay_ns"`
	PowerDB float64 `json:"power_db"` // of both parts together, against the other taps

	KdB             *float64 `json:"k_db,omitempty"`      // Rician K: direct over scattered power
	Fixed           bool     `json:"fixed,omitempty"`     // all direct
	PhaseDeg        *float64 `json:"phase_deg,omitempty"` // of the direct part; nil draws it
	DirectDopplerHz float64  `json:"direct_doppler_hz,omitempty"`

	// The scattered part has a Doppler spectrum of this shape, with DopplerHz
	// as its fd, moved by ShiftHz. With both zero it stays as it was drawn.
	Spectrum  Spectrum `json:"spectrum,omitempty"`
	DopplerHz float64  `json:"doppler_hz,omitempty"`
	ShiftHz   float64  `json:"shift_hz,omitempty"`
}

// powers returns the linear powers of the direct and the scattered part.
func (t Tap) powers() (direct, scattered float64) {
	p := decibel.Power(t.PowerDB)
	switch {
	case t.Fixed:
		return p, 0
	case t.KdB == nil:
		return 0, p
	}
	k := decibel.Power(*t.KdB)
	return p * k / (k + 1), p / (k + 1)
}

// Validate returns an error that names the first field that is wrong.
func (m *Model) Validate() error {
	switch {
	case len(m.Taps) > 0 && m.StateSpace == nil && m.Markov == nil:
		if len(m.Taps) > MaxTaps {
			return fmt.Errorf("taps: %d is more than the limit of %d", len(m.Taps), MaxTaps)
		}
		for i, t := range m.Taps {
			if err := t.validate(); err != nil {
				return fmt.Errorf("taps[%d].%w", i, err)
			}
		}
		return nil
	case len(m.Taps) == 0 && m.StateSpace != nil && m.Markov == nil:
		_, err := m.StateSpace.taps()
		return inside("state_space", err)
	case len(m.Taps) == 0 && m.StateSpace == nil && m.Markov != nil:
		return inside("markov", m.Markov.validate())
	}
	return errors.New("taps, state_space, markov: a model needs exactly one of them")
}

func (t Tap) validate() error {
	const maxHz = 1e5
	switch {
	case t.Fixed && t.KdB != nil:
		return errors.New("k_db: a fixed tap has no scattered part")
	case t.Fixed && (t.DopplerHz != 0 || t.ShiftHz != 0):
		return errors.New("doppler_hz: a fixed tap has no scattered part; direct_doppler_hz turns it")
	case !t.Fixed && t.KdB == nil && (t.PhaseDeg != nil || t.DirectDopplerHz != 0):
		return errors.New("k_db: phase_deg and direct_doppler_hz need a direct part; set k_db or fixed")
	case t.Spectrum != "" && !slices.Contains(spectra, t.Spectrum):
		return fmt.Errorf("spectrum: %q is not one of %v", t.Spectrum, spectra)
	case t.DopplerHz < 0 && t.Spectrum != HalfBathtub:
		return fmt.Errorf("doppler_hz: %g is negative, which only a %s spectrum may be", t.DopplerHz, HalfBathtub)
	}
	return firstError(
		within("delay_ns", &t.DelayNs, 0, MaxDelayNs),
		within("power_db", &t.PowerDB, -400, 400),
		within("k_db", t.KdB, -200, 200),
		within("phase_deg", t.PhaseDeg, -360, 360),
		within("direct_doppler_hz", &t.DirectDopplerHz, -maxHz, maxHz),
		within("doppler_hz", &t.DopplerHz, -maxHz, maxHz),
		within("shift_hz", &t.ShiftHz, -maxHz, maxHz),
	)
}

// within checks a field's range, unless the field is absent.
func within(field string, x *float64, low, high float64) error {
	if x != nil && !(*x >= low && *x <= high) {
		return fmt.Errorf("%s: %g is outside %g to %g", field, *x, low, high)
	}
	return nil
}

// inside puts the name of the enclosing field before an error.
func inside(field string, err error) error {
	if err != nil {
		return fmt.Errorf("%s.%w", field, err)
	}
	return nil
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Profile returns the power delay profile of a valid model: the delay of each
// tap and its share of the power. A state-space model gives its impulse
// response, and a Markov model the taps of every state, each weighted by the
// time spent there.
func (m *Model) Profile() (delaysNs, powers []float64) {
	states, shares := m.states()
	total := 0.0
	for i, s := range states {
		taps, sum := s.Model.taps(), 0.0
		for _, t := range taps {
			sum += decibel.Power(t.PowerDB)
		}
		weight := shares[i] * decibel.Power(s.GainDB)
		total += weight
		for _, t := range taps {
			delaysNs, powers = append(delaysNs, t.DelayNs), append(powers, weight*decibel.Power(t.PowerDB)/sum)
		}
	}
	for i := range powers {
		powers[i] /= total
	}
	return delaysNs, powers
}

// RMSDelayNs returns the RMS delay spread of the Profile.
func (m *Model) RMSDelayNs() float64 {
	delays, powers := m.Profile()
	var mean, square float64
	for i, d := range delays {
		mean += powers[i] * d
		square += powers[i] * d * d
	}
	return math.Sqrt(max(square-mean*mean, 0))
}

// states returns any model as a list of states, with the share of time in each.
func (m *Model) states() ([]State, []float64) {
	if m.Markov != nil {
		return m.Markov.States, m.Markov.stationary()
	}
	return []State{{Model: m}}, []float64{1}
}

// taps returns a valid model that is not Markov as a tapped delay line.
func (m *Model) taps() []Tap {
	if m.StateSpace != nil {
		taps, _ := m.StateSpace.taps()
		return taps
	}
	return m.Taps
}

// DopplerHz returns the largest fd of any tap.
func (m *Model) DopplerHz() float64 {
	largest := 0.0
	for _, t := range m.Taps {
		largest = max(largest, math.Abs(t.DopplerHz))
	}
	if m.Markov != nil {
		for _, s := range m.Markov.States {
			largest = max(largest, s.Model.DopplerHz())
		}
	}
	return largest
}

// WithDoppler returns a copy of m that moves at another speed. If m has Doppler,
// all of it is scaled until the largest fd is hz. If it has none, every
// scattered part gets an fd of hz. Zero stops the channel.
func (m *Model) WithDoppler(hz float64) *Model { return m.withDoppler(hz, m.DopplerHz()) }

func (m *Model) withDoppler(hz, was float64) *Model {
	c := *m
	c.Taps = slices.Clone(m.Taps)
	for i := range c.Taps {
		switch t := &c.Taps[i]; {
		case hz == 0:
			t.DopplerHz, t.ShiftHz, t.DirectDopplerHz = 0, 0, 0
		case was > 0:
			t.DopplerHz, t.ShiftHz, t.DirectDopplerHz = t.DopplerHz*hz/was, t.ShiftHz*hz/was, t.DirectDopplerHz*hz/was
		case !t.Fixed:
			t.DopplerHz = hz
		}
	}
	if m.Markov != nil {
		c.Markov = new(*m.Markov)
		c.Markov.States = slices.Clone(m.Markov.States)
		for i, s := range c.Markov.States {
			c.Markov.States[i].Model = s.Model.withDoppler(hz, was)
		}
	}
	return &c
}
