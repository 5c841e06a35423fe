package coding

import (
	"encoding/binary"
	"slices"

	"github.com/dot11a/dot11a/internal/kernel"
)

// A Decoder is a maximum-likelihood decoder for the convolutional code of
// 17.3.5.5. The zero value is ready for use. It owns scratch space, 43 bytes
// for each bit of the longest block so far, and serves one goroutine at a time.
type Decoder struct {
	// The trellis is taken three steps at a time. Node k ends after bit 3k+2,
	// rows[k] holds its metrics, and triples[k] is bits 3k to 3k+2 of the best
	// path. A state is thus two triples, and its survivor names the one before.
	rows    []kernel.Metrics
	triples []uint8
	list    pathList
}

// Decode appends to dst the likeliest len(soft)/2 bits, given the soft values
// A0 B0 A1 B1 ..., and pads them with zeros to a whole byte. The encoder starts
// in state 0. If terminated it ends there too: the last six bits are zeros.
func (d *Decoder) Decode(dst []byte, soft []Soft, terminated bool) []byte {
	soft = soft[:len(soft)&^1]
	dst, out := extend(dst, (len(soft)/2+7)/8)
	if !decodeClean(out, soft, terminated) {
		d.viterbi(out, soft, terminated)
	}
	return dst
}

// viterbi runs the trellis and writes the best path to out.
func (d *Decoder) viterbi(out []byte, soft []Soft, terminated bool) {
	n := len(soft) / 2
	d.rows, _ = extend(d.rows[:0], kernel.TrellisRows(len(soft)))
	kernel.Trellis(d.rows, soft)

	// The triples past the end are zeros, up to a whole word for packTriples.
	d.triples, _ = extend(d.triples[:0], len(d.rows)+8)
	last := len(d.rows) - 1
	clear(d.triples[max(last-2, 0):])
	switch {
	case !terminated:
		state := uint8(slices.Index(d.rows[last][:], slices.Min(d.rows[last][:])))
		d.triples[last-1], d.triples[last] = state&7, state>>3
		d.traceBack(last)
	case n > 6:
		last = (n - 1) / 3
		d.triples[last-2] = d.lastTriple(soft)
		d.traceBack(last - 1)
	}
	packTriples(out, d.triples)
	clearPadding(out, n)
}

// clearPadding clears what follows the first n bits in their last byte.
func clearPadding(out []byte, n int) {
	if n%8 != 0 {
		out[n/8] &= 1<<(n%8) - 1
	}
}

// extend lengthens s by n values, which it does not clear, and returns those too.
func extend[T any](s []T, n int) (whole, added []T) {
	whole = slices.Grow(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}

// stateIndex returns the place in row k of the state whose last two triples
// are older and newer.
func stateIndex(k int, older, newer uint8) uint8 {
	if k&1 == 0 {
		return (older<<3 | newer) & 63
	}
	return (newer<<3 | older) & 63
}

// survivor returns the triple that comes before older and newer on the best
// path through them to node k.
func (d *Decoder) survivor(k int, older, newer uint8) uint8 {
	return uint8(d.rows[k][stateIndex(k, older, newer)] & 7)
}

// tailChoices returns how many values the triple before the last state may take
// in a terminated block of n bits: the tail of zeros may begin inside it.
func tailChoices(n int) uint8 { return 2 << ((n - 1) % 3) }

// lastTriple returns the best triple to lead into the tail of a terminated block.
func (d *Decoder) lastTriple(soft []Soft) uint8 {
	n := len(soft) / 2
	if n%3 == 0 {
		return d.survivor(n/3-1, 0, 0)
	}
	var extra [1]kernel.Ways
	var near [1]uint8
	kernel.CompareWays(extra[:], near[:], d.rows, soft, d.triples, (n-1)/3, 0)
	allowed := extra[0][:tailChoices(n)]
	return uint8(slices.Index(allowed, slices.Min(allowed)))
}

// traceBack fills in the triples before those of the state at node k.
//
// One chain of survivors is bound by the latency of its loads. A long block is
// therefore traced in four parts at once, three of them from a guessed state,
// and each guess is then corrected until it meets the true path.
func (d *Decoder) traceBack(k int) {
	const shortest = 32 // nodes in a part
	t := d.triples
	part := (k - 1) / 8 * 2
	if part < shortest {
		part = 0
	}
	for ; k > 4*part+1; k-- {
		t[k-2] = d.survivor(k, t[k-1], t[k])
	}
	if part == 0 {
		return
	}
	traceParts(t[:4*part+2], d.rows[2:], part)
	for k := 3*part + 1; k > 1; k -= part {
		// The guess was state 0.
		for i, changed := k, 2; i > 1 && changed > 0; i-- {
			changed--
			if s := d.survivor(i, t[i-1], t[i]); s != t[i-2] {
				t[i-2], changed = s, 2
			}
		}
	}
}

// traceParts traces four parts of an even number of nodes. Row i gives t[i].
func traceParts(t []uint8, rows []kernel.Metrics, part int) {
	back := func(i int, state uint) uint {
		pair := (*[2]kernel.Metrics)(rows[i:])
		newer := uint(pair[1][state&63] & 7)
		older := uint(pair[0][newer<<3|state&7] & 7)
		binary.LittleEndian.PutUint16(t[i:], uint16(older|newer<<8))
		return newer<<3 | older
	}
	var a, b, c uint
	d := uint(t[4*part+1]<<3 | t[4*part])
	for i := part - 2; i >= 0; i -= 2 {
		a, b, c, d = back(i, a), back(i+part, b), back(i+2*part, c), back(i+3*part, d)
	}
}

// packTriples fills out with the triples, which it reads eight at a time.
func packTriples(out []byte, triples []uint8) {
	for ; len(out) > 0; triples = triples[8:] {
		x := binary.LittleEndian.Uint64(triples)
		x = (x | x>>5) & 0x003f_003f_003f_003f
		x = (x | x>>10) & 0x0000_0fff_0000_0fff
		out = put24(out, uint32(x|x>>20))
	}
}

// put24 writes three bytes, or as many as fit, and returns the rest of out.
func put24(out []byte, x uint32) []byte {
	if len(out) > 3 {
		binary.LittleEndian.PutUint32(out, x)
		return out[3:]
	}
	for i := range out {
		out[i] = byte(x >> (8 * i))
	}
	return nil
}
