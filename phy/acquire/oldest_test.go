package acquire_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/acquire"
)

// A frame that has lost its short training field, or lies under a tone, may
// be found by a late window. A caller that keeps only the samples from Oldest
// on must still hold its start.
func TestNoPreambleStartsBeforeOldest(t *testing.T) {
	const start = 800
	r := rand.New(rand.NewPCG(1, 2))
	frame, err := phy.Encode(make([]complex64, start), phy.Packet{Rate: phy.Rate6, PSDU: make([]byte, 30), ScramblerSeed: 3})
	if err != nil {
		t.Fatal(err)
	}
	var d acquire.Detector
	for trial := range 1500 {
		x := slices.Clone(frame)
		clear(x[start:][:r.IntN(200)])
		tone, from := complex(float32(r.Float64()/3), 0), start+r.IntN(400)
		deviation := math.Pow(10, -1.5*r.Float64()) / 4
		for i := range x {
			x[i] += complex64(complex(deviation*r.NormFloat64(), deviation*r.NormFloat64()))
			if i > from {
				x[i] += tone * [...]complex64{1, 1i, -1, -1i}[i%4]
			}
		}
		d.Reset()
		for end := start; end < len(x); end += 16 {
			oldest := d.Oldest()
			if p, found := d.Next(acquire.Stream{Samples: x[:end]}); found && p.Start < oldest {
				t.Fatalf("trial %d: a preamble starts at %d, and the samples before %d were given up", trial, p.Start, oldest)
			}
		}
	}
}
