package phy_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

// damaged returns a frame with a stretch of it replaced, scaled or jammed.
func damaged(tb testing.TB, r *rand.Rand) []complex64 {
	rates := phy.Rates()
	x := waveform(tb, randomPacket(r, rates[r.IntN(len(rates))], 5+r.IntN(200)))
	x = append(silence(r.IntN(400)), x...)
	if r.IntN(2) == 0 {
		deviation := math.Pow(10, -3*r.Float64()) / 4
		for i := range x {
			x[i] += complex64(complex(deviation*r.NormFloat64(), deviation*r.NormFloat64()))
		}
	}
	from := r.IntN(len(x))
	stretch := x[from:min(from+1+r.IntN(600), len(x))]
	size := float32(math.Pow(10, []float64{0, 1, 2, 4, 9, 18, 25, 38, -3, -20, -42}[r.IntN(11)]))
	kind := r.IntN(6)
	for i := range stretch {
		switch kind {
		case 0:
			stretch[i] *= complex(size, 0)
		case 1:
			stretch[i] = complex(size, 0)
		case 2:
			stretch[i] = complex(size, 0) * [...]complex64{1, 1i, -1, -1i}[i%4]
		case 3:
			stretch[i] += complex(size, 0) * [...]complex64{1, 1i, -1, -1i}[i%4]
		case 4:
			stretch[i] = 0
		case 5:
			stretch[i] = complex(float32(math.Inf(i%2-1)), 0)
		}
	}
	if r.IntN(8) == 0 {
		for i := range x {
			x[i] *= complex(size, 0)
		}
	}
	return x
}

func TestDamageIsFiniteAndLeavesNoTrace(t *testing.T) {
	config := phy.RxConfig{Detail: true}
	used := newReceiver(t, config)
	for seed := range scaled(600) {
		r := seeded(uint64(seed))
		x := slices.Concat(damaged(t, r), damaged(t, r), silence(r.IntN(2)*400))
		got, want := used.Decode(x), newReceiver(t, config).Decode(x)
		requireFinite(t, got)
		for i := range min(len(got), len(want)) {
			got[i].Waveform, want[i].Waveform = nil, nil // NaN is not equal to itself
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: a used receiver gives %v, and a new one %v", seed, statuses(got), statuses(want))
		}
	}
}
