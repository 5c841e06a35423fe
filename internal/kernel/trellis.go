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

// lanes returns the metrics of states s to s+3.
func (m *Metrics) lanes(s int) uint64 {
	r := (*[4]uint16)(m[s&60:])
	return uint64(r[0]) | uint64(r[1])<<16 | uint64(r[2])<<32 | uint64(r[3])<<48
}

func (m *Metrics) setLanes(s int, x uint64) {
	r := (*[4]uint16)(m[s&60:])
	r[0], r[1], r[2], r[3] = uint16(x), uint16(x>>16), uint16(x>>32), uint16(x>>48)
}

// laneCost is the cost of four branches, and twice that plus 0x8000.
type laneCost struct{ cost, twice uint64 }

func newLaneCost(cost uint64) laneCost { return laneCost{cost, 2*cost + laneTops} }

// excess returns how far each lane is above 0x8000, or 0.
func excess(x uint64) uint64 {
	over := x & laneTops
	return x & (over - over>>15)
}

// selectLanes returns the lesser of x+cost and y-cost in each lane. They differ
// by less than 0x8000.
func selectLanes(x, y uint64, c *laneCost) uint64 {
	return x + c.cost - excess(x-y+c.twice)
}

// butterflyLanes is selectLanes both ways round.
func butterflyLanes(x, y uint64, c *laneCost) (uint64, uint64) {
	d := x - y
	return x + c.cost - excess(c.twice+d), y + c.cost - excess(c.twice-d)
}

// trellisGo continues from rows 0 and 1, writing two rows for each 12 values.
func trellisGo(rows []Metrics, soft []Soft) {
	// costs[j][p] is for four states whose first has stayPair p at step j.
	var costs [6][4]laneCost
	for ; len(soft) >= 12; soft, rows = soft[12:], rows[2:] {
		for j := range costs {
			a, b := branchCosts((*[12]Soft)(soft), j)
			a, b = a*staySigns[j][0], b*staySigns[j][1]
			c := &costs[j]
			c[0], c[1], c[2], c[3] = newLaneCost(a+b), newLaneCost(b-a), newLaneCost(a-b), newLaneCost(-a-b)
		}
		shift := (metricBias - uint64(rows[0][0]&^7)) * eachLane
		lowSteps(&rows[2], &rows[1], &costs, shift+0x0003_0002_0001_0000, shift+0x0007_0006_0005_0004)
		highSteps(&rows[3], &rows[2], &costs)
	}
}

// lowSteps takes the steps that replace bits 0 to 2 of the index.
func lowSteps(dst, src *Metrics, costs *[6][4]laneCost, tagsLow, tagsHigh uint64) {
	const even = 0x0000_ffff_0000_ffff
	for s := 0; s < 64; s += 8 {
		x, y := src.lanes(s)&^laneTags+tagsLow, src.lanes(s+4)&^laneTags+tagsHigh
		// Bit 2 of the index inverts neither output at step 0.
		c := &costs[0][stayPair[0][s]&3]
		dst.setLanes(s, selectLanes(x, x&even<<16|x>>16&even, c))
		dst.setLanes(s+4, selectLanes(y, y&even<<16|y>>16&even, c))
	}
	for s := 0; s < 64; s += 8 {
		x, y := dst.lanes(s), dst.lanes(s+4)
		x = selectLanes(x, bits.RotateLeft64(x, 32), &costs[1][stayPair[1][s]&3])
		y = selectLanes(y, bits.RotateLeft64(y, 32), &costs[1][stayPair[1][s+4]&3])
		x, y = butterflyLanes(x, y, &costs[2][stayPair[2][s]&3])
		dst.setLanes(s, x)
		dst.setLanes(s+4, y)
	}
}

// highSteps takes the steps that replace bits 3 to 5 of the index.
func highSteps(dst, src *Metrics, costs *[6][4]laneCost) {
	for i := range 8 {
		s := (i&1<<2 | i&6<<3) & 0b110100
		tag := uint64(s>>3) * eachLane
		x, y := butterflyLanes(src.lanes(s)&^laneTags|tag, src.lanes(s+8)&^laneTags|tag|eachLane, &costs[3][stayPair[3][s]&3])
		dst.setLanes(s, x)
		dst.setLanes(s+8, y)
	}
	for s := 0; s < 16; s += 4 {
		x0, x1 := butterflyLanes(dst.lanes(s), dst.lanes(s+16), &costs[4][stayPair[4][s]&3])
		x2, x3 := butterflyLanes(dst.lanes(s+32), dst.lanes(s+48), &costs[4][stayPair[4][s+32]&3])
		x0, x2 = butterflyLanes(x0, x2, &costs[5][stayPair[5][s]&3])
		dst.setLanes(s, x0)
		dst.setLanes(s+32, x2)
		x1, x3 = butterflyLanes(x1, x3, &costs[5][stayPair[5][s+16]&3])
		dst.setLanes(s+16, x1)
		dst.setLanes(s+48, x3)
	}
}
