package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
)

// Clustering is a way to sort rows into states.
type Clustering string

// The ways.
const (
	Mixture  Clustering = "mixture" // Gaussian mixtures, helped by the rows' order in time
	KMeans   Clustering = "kmeans"
	Spectral Clustering = "spectral"
)

// Limits of FindStates.
const (
	MaxStates    = 12
	minStateRows = 40
)

// StateOptions adjusts FindStates. The zero value is the usual choice.
type StateOptions struct {
	Count  int        // how many states; 0 lets the data choose
	Method Clustering // "" is Mixture
	Level  Level      // "" is LevelAuto. With LevelAGC, only shape tells states apart.
	// KeepOutliers keeps every row of a state in the fit of its model.
	KeepOutliers bool
	Seed         uint64
}

// State is one of the states that a channel moves between.
type State struct {
	Rows       int     `json:"rows"`
	Share      float64 `json:"share"`
	GainDB     float64 `json:"gain_db"` // against the mean of all rows
	RMSDelayNs float64 `json:"rms_delay_ns"`
	// StayRows is the mean length of a visit.
	StayRows float64 `json:"mean_stay_rows"`
	// Response is its mean power on each subcarrier, in dB.
	Response []float64 `json:"-"`
}

// States is a channel as a Markov chain.
type States struct {
	States []State `json:"states"` // strongest first
	// Transitions[i][j] is the probability that a row in state i is followed by one
	// in state j. StepS is the usual time between rows, or 1 ms if they have no times.
	Transitions [][]float64 `json:"transitions"`
	StepS       float64     `json:"step_s"`
	Method      Clustering  `json:"method"`
	Level       Level       `json:"level"`
	Dropped     int         `json:"dropped"` // outliers left out of the states' models
	// BIC is that of mixtures of 1, 2, ... Gaussians. Gaussians that neither lie apart
	// nor outlast the fading belong to one state.
	BIC []float64 `json:"bic"`
	// HeldOut is the log-likelihood of the features of the last quarter of the rows,
	// in nats a row, under states fitted to the rest. Memoryless is the same with the
	// rows' order ignored, and OneGaussian with no states at all.
	HeldOut     float64 `json:"held_out_log_likelihood"`
	Memoryless  float64 `json:"memoryless_log_likelihood"`
	OneGaussian float64 `json:"one_gaussian_log_likelihood"`
	// Labels is the state of each row that Clean kept, which leaves out rows of zeros.
	Labels []int `json:"labels"`
	// Map is a diffusion map, in two columns, of every MapEvery-th row.
	Map      *mat.Dense     `json:"-"`
	MapEvery int            `json:"-"`
	Model    *channel.Model `json:"-"`
}

// FindStates finds the states that a channel moves between, and builds a
// Markov-switching model of it. A rare state looks like outliers, so clean the
// rows with KeepOutliers: each state's model drops its own.
func FindStates(c *csi.Cleaned, options StateOptions) (*States, error) {
	s := &States{Method: cmp.Or(options.Method, Mixture), StepS: 1e-3}
	switch rows := len(c.Rows); {
	case !slices.Contains([]Clustering{Mixture, KMeans, Spectral}, s.Method):
		return nil, fmt.Errorf("unknown method %q; use mixture, kmeans or spectral", s.Method)
	case options.Count > rows:
		return nil, fmt.Errorf("there are more states (%d) than rows (%d)", options.Count, rows)
	case options.Count < 0 || options.Count > MaxStates:
		return nil, fmt.Errorf("cannot find %d states; the range is 1 to %d", options.Count, MaxStates)
	case rows < minStateRows:
		return nil, fmt.Errorf("%d rows are too few to find states; it takes %d", rows, minStateRows)
	}
	f, err := newFeatures(&c.Set)
	if err != nil {
		return nil, err
	}
	if _, s.Level, err = newSeries(c.Sample(sampleRows), options.Level); err != nil {
		return nil, err
	}
	// No gain control lets the level stray this far.
	if cmp.Or(options.Level, LevelAuto) == LevelAuto && stat.StdDev(mat.Col(nil, 0, f), nil) > 3 {
		s.Level = LevelChannel
	}
	x, err := stateCoordinates(f, s.Level)
	if err != nil {
		return nil, err
	}
	if err := s.assign(x, options); err != nil {
		return nil, err
	}
	points := thinned(x, 3000)
	s.MapEvery = points.RawMatrix().Stride / x.RawMatrix().Stride
	if graph, err := learn.NewGraph(points, learn.GraphConfig{Landmarks: min(len(c.Rows)/2, 100), Neighbours: 25, Seed: options.Seed}); err == nil {
		s.Map, _ = graph.DiffusionMap(2, 1) // there is none of two distinct rows
	}
	if timed(c.Times) {
		s.StepS = round(usualStep(c.Times), 6)
	}
	return s, s.build(c, options.KeepOutliers)
}

