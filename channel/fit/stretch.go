package fit

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
)

// trainingPart is the number of rows, from the first, that a method may learn
// from. The last quarter in time is held out for its score.
func trainingPart(rows int) int { return rows - rows/4 }

// timed reports whether most rows come later than the one before.
func timed(times []float64) bool {
	forward := 0
	for i := 1; i < len(times); i++ {
		if times[i] > times[i-1] {
			forward++
		}
	}
	return forward > 0 && forward >= len(times)/2
}

// memory returns the least lag, in rows and up to most, at which the columns of x
// correlate with themselves by under 0.2 on average. They must have mean 0.
func memory(x *mat.Dense, most int) int {
	rows, cols := x.Dims()
	values := x.RawMatrix().Data[:rows*cols]
	energy, lag := floats.Dot(values, values), 1
	for lag < most && floats.Dot(values[lag*cols:], values[:len(values)-lag*cols]) > 0.2*energy {
		lag += 1 + lag/4
	}
	return max(1, min(lag, most))
}

// stretch is a run of rows with no long gap in time.
type stretch struct {
	from, to int
	step     float64   // seconds
	ticks    []float64 // each row's time in steps, from the middle
	fft      *fourier.CmplxFFT
}

// stretchGrid is the number of places in each step to which times are rounded
// for a spectrum.
const stretchGrid = 4

// longestStretch returns the longest run of up to most rows.
func longestStretch(times []float64, least, most int) (*stretch, error) {
	if !timed(times) {
		return nil, errors.New("the rows have no times of their own")
	}
	step := usualStep(times)
	s := &stretch{step: step}
	for from, i := 0, 1; i <= len(times) && s.to-s.from < most; i++ {
		if i-from > s.to-s.from {
			s.from, s.to = from, i
		}
		if i < len(times) && (times[i] < times[i-1] || times[i]-times[i-1] > 32*step || times[i]-times[from] > 4*step*float64(most)) {
			from = i
		}
	}
	if s.to-s.from < least {
		return nil, fmt.Errorf("the longest run of rows without a gap in time has %d; it takes %d", s.to-s.from, least)
	}
	middle := (times[s.from] + times[s.to-1]) / 2
	for _, t := range times[s.from:s.to] {
		s.ticks = append(s.ticks, (t-middle)/step)
	}
	span := 2*s.ticks[len(s.ticks)-1] + 1
	s.fft = fourier.NewCmplxFFT(stretchGrid << int(math.Ceil(math.Log2(3*span))))
	return s, nil
}

// hertz converts from radians in each step.
func (s *stretch) hertz(turn float64) float64 { return turn / (2 * math.Pi * s.step) }

// spectrum returns the periodogram of a value for each of the stretch's first
// rows, from -π to π radians in each step.
func (s *stretch) spectrum(series []complex128) []float64 {
	n := s.fft.Len()
	grid := make([]complex128, n)
	for i, v := range series {
		grid[int(math.Round((s.ticks[i]-s.ticks[0])*stretchGrid))] += v
	}
	s.fft.Coefficients(grid, grid)
	power := make([]float64, n/stretchGrid)
	for i := range power {
		power[i] = cmat.Abs2(grid[(n+i-len(power)/2)%n])
	}
	return power
}

// line returns the turn in each step, and the power, of the strongest line.
func (s *stretch) line(series []complex128) (turn, power float64) {
	spectrum := s.spectrum(series)
	n, peak := len(spectrum), floats.MaxIdx(spectrum)
	before, after := spectrum[(peak+n-1)%n], spectrum[(peak+1)%n]
	between := (after - before) / (2*(2*spectrum[peak]-before-after) + 1e-300)
	return 2 * math.Pi * (float64(peak-n/2) + between) / float64(n), spectrum[peak]
}
