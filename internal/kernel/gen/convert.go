package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["convert"] = []routine{
		{name: "widen8", params: "dst []float32, src []byte, flip uint32", emit: func(v *vector) { widenSamples(v, 1) }},
		{name: "widen16", params: "dst []float32, src []byte", emit: func(v *vector) { widenSamples(v, 2) }},
		{name: "narrow8", params: "dst []byte, src []float32, flip uint32", emit: func(v *vector) { narrowSamples(v, 1) }},
		{name: "narrow16", params: "dst []byte, src []float32", emit: func(v *vector) { narrowSamples(v, 2) }},
		{name: "swapPairs", params: "x []float32", emit: swapPairs},
		{name: "encodeHex", params: "dst, src []byte", emit: encodeHex},
	}
}

// convertLoop runs body over the named slice of floats, whose length is a
// multiple of 64, four registers at a time.
func convertLoop(v *vector, name string, body func(index reg.Register)) {
	n, i := v.length(name), v.GP64()
	v.XORL(i.As32(), i.As32())
	v.JMP(operand.LabelRef("test"))
	v.Label("loop")
	body(i)
	v.ADDQ(operand.U32(4*v.floats()), i)
	v.Label("test")
	v.CMPQ(i, n)
	v.JL(operand.LabelRef("loop"))
}

func flipMask(v *vector) reg.VecVirtual {
	x, r := v.XMM(), v.reg()
	v.VMOVD(v.Load(v.Param("flip"), v.GP32()), x)
	v.VPBROADCASTD(x, r)
	return r
}

// widenSamples turns integers of size bytes into floats.
func widenSamples(v *vector, size int) {
	dst, src := v.slice("dst"), v.slice("src")
	scale := v.load(v.constant(1 / float32(int(1)<<(8*size-1))))
	var flip reg.VecVirtual
	if size == 1 {
		flip = flipMask(v)
	}
	convertLoop(v, "dst", func(i reg.Register) {
		for k := range 4 {
			r, from := v.reg(), src.Idx(i, uint8(size)).Offset(k*size*v.floats())
			if size == 1 {
				v.VPMOVSXBD(from, r)
				v.VXORPS(flip, r, r)
			} else {
				v.VPMOVSXWD(from, r)
			}
			v.VCVTDQ2PS(r, r)
			v.VMOVUPS(v.mul(r, scale), dst.Idx(i, 4).Offset(k*v.bytes))
		}
	})
}

// narrowSamples turns floats into integers of size bytes.
func narrowSamples(v *vector, size int) {
	dst, src := v.slice("dst"), v.slice("src")
	full := float32(int(1) << (8*size - 1))
	scale, top := v.load(v.constant(full)), v.load(v.constant(full-1))
	// The packs work within 128-bit lanes; order puts their 32-bit units back.
	lanes, inputs := v.bytes/16, 4/size
	var units []int32
	for input := range inputs {
		for lane := range lanes {
			for unit := range size {
				units = append(units, int32(4*lane+size*input+unit))
			}
		}
	}
	order := v.load(table(v, units))
	var flip reg.VecVirtual
	if size == 1 {
		flip = flipMask(v)
	}
	convertLoop(v, "src", func(i reg.Register) {
		var r [4]reg.VecVirtual
		for k := range r {
			// A NaN passes the minimum, and converts to the lowest integer.
			r[k] = v.apply(v.VMINPS, top, v.mul(scale, src.Idx(i, 4).Offset(k*v.bytes)))
			v.VCVTPS2DQ(r[k], r[k])
		}
		packed := []reg.VecVirtual{v.apply(v.VPACKSSDW, r[0], r[1]), v.apply(v.VPACKSSDW, r[2], r[3])}
		if size == 1 {
			packed = []reg.VecVirtual{v.apply(v.VXORPS, v.apply(v.VPACKSSWB, packed[0], packed[1]), flip)}
		}
		for k, p := range packed {
			v.VPERMD(p, order, p)
			v.VMOVUPS(p, dst.Idx(i, uint8(size)).Offset(k*v.bytes))
		}
	})
}

func swapPairs(v *vector) {
	x := v.slice("x")
	convertLoop(v, "x", func(i reg.Register) {
		for k := range 4 {
			r, at := v.reg(), x.Idx(i, 4).Offset(k*v.bytes)
			v.VPERMILPS(operand.U8(0b10_11_00_01), at, r)
			v.VMOVUPS(r, at)
		}
	})
}

// encodeHex widens each byte to two, one for each nibble, and looks them up.
func encodeHex(v *vector) {
	dst, src, n, i := v.slice("dst"), v.slice("src"), v.length("src"), v.GP64()
	digits := v.load(table(v, slices.Repeat([]uint8("0123456789abcdef"), v.bytes/16)))
	nibbles := v.load(table(v, slices.Repeat([]uint8{15}, v.bytes)))
	v.XORL(i.As32(), i.As32())
	v.JMP(operand.LabelRef("test"))
	v.Label("loop")
	high, low := v.reg(), v.reg()
	v.VPMOVZXBW(src.Idx(i, 1), high)
	v.VPSLLW(operand.U8(8), high, low)
	v.VPSRLW(operand.U8(4), high, high)
	both := v.apply(v.VANDPS, v.apply(v.VORPS, high, low), nibbles)
	v.VMOVUPS(v.apply(v.VPSHUFB, digits, both), dst.Idx(i, 2))
	v.ADDQ(operand.U8(v.bytes/2), i)
	v.Label("test")
	v.CMPQ(i, n)
	v.JL(operand.LabelRef("loop"))
}
