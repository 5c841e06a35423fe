package coding

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkList compares the costs of the codewords that List tries with all, the
// least costs that there are.
func checkList(t *testing.T, d *Decoder, soft []Soft, paths, within int, all []int) {
	t.Helper()
	want := slices.DeleteFunc(slices.Clone(all[:min(paths, len(all))]), func(c int) bool { return c-all[0] > within })
	var got []int
	var tried []string
	best, ok := d.List(nil, soft, paths, within, func(bits []byte, flips []Flip) bool {
		got, tried = append(got, contradicted(bits, soft)), append(tried, string(bits))
		undone := slices.Clone(bits)
		for _, f := range flips {
			for bit, mask := f.First, f.Mask; mask != 0; bit, mask = bit+1, mask>>1 {
				undone[bit/8] ^= byte(mask&1) << (bit % 8)
			}
		}
		if string(undone) != tried[0] {
			t.Fatalf("%v does not make %x from the best, %x", flips, bits, tried[0])
		}
		return false
	})
	name := fmt.Sprintf("%d bits, %d paths within %d", len(soft)/2, paths, within)
	if !slices.Equal(got, want) {
		t.Fatalf("%s: costs\n%v, want\n%v", name, got, want)
	}
	if ok || string(best) != tried[0] {
		t.Errorf("%s: with nothing accepted, got %x, %v; want the best, %x", name, best, ok, tried[0])
	}
	last := []byte(tried[len(tried)-1])
	accepted, ok := d.List([]byte{7}, soft, paths, within, func(bits []byte, _ []Flip) bool { return bytes.Equal(bits, last) })
	if !ok || accepted[0] != 7 || !bytes.Equal(accepted[1:], last) {
		t.Errorf("%s: got %x, %v; want 07 and %x", name, accepted, ok, last)
	}
	if slices.Sort(tried); len(slices.Compact(tried)) != len(want) {
		t.Errorf("%s: a codeword was tried twice", name)
	}
}

func TestListAgainstBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	var d Decoder
	for free := range 12 {
		for i, c := range conditions {
			n := free + 6
			soft := received(rng, randomBits(rng, n, true), n, CodeRate((free+i)%3), c[0], c[1])
			var all []int
			for w := range 1 << free {
				all = append(all, contradicted([]byte{byte(w), byte(w >> 8), 0}, soft))
			}
			slices.Sort(all)
			checkList(t, &d, soft, 1+rng.IntN(8), math.MaxInt, all)
			checkList(t, &d, soft, 300, math.MaxInt, all)
			checkList(t, &d, soft, 300, rng.IntN(200), all)
		}
	}
}

func TestListAgainstParallelListViterbi(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var d Decoder
	for i, n := range []int{24, 134, 418} {
		if testing.Short() && n > 200 {
			break
		}
		for j, c := range conditions {
			soft := received(rng, randomBits(rng, n, true), n, CodeRate((i+j)%3), c[0], c[1])
			all := leastCosts(soft, 60, true)
			checkList(t, &d, soft, 60, math.MaxInt, all)
			checkList(t, &d, soft, 60, rng.IntN(100), all)
		}
	}
}

// -128 is outside the range of Soft, and must not break the search.
func TestListSurvivesAnyByte(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 3))
	var d Decoder
	for n := 40; n < 400; n += 7 {
		soft, tried := make([]Soft, n), map[string]bool{}
		for i := range soft {
			soft[i] = []Soft{-128, -128, 127, 0}[rng.IntN(4)]
		}
		d.List(nil, soft, 50, math.MaxInt, func(bits []byte, _ []Flip) bool { tried[string(bits)] = true; return false })
		if len(tried) != 50 {
			t.Errorf("%d values: %d distinct codewords, want 50", n, len(tried))
		}
	}
}

func BenchmarkList(b *testing.B) {
	for _, c := range []struct {
		bits, paths int
		rate        CodeRate
		noise       float64
	}{
		{24, 4, Half, 18}, {8022, 128, Half, 18}, {8022, 128, ThreeQuarters, 13}, {8022, 400, Half, 18}, {8022, 128, Half, 60},
	} {
		b.Run(fmt.Sprintf("bits=%d/paths=%d/rate=%d/noise=%v", c.bits, c.paths, c.rate, c.noise), func(b *testing.B) {
			var d Decoder
			blocks, out, tried := noisyBlocks(c.bits, c.rate, c.noise), make([]byte, 0, c.bits), 0
			for i := 0; b.Loop(); i++ {
				d.List(out, blocks[i%len(blocks)], c.paths, 130, func([]byte, []Flip) bool { tried++; return false })
			}
			b.ReportMetric(float64(tried)/float64(b.N), "tried/op")
		})
	}
}
