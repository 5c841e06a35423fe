package coding

import (
	"math/bits"
	"slices"
)

// A detour makes a path from a likelier one, its parent. Read from the end of
// the block, it follows the parent to a node, enters that by another branch,
// and follows the survivors from there. Every path is one chain of detours from
// the best, at ever earlier nodes, and costs the sum of their extra costs.
type detour struct {
	node, cost           int32
	oldest, older, newer uint8 // the triples of the branch
	parent               int32 // where the parent's flips start in pathList.flips
	next                 int32 // the next detour of the same cost, or 0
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
	// best, the last first. A -1 ends each list.
	flips []int32
}

type bucket struct{ first, count int32 }

// MaxPaths is the most codewords that List tries.
const MaxPaths = 1 << 16

// List tries the likeliest terminated codewords in order, the best first, until
// accept returns true. It appends that one to dst, as Decode does, or else the
// best. accept must not keep or change its argument.
//
// A codeword costs the sum of the magnitudes of the soft values that it
// contradicts. List tries at most paths of them, and none that costs more than
// within above the best. It panics if paths exceeds MaxPaths.
func (d *Decoder) List(dst []byte, soft []Soft, paths, within int, accept func(bits []byte) bool) ([]byte, bool) {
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
	if ok := accept(out); ok || paths == 1 || n <= 6 {
		return dst, ok
	}

	l.reset(paths-1, within)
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
		flip(out, flips)
		if accept(out) {
			return dst, true
		}
		flip(out, flips)
	}
	return dst, false
}

func flip(out []byte, places []int32) {
	for _, t := range places {
		out[t>>3] ^= 1 << (t & 7)
	}
}

func (l *pathList) reset(wanted, within int) {
	// Enough paths differ from the best in a few neighbouring inputs alone, which
	// bounds the cost of the last one wanted.
	within = min(within, 2*128*(bits.Len(uint(wanted))+6))
	l.buckets = append(l.buckets[:0], make([]bucket, within+1)...)
	l.detours, l.flips = append(l.detours[:0], detour{}), append(l.flips[:0], -1)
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

// branch queues the other ways into the state that path p has at a node, among
// the first choices triples.
func (d *Decoder) branch(soft []Soft, p detour, choices uint8) {
	var extra [8]int32
	d.extraCosts(&extra, soft, int(p.node), p.oldest, p.older, p.newer)
	l := &d.list
	if p.cost+min(min(extra[1], extra[2], extra[3]), min(extra[4], extra[5], extra[6], extra[7])) > l.limit {
		return
	}
	for e := uint8(1); e < choices; e++ {
		// Only a soft value of -128 can make an extra cost negative.
		if cost := p.cost + max(extra[e&7], 0); cost <= l.limit {
			q := p
			q.cost, q.oldest = cost, p.oldest^e
			l.push(q)
		}
	}
}

// branchFromBest queues the detours from the best path.
func (d *Decoder) branchFromBest(soft []Soft) {
	l, t, n := &d.list, d.triples, len(soft)/2
	for k, choices := (n-1)/3, tailChoices(n); k > 1; k, choices = k-1, 8 {
		d.branch(soft, detour{node: int32(k), oldest: t[k-2], older: t[k-1], newer: t[k]}, choices)
	}
	l.fromBest = l.fromBest[:0]
	for _, b := range l.buckets[:l.limit+1] {
		for i := b.first; i != 0; i = l.detours[i].next {
			l.fromBest = append(l.fromBest, l.detours[i])
		}
	}
}

// follow traces path p until it meets the best again, queues the detours from
// it, and returns the bits in which it differs from the best.
func (d *Decoder) follow(soft []Soft, p detour) []int32 {
	l, best := &d.list, d.triples
	start := len(l.flips)
	for i := p.parent; l.flips[i] >= 3*(p.node-1); i++ {
		l.flips = append(l.flips, l.flips[i])
	}
	for p.parent = int32(start); ; {
		differs := p.oldest ^ best[p.node-2]
		l.addFlips(3*(p.node-2), differs)
		p.node, p.older, p.newer = p.node-1, p.oldest, p.older
		if p.node < 2 || differs == 0 && p.newer == best[p.node] {
			break
		}
		p.oldest = d.survivor(int(p.node), p.older, p.newer)
		d.branch(soft, p, 8)
	}
	l.flips = append(l.flips, -1)

	// From here on its detours are those of the best path.
	for _, q := range l.fromBest {
		if q.cost += p.cost; q.cost > l.limit {
			break
		}
		if q.node <= p.node {
			q.parent = p.parent
			l.push(q)
		}
	}
	return l.flips[start : len(l.flips)-1]
}

// addFlips lists the set bits of a triple that starts at bit first.
func (l *pathList) addFlips(first int32, triple uint8) {
	n := len(l.flips)
	flips := slices.Grow(l.flips, 3)[:n+3]
	for i := int32(2); i >= 0; i-- {
		flips[n] = first + i
		n += int(triple >> i & 1)
	}
	l.flips = flips[:n]
}
