package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["ways"] = []routine{{
		name:   "compareWays",
		params: "extra []Ways, near []uint8, rows []Metrics, soft []Soft, triples []uint8, coded *[64][4][16]uint8, adjacent, limit int",
		emit:   emitCompareWays,
	}}
}

// emitCompareWays is the same at both widths: the eight ways fill 16 bytes.
func emitCompareWays(v *vector) {
	extra, near, rows, soft := v.slice("extra"), v.slice("near"), v.slice("rows"), v.slice("soft")
	triples, coded, left := v.slice("triples"), v.pointer("coded"), v.length("extra")
	lanes := operand.Mem{Base: v.GP64()}
	v.LEAQ(table(v, tabulate[uint8](8*16, func(i int) int { return i/16*2 + i&1 })), lanes.Base)
	limit := v.XMM()
	v.VMOVQ(v.Load(v.Param("limit"), v.GP64()), limit)
	v.VPBROADCASTW(limit, limit)
	triple := func(i int) reg.GPVirtual {
		r := v.GP64()
		v.MOVBQZX(triples.Offset(i), r)
		v.ANDQ(operand.U8(7), r)
		return r
	}

	v.CMPQ(v.Load(v.Param("adjacent"), v.GP64()), operand.U8(0))
	v.JNE(operand.LabelRef("adjacent"))
	for _, layout := range []string{"apart", "adjacent"} {
		v.Label(layout)
		own, older, state, cost := triple(0), triple(1), triple(2), v.XMM()
		v.LEAQ(operand.Mem{Base: older, Index: state, Scale: 8}, state)
		v.SHLQ(operand.U8(6), state)
		if layout == "adjacent" {
			v.SHLQ(operand.U8(4), older)
			v.VMOVDQU(rows.Idx(older, 1), cost)
		} else {
			// Each load starts where it brings its way into the right lane.
			v.VMOVDQU(rows.Idx(older, 2), cost)
			for way := 1; way < 8; way++ {
				v.VPBLENDW(operand.U8(1<<way), rows.Idx(older, 2).Offset(14*way), cost, cost)
			}
		}
		for j := range 3 {
			pair, bits := v.XMM(), v.XMM()
			v.VPBROADCASTW(soft.Offset(2*j), pair)
			v.VMOVDQU(coded.Idx(state, 1).Offset(16*j), bits)
			v.VPMADDUBSW(pair, bits, pair)
			v.VPSUBW(pair, cost, cost)
		}

		x, mask := v.XMM(), v.GP64()
		v.LEAQ(operand.Mem{Base: own, Index: own, Scale: 1}, mask)
		v.VPSHUFB(lanes.Idx(mask, 8), cost, x)
		v.VPADDW(table(v, slices.Repeat([]int16{7}, 8)), cost, cost)
		v.VPSUBW(x, cost, cost)
		v.VPSRAW(operand.U8(4), cost, cost)
		v.VMOVDQU(cost, extra)
		v.VPCMPGTW(limit, cost, x)
		v.VPACKSSWB(x, x, x)
		v.VPMOVMSKB(x, mask.As32())
		v.BTSQ(own, mask)
		v.NOTQ(mask)
		v.MOVB(mask.As8(), near)

		v.ADDQ(operand.U8(16), extra.Base)
		v.INCQ(near.Base)
		v.ADDQ(operand.U32(128), rows.Base)
		v.ADDQ(operand.U8(6), soft.Base)
		v.INCQ(triples.Base)
		v.DECQ(left)
		v.JE(operand.LabelRef("done"))
	}
	v.JMP(operand.LabelRef("apart"))
	v.Label("done")
}
