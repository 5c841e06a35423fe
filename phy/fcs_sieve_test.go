package phy

import (
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/phy/coding"
)

func TestSievePassesEveryMendAndFewOthers(t *testing.T) {
	const trials = 2000
	r, others := rand.New(rand.NewPCG(1, 36)), 0
	for trial := range trials {
		length := []int{5, 14, 1000, MaxLength}[trial%4]
		psdu := make([]byte, length-4)
		for i := range psdu {
			psdu[i] = byte(r.Uint32())
		}
		psdu = AppendFCS(psdu)
		// The first bit, the last, and some between.
		var mend []coding.Flip
		for _, first := range []int{0, r.IntN(8 * length), 8*length - 1}[r.IntN(3):] {
			width := min(57, 8*length-first)
			f := coding.Flip{First: serviceBits + first, Mask: r.Uint64() >> (64 - width)}
			for i := range width {
				psdu[(first+i)/8] ^= byte(f.Mask>>i&1) << ((first + i) % 8)
			}
			mend = append(mend, f)
		}
		sieve := newFCSSieve(psdu)
		if !sieve.passes(mend) {
			t.Fatalf("%d bytes: %v mends the FCS, and was ruled out", length, mend)
		}
		if !sieve.passes([]coding.Flip{{First: r.IntN(7), Mask: 1}}) {
			t.Fatal("a change of the scrambler's seed was ruled out")
		}
		if sieve.passes([]coding.Flip{{First: serviceBits + r.IntN(8*length-30), Mask: r.Uint64N(1 << 30)}}) {
			others++
		}
	}
	if want := trials >> sieveChecks; others > want*3/2 {
		t.Errorf("%d of %d random changes passed, want about %d", others, trials, want)
	}
}
