package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/random"
)

// Level says what the rows' level follows.
type Level string

// The levels.
const (
	LevelAuto    Level = "auto"    // let the data decide
	LevelChannel Level = "channel" // it is part of the fading
	LevelAGC     Level = "agc"     // the radio's gain control set it
)

// steadyShape is the largest share of the power that may lie outside the rows'
// common shape, in a channel that counts as standing nearly still.
const steadyShape = 0.15

// newSeries gives each row the gain that undoes the radio's gain control, if any,
// and says which level it assumed.
func newSeries(set *csi.Set, level Level) (series, Level, error) {
	if level = cmp.Or(level, LevelAuto); !slices.Contains([]Level{LevelAuto, LevelChannel, LevelAGC}, level) {
		return series{}, "", fmt.Errorf("unknown level %q; use auto, channel or agc", level)
	}
	width := float64(len(set.Subcarriers))
	s, powers := series{set, make([]float64, len(set.Rows))}, make([]float64, len(set.Rows))
	for i, row := range set.Rows {
		powers[i] = cmat.Energy(row) / width
		s.gains[i] = 1 / powers[i]
	}
	shapes, err := reduce.NewPCA(s.sample(sampleRows), false)
	if err != nil {
		return series{}, "", err
	}
	if level == LevelAuto {
		level = detectLevel(shapes, powers)
	}
	switch {
	case level == LevelChannel:
		for i := range s.gains {
			s.gains[i] = 1
		}
	case shapes.Variances[0] < (1-steadyShape)*width:
		restoreLevel(s, shapes)
	}
	floats.Scale(float64(len(powers))/floats.Dot(s.gains, powers), s.gains)
	return s, level, nil
}

// detectLevel looks for the two ways in which a level can fail to be a channel's.
// shapes is of the rows at unit power.
func detectLevel(shapes *reduce.PCA, powers []float64) Level {
	width := float64(len(shapes.Variances))
	moving := 1 - shapes.Variances[0]/width

	// Too even. Whatever its steady part, fading with these components moves the
	// level by at least the sum of the squares of all but the first.
	mean, variance := stat.MeanVariance(powers, nil)
	least := floats.Dot(shapes.Variances[1:], shapes.Variances[1:]) / (width * width)
	if variance < 0.6*least*mean*mean {
		return LevelAGC
	}

	// Too lively. A response with ripple is several paths, and they cannot all fade
	// together while the ripple stands still.
	logs, ripple := make([]float64, len(powers)), make([]float64, len(shapes.Variances))
	for i, p := range powers {
		logs[i] = math.Log(p) / 2
	}
	cmplxs.Abs(ripple, shapes.Components[0])
	if moving < steadyShape && width*stat.Variance(ripple, nil) > max(moving, 0.01) && stat.Variance(logs, nil) > moving {
		return LevelAGC
	}
	return LevelChannel
}

// restoreLevel estimates each row's lost level from its shape, as Tyler's estimator
// of a covariance does: a row whose weak components stand out was in a fade. What
// the shape cannot tell has a known distribution, and is drawn from it.
func restoreLevel(s series, shapes *reduce.PCA) {
	rank := 1
	for rank < len(shapes.Variances) && shapes.Variances[rank] > 1e-3*shapes.Variances[0] {
		rank++
	}
	variances, next := slices.Clone(shapes.Variances[:rank]), make([]float64, rank)
	coordinates := make([]complex128, rank)
	gain := func(row []complex128) float64 {
		var distance float64
		for j, c := range shapes.Project(coordinates, row) {
			distance += cmat.Abs2(c) / variances[j]
		}
		return float64(rank) / distance
	}
	sample := s.Sample(sampleRows).Rows
	for range 5 {
		clear(next)
		for _, row := range sample {
			g := gain(row) / float64(len(sample))
			for j, c := range coordinates {
				next[j] += g * cmat.Abs2(c)
			}
		}
		copy(variances, next)
	}
	var source random.Source
	radius := distuv.Gamma{Alpha: float64(rank), Beta: float64(rank), Src: source.Start(1, 0, 0)}
	for i, row := range s.Rows {
		s.gains[i] = gain(row) * radius.Rand()
	}
}
