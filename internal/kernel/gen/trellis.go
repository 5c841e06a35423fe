package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["trellis"] = []routine{
		{name: "trellis", params: "rows []Metrics, soft []Soft", emit: emitTrellis, neon: true},
	}
}

// metricBias is kernel.metricBias.
const metricBias = 0xa000

// stayPair returns the output, A in bit 0 and B in bit 1, on the branch that
// keeps index s at step j of six. See kernel.Metrics.
func stayPair(j, s int) int {
	pair := 0
	for delay, taps := range []int{1: 2, 2: 3, 3: 3, 5: 1} {
		pair ^= s >> ((j + 6 - delay) % 6) & 1 * taps
	}
	return pair
}

// tabulate returns f(0) to f(n-1).
func tabulate[T int8 | uint8 | int16](n int, f func(i int) int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(f(i))
	}
	return values
}

// acs emits add-compare-select steps on 64 metrics held in registers.
type acs struct {
	*vector
	lanes   int
	metrics []reg.VecVirtual
	// home is the registers that hold the metrics between rounds of six steps.
	home []reg.VecVirtual
}

func (t acs) words(f func(lane int) int) operand.Mem {
	return table(t.vector, tabulate[int16](t.lanes, f))
}

func emitTrellis(v *vector) {
	t := acs{vector: v, lanes: v.bytes / 2}
	rows, soft, left := v.slice("rows"), v.slice("soft"), v.length("soft")
	for i := range 64 / t.lanes {
		t.metrics = append(t.metrics, v.load(rows.Offset(128+i*v.bytes)))
	}
	t.home = slices.Clone(t.metrics)
	costBits := v.load(t.words(func(int) int { return ^7 }))
	eights := v.load(table(v, slices.Repeat([]uint8{8}, v.bytes)))

	v.Label("six")
	for half := range 2 {
		var shift reg.VecVirtual
		if half == 0 {
			shift = v.reg()
			v.VPBROADCASTW(rows, shift)
			v.VANDPS(costBits, shift, shift)
			v.VPSUBW(t.words(func(lane int) int { return metricBias + lane&7 }), shift, shift)
		}
		for i, m := range t.metrics {
			v.VANDPS(costBits, m, m)
			if half == 0 {
				v.VPSUBW(shift, m, m)
			} else {
				v.VORPS(t.words(func(lane int) int { return (i*t.lanes + lane) >> 3 }), m, m)
			}
		}
		values := t.bothSigns(soft.Offset(4 * half))
		for j := 3 * half; j < 3*half+3; j++ {
			pick := tabulate[uint8](v.bytes, func(i int) int {
				return 2*j - 4*half + i&1 + stayPair(j, i/2)>>(i&1)&1*8
			})
			t.step(j, v.apply(v.VPMADDUBSW, eights, v.apply(v.VPSHUFB, values, table(v, pick))))
		}
		for i, m := range t.metrics {
			v.VMOVUPS(m, rows.Offset(256+128*half+i*v.bytes))
		}
	}
	v.ADDQ(operand.U32(256), rows.Base)
	v.ADDQ(operand.U8(12), soft.Base)
	v.SUBQ(operand.U8(12), left)
	v.JG(operand.LabelRef("six"))
}

// bothSigns loads eight soft values, followed by their negatives, into each 16
// bytes of a register.
func (t acs) bothSigns(soft operand.Mem) reg.VecVirtual {
	x := t.reg()
	t.VPBROADCASTQ(soft, x)
	t.VPMAXSB(table(t.vector, slices.Repeat([]int8{-127}, t.bytes)), x, x)
	if t.wide() {
		return t.apply(t.VPUNPCKLQDQ, x, t.apply(t.VPSUBB, t.zero(), x))
	}
	t.VPSIGNB(table(t.vector, tabulate[int8](t.bytes, func(i int) int { return 1 - i&8/4 })), x, x)
	return x
}

// across returns x with each lane exchanged for the one whose index differs in
// the given bit.
func (t acs) across(x reg.VecVirtual, bit int) reg.VecVirtual {
	r := t.reg()
	switch {
	case bit == 0:
		t.VPSHUFB(table(t.vector, tabulate[uint8](t.bytes, func(i int) int { return i&15 ^ 2 })), x, r)
	case bit <= 2:
		t.VPSHUFD([]operand.U8{0xb1, 0x4e}[bit-1], x, r)
	case t.wide():
		t.VSHUFI64X2([]operand.U8{0xb1, 0x4e}[bit-3], x, x, r)
	default:
		t.VPERM2I128(operand.U8(1), x, x, r)
	}
	return r
}

// step takes step j of six, given the cost of the branches that keep the
// indices of the first register.
func (t acs) step(j int, cost reg.VecVirtual) {
	// The other registers need that cost with A, B or both inverted. Inverting
	// both negates it, and bits j+1 and j-1 of the index invert one each.
	costs := [4]reg.VecVirtual{cost}
	old := slices.Clone(t.metrics)
	for i, stay := range old {
		pair := stayPair(j, i*t.lanes)
		if costs[pair] == nil && costs[3-pair] == nil {
			bit := min((j+1)%6, (j+5)%6)
			costs[stayPair(j, 1<<bit)] = t.across(cost, bit)
		}
		var other reg.VecVirtual
		if 1<<j < t.lanes {
			other = t.across(stay, j)
		} else {
			other = old[i^(1<<j/t.lanes)]
		}
		plus, minus := t.VPADDW, t.VPSUBW
		if costs[pair] == nil {
			plus, minus, pair = minus, plus, 3-pair
		}
		x, y := t.apply(plus, stay, costs[pair]), t.apply(minus, other, costs[pair])
		t.metrics[i] = t.reg()
		if j == 5 {
			t.metrics[i] = t.home[i]
		}
		t.VPMINUW(x, y, t.metrics[i])
	}
}
