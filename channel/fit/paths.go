package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// Method is a way to find where the paths roughly are. Maximum likelihood then
// places them exactly.
type Method string

// The methods.
const (
	Auto    Method = "auto"   // whichever of the others explains more
	Pursuit Method = "omp"    // orthogonal matching pursuit, on any subcarriers
	Pencil  Method = "pencil" // matrix pencil, on the evenly spaced runs of them
)

// MaxPaths is the most paths that Paths resolves.
const MaxPaths = 16

var errNoPath = errors.New("no path explains the measurements")

// PathOptions adjusts Paths. The zero value is the usual choice.
type PathOptions struct {
	Method Method // "" is Auto
	Count  int    // how many paths; 0 lets the data choose
}

// Path is one discrete path.
type Path struct {
	DelayNs float64 `json:"delay_ns"` // after the first path
	// DelayErrorNs is the Cramér-Rao bound on the standard deviation of DelayNs, for
	// noise as strong as the residual, or at -40 dB if that is more.
	DelayErrorNs float64 `json:"delay_error_ns"`
	GainDB       float64 `json:"gain_db"`   // mean power, against the channel's
	PhaseDeg     float64 `json:"phase_deg"` // against the strongest path
}

// Resolved is a channel as a few discrete paths.
type Resolved struct {
	Paths  []Path `json:"paths"` // earliest first
	Method Method `json:"method"`
	// ResidualDB is the power that the paths leave unexplained, against the channel's.
	ResidualDB float64 `json:"residual_db"`
	// Steady is the share of the power in the rows' strongest component. Well under
	// 1, the gains change from row to row, and PhaseDeg is only the commonest phase.
	Steady float64 `json:"steady"`
	// Measured is that component on each subcarrier, and Fitted the paths' account of it.
	Measured []complex128 `json:"-"`
	Fitted   []complex128 `json:"-"`
}

// Paths resolves the paths that the rows share, more finely than the bandwidth
// alone allows. One row is enough; more average the noise away.
func Paths(c *csi.Cleaned, options PathOptions) (*Resolved, error) {
	most := mostPaths(&c.Set)
	switch {
	case most == 0:
		return nil, fmt.Errorf("%d subcarriers are too few to resolve a path; it takes 3", len(c.Subcarriers))
	case options.Count < 0 || options.Count > most:
		return nil, fmt.Errorf("cannot resolve %d paths; %d subcarriers allow 1 to %d", options.Count, len(c.Subcarriers), most)
	}
	methods := []Method{Pursuit, Pencil}
	if m := cmp.Or(options.Method, Auto); slices.Contains(methods, m) {
		methods = []Method{m}
	} else if m != Auto {
		return nil, fmt.Errorf("unknown method %q; use auto, omp or pencil", m)
	}
	s, err := newPathSearch(&c.Set)
	if err != nil {
		return nil, err
	}
	best := s.run(methods, options.Count)
	switch {
	case best == nil && options.Method == Pencil:
		return nil, errors.New("the matrix pencil needs a longer run of evenly spaced subcarriers; use omp")
	case best == nil:
		return nil, errNoPath
	case len(best.Frequencies) < options.Count:
		return nil, fmt.Errorf("the measurements support %d paths, not %d", len(best.Frequencies), options.Count)
	}
	return s.describe(best), nil
}

// pathSearch looks for tones across the subcarrier index. A path's frequency, in
// radians per index, is -2π times its delay times the spacing.
type pathSearch struct {
	set        *csi.Set
	x          []float64
	y          *mat.CDense // principal components, scaled to a total energy of 1
	steady     float64
	step       int     // the commonest distance between subcarriers
	cell       float64 // the resolution of a Fourier transform
	grid       []float64
	dictionary *mat.CDense

	// floor is the share of the power below which a residual counts as noise, however
	// many rows were averaged: no radio's response is known much better than -40 dB.
	floor float64
	// mostPower is the sum of the paths' powers beyond which they are regularised. Huge
	// gains that cancel are a way to imitate a filter, not paths.
	mostPower float64
}

