package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/learn"
)

// assign gives each row a state, and scores the states on held-out rows.
func (s *States) assign(x *mat.Dense, options StateOptions) error {
	labels, bic, err := groupRows(x, options.Seed)
	if err != nil {
		return err
	}
	s.BIC = bic
	found := slices.Max(labels) + 1
	count := options.Count
	if count == 0 {
		count = max(1, found)
	}
	if s.Method != Mixture || count != found {
		if labels, err = cluster(x, s.Method, count, options.Seed); err != nil {
			return err
		}
	}
	// Time helps: a row between two of one state is likely of that state too. Each
	// round learns the states' densities from the last round's labels.
	var h *hidden
	for range 4 {
		labels = compact(labels)
		if h, err = fitHidden(x, labels, options.Seed); err != nil {
			return err
		}
		if s.Method != Mixture {
			break
		}
		posterior, _, err := h.chain.Posterior(h.evidence)
		if err != nil {
			return err
		}
		last, changed := labels, 0
		labels = learn.Best(posterior)
		for i := range labels {
			if labels[i] != last[i] {
				changed++
			}
		}
		if changed <= len(labels)/500 {
			break
		}
	}
	s.Labels = compact(labels)
	if n := slices.Max(s.Labels) + 1; n < options.Count {
		return fmt.Errorf("the rows support %d states, not %d", n, options.Count)
	} else if n != len(h.shares) {
		if h, err = fitHidden(x, s.Labels, options.Seed); err != nil {
			return err
		}
	}
	for i := range h.shares {
		s.Transitions = append(s.Transitions, h.chain.Transition.RawRowView(i))
	}
	return s.score(x, options.Seed)
}

func cluster(x *mat.Dense, method Clustering, count int, seed uint64) ([]int, error) {
	switch method {
	case KMeans:
		c, err := learn.KMeans(x, learn.KMeansConfig{K: count, Seed: seed})
		if err != nil {
			return nil, err
		}
		return c.Labels, nil
	case Spectral:
		g, err := learn.NewGraph(x, learn.GraphConfig{Seed: seed})
		if err != nil {
			return nil, err
		}
		return g.Cluster(count, seed)
	}
	m, err := learn.FitMixture(thinned(x, 5000), learn.MixtureConfig{K: count, Restarts: 5, MinVariance: stateVariance, Seed: seed})
	if err != nil {
		return nil, err
	}
	joint, err := m.LogJoint(x)
	if err != nil {
		return nil, err
	}
	return learn.Best(joint), nil
}

// compact renumbers the states that have rows from 0, in their order.
func compact(labels []int) []int {
	used := slices.Compact(slices.Sorted(slices.Values(labels)))
	if used[0] == learn.Unlabelled {
		used = used[1:]
	}
	out := make([]int, len(labels))
	for i, label := range labels {
		out[i] = slices.Index(used, label)
	}
	return out
}

// hidden is a hidden Markov model with a Gaussian mixture for each state.
type hidden struct {
	chain    *learn.Chain
	shares   []float64  // of the labelled rows, for each state
	evidence *mat.Dense // for every row
}

// fitHidden learns from the leading rows of x, which have these labels.
func fitHidden(x *mat.Dense, labels []int, seed uint64) (*hidden, error) {
	rows, dim := x.Dims()
	members := make([][]float64, slices.Max(labels)+1)
	for i, state := range labels {
		if state != learn.Unlabelled {
			members[state] = append(members[state], x.RawRowView(i)...)
		}
	}
	h := &hidden{evidence: mat.NewDense(rows, len(members), nil)}
	for state, values := range members {
		own := mat.NewDense(len(values)/dim, dim, values)
		joint, err := stateDensity(own, 3, seed).LogJoint(x)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			h.evidence.Set(i, state, floats.LogSumExp(joint.RawRowView(i)))
		}
		h.shares = append(h.shares, float64(len(values)/dim)/float64(len(labels)))
	}
	var err error
	h.chain, err = learn.FitChain(h.evidence.Slice(0, len(labels), 0, len(members)).(*mat.Dense))
	return h, err
}

// stateDensity is a mixture of up to most Gaussians for a state's rows, or a
// narrow one if they are all the same.
func stateDensity(own *mat.Dense, most int, seed uint64) *learn.Mixture {
	rows, dim := own.Dims()
	config := learn.MixtureConfig{K: min(most, rows), MinVariance: stateVariance, Seed: seed}
	if m, _, err := learn.ChooseMixture(thinned(own, 2000), config); err == nil {
		return m
	}
	narrow := mat.NewSymDense(dim, nil)
	for i := range dim {
		narrow.SetSym(i, i, stateVariance)
	}
	return &learn.Mixture{Components: []learn.Gaussian{{Weight: 1, Mean: own.RawRowView(0), Covariance: narrow}}}
}

func (s *States) score(x *mat.Dense, seed uint64) error {
	rows, dim := x.Dims()
	split := trainingPart(rows)
	h, err := fitHidden(x, compact(s.Labels[:split]), seed)
	if err != nil {
		return err
	}
	test := h.evidence.Slice(split, rows, 0, len(h.shares)).(*mat.Dense)
	if _, s.HeldOut, err = h.chain.Posterior(test); err != nil {
		return err
	}
	joint := make([]float64, len(h.shares))
	for i := range rows - split {
		for state, share := range h.shares {
			joint[state] = test.At(i, state) + math.Log(share)
		}
		s.Memoryless += floats.LogSumExp(joint) / float64(rows-split)
	}
	s.HeldOut /= float64(rows - split)
	plain, err := stateDensity(x.Slice(0, split, 0, dim).(*mat.Dense), 1, seed).LogJoint(x.Slice(split, rows, 0, dim))
	if err != nil {
		return err
	}
	s.OneGaussian = mat.Sum(plain) / float64(rows-split)
	return nil
}
