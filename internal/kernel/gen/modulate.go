package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["modulate"] = []routine{
		{name: "interleave", params: "dst []Labels, src []byte, bits int, p *Interleaving", emit: interleave},
		{name: "mapPoints", params: "dst *Bins, src *Labels, c *Constellation, mask, pilots *[64]float32", emit: mapPoints},
	}
}

// interleave gives a symbol to each 128-bit lane. The number of symbols is a
// positive multiple of four.
func interleave(v *vector) {
	dst, left, src, plan := v.slice("dst"), v.length("dst"), v.slice("src"), v.pointer("p")
	bits := v.Load(v.Param("bits"), v.GP64())
	lanes := v.bytes / 16
	everyLane := func(m operand.Mem) reg.VecVirtual {
		r := v.reg()
		if v.wide() {
			v.VBROADCASTI32X4(m, r)
		} else {
			v.VBROADCASTI128(m, r)
		}
		return r
	}
	insert, extract := v.VINSERTI32X4, v.VEXTRACTI32X4
	if !v.wide() {
		insert = func(o ...operand.Op) { v.VINSERTI128(o[0], o[1], o[2], o[3]) }
		extract = func(o ...operand.Op) { v.VEXTRACTI128(o[0], o[1], o[2]) }
	}
	column := everyLane(table(v, []uint64{0x8040201008040201, 0x8040201008040201}))
	one := everyLane(table(v, []uint64{0x0101010101010101, 0x0101010101010101}))

	v.Label("symbols")
	var thirds, labels [3]reg.VecVirtual
	for lane := range lanes {
		for t := range thirds {
			if lane == 0 {
				thirds[t], labels[t] = everyLane(src), v.zero()
			} else {
				insert(operand.U8(lane), src, thirds[t], thirds[t])
			}
			v.LEAQ(src.Idx(bits, 2), src.Base)
		}
	}
	row := v.GP64()
	v.IMUL3Q(operand.U8(16), bits, row)
	v.Label("bit")
	source := everyLane(plan.Offset(-16).Idx(row, 1))
	for t, label := range labels {
		bit := v.apply(v.VANDPS, v.apply(v.VPSHUFB, thirds[t], source), column)
		v.VPADDB(label, label, label)
		v.VPADDB(v.apply(v.VPMINUB, bit, one), label, label)
	}
	v.SUBQ(operand.U8(16), row)
	v.JNZ(operand.LabelRef("bit"))

	for quarter := range 4 {
		from := func(t int) reg.VecVirtual {
			return v.apply(v.VPSHUFB, labels[t], everyLane(plan.Offset(96+48*quarter+16*t)))
		}
		bins := v.apply(v.VORPS, v.apply(v.VORPS, from(0), from(1)), from(2))
		v.VMOVUPS(bins.AsX(), dst.Offset(16*quarter))
		for lane := 1; lane < lanes; lane++ {
			extract(operand.U8(lane), bins, dst.Offset(64*lane+16*quarter))
		}
	}
	v.ADDQ(operand.U32(64*lanes), dst.Base)
	v.SUBQ(operand.U8(lanes), left)
	v.JNZ(operand.LabelRef("symbols"))
}

func mapPoints(v *vector) {
	dst, src, c := v.pointer("dst"), v.pointer("src"), v.pointer("c")
	masks, pilots := v.pointer("mask"), v.pointer("pilots")
	levels, shift := v.loadPair(pair{c, c.Offset(64)}), v.broadcast(c.Offset(128))
	for i := range 64 / v.floats() {
		labels, mask := v.reg(), v.load(masks.Offset(i*v.bytes))
		v.VPMOVZXBD(src.Offset(i*v.floats()), labels)
		re := v.apply(v.VPERMPS, labels, levels.re)
		im := v.apply(v.VPERMPS, v.apply(v.VPSRLVD, labels, shift), levels.im)
		v.VFMADD213PS(pilots.Offset(i*v.bytes), mask, re)
		v.storePair(pair{re, v.mul(im, mask)}, v.bins(dst, i))
	}
}
