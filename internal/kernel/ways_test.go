package kernel

import (
	"math/rand/v2"
	"testing"
)

// wayCost is twice the cost of the survivor that reaches row k by nine inputs,
// the oldest lowest, plus a constant.
func wayCost(rows []Metrics, soft []Soft, k, inputs int) int {
	state := 0
	for i := range 6 {
		state |= inputs >> i & 1 << ((3*k + i) % 6)
	}
	cost, history := int(rows[k-1][state]>>3), uint(0)
	for t := range 9 {
		history = history<<1 | uint(inputs>>t&1)
		for output := range 2 {
			if i := 2*(3*k+t-6) + output; t >= 6 && i < len(soft) {
				cost += int(soft[i]) * (1 - 2*int(CodedPair(history)>>output&1))
			}
		}
	}
	return cost
}

func TestCompareWays(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		for _, n := range []int{14, 18, 20, 24, 28, 100, 402} {
			nodes := (n + 5) / 6
			soft, triples := guarded(t, make([]Soft, n)), guarded(t, make([]uint8, nodes))
			for i := range soft {
				soft[i], triples[i/6] = Soft(max(-127, min(127, rng.IntN(400)-200))), uint8(rng.IntN(8))
			}
			rows := make([]Metrics, TrellisRows(n))
			Trellis(rows, soft)
			rows = guarded(t, rows[:nodes-1])
			for first := 2; first < min(nodes, 5); first++ {
				limit := []int{0, 150, 1 << 30}[first-2]
				extra, near := guarded(t, make([]Ways, nodes-first)), guarded(t, make([]uint8, nodes-first))
				CompareWays(extra, near, rows, soft, triples, first, limit)
				for k := first; k < nodes; k++ {
					own, state := int(triples[k-2]), int(triples[k-1])<<3|int(triples[k])<<6
					for way := range 8 {
						want := (wayCost(rows, soft, k, state|way) - wayCost(rows, soft, k, state|own)) / 2
						got, isNear := int(extra[k-first][way]), near[k-first]>>way&1 == 1
						if got != want || isNear != (want <= limit && way != own) {
							t.Fatalf("%d values, row %d, way %d: got %d, near %v; want %d", n, k, way, got, isNear, want)
						}
					}
				}
			}
		}
	})
}
