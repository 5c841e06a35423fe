package coding

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// shiftRegister encodes n bits as Figure 114 draws it, giving ±1.
func shiftRegister(data []byte, n int) []int {
	var coded []int
	var r [7]int
	for t := range n {
		copy(r[1:], r[:])
		r[0] = int(data[t/8] >> (t % 8) & 1)
		coded = append(coded, 2*(r[0]^r[2]^r[3]^r[5]^r[6])-1, 2*(r[0]^r[1]^r[2]^r[3]^r[6])-1)
	}
	return coded
}

// likelihood is the correlation of soft with the codeword of data.
func likelihood(data []byte, soft []Soft) int {
	sum := 0
	for i, c := range shiftRegister(data, len(soft)/2) {
		sum += c * int(soft[i])
	}
	return sum
}

func TestListAgainstBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var d Decoder
	for trial := range 60 {
		free, spread := trial%11, []int{1, 20, 127}[trial%3]
		soft := make([]Soft, 2*(free+6))
		for i := range soft {
			soft[i] = Soft(rng.IntN(2*spread+1) - spread)
		}
		var want, got []int
		for w := range 1 << free {
			want = append(want, likelihood([]byte{byte(w), byte(w >> 8)}, soft))
		}
		slices.Sort(want)
		slices.Reverse(want)
		paths, seen := 1+rng.IntN(300), map[string]bool{}
		best, ok := d.List(nil, soft, paths, func(bits []byte) bool {
			got, seen[string(bits)] = append(got, likelihood(bits, soft)), true
			return false
		})
		if want = want[:min(paths, len(want))]; !slices.Equal(got, want) || len(seen) != len(want) {
			t.Fatalf("trial %d: %d distinct paths with likelihoods\n%v, want\n%v", trial, len(seen), got, want)
		}
		if ok || !bytes.Equal(best, d.Decode(nil, soft, true)) {
			t.Fatalf("trial %d: with nothing accepted, List gave %x, %v", trial, best, ok)
		}
	}
}
