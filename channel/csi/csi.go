// Package csi reads, writes and cleans channel state information: a channel's
// response on a set of subcarriers, measured once for each packet.
//
// The file is CSV with the header time_s,re_K,im_K,..., K being a subcarrier's
// index, and a row for each packet.
package csi

import (
	"errors"
	"fmt"
	"math"

	"github.com/dot11a/dot11a/internal/cmat"
)

// DefaultSpacingHz is the distance between subcarriers in a 20 MHz channel.
const DefaultSpacingHz = 312500

// Limits of size.
const (
	MaxSubcarriers = 512     // in a row
	MaxIndex       = 512     // of a subcarrier, either side of the carrier
	MaxValues      = 1 << 27 // rows times subcarriers: 2.5 million rows of 52
)

// The largest magnitude accepted. Fourth powers of it are still finite.
const maxMagnitude = 1e30

// Set is a series of channel measurements.
type Set struct {
	Subcarriers []int          // indices, rising
	SpacingHz   float64        // between neighbouring indices
	Times       []float64      // seconds, one for each row; all zero if unknown
	Rows        [][]complex128 // each has a value for each subcarrier
}

// Legacy returns the subcarriers of 802.11a, -26..-1 and 1..26.
func Legacy() []int {
	var k []int
	for i := -26; i <= 26; i++ {
		if i != 0 {
			k = append(k, i)
		}
	}
	return k
}

// Frequencies returns each subcarrier's offset from the carrier, in hertz.
func (s *Set) Frequencies() []float64 {
	f := make([]float64, len(s.Subcarriers))
	for i, k := range s.Subcarriers {
		f[i] = float64(k) * s.SpacingHz
	}
	return f
}

// Step returns the commonest distance between neighbouring subcarriers' indices.
// Delays repeat, or nearly, every 1/(Step·SpacingHz) seconds.
func (s *Set) Step() int {
	step, count := 1, map[int]int{}
	for i := 1; i < len(s.Subcarriers); i++ {
		d := s.Subcarriers[i] - s.Subcarriers[i-1]
		if count[d]++; count[d] > count[step] {
			step = d
		}
	}
	return step
}

// Slice returns rows from to to-1. It shares their storage.
func (s *Set) Slice(from, to int) *Set {
	return &Set{s.Subcarriers, s.SpacingHz, s.Times[from:to], s.Rows[from:to]}
}

// Sample returns at most n rows, evenly spread over the set. It shares their
// storage.
func (s *Set) Sample(n int) *Set {
	if len(s.Rows) <= n {
		return s.Slice(0, len(s.Rows))
	}
	out := &Set{s.Subcarriers, s.SpacingHz, make([]float64, n), make([][]complex128, n)}
	for i := range n {
		from := int(int64(i) * int64(len(s.Rows)) / int64(n))
		out.Times[i], out.Rows[i] = s.Times[from], s.Rows[from]
	}
	return out
}

// Validate reports the first way in which s breaks the description of Set or the
// limits, or holds a number that is not finite.
func (s *Set) Validate() error {
	if err := checkSubcarriers(s.Subcarriers); err != nil {
		return err
	}
	switch {
	case !(s.SpacingHz > 0) || math.IsInf(s.SpacingHz, 0):
		return fmt.Errorf("the subcarrier spacing is %g Hz", s.SpacingHz)
	case len(s.Rows) == 0:
		return errors.New("there are no rows")
	case len(s.Times) != len(s.Rows):
		return fmt.Errorf("there are %d times for %d rows", len(s.Times), len(s.Rows))
	}
	for i, row := range s.Rows {
		if len(row) != len(s.Subcarriers) {
			return fmt.Errorf("row %d has %d values for %d subcarriers", i+1, len(row), len(s.Subcarriers))
		}
		if !(cmat.Energy(row) <= 2*MaxSubcarriers*maxMagnitude*maxMagnitude && math.Abs(s.Times[i]) <= maxMagnitude) {
			return fmt.Errorf("row %d holds NaN, or a number beyond %g", i+1, maxMagnitude)
		}
	}
	return nil
}

func checkSubcarriers(subcarriers []int) error {
	if n := len(subcarriers); n == 0 || n > MaxSubcarriers {
		return fmt.Errorf("there are %d subcarriers; 1 to %d are supported", n, MaxSubcarriers)
	}
	for i, k := range subcarriers {
		if k < -MaxIndex || k > MaxIndex {
			return fmt.Errorf("subcarrier %d is beyond the limit of ±%d", k, MaxIndex)
		}
		if i > 0 && k <= subcarriers[i-1] {
			return fmt.Errorf("subcarrier %d follows %d; they must rise", k, subcarriers[i-1])
		}
	}
	return nil
}
