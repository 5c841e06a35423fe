package fit

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
)

// Limits of MovingPaths.
const (
	MaxMovingPaths = 8
	MaxMovingRows  = 1 << 15
	MinMovingRows  = 24
)

// movingFloor is the share of the power below which a residual counts as noise.
const movingFloor = 1e-4

// MovingOptions adjusts MovingPaths. The zero value is the usual choice.
type MovingOptions struct {
	Count int // how many paths; 0 lets the data choose
	Rows  int // the most rows to use, from the longest run without a gap; 0: 1024
	Seed  uint64
}

// MovingPath is a path that keeps its speed. Each packet's own phase and timing
// hide what all paths share, so every figure is against the strongest path.
type MovingPath struct {
	DelayNs   float64 `json:"delay_ns"`
	DopplerHz float64 `json:"doppler_hz"`
	GainDB    float64 `json:"gain_db"`
}

// Motion is a channel as a few paths, each with a delay and a Doppler shift.
type Motion struct {
	Paths []MovingPath `json:"paths"` // earliest first
	// The rows that were used.
	Rows      int     `json:"rows"`
	StartS    float64 `json:"start_s"`
	DurationS float64 `json:"duration_s"`
	// MaxDopplerHz is half the packet rate. A faster path appears as a slower one.
	MaxDopplerHz float64 `json:"max_doppler_hz"`
	// HeldOutDB is the power left unexplained in the last quarter of the rows, by
	// paths fitted to the rest. StillDB is the same for a channel that stands still.
	HeldOutDB float64 `json:"held_out_residual_db"`
	StillDB   float64 `json:"still_residual_db"`
	// Measured and Fitted are |H| in dB on the middle subcarrier at each of Times.
	Times, Measured, Fitted []float64 `json:"-"`
}

// MovingPaths pairs each path's delay with its Doppler shift. Jennrich's
// decomposition of the rows, as a tensor over frequency and time, finds the
// paths; maximum likelihood then places them exactly.
func MovingPaths(c *csi.Cleaned, options MovingOptions) (*Motion, error) {
	limit := cmp.Or(options.Rows, 1024)
	if limit < MinMovingRows || limit > MaxMovingRows {
		return nil, fmt.Errorf("cannot use %d rows; the range is %d to %d", limit, MinMovingRows, MaxMovingRows)
	}
	run, err := longestStretch(c.Times, MinMovingRows, limit)
	if err != nil {
		return nil, err
	}
	windows := shiftWindows(&c.Set)
	if len(windows) == 0 {
		return nil, fmt.Errorf("the %d subcarriers hold too few evenly spaced runs to resolve paths", len(c.Subcarriers))
	}
	most := min(MaxMovingPaths, len(windows), len(windows[0])-1)
	if options.Count < 0 || options.Count > most {
		return nil, fmt.Errorf("cannot resolve %d moving paths; these subcarriers allow 1 to %d", options.Count, most)
	}
	all := newScene(c.Slice(run.from, run.to), run.ticks)
	split := trainingPart(len(all.rows))
	train, test := all.part(0, split), all.part(split, len(all.rows))
	still := (&csi.Cleaned{Set: *c.Slice(run.from, run.from+split)}).Response()
	m := &Motion{
		Rows: len(all.rows), StartS: c.Times[run.from], DurationS: c.Times[run.to-1] - c.Times[run.from],
		MaxDopplerHz: run.hertz(math.Pi), StillDB: decibels(test.search(func([]complex128, float64) []complex128 { return still })),
	}

	best := []wave{{gain: 1}}
	previous, least := best, test.search(test.response(best))
	for n, worse := 2, 0; n <= cmp.Or(options.Count, most) && worse < 2; n++ {
		var next []wave
		residual := math.Inf(1)
		for _, start := range [][]wave{train.decompose(run, windows, n, options.Seed), train.addLine(run, previous)} {
			if len(start) == n {
				if waves, r := train.polish(start); r < 0.999*residual {
					next, residual = waves, r
				}
			}
		}
		if worse++; next == nil {
			continue
		}
		// A path stays if it predicts rows that it was not fitted to.
		previous = next
		if r := test.search(test.response(next)); r+movingFloor < 0.93*(least+movingFloor) || options.Count > 0 {
			best, least, worse = next, r, 0
		}
	}
	if len(best) < options.Count {
		return nil, fmt.Errorf("the measurements support %d moving paths, not %d", len(best), options.Count)
	}
	m.HeldOutDB = decibels(least)
	best, _ = all.polish(best)
	m.describe(all, best, run, c)
	return m, nil
}

