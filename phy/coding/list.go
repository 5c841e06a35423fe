package coding

import (
	"slices"
)

// A path follows its parent backwards from the end of the trellis, takes the
// losing branch into a state at one step, and follows the survivors from there.
type path struct {
	cost, parent, step int32
	state              uint8
}

type pathList struct {
	waiting, tried []path
	bits           []byte
}

// List tries the likeliest terminated codewords, at most paths of them and the
// best first, until accept returns true. It appends that one to dst as Decode
// does, or the best if none was accepted. accept must not keep or change bits.
func (d *Decoder) List(dst []byte, soft []Soft, paths int, accept func(bits []byte) bool) ([]byte, bool) {
	start, n, l := len(dst), len(soft)/2, &d.list
	dst = d.Decode(dst, soft, true)
	l.waiting, l.tried = append(l.waiting[:0], path{parent: -1, step: int32(n)}), l.tried[:0]
	for len(l.tried) < paths && len(l.waiting) > 0 {
		p, id := l.waiting[0], int32(len(l.tried))
		l.waiting, l.tried = slices.Delete(l.waiting, 0, 1), append(l.tried, p)
		l.bits = append(l.bits[:0], make([]byte, (n+7)/8)...)
		var turns []int32
		for q := p; q.parent >= 0; q = l.tried[q.parent] {
			turns = append(turns, q.step)
		}
		state := 0
		for t := int32(n) - 1; t >= 0; t-- {
			l.bits[t/8] |= byte(state&1) << (t % 8)
			m := int32(d.margins[t][state])
			if cost := p.cost + max(m, -m); t < p.step && t >= 6 && (len(l.waiting) < paths || cost < l.waiting[paths-1].cost) {
				i, _ := slices.BinarySearchFunc(l.waiting, cost, func(p path, c int32) int { return int(p.cost - c) })
				l.waiting = slices.Insert(l.waiting, i, path{cost, id, t, uint8(state)})
			}
			state = state>>1 | int(uint32(m)>>31)<<5
			if k := len(turns) - 1; k >= 0 && turns[k] == t {
				state, turns = state^32, turns[:k]
			}
		}
		if accept(l.bits) {
			copy(dst[start:], l.bits)
			return dst, true
		}
	}
	return dst, false
}