type candidate struct {
	*estimate.Tones
	method   Method
	residual float64
}

func newPathSearch(set *csi.Set) (*pathSearch, error) {
	pca, err := reduce.NewPCA(set.Rows, false)
	if err != nil {
		return nil, err
	}
	// A component within 20 dB of the first is a change in the gains. Weaker ones
	// are mostly the radios' own jitter, and would only add their noise.
	columns, total := 1, pca.Variances[0]
	for columns < min(pca.Rank, MaxPaths) && pca.Variances[columns] > 0.01*pca.Variances[0] {
		columns, total = columns+1, total+pca.Variances[columns]
	}
	s := &pathSearch{set: set, x: indices(set), step: set.Step(), steady: pca.Variances[0] / total, floor: 1e-4, mostPower: 10}
	s.y = cmat.Build(len(set.Subcarriers), columns, func(i, j int) complex128 {
		return pca.Components[j][i] * complex(math.Sqrt(pca.Variances[j]/total), 0)
	})
	s.cell = 2 * math.Pi / (s.x[len(s.x)-1] - s.x[0] + float64(s.step))
	for f := -math.Pi / float64(s.step); f < math.Pi/float64(s.step); f += s.cell / 4 {
		s.grid = append(s.grid, f)
	}
	s.dictionary = estimate.Steering(s.x, s.grid)
	return s, nil
}

// run returns count paths, or as many as the data supports if count is 0, or nil.
func (s *pathSearch) run(methods []Method, count int) *candidate {
	// A path is worth keeping if the fall in the residual pays for its parameters:
	// the maximum a posteriori rule for sinusoids, with a frequency costing 3 and
	// each part of an amplitude 1.
	rows, columns := s.y.Dims()
	samples := float64(2 * rows * columns)
	var best, previous *candidate
	leastCost, worse := math.Inf(1), 0
	for n := 1; n <= cmp.Or(count, mostPaths(s.set)) && worse < 2; n++ {
		next := s.best(methods, n, previous)
		if worse++; next == nil {
			continue
		}
		cost := samples*math.Log(next.residual+s.floor) + float64(len(next.Frequencies)*(3+2*columns))*math.Log(samples)
		if previous = next; cost < leastCost || count > 0 {
			best, leastCost, worse = next, cost, 0
		}
	}
	return best
}

func mostPaths(set *csi.Set) int { return min(MaxPaths, len(set.Subcarriers)/3) }

// toNs is the delay of a path whose frequency is 1.
func (s *pathSearch) toNs() float64 { return -1e9 / (2 * math.Pi * s.set.SpacingHz) }

// best returns the best n paths that the methods lead to, or nil.
func (s *pathSearch) best(methods []Method, n int, previous *candidate) *candidate {
	var best *candidate
	for _, method := range methods {
		var starts [][]float64
		if method == Pursuit {
			starts = s.pursuitStarts(n, previous)
		} else {
			starts = s.pencilStarts(n)
		}
		for _, start := range starts {
			tones, err := s.refine(start)
			if err != nil {
				continue
			}
			if residual := math.Pow(cmat.Norm(tones.Residual), 2); best == nil || residual < 0.999*best.residual {
				best = &candidate{tones, method, residual}
			}
		}
	}
	return best
}

// refine places paths by maximum likelihood. If that needs regularising, paths that
// then fall together become one.
func (s *pathSearch) refine(start []float64) (*estimate.Tones, error) {
	width := float64(len(s.x))
	tones, err := estimate.FitTones(s.x, s.y, start)
	if err == nil && math.Pow(cmat.Norm(tones.Amplitudes), 2)*width <= s.mostPower {
		return tones, nil
	}
	for {
		if tones, err = estimate.FitTonesRidge(s.x, s.y, start, 0.005*width); err != nil {
			return nil, err
		}
		start = slices.CompactFunc(slices.Sorted(slices.Values(tones.Frequencies)), func(a, b float64) bool { return math.Abs(a-b) < s.cell/4 })
		if len(start) == len(tones.Frequencies) {
			return tones, nil
		}
	}
}

