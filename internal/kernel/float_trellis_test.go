package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFloatTrellis(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{0, 1, 2, 77} {
			var got FloatTrellis
			for s := range 64 {
				got.Metrics[s], got.Signs[s/32][s%32] = r.Float32(), float32(2*r.IntN(2)-1)
			}
			want, soft := got, guarded(t, Rails(airSamples(n)))
			gotDecisions, wantDecisions := guarded(t, make([]uint64, n)), make([]uint64, n)
			got.Advance(gotDecisions, soft)
			advanceFloatGo(wantDecisions, soft, &want)
			if got != want || !slices.Equal(gotDecisions, wantDecisions) {
				t.Errorf("%d steps differ from the reference", n)
			}
		}
	})
}
