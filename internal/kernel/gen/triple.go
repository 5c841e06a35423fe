package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	families["triple"] = []routine{
		{name: "tripleDot", params: "sums *[4]complex128, x, w, y []complex128", emit: (*vector).tripleDot},
	}
}

// tripleDot takes four values at a time. With p = w·y, it gathers x·p and x·swap(p)
// lane by lane, and combines them into conj(x)·p at the end.
func (v *vector) tripleDot() {
	const (
		step      = 8    // float64 values
		swapParts = 0x55 // selectors of VPERMILPD
		imaginary = 0xff
	)
	x, w, y := v.slice("x"), v.slice("w"), v.slice("y")
	n := v.length("x")
	v.SHLQ(operand.U8(1), n)
	permute := func(selector uint8, a operand.Op) operand.Op {
		r := v.reg()
		v.VPERMILPD(operand.U8(selector), a, r)
		return r
	}
	var straight, crossed []operand.Op
	for range step / v.doubles() {
		straight, crossed = append(straight, v.zero()), append(crossed, v.zero())
	}
	v.overDoubles(n, step, func(at func(operand.Mem, int) operand.Mem) {
		for j := range straight {
			weight, p, conj := v.load(at(w, j)), v.reg(), v.load(at(x, j))
			v.VMOVDDUP(at(y, j), p)
			v.VFMADDSUB213PD(v.apply(v.VMULPD, permute(swapParts, weight), permute(imaginary, at(y, j))), weight, p)
			v.VFMADD231PD(p, conj, straight[j])
			v.VFMADD231PD(permute(swapParts, p), conj, crossed[j])
		}
	})
	out := v.pointer("sums")
	for j := range straight {
		// (s0, c0) and (s1, c1) give (s0 + s1, c0 - c1).
		first, second := v.apply(v.VUNPCKLPD, straight[j], crossed[j]), v.apply(v.VUNPCKHPD, straight[j], crossed[j])
		v.VFMSUBADD231PD(v.double(1), first, second)
		v.VMOVUPS(second, out.Offset(j*v.bytes))
	}
}
