package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
)

// MaxParts is the most clusters of scatterers, or movers, that are told apart.
const MaxParts = 8

const minSeparableRows = 40

// Scatterer is a cluster of paths whose power rises and falls as one.
type Scatterer struct {
	DelayNs float64 `json:"delay_ns"` // of its peak, after the earliest cluster's
	// WidthNs is its width at half power, which the bandwidth alone makes about 70
	// ns at 20 MHz.
	WidthNs float64 `json:"width_ns"`
	Share   float64 `json:"share"` // of the power
	// Profile is its share of its own power at each delay, and Power its power in
	// each row, against the mean row's.
	Profile []float64 `json:"profile"`
	Power   []float64 `json:"-"`
}

// Scatterers is a channel's delay profile as a sum of clusters.
type Scatterers struct {
	Clusters []Scatterer `json:"clusters"` // earliest first
	DelaysNs []float64   `json:"delays_ns"`
	// Explained is the share of the held-out profiles' energy that the clusters
	// explain, and Baseline the share that one profile of fixed shape does.
	Explained float64 `json:"held_out_explained"`
	Baseline  float64 `json:"one_profile_explained"`
}

// FindScatterers factorises the rows' delay profiles by NMF into count clusters.
// With a count of 0 it adds clusters while each explains a further 2% of the
// held-out energy, or over 0.1% of it and half of what was left.
func FindScatterers(c *csi.Cleaned, count int) (*Scatterers, error) {
	if err := checkSeparable(c, count); err != nil {
		return nil, err
	}
	delays, profiles := delayProfiles(c)
	split := trainingPart(len(c.Rows))
	train := thinned(profiles.Slice(0, split, 0, len(delays)).(*mat.Dense), 5000)
	test := thinned(profiles.Slice(split, len(c.Rows), 0, len(delays)).(*mat.Dense), 5000)
	s := &Scatterers{}
	var best *reduce.NMF
	for k := 1; k <= cmp.Or(count, MaxParts); k++ {
		if count > 0 && k > 1 {
			k = count
		}
		n, err := reduce.NewNMF(train, k)
		if err != nil && count == 0 && best != nil {
			break
		} else if err != nil {
			return nil, err
		}
		held, err := n.Fit(test)
		if err != nil {
			return nil, err
		}
		explained := 1 - math.Pow(held.Residual/mat.Norm(test, 2), 2)
		if k == 1 {
			s.Baseline = explained
		} else if count == 0 && explained-s.Explained < min(0.02, max(0.001, (1-s.Explained)/2)) {
			break
		}
		best, s.Explained = n, explained
	}
	all, err := best.Fit(profiles)
	if err != nil {
		return nil, err
	}
	s.describe(all, delays)
	return s, nil
}

func checkSeparable(c *csi.Cleaned, count int) error {
	switch {
	case count < 0 || count > MaxParts:
		return fmt.Errorf("cannot separate %d parts; the range is 1 to %d", count, MaxParts)
	case len(c.Rows) < minSeparableRows:
		return fmt.Errorf("%d rows are too few to separate; it takes %d", len(c.Rows), minSeparableRows)
	case len(c.Subcarriers) < minFeatureSubcarriers:
		return fmt.Errorf("%d subcarriers are too few to separate; it takes %d", len(c.Subcarriers), minFeatureSubcarriers)
	}
	differs := func(row []complex128) bool {
		return math.Pow(cmplxs.Distance(row, c.Rows[0], 2), 2) > 1e-10*cmat.Energy(row)
	}
	if !slices.ContainsFunc(c.Rows, differs) {
		return errors.New("all rows are identical but for their phase and timing, so they have no parts to separate")
	}
	return nil
}

// thinned returns a view of at most n rows, evenly spread.
func thinned(x *mat.Dense, n int) *mat.Dense {
	raw := x.RawMatrix()
	every := (raw.Rows + n - 1) / n
	raw.Rows, raw.Stride = (raw.Rows+every-1)/every, raw.Stride*every
	var view mat.Dense
	view.SetRawMatrix(raw)
	return &view
}

// delayProfiles returns each row's power against delay, at three points in each
// step that the bandwidth resolves, over the delays that hold the set's power.
func delayProfiles(c *csi.Cleaned) (delaysNs []float64, profiles *mat.Dense) {
	hz := c.Frequencies()
	span := hz[len(hz)-1] - hz[0] + float64(c.Step())*c.SpacingHz
	cells := int(span / (float64(c.Step()) * c.SpacingHz))
	for i := -cells; i < 2*cells; i++ {
		delaysNs = append(delaysNs, float64(i)*1e9/(3*span))
	}
	transform := cmat.Build(len(delaysNs), len(hz), func(d, k int) complex128 {
		taper := 0.6 + 0.4*math.Cos(2*math.Pi*(hz[k]-(hz[0]+hz[len(hz)-1])/2)/span)
		return cmplx.Rect(taper, -2*math.Pi*hz[k]*delaysNs[d]*1e-9)
	})
	mean := make([]float64, len(delaysNs))
	for _, row := range c.Sample(500).Rows {
		for d := range mean {
			mean[d] += cmat.Abs2(cmat.Dot(cmat.Row(transform, d), row))
		}
	}
	floor := min(0.5*floats.Max(mean), max(0.003*floats.Max(mean), 3*floats.Min(mean)))
	from, to := slices.IndexFunc(mean, func(p float64) bool { return p >= floor }), len(mean)
	for mean[to-1] < floor {
		to--
	}
	from, to = max(0, from-3), min(len(mean), to+3)
	profiles = mat.NewDense(len(c.Rows), to-from, nil)
	scale := 500 / floats.Sum(mean)
	for i, row := range c.Rows {
		for d, out := 0, profiles.RawRowView(i); d < len(out); d++ {
			out[d] = scale * cmat.Abs2(cmat.Dot(cmat.Row(transform, from+d), row))
		}
	}
	return delaysNs[from:to], profiles
}

func (s *Scatterers) describe(n *reduce.NMF, delays []float64) {
	rows, k := n.Weights.Dims()
	pitch, meanPower := delays[1]-delays[0], mat.Sum(n.Weights)/float64(rows)
	for j := range k {
		part := Scatterer{Profile: n.Parts.RawRowView(j), Power: mat.Col(nil, j, n.Weights)}
		floats.Scale(1/meanPower, part.Power)
		part.Share = stat.Mean(part.Power, nil)
		peak := floats.MaxIdx(part.Profile)
		early, late := halfPower(part.Profile, peak, -1), halfPower(part.Profile, peak, 1)
		part.DelayNs, part.WidthNs = delays[peak]+pitch*(late-early)/2, pitch*(late+early)
		s.Clusters = append(s.Clusters, part)
	}
	slices.SortFunc(s.Clusters, func(a, b Scatterer) int { return cmp.Compare(a.DelayNs, b.DelayNs) })
	origin := s.Clusters[0].DelayNs
	for j := range s.Clusters {
		s.Clusters[j].DelayNs -= origin
	}
	s.DelaysNs = slices.Clone(delays)
	floats.AddConst(-origin, s.DelaysNs)
}

// halfPower returns how many places from its peak a profile falls to half.
func halfPower(profile []float64, peak, direction int) (places float64) {
	half := profile[peak] / 2
	for i := peak; i+direction >= 0 && i+direction < len(profile); i += direction {
		if next := profile[i+direction]; next < half {
			return places + (profile[i]-half)/(profile[i]-next)
		}
		places++
	}
	return places
}
