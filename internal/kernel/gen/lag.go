package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["lag"] = []routine{
		{name: "lags", params: "dst []Lag, src []complex64", emit: lagBlocks},
		{name: "windows", params: "dst, src []Lag", emit: lagWindows},
	}
}

// within returns x with the floats of each 128 bits rearranged.
func (v *vector) within(x operand.Op, selector uint8) reg.VecVirtual {
	r := v.reg()
	v.VSHUFPS(operand.U8(selector), x, x, r)
	return r
}

// centredBlock loads 16 samples less their mean, and returns them with the
// lanes' shares of half their energy.
func (v *vector) centredBlock(src operand.Mem) (block []reg.VecVirtual, energy reg.VecVirtual) {
	for offset := 0; offset < 128; offset += v.bytes {
		block = append(block, v.load(src.Offset(offset)))
	}
	sum, other := v.add(block[0], block[1]), v.reg()
	if v.wide() {
		v.VSHUFF32X4(operand.U8(0x4e), sum, sum, other)
		sum = v.add(sum, other)
		v.VSHUFF32X4(operand.U8(0xb1), sum, sum, other)
	} else {
		sum = v.add(sum, v.add(block[2], block[3]))
		v.VPERM2F128(operand.U8(1), sum, sum, other)
	}
	sum = v.add(sum, other)
	sum = v.add(sum, v.within(sum, 0x4e))
	energy = v.zero()
	for _, x := range block {
		v.VFNMADD231PS(v.constant(1.0/16), sum, x)
		v.VFMADD231PS(x, x, energy)
	}
	return block, v.mul(energy, v.constant(0.5))
}

func lagBlocks(v *vector) {
	dst, src, count := v.slice("dst"), v.slice("src"), v.length("dst")
	earlier, before := v.centredBlock(src)
	v.Label("block")
	v.PREFETCHT0(src.Offset(2048))
	v.PREFETCHT0(src.Offset(2048 + 64))
	later, energy := v.centredBlock(src.Offset(128))
	re, im := v.zero(), v.zero()
	for i, x := range later {
		v.VFMADD231PS(x, earlier[i], re)
		v.VFMADD231PS(v.within(x, 0xb1), earlier[i], im)
		v.VMOVAPS(x, earlier[i])
	}
	im = v.mul(im, table(v, slices.Repeat([]float32{1, -1}, v.floats()/2)))
	sums, ratios := v.totals(re, im, v.add(energy, before), v.zero()), v.XMM()
	v.VSHUFPS(operand.U8(0xaa), sums, sums, ratios)
	v.VADDPS(v.constant(1e-37), ratios, ratios)
	v.VDIVPS(ratios, sums, ratios)
	v.VSHUFPS(operand.U8(0xe4), sums, ratios, ratios)
	v.VMOVUPS(ratios, dst)
	v.VMOVAPS(energy, before)
	v.ADDQ(operand.U32(128), src.Base)
	v.ADDQ(operand.U8(16), dst.Base)
	v.DECQ(count)
	v.JNZ(operand.LabelRef("block"))
}

func lagWindows(v *vector) {
	dst, src, count := v.slice("dst"), v.slice("src"), v.length("dst")
	v.Label("window")
	two := func(b int) reg.VecVirtual { return v.add(v.load(src.Offset(16*b)), src.Offset(16*b+16)) }
	mean := v.mul(v.add(v.add(two(0), two(2)), v.add(two(4), two(6))), v.constant(1.0/8))
	square := v.mul(mean, mean)
	score := v.add(v.within(square, 0x00), v.within(square, 0x55))
	// Energy and score become neighbours, and then the upper two floats.
	v.VSHUFPS(operand.U8(0x0a), score, mean, score)
	v.VSHUFPS(operand.U8(0x84), score, mean, mean)
	v.VMOVUPS(mean, dst)
	v.ADDQ(operand.U8(v.bytes), src.Base)
	v.ADDQ(operand.U8(v.bytes), dst.Base)
	v.SUBQ(operand.U8(v.bytes/16), count)
	v.JG(operand.LabelRef("window"))
}