func (m *Motion) describe(all *scene, waves []wave, run *stretch, c *csi.Cleaned) {
	for _, w := range waves {
		m.Paths = append(m.Paths, MovingPath{
			DelayNs:   0 - math.Remainder(w.slope, 2*math.Pi)*1e9/(2*math.Pi*c.SpacingHz),
			DopplerHz: run.hertz(w.turn), GainDB: decibels(cmat.Abs2(w.gain)),
		})
	}
	slices.SortStableFunc(m.Paths, func(a, b MovingPath) int { return cmp.Compare(a.DelayNs, b.DelayNs) })
	response, n := all.response(waves), len(all.index)
	m.Times = c.Times[run.from:run.to]
	for i, row := range all.rows {
		model := response(make([]complex128, n), all.ticks[i])
		m.Measured = append(m.Measured, decibels(cmat.Abs2(row[n/2])*float64(n)))
		m.Fitted = append(m.Fitted, decibels(cmat.Abs2(model[n/2])*float64(n)/cmat.Energy(model)))
	}
}

// shiftWindows returns runs of evenly spaced subcarriers, all of one length, as
// positions in a row.
func shiftWindows(s *csi.Set) (windows [][]int) {
	step := s.Step()
	for length := min(len(s.Subcarriers)/3, 14); length >= 3 && len(windows) < length; length-- {
		windows = nil
		for _, k := range s.Subcarriers {
			var window []int
			for j := range length {
				if at, ok := slices.BinarySearch(s.Subcarriers, k+j*step); ok {
					window = append(window, at)
				}
			}
			if len(window) == length {
				windows = append(windows, window)
			}
		}
	}
	return windows
}

// decompose finds n paths from the tensor X[k, j, (t, s)] = H(k+j+s, t), in which
// a path is one term: its second factor turns with its delay, and its third
// with its Doppler shift. The last shift, s, parts paths that move alike.
func (s *scene) decompose(run *stretch, windows [][]int, n int, seed uint64) []wave {
	width := len(windows[0]) - 1
	var array []*mat.CDense
	for shift := range 2 {
		for _, row := range s.rows {
			array = append(array, cmat.Build(len(windows), width, func(k, j int) complex128 { return row[windows[k][j+shift]] }))
		}
	}
	t, err := reduce.Jennrich(array, n, seed)
	if err != nil {
		return nil
	}
	step := s.index[windows[0][1]] - s.index[windows[0][0]]
	waves, series, strongest := make([]wave, n), make([][]complex128, n), 0
	for p := range waves {
		b := cmat.Col(t.B, p)
		waves[p].slope = cmplx.Phase(cmat.Dot(b[:width-1], b[1:])) / step
		// The factors' own phases go into the series, so that it is the path's gain.
		var phase complex128
		for k, window := range windows {
			for j, v := range b {
				phase += t.A.At(k, p) * v * cmplx.Rect(1, -waves[p].slope*s.index[window[j]])
			}
		}
		series[p] = cmat.Col(t.C, p)[:len(s.rows)]
		if cmplxs.Scale(phase, series[p]); cmat.Energy(series[p]) > cmat.Energy(series[strongest]) {
			strongest = p
		}
	}
	for p := range waves {
		against := cmplxs.MulConjTo(make([]complex128, len(s.rows)), series[p], series[strongest])
		waves[p].turn, _ = run.line(against)
		waves[p].gain = s.amplitude(against, waves[p].turn)
	}
	return againstStrongest(waves)
}

// addLine adds a path at the delay of one already found, which no shift in
// frequency can part from it, for the strongest line in what they leave.
func (s *scene) addLine(run *stretch, waves []wave) []wave {
	if len(waves) < 2 {
		return nil
	}
	response, steering := s.response(waves), s.steering(waves)
	s.search(response)
	model, left := make([]complex128, len(s.index)), mat.NewCDense(len(waves), len(s.rows), nil)
	for i, row := range s.rows {
		gain := cmat.Dot(response(model, s.ticks[i]), row) / complex(cmat.Energy(model), 0)
		for p, a := range steering {
			left.Set(p, i, (cmat.Dot(a, row)/gain-cmat.Dot(a, model))/complex(float64(len(row)), 0))
		}
	}
	var added wave
	var most float64
	for p, w := range waves {
		if turn, power := run.line(cmat.Row(left, p)); power > most {
			added, most = wave{s.amplitude(cmat.Row(left, p), turn), w.slope, turn}, power
		}
	}
	return append(slices.Clone(waves), added)
}

// amplitude returns that of the line with this turn.
func (s *scene) amplitude(series []complex128, turn float64) (mean complex128) {
	for i, v := range series {
		mean += v * cmplx.Rect(1/float64(len(series)), -turn*s.ticks[i])
	}
	return mean
}
