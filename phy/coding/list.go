package coding

import (
	"encoding/binary"
	"math/bits"

	"github.com/dot11a/dot11a/internal/kernel"
)

// A detour makes a path from a likelier one, its parent. Read from the end of
// the block, it follows the parent to a node, enters that by another branch,
// and follows the survivors from there. Every path is one chain of detours from
// the best, at ever earlier nodes, and costs the sum of their extra costs.
type detour struct {
	// place is 64 times the node, plus the two triples from which the branch
	// starts. With more than four fields a detour would not stay in registers.
	place  int
	cost   int32
	parent int32 // where the parent's flips start in pathList.flips
	next   int32 // the next detour of the same cost, or 0
}

// pathList is the search's queue, which has a bucket for each cost.
type pathList struct {
	detours []detour // the first is unused
	buckets []bucket
	// A path joins the queue if it costs at most limit. That falls as soon as the
	// wanted number of paths are known at or below it.
	limit         int32
	known, wanted int
	// fromBest is the detours from the best path, the cheapest first.
	fromBest []detour
	// flips lists, for each path tried, the bits in which it differs from the
	// best, the last first. An empty flip ends each list.
	flips []Flip
	bits  []byte // the path being tried, with a word to spare
	// triples holds the part of a path that is being followed.
	triples []uint8
	extra   [128]kernel.Ways
	near    [128 + 8]uint8
}

// A Flip inverts bit First+i for each bit i of Mask, which has at most 57.
type Flip struct {
	First int
	Mask  uint64
}

type bucket struct{ first, count int32 }

// MaxPaths is the most codewords that List tries.
const MaxPaths = 1 << 16

// List tries the likeliest terminated codewords in order, the best first, until
// accept returns true. It appends that one to dst, as Decode does, or else the
// best. accept is also given the flips that make its codeword from the best, and
// must not keep or change its arguments.
//
// A codeword costs the sum of the magnitudes of the soft values that it
// contradicts. List tries at most paths of them, and none that costs more than
// within above the best. It panics if paths exceeds MaxPaths.
func (d *Decoder) List(dst []byte, soft []Soft, paths, within int, accept func([]byte, []Flip) bool) ([]byte, bool) {
	if paths > MaxPaths {
		panic("coding: List: more than MaxPaths paths")
	}
	soft = soft[:len(soft)&^1]
	n, l := len(soft)/2, &d.list
	dst, out := extend(dst, (n+7)/8)
	d.viterbi(out, soft, true)
	if paths < 1 || within < 0 {
		return dst, false
	}
	if ok := accept(out, nil); ok || paths == 1 || n <= 6 {
		return dst, ok
	}

	l.reset(paths-1, within)
	l.bits, _ = extend(l.bits[:0], len(out)+8)
	copy(l.bits, out)
	d.branchFromBest(soft)
	for cost, tried := int32(0), 1; tried < paths && int(cost) < len(l.buckets); {
		b := &l.buckets[cost]
		if b.first == 0 {
			cost++
			continue
		}
		p := l.detours[b.first]
		b.first = p.next
		tried++
		flips := d.follow(soft, p)
		l.apply(flips)
		if accept(l.bits[:len(out):len(out)], flips) {
			copy(out, l.bits)
			return dst, true
		}
		l.apply(flips)
	}
	return dst, false
}

func (l *pathList) apply(flips []Flip) {
	for _, f := range flips {
		word := l.bits[f.First>>3:]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)^f.Mask<<(f.First&7))
	}
}

func (l *pathList) reset(wanted, within int) {
	// Enough paths differ from the best in a few neighbouring inputs alone, which
	// bounds the cost of the last one wanted.
	within = min(within, 2*128*(bits.Len(uint(wanted))+6))
	l.buckets, _ = extend(l.buckets[:0], within+1)
	clear(l.buckets)
	l.detours, l.flips = append(l.detours[:0], detour{}), append(l.flips[:0], Flip{})
	l.limit, l.known, l.wanted = int32(within), 0, wanted
}

