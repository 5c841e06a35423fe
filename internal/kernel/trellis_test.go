package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// textbookTrellis is the Viterbi algorithm on a shift register, with metrics
// that cannot overflow. It gives, after each three steps, each state's cost
// over that of state 0, times 8, plus the inputs that its survivor dropped.
func textbookTrellis(soft []Soft) (rows [][64]int) {
	var cost, dropped [64]int // bit d of a state is the input d steps ago
	for s := 1; s < 64; s++ {
		cost[s] = 1 << 20
	}
	for t := range 3 * TrellisRows(len(soft)) {
		var value [2]int
		for i := range value {
			if 2*t+i < len(soft) {
				value[i] = max(int(soft[2*t+i]), -127)
			}
		}
		before, droppedBefore := cost, dropped
		for r := range 128 {
			a, b := (r^r>>2^r>>3^r>>5^r>>6)&1, (r^r>>1^r>>2^r>>3^r>>6)&1
			if c := before[r>>1] + (1-2*a)*value[0] + (1-2*b)*value[1]; r < 64 || c < cost[r&63] {
				cost[r&63], dropped[r&63] = c, droppedBefore[r>>1]>>1|r>>6<<2
			}
		}
		if t%3 == 2 {
			var row [64]int
			for s := range row {
				index := 0
				for d := range 6 {
					index |= s >> d & 1 << ((t + 6 - d) % 6)
				}
				row[index] = 8*(cost[s]-cost[0]) + dropped[s]
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func TestTrellisMatchesTextbook(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var history uint
	inputs := map[string]func(i int) int{
		"uniform":   func(int) int { return rng.IntN(256) - 128 },
		"ties":      func(int) int { return rng.IntN(3) - 1 },
		"saturated": func(int) int { return rng.IntN(2)*254 - 127 },
		"zeros":     func(int) int { return -127 },
		"ones":      func(int) int { return 127 },
		// A full-scale codeword spreads the metrics most.
		"codeword": func(i int) int {
			if i%2 == 0 {
				history = history<<1 | rng.UintN(2)
			}
			return int(CodedPair(history)>>(i%2)&1)*254 - 127
		},
	}
	for name, input := range inputs {
		for _, n := range []int{0, 2, 11, 12, 14, 24, 26, 46, 48, 268, 3000} {
			soft := make([]Soft, n)
			history = 0
			for i := range soft {
				soft[i] = Soft(input(i))
			}
			want, portable := textbookTrellis(soft), []Metrics(nil)
			for _, level := range Supported() {
				rows, restore := guarded(t, make([]Metrics, TrellisRows(n))), Use(level)
				Trellis(rows, guarded(t, soft))
				restore()
				if level == Portable {
					portable = rows
				}
				if !slices.Equal(rows, portable) {
					t.Errorf("%s, %d values: %v differs from portable", name, n, level)
				}
			}
			for k := 1; k < len(want); k++ {
				for s, m := range portable[k] {
					if got := int(m) - int(portable[k][0]&^7); got != want[k][s] {
						t.Fatalf("%s, %d values: row %d, state %d is %d, want %d", name, n, k, s, got, want[k][s])
					}
				}
			}
		}
	}
}

func BenchmarkTrellis(b *testing.B) {
	soft := make([]Soft, 2*8022)
	for i := range soft {
		soft[i] = Soft(rand.IntN(255) - 127)
	}
	rows := make([]Metrics, TrellisRows(len(soft)))
	for _, l := range Supported() {
		b.Run(l.String(), func(b *testing.B) {
			defer Use(l)()
			for b.Loop() {
				Trellis(rows, soft)
			}
		})
	}
}
