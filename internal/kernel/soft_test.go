package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSigns(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, n := range []int{0, 1, 48, 63, 64, 65, 128, 1001} {
			soft := guarded(t, make([]Soft, n))
			size := (n + signsStep - 1) / signsStep * signsStep / 8
			wantOnes, wantZeros := make([]byte, size), make([]byte, size)
			for i := range soft {
				soft[i] = []Soft{-128, -127, -1, 0, 1, 64, 127}[rng.IntN(7)]
				if soft[i] > 0 {
					wantOnes[i/8] |= 1 << (i % 8)
				} else if soft[i] < 0 {
					wantZeros[i/8] |= 1 << (i % 8)
				}
			}
			dirty := slices.Repeat([]byte{0x55}, size)
			ones, zeros := guarded(t, dirty), guarded(t, dirty)
			Signs(ones, zeros, soft)
			if !slices.Equal(ones, wantOnes) || !slices.Equal(zeros, wantZeros) {
				t.Errorf("%v: got %x and %x, want %x and %x", soft, ones, zeros, wantOnes, wantZeros)
			}
		}
	})
}

func TestGather(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, size := range []int{32, 33, 48, 64, 72, 288, 432} {
			for _, symbols := range []int{0, 1, 3, 4, 9} {
				from := make([]int, size)
				for i := range from {
					if from[i] = rng.IntN(500) - 116; symbols == 3 && i < 64 {
						from[i] = -1
					}
				}
				src, want := guarded(t, make([]SoftSymbol, symbols)), make([]Soft, size*symbols)
				for s := range src {
					for i := range 6 * 64 {
						src[s][i/64][i%64] = Soft(rng.Int())
					}
					for i, f := range from {
						if f >= 0 {
							want[s*size+i] = src[s][f/64][f%64]
						}
					}
				}
				got := guarded(t, slices.Repeat([]Soft{1}, len(want)))
				Gather(got, src, NewGathering(from))
				if !slices.Equal(got, want) {
					t.Errorf("%d symbols of %d values: got\n%v, want\n%v", symbols, size, got, want)
				}
			}
		}
	})
}
