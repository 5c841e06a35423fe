package learn

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// Chain is a Markov chain that is seen only through evidence: a matrix with a
// row for each step and a column for each state, which holds the log-density of
// that step's observation in that state.
type Chain struct {
	// Transition is the probability of going from a row's state to a column's.
	Transition *mat.Dense
}

// FitChain estimates transition probabilities by Baum-Welch, with the evidence
// held fixed. Counting changes of the likeliest state would instead take each
// misjudged row for two transitions.
func FitChain(evidence *mat.Dense) (*Chain, error) {
	n, k := evidence.Dims()
	if n < 2 {
		return nil, errors.New("a chain needs at least two steps")
	}
	c := &Chain{mat.NewDense(k, k, nil)}
	for i := range k {
		floats.AddConst(0.5/float64(k), c.Transition.RawRowView(i))
		c.Transition.RawRowView(i)[i] += 0.5
	}
	odds, _, err := relativeOdds(evidence)
	if err != nil {
		return nil, err
	}
	posterior := kernel.NewMatrix(n, k)
	for range 100 {
		counts, _ := c.smooth(posterior, odds)
		for i := range k {
			// A hundredth of a transition keeps an unseen one possible.
			floats.AddConst(0.01, counts.Row(i))
			floats.Scale(1/floats.Sum(counts.Row(i)), counts.Row(i))
		}
		change := floats.Distance(counts.Data, panel.View(c.Transition).Data, math.Inf(1))
		if c.Transition = panel.Dense(counts); change < 1e-5 {
			break
		}
	}
	return c, nil
}

// Posterior returns the probability of each state at each step given all the
// evidence, and the log-likelihood of the sequence from a uniform start.
func (c *Chain) Posterior(evidence *mat.Dense) (*mat.Dense, float64, error) {
	n, k := evidence.Dims()
	if states, _ := c.Transition.Dims(); k != states || n == 0 {
		return nil, 0, errors.New("the evidence needs a column for each state")
	}
	odds, removed, err := relativeOdds(evidence)
	if err != nil {
		return nil, 0, err
	}
	posterior := kernel.NewMatrix(n, k)
	_, logLikelihood := c.smooth(posterior, odds)
	return panel.Dense(posterior), logLikelihood + removed, nil
}

// relativeOdds scales each row to a peak of 1, and returns the log of all that
// it took out.
func relativeOdds(evidence *mat.Dense) (odds kernel.Matrix, removed float64, err error) {
	odds = panel.View(mat.DenseCopyOf(evidence))
	for i := range odds.Rows {
		peak := floats.Max(odds.Row(i))
		if math.IsInf(peak, 0) || floats.HasNaN(odds.Row(i)) {
			return odds, 0, errors.New("the evidence is not finite")
		}
		floats.AddConst(-peak, odds.Row(i))
		removed += peak
	}
	kernel.ExpEach(odds.Data)
	return odds, removed, nil
}

// smooth is the forward-backward recursion. It returns the expected number of
// each transition.
func (c *Chain) smooth(posterior, odds kernel.Matrix) (counts kernel.Matrix, logLikelihood float64) {
	k, p := odds.Cols, panel.View(c.Transition)
	predicted := kernel.NewMatrix(odds.Rows+1, k)
	floats.AddConst(1/float64(k), predicted.Row(0))
	for t := range odds.Rows {
		belief := floats.MulTo(posterior.Row(t), predicted.Row(t), odds.Row(t))
		sum := floats.Sum(belief)
		floats.Scale(1/sum, belief)
		logLikelihood += math.Log(sum)
		for i, b := range belief {
			floats.AddScaled(predicted.Row(t+1), b, p.Row(i))
		}
	}
	counts = kernel.NewMatrix(k, k)
	ratio, flow := make([]float64, k), make([]float64, k)
	for t := odds.Rows - 2; t >= 0; t-- {
		for j, prior := range predicted.Row(t + 1) {
			ratio[j] = posterior.Row(t + 1)[j] / (prior + 1e-300)
		}
		belief := posterior.Row(t)
		for i, b := range belief {
			floats.MulTo(flow, p.Row(i), ratio)
			floats.AddScaled(counts.Row(i), b, flow)
			belief[i] = b * floats.Sum(flow)
		}
	}
	return counts, logLikelihood
}