// pursuitStarts adds to the paths found so far the atoms that best match what they
// leave. Pursuit takes two paths within one cell for one, so it also tries
// splitting the path nearest to the first such atom.
func (s *pathSearch) pursuitStarts(n int, previous *candidate) [][]float64 {
	left, found := s.y, []float64(nil)
	if previous != nil {
		left, found = previous.Residual, previous.Frequencies
	}
	support, _, err := estimate.MatchingPursuit(s.dictionary, left, n-len(found), 0)
	if err != nil || len(found)+len(support) < n {
		return nil
	}
	start := slices.Clone(found)
	for _, atom := range support {
		start = append(start, s.grid[atom])
	}
	if previous == nil {
		return [][]float64{start}
	}
	split, added, nearest := slices.Clone(start), len(found), 0
	for j, f := range found {
		if math.Abs(f-start[added]) < math.Abs(found[nearest]-start[added]) {
			nearest = j
		}
	}
	split[nearest], split[added] = found[nearest]-s.cell/4, found[nearest]+s.cell/4
	return [][]float64{start, split}
}

// pencilStarts gives the pencil each evenly spaced run of each component, forwards
// and backwards: paths do not decay across frequency, so both have the same poles.
func (s *pathSearch) pencilStarts(n int) [][]float64 {
	var runs [][]complex128
	k := s.set.Subcarriers
	for j := range s.y.RawCMatrix().Cols {
		column, from := cmat.Col(s.y, j), 0
		for i := 1; i <= len(k); i++ {
			if i < len(k) && k[i]-k[i-1] == s.step {
				continue
			}
			backwards := make([]complex128, i-from)
			for at := range backwards {
				backwards[at] = cmplx.Conj(column[i-1-at])
			}
			runs, from = append(runs, column[from:i], backwards), i
		}
	}
	poles, err := estimate.MatrixPencil(runs, n)
	if err != nil {
		return nil
	}
	start := make([]float64, n)
	for j, z := range poles {
		start[j] = cmplx.Phase(z) / float64(s.step)
	}
	return [][]float64{start}
}

func (s *pathSearch) describe(c *candidate) *Resolved {
	r := &Resolved{Method: c.method, ResidualDB: decibels(c.residual), Steady: s.steady, Measured: cmat.Col(s.y, 0)}
	first, strongest := 0, 0
	for j, f := range c.Frequencies {
		if f > c.Frequencies[first] {
			first = j
		}
		if cmat.Abs2(c.Amplitudes.At(j, 0)) > cmat.Abs2(c.Amplitudes.At(strongest, 0)) {
			strongest = j
		}
	}
	for j, f := range c.Frequencies {
		variance := c.Covariance.At(j, j) + c.Covariance.At(first, first) - 2*c.Covariance.At(j, first)
		variance *= max(1, s.floor/max(c.residual, 1e-300)) // smoothed rows leave too little residual
		r.Paths = append(r.Paths, Path{
			DelayNs:      math.Abs((f - c.Frequencies[first]) * s.toNs()),
			DelayErrorNs: math.Sqrt(max(variance, 0)) * -s.toNs(),
			GainDB:       decibels(cmat.Energy(cmat.Row(c.Amplitudes, j)) * float64(len(s.x))),
			PhaseDeg:     cmplx.Phase(c.Amplitudes.At(j, 0)*cmplx.Conj(c.Amplitudes.At(strongest, 0))) * 180 / math.Pi,
		})
	}
	slices.SortFunc(r.Paths, func(a, b Path) int { return cmp.Compare(a.DelayNs, b.DelayNs) })
	for i, h := range r.Measured {
		unit := complex(math.Sqrt(float64(len(s.x))), 0)
		r.Measured[i], r.Fitted = h*unit, append(r.Fitted, (h-c.Residual.At(i, 0))*unit)
	}
	return r
}

// decibels converts a ratio of powers, and is finite at zero.
func decibels(ratio float64) float64 { return decibel.Of(max(ratio, 1e-30)) }
