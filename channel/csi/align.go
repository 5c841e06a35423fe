package csi

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
)

// A row's delay is found by maximum likelihood: if aligned rows have the second
// moment C, the likeliest delay is the one whose removal minimises hᴴC⁻¹h. C is
// learnt from the rows in turn. For a still channel this is matching a template;
// for a fading one it finds the leading edge, which moves far less than the
// centroid does. Delays here are phase slopes, in radians per subcarrier index.

const (
	trainingRows   = 1000
	trainingRounds = 3
	// floor is added to C, relative to its mean diagonal, so that nothing below
	// -30 dB steers the alignment or makes a row an outlier.
	floor = 1e-3
)

// grid is a set of subcarriers with what the search for a delay needs of it.
type grid struct {
	index  []int
	span   int // highest index less lowest
	step   int // the commonest distance between neighbours
	slopes []float64
	waves  kernel.Matrix // takes the parts of cost[d] to the cost at each of slopes
}

func newGrid(s *Set) *grid {
	index := s.Subcarriers
	g := &grid{index: index, span: index[len(index)-1] - index[0], step: s.Step()}
	// A quarter of the unambiguous range either way, at three points for each cycle
	// of the cost's fastest term, and the same about each alias.
	half := (3*g.span + 4*g.step - 1) / (4 * g.step)
	for alias := range g.step {
		for i := -half; i <= half; i++ {
			g.slopes = append(g.slopes, float64(i)*g.pitch()+2*math.Pi*float64(alias)/float64(g.step))
		}
	}
	g.waves = kernel.NewMatrix(2*(g.span+1), len(g.slopes))
	for d := range g.span + 1 {
		for i, slope := range g.slopes {
			g.waves.Row(2*d + 1)[i], g.waves.Row(2 * d)[i] = math.Sincos(-slope * float64(d))
		}
	}
	return g
}

func (g *grid) pitch() float64 { return 2 * math.Pi / (3 * float64(max(g.span, 1))) }

func fillRamp(ramp []complex128, slope float64) {
	z, turn := complex(1, 0), cmplx.Rect(1, slope)
	for d := range ramp {
		ramp[d] = z
		z *= turn
	}
}

// aligner holds the scratch space for aligning rows on one goroutine.
type aligner struct {
	*grid
	spread, ramp, cost []complex128
	parts, costs       kernel.Matrix
}

func (g *grid) aligner() *aligner {
	n := g.span + 1
	return &aligner{g, make([]complex128, n+kernel.TripleStep), make([]complex128, n), make([]complex128, n),
		kernel.NewMatrix(1, 2*n), kernel.NewMatrix(1, len(g.slopes))}
}

// load lays a row out by index, with zeros for the subcarriers that it lacks.
func (a *aligner) load(row []complex128) {
	for i, k := range a.index {
		a.spread[k-a.index[0]] = row[i]
	}
}

// lag returns the sum of conj(h[k])·h[k+d] over the loaded row.
func (a *aligner) lag(d int) complex128 {
	if d > a.span {
		return 0
	}
	return cmat.Dot(a.spread[:a.span+1-d], a.spread[d:a.span+1])
}

// advance multiplies subcarrier k by exp(j·slope·k).
func (a *aligner) advance(row []complex128, slope float64) {
	fillRamp(a.ramp, slope)
	first := cmplx.Rect(1, slope*float64(a.index[0]))
	for i, k := range a.index {
		row[i] *= first * a.ramp[k-a.index[0]]
	}
}

// centre moves the centroid of the row's power to delay zero.
func (a *aligner) centre(row []complex128) {
	a.load(row)
	slope := -cmplx.Phase(a.lag(a.step)) / float64(a.step)
	if a.step > 1 { // the other distances choose among the aliases of that slope
		for d := range min(2*a.step, a.span+1) {
			a.cost[d] = a.lag(d)
		}
		base, most := slope, math.Inf(-1)
		for alias := range a.step {
			s := base + 2*math.Pi*float64(alias)/float64(a.step)
			ramp := a.ramp[:min(2*a.step, a.span+1)]
			fillRamp(ramp, -s)
			if v := real(cmat.Dot(ramp, a.cost[:len(ramp)])); v > most {
				slope, most = s, v
			}
		}
	}
	a.advance(row, slope)
}

