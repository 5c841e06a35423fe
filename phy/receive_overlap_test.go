package phy_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

// scene makes a stream that holds a wanted frame. It is given that frame and
// another, each through a channel of its own.
type scene func(r *rand.Rand, wanted, other []complex64) []complex64

func TestSpoiltPreamblesAndCollisions(t *testing.T) {
	cases := []struct {
		name  string
		rate  phy.Rate
		model string
		scene scene
	}{
		{"10 dB stronger, inside a weaker frame", phy.Rate18, "", func(r *rand.Rand, wanted, other []complex64) []complex64 {
			return mix(mix(nil, 100, other, -10), 100+r.IntN(len(other)), wanted, 0)
		}},
		{"10 dB stronger, inside a weaker preamble", phy.Rate18, "", func(r *rand.Rand, wanted, other []complex64) []complex64 {
			return mix(mix(nil, 100, other, -10), 100+20+r.IntN(400), wanted, 0)
		}},
		{"right after a stronger frame", phy.Rate24, "exp-50", func(r *rand.Rand, wanted, other []complex64) []complex64 {
			return mix(mix(nil, 0, other, 30*r.Float64()), len(other)+r.IntN(100), wanted, 0)
		}},
		{"half its short training under a stronger frame", phy.Rate24, "exp-50", func(r *rand.Rand, wanted, other []complex64) []complex64 {
			return mix(mix(nil, 0, other, 15*r.Float64()), len(other)-r.IntN(80), wanted, 0)
		}},
		{"its first microsecond is loud noise", phy.Rate54, "", func(r *rand.Rand, wanted, other []complex64) []complex64 {
			return mix(mix(nil, 200, wanted, 0), 200, other[1000:1020], 25*r.Float64())
		}},
		{"its first 4 microseconds are missing", phy.Rate54, "", func(r *rand.Rand, wanted, _ []complex64) []complex64 {
			return mix(nil, r.IntN(2)*r.IntN(300), wanted[r.IntN(80):], 0)
		}},
		{"the gain settles during the short training", phy.Rate54, "", func(r *rand.Rand, wanted, _ []complex64) []complex64 {
			return mix(mix(nil, 200, wanted, 0), 200, wanted[:r.IntN(100)], 20*r.Float64())
		}},
	}
	for _, c := range cases {
		r, trials, lost := seeded(10), scaled(300), 0
		path := air{model: c.model, snrDB: math.Inf(1), frontEnd: crystal20}.simulator(t)
		noise := air{snrDB: 32}.simulator(t)
		for i := range uint64(trials) {
			p := randomPacket(r, c.rate, 200)
			wanted := path.Burst(nil, waveform(t, p), 2*i)
			other := path.Burst(nil, waveform(t, randomPacket(r, phy.Rates()[r.IntN(4)], 300)), 2*i+1)
			if !received(phy.Decode(noise.Burst(nil, c.scene(r, wanted, other), i)), p) {
				lost++
			}
		}
		t.Logf("%s: %d of %d lost", c.name, lost, trials)
		if lost > trials/50 {
			t.Errorf("%s: %d of %d frames lost", c.name, lost, trials)
		}
	}
}