// stateCoordinates returns the level, unless a gain control set it, and the
// leading principal components of the other features.
func stateCoordinates(f features, level Level) (*mat.Dense, error) {
	const components = 5
	rows, cols := f.Dims()
	scales := unitScales(f.Dense)
	if level == LevelAGC {
		scales[0] = 0
	}
	if floats.Sum(scales) == 0 {
		return nil, errors.New("all rows are identical but for their phase, timing and gain control, so they have no states to find")
	}
	x := scaled(f.Dense, scales)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, thinned(x.Slice(0, rows, 1, cols).(*mat.Dense), 20000), nil)
	values, vectors, err := cmat.EigenSymmetric(&covariance)
	if err != nil {
		return nil, err
	}
	var axes []float64
	if scales[0] > 0 {
		axes = append(append(axes, 1), make([]float64, cols-1)...)
	}
	for j := 0; j < components && values[j] > 1e-9; j++ {
		axes = append(append(axes, 0), mat.Col(nil, j, vectors)...)
	}
	out := mat.NewDense(rows, len(axes)/cols, nil)
	out.Mul(x, mat.NewDense(len(axes)/cols, cols, axes).T())
	return out, nil
}

// build puts the states in order and fits each one's model.
func (s *States) build(c *csi.Cleaned, keepOutliers bool) error {
	n := len(s.Transitions)
	sets, powers := make([]csi.Set, n), make([]float64, n)
	var total float64
	for i, state := range s.Labels {
		set, power := &sets[state], cmat.Energy(c.Rows[i])
		set.Subcarriers, set.SpacingHz = c.Subcarriers, c.SpacingHz
		set.Times, set.Rows = append(set.Times, c.Times[i]), append(set.Rows, c.Rows[i])
		powers[state], total = powers[state]+power, total+power
	}
	order, place := make([]int, n), make([]int, n)
	for state := range n {
		order[state] = state
		powers[state] *= float64(len(c.Rows)) / float64(len(sets[state].Rows)) / total
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(powers[b], powers[a]) })

	markov := &channel.Markov{StepS: s.StepS}
	for i, state := range order {
		place[state] = i
		set := &sets[state]
		own, err := csi.Clean(set.Slice(0, min(len(set.Rows), 4*sampleRows)), csi.CleanOptions{KeepOutliers: keepOutliers})
		if err != nil {
			return err
		}
		s.Dropped += own.Dropped
		model, err := stateModel(own, s.Level)
		if err != nil {
			return fmt.Errorf("state %d, of %d rows: %w", i, len(set.Rows), err)
		}
		model.Name, model.Description = fmt.Sprint("state ", i), ""
		described := State{
			Rows: len(set.Rows), Share: float64(len(set.Rows)) / float64(len(c.Rows)), GainDB: math.Round(decibels(powers[state])*1000) / 1000,
			RMSDelayNs: model.RMSDelayNs(), StayRows: 1 / max(1-s.Transitions[state][state], 1/float64(len(set.Rows))),
		}
		for k := range set.Subcarriers {
			var sum float64
			for _, row := range set.Rows {
				sum += cmat.Abs2(row[k])
			}
			described.Response = append(described.Response, decibels(sum*float64(len(set.Subcarriers))/described.Share/total))
		}
		row := make([]float64, n)
		for j, to := range order {
			row[j] = s.Transitions[state][to]
		}
		s.States = append(s.States, described)
		markov.States = append(markov.States, channel.State{GainDB: described.GainDB, Model: model})
		markov.Transitions = append(markov.Transitions, row)
	}
	for i, state := range s.Labels {
		s.Labels[i] = place[state]
	}
	s.Transitions = markov.Transitions
	s.Model = &channel.Model{Name: "states", Description: fmt.Sprintf("Fitted to %d measured rows", len(c.Rows)), Markov: markov}
	return s.Model.Validate()
}

// stateModel fits a fading model to a state's rows, or fixed paths where they are
// too few or too much alike for one.
func stateModel(c *csi.Cleaned, level Level) (*channel.Model, error) {
	if len(c.Rows) >= MinRows {
		report, err := Fit(c, Options{Level: level, modelOnly: true})
		if err == nil {
			return report.Model, nil
		} else if !errors.Is(err, errConstant) {
			return nil, err
		}
	}
	resolved, err := Paths(c, PathOptions{})
	if err != nil {
		return nil, err
	}
	model := &channel.Model{}
	for _, p := range resolved.Paths {
		model.Taps = append(model.Taps, channel.Tap{DelayNs: p.DelayNs, PowerDB: p.GainDB, Fixed: true, PhaseDeg: new(round(p.PhaseDeg, 5))})
	}
	tidyTaps(model.Taps)
	return model, nil
}
