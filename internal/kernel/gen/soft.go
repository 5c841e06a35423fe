package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["soft"] = []routine{
		{name: "signs", params: "ones, zeros []byte, soft []Soft", emit: emitSigns},
		{
			name:   "gather",
			params: "dst []Soft, src []SoftSymbol, size int, moves [][2]uint16, steps []int32, picks []int8",
			emit:   emitGather,
		},
	}
}

func emitSigns(v *vector) {
	ones, zeros, soft, left := v.slice("ones"), v.slice("zeros"), v.slice("soft"), v.length("soft")
	zero := v.zero()
	v.Label("step")
	for at := 0; at < 64; at += v.bytes {
		x := v.load(soft.Offset(at))
		if v.wide() {
			positive, negative := v.K(), v.K()
			v.VPCMPGTB(zero, x, positive)
			v.VPMOVB2M(x, negative)
			v.KMOVQ(positive, ones)
			v.KMOVQ(negative, zeros)
			continue
		}
		positive, negative := v.GP32(), v.GP32()
		v.VPMOVMSKB(v.apply(v.VPCMPGTB, x, zero), positive)
		v.VPMOVMSKB(x, negative)
		v.MOVL(positive, ones.Offset(at/8))
		v.MOVL(negative, zeros.Offset(at/8))
	}
	v.ADDQ(operand.U8(8), ones.Base)
	v.ADDQ(operand.U8(8), zeros.Base)
	v.ADDQ(operand.U8(64), soft.Base)
	v.SUBQ(operand.U8(64), left)
	v.JG(operand.LabelRef("step"))
}

// softSymbolBytes is the size of a kernel.SoftSymbol.
const softSymbolBytes = 6 * 64

func emitGather(v *vector) {
	dst, src, left := v.slice("dst"), v.slice("src"), v.length("src")
	size := v.Load(v.Param("size"), v.GP64())
	var stored reg.OpmaskVirtual
	if v.wide() {
		// A symbol's output may be shorter than a register.
		lanes, mask := v.GP64(), v.GP64()
		v.MOVQ(operand.U32(64), lanes)
		v.CMPQ(size, lanes)
		v.CMOVQLT(size, lanes)
		v.MOVQ(operand.I32(-1), mask)
		v.BZHIQ(lanes, mask, mask)
		stored = v.K()
		v.KMOVQ(mask, stored)
	}
	// Symbols taken together share the loads of the plan.
	for _, batch := range []int{4, 1} {
		label := func(name string) string { return fmt.Sprint(name, batch) }
		v.Label(label("symbols"))
		v.CMPQ(left, operand.U8(batch))
		v.JL(operand.LabelRef(label("done")))
		steps, end, picks := v.slice("steps"), v.length("steps"), v.slice("picks")
		v.LEAQ(steps.Idx(end, 4), end)

		v.Label(label("register"))
		to, parts := v.GP64(), v.GP64()
		v.MOVLQSX(steps, to)
		v.MOVLQSX(steps.Offset(4), parts)
		v.ADDQ(operand.U8(8), steps.Base)
		out := make([]reg.VecVirtual, batch)
		for i := range out {
			out[i] = v.zero()
		}

		v.Label(label("part"))
		from := v.GP64()
		v.MOVLQSX(steps, from)
		gatherPart(v, out, src.Idx(from, 1), v.load(picks))
		v.ADDQ(operand.U8(4), steps.Base)
		v.ADDQ(operand.U8(v.bytes), picks.Base)
		v.DECQ(parts)
		v.JG(operand.LabelRef(label("part")))

		for _, x := range out {
			if v.wide() {
				v.VMOVDQU8(x, stored, dst.Idx(to, 1))
			} else {
				v.VMOVDQU(x, dst.Idx(to, 1))
			}
			v.ADDQ(size, to)
		}
		v.CMPQ(steps.Base, end)
		v.JB(operand.LabelRef(label("register")))

		v.LEAQ(dst.Idx(size, uint8(batch)), dst.Base)
		v.ADDQ(operand.U32(batch*softSymbolBytes), src.Base)
		v.SUBQ(operand.U8(batch), left)
		v.JMP(operand.LabelRef(label("symbols")))
		v.Label(label("done"))
	}
}

// gatherPart merges into out[i] what picks takes from a part of symbol i.
func gatherPart(v *vector, out []reg.VecVirtual, part operand.Mem, picks reg.VecVirtual) {
	if v.wide() {
		taken := v.K()
		v.VPCMPB(operand.U8(5), v.zero(), picks, taken) // not less than
		for i, x := range out {
			v.VPERMB(part.Offset(i*softSymbolBytes), picks, taken, x)
		}
		return
	}
	for i, x := range out {
		values := v.reg()
		v.VBROADCASTI128(part.Offset(i*softSymbolBytes), values)
		v.VPOR(v.apply(v.VPSHUFB, values, picks), x, x)
	}
}