// align removes the row's likeliest delay under the shape, and returns hᴴC⁻¹h.
func (a *aligner) align(row []complex128, s *shape) float64 {
	// After advancing by x the cost is the real part of Σ cost[d]·exp(j·x·d).
	a.load(row)
	for d, diagonal := range s.diagonals {
		c := kernel.TripleDot(a.spread, diagonal, a.spread[d:])
		a.cost[d], a.parts.Data[2*d], a.parts.Data[2*d+1] = c, real(c), imag(c)
	}
	kernel.MatMul(a.costs, a.parts, a.waves)
	costs := a.costs.Data
	lowest := floats.MinIdx(costs)
	slope, least := a.descend(a.slopes[lowest])
	// A narrow valley can lie between two points and be deeper than both.
	for i := 1; i < len(costs)-1; i++ {
		left, right := costs[i-1]-costs[i], costs[i+1]-costs[i]
		if i != lowest && left > 0 && right > 0 && costs[i]-(left+right)/8 < least {
			if other, cost := a.descend(a.slopes[i]); cost < least*(1-1e-6) {
				slope, least = other, cost
			}
		}
	}
	a.advance(row, slope)
	return least
}

// descend finds the minimum of the cost nearest to slope, by Newton's method.
func (a *aligner) descend(slope float64) (at, least float64) {
	for range 8 {
		fillRamp(a.ramp, slope)
		var value, first, second float64
		for d, c := range a.cost {
			z, x := c*a.ramp[d], float64(d)
			value, first, second = value+real(z), first-x*imag(z), second-x*x*real(z)
		}
		least = value
		if second <= 0 {
			break
		}
		move := max(-a.pitch()/2, min(a.pitch()/2, -first/second))
		slope += move
		if math.Abs(move) < 1e-3*a.pitch() {
			least += first * move / 2
			break
		}
	}
	return slope, least
}

// shape is the second moment C of aligned rows of unit mean power.
type shape struct {
	diagonals [][]complex128 // of C⁻¹, laid out by index and padded; doubled off the main one
	moment    *mat.CDense    // C
	logDet    float64
}

func (g *grid) newShape(moment *mat.CDense) (*shape, error) {
	n := len(g.index)
	s := &shape{moment: cmat.Clone(moment), diagonals: make([][]complex128, g.span+1)}
	cmat.AddDiagonal(s.moment, floor)
	inverse, logDet, err := cmat.InvertPositive(s.moment)
	if err != nil {
		return nil, err
	}
	s.logDet = logDet
	for d := range s.diagonals {
		s.diagonals[d] = make([]complex128, (g.span-d)/kernel.TripleStep*kernel.TripleStep+kernel.TripleStep)
	}
	for i, k := range g.index {
		for j := i; j < n; j++ {
			v := inverse.At(i, j)
			if j > i {
				v *= 2
			}
			s.diagonals[g.index[j]-k][k-g.index[0]] = v
		}
	}
	return s, nil
}

// principal returns C's first eigenvector, or near enough to give rows a common
// phase, by power iteration.
func (s *shape) principal() []complex128 {
	n, _ := s.moment.Dims()
	strongest := 0
	for i := range n {
		if real(s.moment.At(i, i)) > real(s.moment.At(strongest, strongest)) {
			strongest = i
		}
	}
	v := cmat.Col(s.moment, strongest)
	for range 20 {
		v = cmat.MulVec(nil, s.moment, v)
		cmplxs.ScaleReal(1/math.Sqrt(cmat.Energy(v)), v)
	}
	return v
}

// learnShape finds the shape of centred rows. The likelihood has local maxima, so
// it starts both from the rows as they are and from an exponential profile.
func (g *grid) learnShape(centred [][]complex128) (*shape, error) {
	a := g.aligner()
	var best *shape
	for _, fromExponential := range []bool{false, true} {
		rows := make([][]complex128, len(centred))
		for i, row := range centred {
			rows[i] = slices.Clone(row)
			cmplxs.ScaleReal(math.Sqrt(float64(len(row))/cmat.Energy(row)), rows[i])
		}
		moment := cmat.Moment(rows, nil)
		if fromExponential {
			moment = g.exponential(moment)
		}
		s, err := g.newShape(moment)
		for round := 0; err == nil && round < trainingRounds; round++ {
			for _, row := range rows {
				a.align(row, s)
			}
			s, err = g.newShape(cmat.Moment(rows, nil))
		}
		if err != nil {
			return nil, err
		}
		if best == nil || s.logDet < best.logDet {
			best = s
		}
	}
	return best, nil
}

// exponential returns the second moment of an exponential profile that has its
// centroid at zero, and decorrelates about as fast as moment does.
func (g *grid) exponential(moment *mat.CDense) *mat.CDense {
	n := len(g.index)
	apart := min(max(n/12, 1), n-1)
	var correlation, distance float64
	for i := apart; i < n; i++ {
		correlation += cmplx.Abs(moment.At(i, i-apart)) / float64(n-apart)
		distance += float64(g.index[i]-g.index[i-apart]) / float64(n-apart)
	}
	correlation = max(0.2, min(correlation, 0.99))
	spread := math.Sqrt(1/(correlation*correlation)-1) / max(distance, 1)
	return cmat.Build(n, n, func(i, j int) complex128 {
		x := spread * float64(g.index[i]-g.index[j])
		return cmplx.Rect(1, x) / complex(1, x)
	})
}
