package csi

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// CleanOptions adjusts Clean. The zero value is the usual choice.
type CleanOptions struct {
	// Reference is a measurement of the same radios over a cable or a short clear
	// path. Its response is divided out of every row, which removes the radios'
	// filters. It must cover the set's subcarriers.
	Reference *Set
	// KeepOutliers keeps every row that is not all zeros.
	KeepOutliers bool
	// InPlace lets Clean overwrite the set's rows, which halves the memory used.
	InPlace bool
}

// Cleaned is a set whose rows share one phase and one timing.
//
// Alignment cannot tell a packet's offsets from the part of the fading that looks
// like them, so it removes the common Doppler and narrows the delay spread a
// little. It leaves magnitudes alone, and statistics of |H|² are free of that bias.
type Cleaned struct {
	Set
	Source  []int // for each row, its index in the set that was cleaned
	Dropped int   // outliers and rows of zeros
}

var errAllZero = errors.New("every row is zero")

// Clean removes each row's common phase and timing offset and drops outliers: rows
// whose shape or level is far from all the others'. The result does not depend on
// the phase and delay that each row came with. Rows keep their level, and their
// order too, unless their times are shuffled or reversed. Subcarriers that are zero in
// every row, such as a guard band, are left out.
func Clean(s *Set, options CleanOptions) (*Cleaned, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s = withoutNulls(s)
	if len(s.Subcarriers) == 0 {
		return nil, errAllZero
	}
	inverse, err := inverseResponse(options.Reference, s.Subcarriers)
	if err != nil {
		return nil, fmt.Errorf("reference: %w", err)
	}
	c := &Cleaned{Set: Set{Subcarriers: s.Subcarriers, SpacingHz: s.SpacingHz}}
	for _, i := range timeOrder(s.Times) {
		if cmat.Energy(s.Rows[i]) > 1/(maxMagnitude*maxMagnitude) {
			c.Source, c.Times, c.Rows = append(c.Source, i), append(c.Times, s.Times[i]), append(c.Rows, s.Rows[i])
		}
	}
	if len(c.Rows) == 0 {
		return nil, errAllZero
	}

	g := newGrid(s)
	g.eachRow(len(c.Rows), func(a *aligner, i int) {
		if !options.InPlace {
			c.Rows[i] = slices.Clone(c.Rows[i])
		}
		if inverse != nil {
			cmplxs.Mul(c.Rows[i], inverse)
		}
		a.centre(c.Rows[i])
	})
	training := c.Sample(trainingRows).Rows
	shape, err := g.learnShape(training)
	if err != nil {
		return nil, fmt.Errorf("aligning rows: %w", err)
	}
	principal := shape.principal()
	power, distance := make([]float64, len(c.Rows)), make([]float64, len(c.Rows))
	g.eachRow(len(c.Rows), func(a *aligner, i int) {
		row := c.Rows[i]
		power[i] = cmat.Energy(row) / float64(len(row))
		distance[i] = a.align(row, shape) / power[i]
		cmplxs.Scale(cmplx.Rect(1, -cmplx.Phase(cmat.Dot(principal, row))), row)
	})
	if !options.KeepOutliers {
		c.drop(outliers(power, distance, len(training), len(s.Subcarriers)))
	}
	c.Dropped = len(s.Rows) - len(c.Rows)
	return c, nil
}

// Response returns the mean shape of the rows, scaled to unit mean power: the
// response of a channel that stands still.
func (c *Cleaned) Response() []complex128 {
	mean := make([]complex128, len(c.Subcarriers))
	for _, row := range c.Rows {
		cmplxs.AddScaled(mean, complex(1/math.Sqrt(cmat.Energy(row)), 0), row)
	}
	cmplxs.ScaleReal(math.Sqrt(float64(len(mean))/cmat.Energy(mean)), mean)
	return mean
}

// withoutNulls returns s without the subcarriers that are zero in every row.
func withoutNulls(s *Set) *Set {
	out, live := &Set{SpacingHz: s.SpacingHz, Times: s.Times}, []int(nil)
	for j, k := range s.Subcarriers {
		if slices.ContainsFunc(s.Rows, func(row []complex128) bool { return row[j] != 0 }) {
			out.Subcarriers, live = append(out.Subcarriers, k), append(live, j)
		}
	}
	if len(live) == len(s.Subcarriers) {
		return s
	}
	for _, row := range s.Rows {
		kept := make([]complex128, len(live))
		for i, j := range live {
			kept[i] = row[j]
		}
		out.Rows = append(out.Rows, kept)
	}
	return out
}

// eachRow calls f for rows 0 to n-1, spread over the processors.
func (g *grid) eachRow(n int, f func(a *aligner, i int)) {
	workers := min(runtime.GOMAXPROCS(0), 1+n/256)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			a := g.aligner()
			for i := n * w / workers; i < n*(w+1)/workers; i++ {
				f(a, i)
			}
		})
	}
	wg.Wait()
}

// timeOrder returns the order in which to take the rows. A few steps back are a
// clock that was reset or captures that were joined, which sorting would interleave.
func timeOrder(times []float64) []int {
	order, back := make([]int, len(times)), 0
	for i := range order {
		order[i] = i
		if i > 0 && times[i] < times[i-1] {
			back++
		}
	}
	if back > len(times)/10 {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	}
	return order
}

// outliers marks rows by their mean power and by their Mahalanobis distance, at
// unit power, from a shape that was learnt on some of them. The bounds leave the
// deep fades and the peaks of a Rayleigh channel alone.
func outliers(power, distance []float64, trained, subcarriers int) []bool {
	usual, high := quantile(power, 0.5), quantile(power, 0.9)
	for i, d := range distance {
		d *= min(1, power[i]/usual) // a faded row is mostly noise, and no less real
		if trained > 3*subcarriers {
			d /= max(1-d/float64(trained), 0.1) // as if the row had not helped to form the shape
		}
		distance[i] = d
	}
	limit := max(6*quantile(distance, 0.5), 8*float64(subcarriers)) // the second is about 1% of the power out of place
	marks := make([]bool, len(power))
	for i, p := range power {
		marks[i] = distance[i] > limit || p > 16*high || p < 1e-4*usual
	}
	return marks
}

func quantile(x []float64, p float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(x)), nil)
}

func (c *Cleaned) drop(marks []bool) {
	n := 0
	for i, marked := range marks {
		if !marked {
			c.Source[n], c.Times[n], c.Rows[n] = c.Source[i], c.Times[i], c.Rows[i]
			n++
		}
	}
	c.Source, c.Times, c.Rows = c.Source[:n], c.Times[:n], c.Rows[:n]
}

// inverseResponse returns what undoes the reference's response on the given
// subcarriers, or nil if there is no reference.
func inverseResponse(reference *Set, subcarriers []int) ([]complex128, error) {
	if reference == nil {
		return nil, nil
	}
	cleaned, err := Clean(reference, CleanOptions{})
	if err != nil {
		return nil, err
	}
	response := cleaned.Response()
	inverse := make([]complex128, len(subcarriers))
	for i, k := range subcarriers {
		at, ok := slices.BinarySearch(cleaned.Subcarriers, k)
		if !ok {
			return nil, fmt.Errorf("it lacks subcarrier %d", k)
		}
		if cmat.Abs2(response[at]) < 1e-3 {
			return nil, fmt.Errorf("it has a null at subcarrier %d; measure it over a cable or a short clear path", k)
		}
		inverse[i] = 1 / response[at]
	}
	return inverse, nil
}
