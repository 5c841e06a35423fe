package transmit

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/phy"
)

// Script is the frames of one round of a transmission.
type Script struct {
	Frames int
	Length func(i int) int
	PSDU   func(round, i int) []byte
}

// randomFrames returns frames whose contents follow from the seed and their number.
// Those long enough are data frames, and those over 4 bytes have an FCS.
func randomFrames(frames, length int, seed uint64) Script {
	fill := func(i, n int) []byte {
		source := rand.NewPCG(seed, uint64(i)*0x9e3779b97f4a7c15)
		b := make([]byte, n+8)
		for k := 0; k < n; k += 8 {
			binary.LittleEndian.PutUint64(b[k:], source.Uint64())
		}
		return b[:n]
	}
	return Script{frames, func(int) int { return length }, func(_, i int) []byte {
		switch {
		case length >= mac.DataOverhead:
			return mac.DataFrame(i, fill(i, length-mac.DataOverhead))
		case length > 4:
			return phy.AppendFCS(fill(i, length-4))
		}
		return fill(i, length)
	}}
}

func listed(psdus [][]byte) Script {
	return Script{len(psdus), func(i int) int { return len(psdus[i]) }, func(_, i int) []byte { return psdus[i] }}
}

func beacons(b mac.Beacon) Script {
	length := len(b.Frame(0))
	return Script{1, func(int) int { return length }, func(round, _ int) []byte { return b.Frame(round) }}
}