// push queues a path that costs at most the limit.
func (l *pathList) push(p detour) {
	b := &l.buckets[p.cost]
	p.next, b.first = b.first, int32(len(l.detours))
	b.count++
	l.detours = append(l.detours, p)
	// known counts the paths at or below the limit, tried or not.
	for l.known++; l.known >= l.wanted; l.limit-- {
		l.known -= int(l.buckets[l.limit].count)
	}
}

// branch queues the detours at nodes first to last from the path t, which has
// the given cost and flips.
func (d *Decoder) branch(soft []Soft, t []uint8, first, last int, cost, flips int32) {
	l, n := &d.list, len(soft)/2
	for ; first <= last && cost <= l.limit; first += len(l.extra) {
		nodes := min(last+1-first, len(l.extra))
		kernel.CompareWays(l.extra[:nodes], l.near[:], d.rows, soft, t, first, int(l.limit-cost))
		if first+nodes-1 == (n-1)/3 {
			l.near[nodes-1] &= 1<<tailChoices(n) - 1
		}
		binary.LittleEndian.PutUint64(l.near[nodes:], 0)
		for at := 0; at < nodes; at += 8 {
			for near := binary.LittleEndian.Uint64(l.near[at:]); near != 0; near &= near - 1 {
				bit := bits.TrailingZeros64(near)
				i, way := at+bit>>3, uint8(bit&7)
				// Only a soft value of -128 can make an extra cost negative.
				if c := cost + max(int32(l.extra[i][way]), 0); c <= l.limit {
					l.push(detour{place: (first+i)<<6 | int(t[first+i-1]<<3|way), cost: c, parent: flips})
				}
			}
		}
	}
}

// branchFromBest queues the detours from the best path.
func (d *Decoder) branchFromBest(soft []Soft) {
	l := &d.list
	d.branch(soft, d.triples, 2, (len(soft)/2-1)/3, 0, 0)
	l.triples, _ = extend(l.triples[:0], len(d.triples))
	l.fromBest = l.fromBest[:0]
	for _, b := range l.buckets[:l.limit+1] {
		for i := b.first; i != 0; i = l.detours[i].next {
			l.fromBest = append(l.fromBest, l.detours[i])
		}
	}
}

// follow traces path p until it meets the best again, queues the detours from
// it, and returns the bits in which it differs from the best.
func (d *Decoder) follow(soft []Soft, p detour) []Flip {
	l, best, t := &d.list, d.triples, d.list.triples
	start := int32(len(l.flips))
	k, older, newer := p.place>>6-1, uint8(p.place&7), uint8(p.place>>3&7)
	for i := p.parent; l.flips[i].Mask != 0; i++ {
		// The parent's bits hold from triple k on.
		f := l.flips[i]
		l.addFlip(f.First, f.Mask&(^uint64(0)<<max(3*k-f.First, 0)))
	}
	var mask uint64
	for t[k] = newer; ; k-- {
		t[k-1] = older
		mask = mask<<3 | uint64(older^best[k-1])
		if k < 2 || (older^best[k-1])|(newer^best[k]) == 0 {
			break
		}
		if mask>>54 != 0 {
			l.addFlip(3*(k-1), mask)
			mask = 0
		}
		older, newer = d.survivor(k, older, newer), older
	}
	l.addFlip(3*(k-1), mask)
	l.flips = append(l.flips, Flip{})
	d.branch(soft, t, k+1, p.place>>6-1, p.cost, start)

	// From here on its detours are those of the best path.
	for _, q := range l.fromBest {
		if q.cost += p.cost; q.cost > l.limit {
			break
		}
		if q.place>>6 <= k {
			q.parent = start
			l.push(q)
		}
	}
	return l.flips[start : len(l.flips)-1]
}

func (l *pathList) addFlip(first int, mask uint64) {
	if mask != 0 {
		l.flips = append(l.flips, Flip{first, mask})
	}
}
