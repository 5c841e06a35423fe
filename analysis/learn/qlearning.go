package learn

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/internal/kernel"
)

// QConfig sets up a QLearner.
type QConfig struct {
	States, Actions int
	// Discount is the worth of the next step's value, from 0 up to but not
	// including 1.
	Discount float64
	// MinStep is the least learning rate. The rate starts at 1 and falls with the
	// visits to a state and action; a floor lets it follow a changing world.
	MinStep float64
	// Explore is the least chance of a random action. The chance starts at 1 and
	// falls with the visits to a state.
	Explore float64
	Seed    uint64
}

// QLearner is tabular Q-learning with an ε-greedy policy.
type QLearner struct {
	config         QConfig
	values, visits kernel.Matrix
	rng            *rand.Rand
}

// NewQLearner returns a learner that knows nothing yet.
func NewQLearner(c QConfig) (*QLearner, error) {
	const maxEntries = 1 << 25
	if c.States < 1 || c.Actions < 1 || c.States > maxEntries/c.Actions {
		return nil, fmt.Errorf("%d states by %d actions: the table holds from 1 to %d values", c.States, c.Actions, maxEntries)
	}
	if !(c.Discount >= 0 && c.Discount < 1 && c.MinStep >= 0 && c.MinStep <= 1 && c.Explore >= 0 && c.Explore <= 1) {
		return nil, fmt.Errorf("discount %g, step %g and exploration %g must lie from 0 to 1, the discount under 1",
			c.Discount, c.MinStep, c.Explore)
	}
	return &QLearner{c, kernel.NewMatrix(c.States, c.Actions), kernel.NewMatrix(c.States, c.Actions), newRand(c.Seed)}, nil
}

// Act chooses an action: usually the best known, and sometimes one at random.
func (q *QLearner) Act(state int) int {
	actions := float64(q.config.Actions)
	if q.rng.Float64() < max(q.config.Explore, actions/(actions+floats.Sum(q.visits.Row(state)))) {
		return q.rng.IntN(q.config.Actions)
	}
	return floats.MaxIdx(q.values.Row(state))
}

// Learn takes in that an action in a state brought a reward and led to next.
func (q *QLearner) Learn(state, action int, reward float64, next int) {
	q.visits.Row(state)[action]++
	// A rate that falls more slowly than 1/n forgets the early targets, which
	// were built on values still unlearnt.
	step := max(q.config.MinStep, math.Pow(q.visits.Row(state)[action], -0.8))
	target := reward + q.config.Discount*floats.Max(q.values.Row(next))
	q.values.Row(state)[action] += step * (target - q.values.Row(state)[action])
}

// Values returns the learner's value of each action in a state. The slice is
// the learner's own, and starts at 0: raise it to have untried actions tried.
func (q *QLearner) Values(state int) []float64 { return q.values.Row(state) }
