package kernel

// FloatTrellis is the add-compare-select of a 64-state, rate 1/2 Viterbi decoder
// in floating point. State s goes to 2s+bit, modulo 64, and both generators tap
// the newest and the oldest bit.
type FloatTrellis struct {
	Metrics [64]float32 // the largest is the best
	// Signs[i][s] is +1 or -1 as output i is 1 or 0 on the step from s to 2s.
	Signs [2][32]float32
}

// Advance takes one step for each pair of soft values, where positive means 1.
// Bit 32·(s%2) + s/2 of a step's decision is set if the best way into state s
// was from s/2 + 32.
func (t *FloatTrellis) Advance(decisions []uint64, soft []float32) {
	if len(decisions) > 0 {
		advanceFloat(decisions, soft[:2*len(decisions)], t)
	}
}

func advanceFloatGo(decisions []uint64, soft []float32, t *FloatTrellis) {
	better := func(a, b float32) (float32, uint64) {
		var second uint64
		if b > a {
			second = 1
		}
		return [2]float32{a, b}[second], second
	}
	for i := range decisions {
		old, a, b := t.Metrics, soft[2*i], soft[2*i+1]
		var decision uint64
		for s := range 32 {
			m := a*t.Signs[0][s] + b*t.Signs[1][s]
			var even, odd uint64
			t.Metrics[2*s], even = better(old[s]+m, old[s+32]-m)
			t.Metrics[2*s+1], odd = better(old[s]-m, old[s+32]+m)
			decision |= (even | odd<<32) << s
		}
		decisions[i] = decision
	}
}
