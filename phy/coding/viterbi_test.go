package coding

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/internal/kernel"
)

// registerOutputs gives A and B as ±1 when bit d of r is the input d steps ago,
// as Figure 114 draws the encoder.
func registerOutputs(r int) (a, b int) {
	return (r^r>>2^r>>3^r>>5^r>>6)&1*2 - 1, (r^r>>1^r>>2^r>>3^r>>6)&1*2 - 1
}

// codeword encodes n bits as ±1.
func codeword(data []byte, n int) []int {
	coded, r := make([]int, 2*n), 0
	for t := range n {
		r = r<<1 | int(data[t/8]>>(t%8)&1)
		coded[2*t], coded[2*t+1] = registerOutputs(r)
	}
	return coded
}

// contradicted is the cost of data's codeword.
func contradicted(data []byte, soft []Soft) (cost int) {
	for i, c := range codeword(data, len(soft)/2) {
		cost += max(-c*int(soft[i]), 0)
	}
	return cost
}

// leastCosts returns the costs of the likeliest codewords, at most count of
// them, by keeping that many survivors in each state.
func leastCosts(soft []Soft, count int, terminated bool) []int {
	var survivors, next [64][]int
	survivors[0] = []int{0}
	for t := range len(soft) / 2 {
		for s := range next {
			next[s] = next[s][:0]
			for r := s; r < 128; r += 64 {
				a, b := registerOutputs(r)
				for _, c := range survivors[r>>1] {
					next[s] = append(next[s], c+max(-a*int(soft[2*t]), 0)+max(-b*int(soft[2*t+1]), 0))
				}
			}
			slices.Sort(next[s])
			next[s] = next[s][:min(count, len(next[s]))]
		}
		survivors, next = next, survivors
	}
	if terminated {
		return survivors[0]
	}
	all := slices.Concat(survivors[:]...)
	slices.Sort(all)
	return all[:min(count, len(all))]
}

func randomBits(rng *rand.Rand, n int, terminated bool) []byte {
	data := make([]byte, (n+7)/8)
	if terminated {
		n -= 6
	}
	for t := range n {
		data[t/8] |= byte(rng.IntN(2)) << (t % 8)
	}
	return data
}

func saturate(x float64) Soft { return Soft(max(-127, min(127, math.Round(x)))) }

// received returns n bits of data, coded and punctured, at a level and in noise.
func received(rng *rand.Rand, data []byte, n int, rate CodeRate, level, noise float64) []Soft {
	soft, sent := make([]Soft, 2*n), rate.Pattern()
	for i, c := range codeword(data, n) {
		if sent[i%len(sent)] {
			soft[i] = saturate(level*float64(c) + noise*rng.NormFloat64())
		}
	}
	return soft
}

// conditions are levels and noises: clean, near threshold, hopeless, full of
// ties, saturated and erased.
var conditions = [][2]float64{{127, 0}, {25, 9}, {25, 18}, {0, 40}, {1, 1}, {500, 500}, {0, 0}}

func TestDecodeIsMaximumLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var d Decoder
	lengths := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 23, 24, 25, 134, 389, 390, 400, 577, 1201}
	if testing.Short() {
		lengths = lengths[:20]
	}
	for i, n := range lengths {
		for j, c := range conditions {
			for _, terminated := range []bool{false, true} {
				soft := received(rng, randomBits(rng, n, terminated && j > 0), n, CodeRate((i+j)%3), c[0], c[1])
				got := d.Decode([]byte{0xab}, soft, terminated)
				name := fmt.Sprintf("%d bits, %v, terminated %v", n, c, terminated)
				if len(got) != 1+(n+7)/8 || got[0] != 0xab {
					t.Fatalf("%s: appended to ab, got %x", name, got)
				}
				got = got[1:]
				if cost, want := contradicted(got, soft), leastCosts(soft, 1, terminated)[0]; cost != want {
					t.Errorf("%s: cost %d, want %d", name, cost, want)
				}
				for k := max(n-6, 0); k < 8*len(got); k++ {
					if (terminated || k >= n) && got[k/8]>>(k%8)&1 != 0 {
						t.Errorf("%s: bit %d is set", name, k)
					}
				}
			}
		}
	}
}

// Parts traced from a guess need not meet the true path before the next part.
func TestTraceBackCorrectsEveryGuess(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, nodes := range []int{130, 131, 137, 500} {
		d := Decoder{rows: make([]kernel.Metrics, nodes), triples: make([]uint8, nodes)}
		for k := range d.rows {
			// Survivors that permute the states never meet.
			flip := rng.IntN(8)
			for s := range 64 {
				d.rows[k][stateIndex(k, uint8(s&7), uint8(s>>3))] = uint16(s>>3 ^ flip)
			}
		}
		d.triples[nodes-1] = 5
		d.traceBack(nodes - 1)
		for k := nodes - 1; k > 1; k-- {
			if want := d.survivor(k, d.triples[k-1], d.triples[k]); d.triples[k-2] != want {
				t.Fatalf("%d nodes: triple %d is %d, want %d", nodes, k-2, d.triples[k-2], want)
			}
		}
	}
}

func TestCleanInputSkipsTheTrellis(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for _, n := range []int{6, 24, 47, 48, 134, 576, 577, 8022} {
		for _, rate := range []CodeRate{Half, TwoThirds, ThreeQuarters} {
			data := randomBits(rng, n, true)
			soft, got := received(rng, data, n, rate, 60, 5), make([]byte, len(data))
			if !decodeClean(got, soft, true) || !bytes.Equal(got, data) {
				t.Errorf("%d bits at rate %d: got %x, want %x", n, rate, got, data)
			}
			for range 30 {
				i := rng.IntN(len(soft))
				soft[i] = -soft[i]
				if soft[i] != 0 && decodeClean(got, soft, true) {
					t.Errorf("%d bits at rate %d: missed an error at %d", n, rate, i)
				}
				soft[i] = -soft[i]
			}
		}
	}
}

func TestDecoderDoesNotAllocate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	data := randomBits(rng, 1000, true)
	noisy, clean := received(rng, data, 1000, Half, 25, 18), received(rng, data, 1000, Half, 25, 0)
	var d Decoder
	if n := testing.AllocsPerRun(3, func() {
		d.Decode(data[:0], noisy, true)
		d.Decode(data[:0], clean, false)
		d.List(data[:0], noisy, 100, 1000, func([]byte, []Flip) bool { return false })
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, level := range kernel.Supported() {
		for _, n := range []int{24, 134, 8022, 32782} {
			for _, noise := range []float64{0, 18} {
				b.Run(fmt.Sprintf("%v/bits=%d/noise=%v", level, n, noise), func(b *testing.B) {
					defer kernel.Use(level)()
					var d Decoder
					blocks, out := noisyBlocks(n, Half, noise), make([]byte, 0, n)
					for i := 0; b.Loop(); i++ {
						d.Decode(out, blocks[i%len(blocks)], true)
					}
					b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds()/1e6, "Mb/s")
				})
			}
		}
	}
}

// noisyBlocks returns enough blocks that branch prediction cannot learn them.
func noisyBlocks(n int, rate CodeRate, noise float64) (blocks [][]Soft) {
	rng := rand.New(rand.NewPCG(1, 5))
	for range 1 + 100000/n {
		blocks = append(blocks, received(rng, randomBits(rng, n, true), n, rate, 25, noise))
	}
	return blocks
}
