package link

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/phy"
)

// Feedback is all that a transmitter learns from sending a frame.
type Feedback struct {
	TimeS float64 // when the exchange ended
	Acked bool
	SNRdB float64 // of the acknowledgement, if there was one
}

// A Controller chooses rates. Calls of its two methods take turns, Rate first.
type Controller interface {
	Rate() phy.Rate
	Learn(Feedback)
}

var rates = phy.Rates()

type fixedRate phy.Rate

func (f fixedRate) Rate() phy.Rate { return phy.Rate(f) }
func (fixedRate) Learn(Feedback)   {}

// arf is Auto Rate Fallback (Kamerman and Monteban, 1997): up after ten successes
// or fifteen frames, and down after two losses, or one straight after a step up.
type arf struct {
	step, streak, frames int // streak is negative for losses
	probing              bool
}

func (a *arf) Rate() phy.Rate { return rates[a.step] }

func (a *arf) Learn(f Feedback) {
	a.frames++
	if f.Acked {
		a.streak, a.probing = max(a.streak, 0)+1, false
		if (a.streak >= 10 || a.frames >= 15) && a.step < len(rates)-1 {
			*a = arf{step: a.step + 1, probing: true}
		}
	} else if a.streak = min(a.streak, 0) - 1; a.probing || a.streak == -2 {
		*a = arf{step: max(a.step-1, 0)}
	}
}

// minstrel follows Linux's Minstrel: a moving average of each rate's success,
// renewed every 100 ms, a tenth of the frames spent on sampling faster rates, and
// a chain of retries through the best rate, the next best, the surest and the
// slowest.
type minstrel struct {
	goodputs           []float64 // of each rate, without loss
	rng                *rand.Rand
	tried, won, chance [8]float64
	known              [8]bool
	chain              [4]int
	step, losses       int
	renewAt            float64
}

func (m *minstrel) Rate() phy.Rate {
	m.step = m.chain[min(m.losses/2, len(m.chain)-1)]
	if m.losses == 0 && m.rng.Float64() < 0.1 {
		m.step = max(m.step, m.rng.IntN(len(rates)))
	}
	return rates[m.step]
}

func (m *minstrel) Learn(f Feedback) {
	m.tried[m.step]++
	if m.losses++; f.Acked {
		m.won[m.step]++
		m.losses = 0
	}
	if f.TimeS < m.renewAt {
		return
	}
	m.renewAt = f.TimeS + 0.1
	var expected [8]float64
	surest := 0
	for i, tried := range m.tried {
		if tried > 0 {
			if !m.known[i] {
				m.chance[i], m.known[i] = m.won[i]/tried, true
			}
			m.chance[i] += (m.won[i]/tried - m.chance[i]) / 4
		}
		if m.chance[i] >= 0.1 {
			expected[i] = m.chance[i] * m.goodputs[i]
		}
		if m.known[i] && m.chance[i] >= min(0.95, m.chance[surest]) {
			surest = i
		}
	}
	m.tried, m.won = [8]float64{}, [8]float64{}
	best := floats.MaxIdx(expected[:])
	expected[best] = 0
	m.chain = [4]int{best, floats.MaxIdx(expected[:]), surest, 0}
}

// The state and the actions of qController.
const (
	marginBins, marginStepDB, lowestMarginDB = 24, 0.5, -2
	lossBins                                 = 3
)

var rateSteps = []int{0, 1, -1, 2}

// qController learns when to change rate. Its reward is the frame's goodput, and
// its state the rate, the losses in a row, and the margin by which the channel
// seems to clear the rate's need.
//
// An acknowledgement's SNR alone is a poor state: notches in the response take a
// few dB off it, more or fewer as the channel moves. So the margin allows for a
// penalty that the outcomes reveal. A loss puts it at least at the margin that
// was thought to be there, and each success wears it down.
type qController struct {
	*learn.QLearner
	goodputs, needsDB           []float64 // of each rate: without loss, and to lose half
	snrDB, penaltyDB            float64
	step, losses, state, action int
}

func newQController(goodputs, needsDB []float64, seed uint64) *qController {
	const discount = 0.7
	q, err := learn.NewQLearner(learn.QConfig{
		States: marginBins * len(rates) * lossBins, Actions: len(rateSteps), Seed: seed,
		Discount: discount, Explore: 0.002, MinStep: 0.002,
	})
	if err != nil {
		panic(err) // the settings are constants
	}
	// Each action starts out worth a little more than staying at the rate without
	// loss. That has them all tried, without making the slow rates tempting.
	for state := range marginBins * len(rates) * lossBins {
		step := min(state/lossBins%len(rates)+1, len(rates)-1)
		floats.AddConst(goodputs[step]/(1-discount), q.Values(state))
	}
	return &qController{QLearner: q, goodputs: goodputs, needsDB: needsDB}
}

func (q *qController) Rate() phy.Rate {
	q.action = q.Act(q.state)
	q.step = min(max(q.step+rateSteps[q.action], 0), len(rates)-1)
	return rates[q.step]
}

func (q *qController) Learn(f Feedback) {
	var reward float64
	if f.Acked {
		reward, q.losses = q.goodputs[q.step], 0
		q.snrDB += 0.4 * (f.SNRdB - q.snrDB)
		q.penaltyDB = max(0, min(q.penaltyDB-0.15, q.snrDB-q.needsDB[q.step]))
	} else {
		q.losses = min(q.losses+1, lossBins-1)
		q.penaltyDB = max(q.penaltyDB, q.snrDB-q.needsDB[q.step]) + 0.5
	}
	margin := q.snrDB - q.penaltyDB - q.needsDB[q.step]
	bin := int(min(max((margin-lowestMarginDB)/marginStepDB, 0), marginBins-1))
	next := (bin*len(rates)+q.step)*lossBins + q.losses
	q.QLearner.Learn(q.state, q.action, reward, next)
	q.state = next
}
