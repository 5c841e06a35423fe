package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestConvolve(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		random := rand.NewChaCha8([32]byte{})
		for width, pattern := range map[int][]bool{12: {true, true}, 9: {true, true, true, false}, 8: {true, true, true, false, false, true}} {
			code := NewCode(pattern)
			for blocks := range 11 {
				src := make([]byte, 6*blocks+ConvolveSlack)
				_, _ = random.Read(src)
				want, sent, history := make([]byte, width*blocks), 0, uint(0)
				for i := range 8 + 48*blocks {
					history = history<<1 | uint(src[i/8]>>(i%8)&1)
					for output := range 2 {
						if i >= 8 && pattern[(2*(i-8)+output)%len(pattern)] {
							want[sent/8] |= CodedPair(history) >> output & 1 << (sent % 8)
							sent++
						}
					}
				}
				got := guarded(t, make([]byte, len(want)+ConvolveSlack))
				if Convolve(got, guarded(t, src), blocks, code); !slices.Equal(got[:len(want)], want) {
					t.Fatalf("width %d, %d blocks:\n got %x\nwant %x", width, blocks, got[:len(want)], want)
				}
			}
		}
	})
}

func TestInterleave(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, 8))
		for _, bits := range []int{1, 2, 4, 6} {
			bins := r.Perm(64)
			place := func(k int) (bin, bit int) {
				row, column := k/16, k%16
				return bins[3*column+row/bits], (row + column) % bits
			}
			plan := NewInterleaving(bits, place)
			for symbols := range 14 {
				src := make([]byte, 6*bits*symbols+InterleaveSlack)
				for i := range src {
					src[i] = byte(r.Uint32())
				}
				want := make([]Labels, symbols)
				for k := range 48 * bits * symbols {
					bin, bit := place(k % (48 * bits))
					want[k/(48*bits)][bin] |= src[k/8] >> (k % 8) & 1 << bit
				}
				got := guarded(t, slices.Repeat([]Labels{Labels(slices.Repeat([]byte{0xff}, 64))}, symbols))
				Interleave(got, guarded(t, src), plan)
				if !slices.Equal(got, want) {
					t.Fatalf("%d bits, %d symbols:\n got %v\nwant %v", bits, symbols, got, want)
				}
			}
		}
	})
}

func TestMap(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(9, 10))
		for shift := range uint32(4) {
			c := Constellation{Shift: shift}
			for i := range c.Re {
				c.Re[i], c.Im[i] = float32(1+i%8), float32(-10*(i%8))
			}
			var labels Labels
			var mask, pilots [64]float32
			for i := range labels {
				labels[i], mask[i], pilots[i] = uint8(r.Uint32()), float32(r.IntN(2)), float32(100*r.IntN(3))
			}
			var got Bins
			Map(&got, &labels, &c, &mask, &pilots)
			for i, l := range labels {
				want := complex(float32(1+l%8)*mask[i]+pilots[i], -10*float32(l>>shift%8)*mask[i])
				if got.At(i) != want {
					t.Fatalf("shift %d: bin %d = %v, want %v", shift, i, got.At(i), want)
				}
			}
		}
	})
}
