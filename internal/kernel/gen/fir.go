package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The filters of the channel simulator and the resampler.
func init() {
	families["fir"] = []routine{
		{name: "fir", params: "dst, src, taps []complex64", emit: firComplex},
		{name: "crossfade", params: "dst, to []complex64, step float32", emit: firCrossfade},
		{name: "polyphase", params: "dst, src []complex64, rows []float32, taps, phases int, at, step uint64", emit: firPolyphase},
	}
}

// firComplex sums the samples times the taps' real parts and times their
// imaginary parts apart, and joins the two sums once for each output.
func firComplex(v *vector) {
	const vectors = 4
	dst, src, taps, count := v.slice("dst"), v.slice("src"), v.slice("taps"), v.length("taps")
	airLoop(v, v.length("dst"), vectors*v.floats()/2, func() {
		var sums [vectors]pair
		for i := range sums {
			sums[i] = pair{v.zero(), v.zero()}
		}
		x, k := operand.Mem{Base: v.GP64()}, v.GP64()
		v.MOVQ(src.Base, x.Base)
		v.MOVQ(count, k)
		v.Label("tap")
		re, im := v.broadcast(taps.Idx(k, 8).Offset(-8)), v.broadcast(taps.Idx(k, 8).Offset(-4))
		for i, s := range sums {
			samples := v.load(x.Offset(i * v.bytes))
			v.VFMADD231PS(re, samples, s.re)
			v.VFMADD231PS(im, samples, s.im)
		}
		v.ADDQ(operand.U8(8), x.Base)
		v.DECQ(k)
		v.JNZ(operand.LabelRef("tap"))
		signs := table(v, slices.Repeat([]float32{-1, 1}, v.floats()/2))
		for i, s := range sums {
			v.VFMADD231PS(signs, v.apply(v.VPERMILPS, s.im, operand.U8(0xb1)), s.re)
			v.VMOVUPS(s.re, dst.Offset(i*v.bytes))
		}
	}, dst, src)
}

func firCrossfade(v *vector) {
	dst, to, step := v.slice("dst"), v.slice("to"), airParameter(v, "step")
	var first []float32
	for i := range v.floats() {
		first = append(first, float32(i/2))
	}
	index := v.load(table(v, first))
	airLoop(v, v.length("dst"), v.floats()/2, func() {
		x := v.load(dst)
		v.VFMADD231PS(v.mul(index, step), v.sub(v.load(to), x), x)
		v.VMOVUPS(x, dst)
		v.VADDPS(v.constant(float32(v.floats()/2)), index, index)
	}, dst, to)
}

func firPolyphase(v *vector) {
	const chunk = 64 // bytes of kernel.PolyphaseTaps samples
	integer := func(name string) reg.Register { return v.Load(v.Param(name), v.GP64()) }
	dst, src, rows := v.slice("dst"), v.slice("src"), v.slice("rows")
	rowBytes, phases, at, step := integer("taps"), integer("phases"), integer("at"), integer("step")
	v.SHLQ(operand.U8(3), rowBytes)
	airLoop(v, v.length("dst"), 1, func() {
		x, w, k := v.GP64(), v.GP64(), v.GP64()
		v.MOVQ(at, x)
		v.MOVL(x.As32(), w.As32())
		v.SHRQ(operand.U8(32), x)
		v.LEAQ(src.Idx(x, 8), x)
		v.IMULQ(phases, w)
		v.SHRQ(operand.U8(32), w)
		v.IMULQ(rowBytes, w)
		v.ADDQ(rows.Base, w)
		var sums []reg.VecVirtual
		for range chunk / v.bytes {
			sums = append(sums, v.zero())
		}
		v.XORQ(k, k)
		v.Label("tap")
		for i, s := range sums {
			part := func(base reg.Register) operand.Mem { return operand.Mem{Base: base, Disp: i * v.bytes}.Idx(k, 1) }
			v.VFMADD231PS(part(w), v.load(part(x)), s)
		}
		v.ADDQ(operand.U8(chunk), k)
		v.CMPQ(k, rowBytes)
		v.JL(operand.LabelRef("tap"))

		sum, upper := v.YMM(), v.XMM()
		if v.wide() {
			v.VEXTRACTF32X8(operand.U8(1), sums[0], sum)
			v.VADDPS(sums[0].AsY(), sum, sum)
		} else {
			v.VADDPS(sums[0], sums[1], sum)
		}
		v.VEXTRACTF128(operand.U8(1), sum, upper)
		v.VADDPS(sum.AsX(), upper, upper)
		v.VMOVHLPS(upper, upper, sum.AsX())
		v.VADDPS(sum.AsX(), upper, upper)
		v.VMOVSD(upper, dst)
		v.ADDQ(step, at)
	}, dst)
}
