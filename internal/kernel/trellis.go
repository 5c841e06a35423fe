package kernel

import "math/bits"

// Metrics is the 64 states of the K=7 trellis at one time.
//
// The states are kept in place: input t is bit t%6 of a state's index. The top
// 13 bits of a value are the cost of the state's survivor, plus an offset that
// all states share. A coded bit costs its soft value if it is 0 and minus that
// if it is 1. The low 3 bits are the three inputs of the survivor that left the
// encoder last, the oldest lowest. They ride through the minimum that selects a
// survivor, so no step has to compare, pack or store decisions.
type Metrics [64]uint16

// metricBias is the value to which state 0 is returned every six steps. A step
// moves a value by at most 2·127·8. No state is more than 11 such moves from
// the best, so values stay between 20 moves below the bias and 12 above.
const metricBias = 0xa000

// CodedPair returns the encoder's outputs, A in bit 0 and B in bit 1, when bit d
// of history is the input d steps ago (17.3.5.5).
func CodedPair(history uint) uint8 {
	return uint8(bits.OnesCount(history&0b1101101)&1 | bits.OnesCount(history&0b1001111)&1<<1)
}

// stayPair[j][s] is the output on the branch that keeps index s at step j of
// six. The other branch into s has the opposite output.
var stayPair = func() (pairs [6][64]uint8) {
	for j := range pairs {
		for s := range uint(64) {
			twice := uint16(s<<6 | s)
			pairs[j][s] = CodedPair(uint(bits.Reverse16(twice >> j << 9)))
		}
	}
	return pairs
}()

// TrellisRows returns the number of rows that Trellis fills for n soft values.
func TrellisRows(n int) int { return 2 * max((n+11)/12, 1) }

// Trellis runs the Viterbi algorithm forwards from state 0 over soft values
// A0 B0 A1 B1 ..., padded with erasures. Row k becomes the metrics after 3k+3
// steps, except that row 0 holds nothing of use. -128 counts as -127.
func Trellis(rows []Metrics, soft []Soft) {
	rows = rows[:TrellisRows(len(soft))]
	var padded [12]Soft
	soft = soft[copy(padded[:], soft):]
	rows[0][0] = metricBias
	openTrellis(&rows[1], &padded)
	whole := len(soft) / 12
	if whole > 0 {
		trellis(rows, soft[:12*whole])
	}
	if rest := soft[12*whole:]; len(rest) > 0 {
		clear(padded[copy(padded[:], rest):])
		trellis(rows[2*whole:], padded[:])
	}
}

// openTrellis takes the first six steps, in which no paths meet.
func openTrellis(row *Metrics, soft *[12]Soft) {
	row[0] = metricBias
	for j := range 6 {
		a, b := branchCosts(soft, j)
		cost := [4]uint16{uint16(a + b), uint16(b - a), uint16(a - b), uint16(-a - b)}
		for s, pair := range stayPair[j][:1<<j] {
			m, c := row[s], cost[pair&3]
			row[s], row[(s|1<<j)&63] = m+c, m-c
		}
	}
}

// branchCosts returns the costs of A=0 and of B=0 at step j.
func branchCosts(soft *[12]Soft, j int) (a, b uint64) {
	return uint64(max(int64(soft[2*j]), -127) << 3), uint64(max(int64(soft[2*j+1]), -127) << 3)
}

// The portable path holds four metrics in a uint64.
const (
	eachLane = 0x0001_0001_0001_0001
	laneTops = 0x8000 * eachLane
	laneTags = 7 * eachLane
)

// staySigns[j] is, for A and for B, the sum over the first four states of ±1 in
// the state's lane, for an output of 0 or 1 at step j.
var staySigns = func() (signs [6][2]uint64) {
	for j := range signs {
		for s, pair := range stayPair[j][:4] {
			signs[j][0] += (1 - 2*uint64(pair&1)) << (16 * s)
			signs[j][1] += (1 - 2*uint64(pair>>1)) << (16 * s)
		}
	}
	return signs
}()

// lesser returns the minimum of each lane. Lanes differ by less than 0x8000.
func lesser(x, y uint64) uint64 {
	d := x - y + laneTops
	over := d & laneTops
	return x - d&(over-over>>15)
}

// trellisGo continues from rows 0 and 1, writing two rows for each 12 values.
func trellisGo(rows []Metrics, soft []Soft) {
	var m [16]uint64
	for i := range m {
		r := rows[1][4*i:][:4]
		m[i] = uint64(r[0]) | uint64(r[1])<<16 | uint64(r[2])<<32 | uint64(r[3])<<48
	}
	for ; len(soft) >= 12; soft, rows = soft[12:], rows[2:] {
		var costs [6][4]uint64
		for j := range costs {
			a, b := branchCosts((*[12]Soft)(soft), j)
			a, b = a*staySigns[j][0], b*staySigns[j][1]
			costs[j] = [4]uint64{a + b, b - a, a - b, -a - b}
		}
		shift := (metricBias - uint64(rows[0][0]&^7)) * eachLane
		lowSteps(&m, &costs, shift)
		storeMetrics(&rows[2], &m)
		highSteps(&m, &costs)
		storeMetrics(&rows[3], &m)
	}
}

// lowSteps takes the steps that replace bits 0 to 2 of the index.
func lowSteps(m *[16]uint64, costs *[6][4]uint64, shift uint64) {
	const even = 0x0000_ffff_0000_ffff
	shift += 0x0003_0002_0001_0000
	within := func(x uint64, s int) uint64 {
		c := costs[0][stayPair[0][s]&3]
		x = lesser(x+c, (x&even<<16|x>>16&even)-c)
		c = costs[1][stayPair[1][s]&3]
		return lesser(x+c, bits.RotateLeft64(x, 32)-c)
	}
	for i := 0; i < 15; i += 2 {
		x := within(m[i]&^laneTags+shift, 4*i)
		y := within(m[i+1]&^laneTags+shift+4*eachLane, 4*i+4)
		m[i], m[i+1] = butterflyLanes(x, y, costs[2][stayPair[2][4*i]&3])
	}
}

// highSteps takes the steps that replace bits 3 to 5 of the index.
func highSteps(m *[16]uint64, costs *[6][4]uint64) {
	for i := range 2 {
		cost := func(j, k int) uint64 { return costs[j][stayPair[j][4*i+8*k]&3] }
		tagged := func(k int) uint64 { return m[i+2*k]&^laneTags | uint64(k)*eachLane }
		for k := 0; k < 5; k += 4 {
			x0, x1 := butterflyLanes(tagged(k), tagged(k+1), cost(3, k))
			x2, x3 := butterflyLanes(tagged(k+2), tagged(k+3), cost(3, k+2))
			m[i+2*k], m[i+2*k+4] = butterflyLanes(x0, x2, cost(4, k))
			m[i+2*k+2], m[i+2*k+6] = butterflyLanes(x1, x3, cost(4, k+1))
		}
	}
	for i := range 8 {
		m[i], m[i+8] = butterflyLanes(m[i], m[i+8], costs[5][stayPair[5][4*i]&3])
	}
}

func butterflyLanes(x, y, cost uint64) (uint64, uint64) {
	return lesser(x+cost, y-cost), lesser(y+cost, x-cost)
}

func storeMetrics(row *Metrics, m *[16]uint64) {
	for i, x := range m {
		r := row[4*i:][:4]
		r[0], r[1], r[2], r[3] = uint16(x), uint16(x>>16), uint16(x>>32), uint16(x>>48)
	}
}
