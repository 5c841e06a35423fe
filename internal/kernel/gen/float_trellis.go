package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["floatacs"] = []routine{
		{name: "advanceFloat", params: "decisions []uint64, soft []float32, t *FloatTrellis", emit: floatAdvance},
	}
}

// floatAdvance keeps the metrics in registers. Each step gives the even and the
// odd states apart, and interleaves them again.
func floatAdvance(v *vector) {
	decisions, soft, t := v.slice("decisions"), v.slice("soft"), v.pointer("t")
	metrics := make([]reg.VecVirtual, 64/v.floats())
	for i := range metrics {
		metrics[i] = v.load(t.Offset(i * v.bytes))
	}
	half := len(metrics) / 2
	airLoop(v, v.length("decisions"), 1, func() {
		var next []reg.VecVirtual
		for i := range half {
			m := v.mul(v.broadcast(soft), t.Offset(256+i*v.bytes))
			v.VFMADD231PS(t.Offset(384+i*v.bytes), v.broadcast(soft.Offset(4)), m)
			low, high, at := metrics[i], metrics[half+i], decisions.Offset(i*v.floats()/8)
			even := floatSelect(v, v.add(low, m), v.sub(high, m), at)
			odd := floatSelect(v, v.sub(low, m), v.add(high, m), at.Offset(4))
			next = append(next, floatInterleave(v, even, odd)...)
		}
		for i, m := range next {
			v.VMOVAPS(m, metrics[i])
		}
	}, decisions, soft)
	for i, m := range metrics {
		v.VMOVUPS(m, t.Offset(i*v.bytes))
	}
}

// floatSelect returns the larger of a and b, and stores a bit for each lane in
// which that is b.
func floatSelect(v *vector, a, b reg.VecVirtual, to operand.Mem) reg.VecVirtual {
	const less = operand.U8(1)
	best := v.apply(v.VMAXPS, a, b)
	if v.wide() {
		mask := v.K()
		v.VCMPPS(less, b, a, mask)
		v.KMOVW(mask, to)
		return best
	}
	mask := v.GP32()
	v.VCMPPS(less, b, a, a)
	v.VMOVMSKPS(a, mask)
	v.MOVB(mask.As8(), to)
	return best
}

func floatInterleave(v *vector, even, odd reg.VecVirtual) []reg.VecVirtual {
	if !v.wide() {
		low, high, first, second := v.apply(v.VUNPCKLPS, even, odd), v.apply(v.VUNPCKHPS, even, odd), v.reg(), v.reg()
		v.VPERM2F128(operand.U8(0x20), high, low, first)
		v.VPERM2F128(operand.U8(0x31), high, low, second)
		return []reg.VecVirtual{first, second}
	}
	var halves []reg.VecVirtual
	for start := uint32(0); start < 16; start += 8 {
		var order []uint32
		for i := range uint32(8) {
			order = append(order, start+i, 16+start+i)
		}
		r := v.load(table(v, order))
		v.VPERMI2PS(odd, even, r)
		halves = append(halves, r)
	}
	return halves
}
