package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["modulate"] = []routine{
		{name: "convolve", params: "dst, src []byte, blocks, width int, c *Code", emit: convolve},
		{name: "interleave", params: "dst []Labels, src []byte, bits int, p *Interleaving", emit: interleave},
		{name: "mapPoints", params: "dst *Bins, src *Labels, c *Constellation, mask, pilots *[64]float32", emit: mapPoints},
	}
}

// everyLane loads 16 bytes into each 128-bit lane.
func (v *vector) everyLane(m operand.Mem) reg.VecVirtual {
	r := v.reg()
	if v.wide() {
		v.VBROADCASTI32X4(m, r)
	} else {
		v.VBROADCASTI128(m, r)
	}
	return r
}

func (v *vector) insertLane(r reg.VecVirtual, lane int, from operand.Mem) {
	if v.wide() {
		v.VINSERTI32X4(operand.U8(lane), from, r, r)
	} else {
		v.VINSERTI128(operand.U8(lane), from, r, r)
	}
}

func (v *vector) storeLane(r reg.VecVirtual, lane int, to operand.Mem) {
	switch {
	case lane == 0:
		v.VMOVUPS(r.AsX(), to)
	case v.wide():
		v.VEXTRACTI32X4(operand.U8(lane), r, to)
	default:
		v.VEXTRACTI128(operand.U8(lane), r, to)
	}
}

// convolve gives a block to each 128-bit lane, and a step to each 16-bit word.
// It rounds the number of blocks up to fill a register.
func convolve(v *vector) {
	dst, src, code := v.slice("dst"), v.slice("src"), v.pointer("c")
	left, width := v.Load(v.Param("blocks"), v.GP64()), v.Load(v.Param("width"), v.GP64())
	lanes := v.bytes / 16
	words := func(f func(bit int) int) operand.Mem {
		return table(v, tabulate[int16](8*lanes, func(i int) int { return f(2 + i%8*6) }))
	}
	field := func(offset int) reg.VecVirtual { return v.everyLane(code.Offset(offset)) }
	shift := func(op func(...operand.Op), x operand.Op, by uint8) reg.VecVirtual {
		return v.apply(op, x, operand.U8(by))
	}
	nibble := v.load(words(func(int) int { return 15 }))

	v.Label("blocks")
	data := v.everyLane(src)
	for lane := 1; lane < lanes; lane++ {
		v.insertLane(data, lane, src.Offset(6*lane))
	}
	// window returns the lower or the upper byte of each step's window.
	window := func(upper int) reg.VecVirtual {
		x := v.apply(v.VPSHUFB, data, words(func(bit int) int { return (bit/8+upper)*0x101 + 0x100 }))
		return shift(v.VPSRLW, v.apply(v.VPMULLW, x, words(func(bit int) int { return 256 >> (bit % 8) })), 8)
	}
	lower := window(0)
	indices := [3]operand.Op{v.apply(v.VANDPS, lower, nibble), shift(v.VPSRLW, lower, 4), v.apply(v.VANDPS, window(1), nibble)}
	sum := func(b int) reg.VecVirtual {
		entry := func(n int) reg.VecVirtual { return v.apply(v.VPSHUFB, field(32*n+16*b), indices[n]) }
		return v.apply(v.VXORPS, v.apply(v.VXORPS, entry(0), entry(1)), entry(2))
	}
	steps := v.apply(v.VORPS, sum(0), shift(v.VPSLLW, sum(1), 8))

	pairs := v.apply(v.VPMADDWD, steps, field(96))
	fours := v.apply(v.VORPS, shift(v.VPSRLQ, shift(v.VPSLLQ, pairs, 32), 32),
		v.apply(v.VPSLLVQ, shift(v.VPSRLQ, pairs, 32), field(112)))
	fours = v.apply(v.VPSLLVQ, fours, field(128))
	packed := v.apply(v.VORPS, v.apply(v.VPSHUFB, fours, field(144)), v.apply(v.VPSHUFB, fours, field(160)))
	for lane := range lanes {
		v.storeLane(packed, lane, dst)
		v.ADDQ(width, dst.Base)
	}
	v.ADDQ(operand.U8(6*lanes), src.Base)
	v.SUBQ(operand.U8(lanes), left)
	v.JG(operand.LabelRef("blocks"))
}

// interleave gives a symbol to each 128-bit lane. The number of symbols is a
// positive multiple of four.
func interleave(v *vector) {
	dst, left, src, plan := v.slice("dst"), v.length("dst"), v.slice("src"), v.pointer("p")
	bits := v.Load(v.Param("bits"), v.GP64())
	lanes := v.bytes / 16
	column := v.everyLane(table(v, []uint64{0x8040201008040201, 0x8040201008040201}))
	one := v.everyLane(table(v, []uint64{0x0101010101010101, 0x0101010101010101}))

	v.Label("symbols")
	var thirds, labels [3]reg.VecVirtual
	for lane := range lanes {
		for t := range thirds {
			if lane == 0 {
				thirds[t], labels[t] = v.everyLane(src), v.zero()
			} else {
				v.insertLane(thirds[t], lane, src)
			}
			v.LEAQ(src.Idx(bits, 2), src.Base)
		}
	}
	row := v.GP64()
	v.IMUL3Q(operand.U8(16), bits, row)
	v.Label("bit")
	source := v.everyLane(plan.Offset(-16).Idx(row, 1))
	for t, label := range labels {
		bit := v.apply(v.VANDPS, v.apply(v.VPSHUFB, thirds[t], source), column)
		v.VPADDB(label, label, label)
		v.VPADDB(v.apply(v.VPMINUB, bit, one), label, label)
	}
	v.SUBQ(operand.U8(16), row)
	v.JNZ(operand.LabelRef("bit"))

	for quarter := range 4 {
		from := func(t int) reg.VecVirtual {
			return v.apply(v.VPSHUFB, labels[t], v.everyLane(plan.Offset(96+48*quarter+16*t)))
		}
		bins := v.apply(v.VORPS, v.apply(v.VORPS, from(0), from(1)), from(2))
		for lane := range lanes {
			v.storeLane(bins, lane, dst.Offset(64*lane+16*quarter))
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
