package channel

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Markov is a channel that switches between states. It starts in a state drawn
// from the chain's stationary distribution.
type Markov struct {
	StepS  float64 `json:"step_s"` // time from one chance to switch to the next
	States []State `json:"states"`
	// Transitions[i][j] is the probability of a step from state i to state j.
	Transitions [][]float64 `json:"transitions"`
}

// State is one state of a Markov model.
type State struct {
	GainDB float64 `json:"gain_db"` // mean power, against the other states
	Model  *Model  `json:"model"`   // with Taps or a StateSpace
}

func (m *Markov) validate() error {
	n := len(m.States)
	switch {
	case n == 0 || n > MaxStates:
		return fmt.Errorf("states: %d is outside 1 to %d", n, MaxStates)
	case len(m.Transitions) != n:
		return fmt.Errorf("transitions: %d rows for %d states", len(m.Transitions), n)
	}
	for i, s := range m.States {
		field, row := fmt.Sprintf("states[%d]", i), m.Transitions[i]
		switch {
		case s.Model == nil || s.Model.Markov != nil:
			return fmt.Errorf("%s.model: a state needs a model with taps or a state_space", field)
		case len(row) != n:
			return fmt.Errorf("transitions[%d]: %d values for %d states", i, len(row), n)
		case floats.Min(row) < 0 || !(math.Abs(floats.Sum(row)-1) <= 0.011):
			return fmt.Errorf("transitions[%d]: %v are not probabilities that sum to 1", i, row)
		}
		if err := firstError(within("gain_db", &s.GainDB, -200, 200), inside("model", s.Model.Validate())); err != nil {
			return inside(field, err)
		}
	}
	return within("step_s", &m.StepS, 1e-6, 1e6)
}

// stationary returns the share of time in each state, from an even start. A
// chain that waits half the time has the same shares and is never periodic, so
// its powers converge.
func (m *Markov) stationary() []float64 {
	n := len(m.States)
	p := mat.NewDense(n, n, nil)
	for i, row := range m.Transitions {
		p.SetRow(i, row)
		p.Set(i, i, row[i]+floats.Sum(row))
	}
	for range 48 {
		for i := range n {
			floats.Scale(1/floats.Sum(p.RawRowView(i)), p.RawRowView(i))
		}
		p.Mul(p, p)
	}
	shares := make([]float64, n)
	for i := range n {
		floats.AddScaled(shares, 1/float64(n), p.RawRowView(i))
	}
	return shares
}

// chain is one run of a Markov model. It keeps a mark every markSteps steps, so
// that going back in time repeats only the steps since the last mark.
type chain struct {
	model *Markov
	marks []chainPoint
	now   chainPoint
}

type chainPoint struct {
	step  int64
	state int
	rng   rand.PCG
}

const markSteps = 1024

func newChain(m *Markov, shares []float64, r *rand.Rand) *chain {
	start := chainPoint{state: pick(shares, r.Float64()), rng: *rand.NewPCG(r.Uint64(), r.Uint64())}
	return &chain{m, []chainPoint{start}, start}
}

func (c *chain) at(t float64) int {
	// The margin keeps a time that is meant to be a whole step in that step.
	step := int64(max(t, 0)/c.model.StepS + 1e-6)
	if mark := c.marks[min(step/markSteps, int64(len(c.marks)-1))]; step < c.now.step || mark.step > c.now.step {
		c.now = mark
	}
	for p := &c.now; p.step < step; {
		p.state = pick(c.model.Transitions[p.state], float64(p.rng.Uint64()>>11)/(1<<53))
		if p.step++; p.step == int64(len(c.marks))*markSteps {
			c.marks = append(c.marks, *p)
		}
	}
	return c.now.state
}

// pick returns the index whose weight covers the share u of the total.
func pick(weights []float64, u float64) int {
	u *= floats.Sum(weights)
	for i, w := range weights {
		if u -= w; u < 0 {
			return i
		}
	}
	return floats.MaxIdx(weights)
}
