package kernel

import (
	"encoding/binary"
	"sync"
)

// Ways is a cost for each of the eight ways into a state over three steps, by
// the inputs that leave the encoder in those steps, the oldest lowest.
type Ways [8]int16

// wayBits holds the coded bits of each way into a state, as 0 or 16, by the
// state's six inputs, the step, and the way and output.
type wayBits = [64][4][16]uint8

var codedWays = sync.OnceValue(func() *wayBits {
	table := new(wayBits)
	for inputs := range 512 {
		var history uint
		for t := range 9 {
			if history = history<<1 | uint(inputs>>t&1); t >= 6 {
				pair, to := CodedPair(history), table[inputs>>3][t-6][inputs&7*2:]
				to[0], to[1] = pair&1*16, pair&2*8
			}
		}
	}
	return table
})

// CompareWays looks at the other ways into the states of a path through the
// rows that Trellis made from soft. triples[k] is inputs 3k to 3k+2 of the path.
//
// extra[i] becomes how much more each way into the state at row first+i costs
// than the path's own, counted in magnitudes of contradicted soft values. near[i]
// gets a bit for each other way that costs at most limit more. first is at
// least 2.
func CompareWays(extra []Ways, near []uint8, rows []Metrics, soft []Soft, triples []uint8, first, limit int) {
	n := len(extra)
	near, rows, soft, triples = near[:n], rows[first-1:][:n], soft[6*first:], triples[first-2:][:n+2]
	limit = min(limit, 1<<14)
	whole := min(n, len(soft)/6)
	if whole > 0 {
		compareWays(extra[:whole], near, rows, soft, triples, codedWays(), ^first&1, limit)
	}
	if whole < n {
		var padded [6]Soft
		copy(padded[:], soft[6*whole:])
		compareWays(extra[whole:whole+1], near[whole:], rows[whole:], padded[:], triples[whole:], codedWays(), ^(first+whole)&1, limit)
	}
}

// compareWaysGo takes each way from rows[i], in which the eight are adjacent if
// i+adjacent is odd.
func compareWaysGo(extra []Ways, near []uint8, rows []Metrics, soft []Soft, triples []uint8, coded *wayBits, adjacent, limit int) {
	for i := range extra {
		own, older, newer := triples[i]&7, triples[i+1]&7, triples[i+2]&7
		at, step := older, uint8(8)
		if (i+adjacent)&1 == 1 {
			at, step = 8*older, 1
		}
		row, v, c := &rows[i], (*[6]Soft)(soft[6*i:]), &coded[newer<<3|older]
		// Four ways at a time, one in each 16 bits.
		var ones [2]uint64
		for half := range ones {
			for j := range 3 {
				const low = 0xff * eachLane
				pairs := binary.LittleEndian.Uint64(c[j][8*half:])
				ones[half] += pairs&low*uint64(v[2*j]) + pairs>>8&low*uint64(v[2*j+1])
			}
			ones[half] += laneTops
		}
		cost := func(way uint8) uint16 { return row[(at+way*step)&63] - uint16(ones[way>>2&1]>>(way&3*16)) }
		base, mask := cost(own)-7, 0 // the 7 drowns the difference of the metrics' low bits
		for way := range uint8(8) {
			more := int16(cost(way)-base) >> 4
			extra[i][way] = more
			mask |= (int(more) - limit - 1) >> 16 & (1 << way)
		}
		near[i] = uint8(mask) &^ (1 << own)
	}
}
