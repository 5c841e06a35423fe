package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Kernels on float64 matrices. Each takes columns in multiples of denseStep.
const denseStep = 16

func init() {
	const (
		product = "c []float64, cStride int, a []float64, aStride int, b []float64, bStride, inner, cols int"
		binary  = "dst, a, b []float64"
	)
	families["dense"] = []routine{
		{name: "matMul4", params: product, emit: func(v *vector) { v.matMul(4, 2) }},
		{name: "matMul1", params: product, emit: func(v *vector) { v.matMul(1, denseStep/v.doubles()) }},
		{name: "rowDots", params: "sums *[8]float64, a0, a1, b0, b1, b2, b3 []float64", emit: (*vector).rowDots},
		{name: "mulEach", params: binary, emit: func(v *vector) { v.each(v.VMULPD) }},
		{name: "minEach", params: binary, emit: func(v *vector) { v.each(v.VMINPD) }},
		{name: "maxEach", params: binary, emit: func(v *vector) { v.each(v.VMAXPD) }},
		{name: "taggedMin", params: "dst, a []float64, tag uint64", emit: (*vector).taggedMin},
		{name: "expEach", params: "x []float64", emit: func(v *vector) { v.expEach(false) }},
		{name: "tanhEach", params: "x []float64", emit: func(v *vector) { v.expEach(true) }},
	}
}

// doubles is the number of float64 values in a register.
func (v *vector) doubles() int { return v.bytes / 8 }

// bits64 returns memory that holds x in every 64-bit lane.
func (v *vector) bits64(x uint64) operand.Mem {
	return table(v, slices.Repeat([]uint64{x}, v.doubles()))
}

func (v *vector) double(x float64) operand.Mem { return v.bits64(math.Float64bits(x)) }

// overDoubles repeats body for i = 0, step, ... below n, which is not 0. The
// body gets the address of vector j from element i of a slice.
func (v *vector) overDoubles(n reg.Register, step int, body func(at func(m operand.Mem, j int) operand.Mem)) {
	i := v.GP64()
	v.XORQ(i, i)
	v.Label("columns")
	body(func(m operand.Mem, j int) operand.Mem { return m.Idx(i, 8).Offset(j * v.bytes) })
	v.ADDQ(operand.U8(step), i)
	v.CMPQ(i, n)
	v.JLT(operand.LabelRef("columns"))
}

// matMul keeps a tile of rows × width vectors of the product in registers.
func (v *vector) matMul(rows, width int) {
	stride := func(name string) reg.Register {
		r := v.Load(v.Param(name), v.GP64())
		v.SHLQ(operand.U8(3), r)
		return r
	}
	aStride, bStride, cStride := stride("aStride"), stride("bStride"), stride("cStride")
	aStride3 := v.GP64()
	v.LEAQ(operand.Mem{Base: aStride, Index: aStride, Scale: 2}, aStride3)
	ahead := v.Load(v.Param("inner"), v.GP64())
	v.IMULQ(bStride, ahead)
	v.overDoubles(v.Load(v.Param("cols"), v.GP64()), width*v.doubles(), func(at func(operand.Mem, int) operand.Mem) {
		sums := make([]reg.VecVirtual, rows*width)
		for i := range sums {
			sums[i] = v.zero()
		}
		a, b := v.slice("a"), v.slice("b")
		v.LEAQ(at(b, 0), b.Base)
		left := v.Load(v.Param("inner"), v.GP64())
		v.Label("inner")
		var columns []reg.VecVirtual
		for j := range width {
			columns = append(columns, v.load(b.Offset(j*v.bytes)))
		}
		// A panel's rows are too short for the CPU to see the next panel coming.
		for line := 0; rows > 1 && line < width*v.bytes; line += 64 {
			v.PREFETCHT1(b.Idx(ahead, 1).Offset(line))
		}
		for r, m := range []operand.Mem{a, a.Idx(aStride, 1), a.Idx(aStride, 2), a.Idx(aStride3, 1)}[:rows] {
			x := v.reg()
			v.VBROADCASTSD(m, x)
			for j, column := range columns {
				v.VFMADD231PD(column, x, sums[r*width+j])
			}
		}
		v.ADDQ(operand.U8(8), a.Base)
		v.ADDQ(bStride, b.Base)
		v.DECQ(left)
		v.JNZ(operand.LabelRef("inner"))
		c := v.slice("c")
		for r := range rows {
			for j := range width {
				v.VMOVUPS(sums[r*width+j], at(c, j))
			}
			v.ADDQ(cStride, c.Base)
		}
	})
}

func (v *vector) rowDots() {
	a := []operand.Mem{v.slice("a0"), v.slice("a1")}
	b := []operand.Mem{v.slice("b0"), v.slice("b1"), v.slice("b2"), v.slice("b3")}
	var sums [8]reg.VecVirtual
	for i := range sums {
		sums[i] = v.zero()
	}
	v.overDoubles(v.length("a0"), v.doubles(), func(at func(operand.Mem, int) operand.Mem) {
		first, second := v.load(at(a[0], 0)), v.load(at(a[1], 0))
		for j, row := range b {
			x := v.load(at(row, 0))
			v.VFMADD231PD(x, first, sums[j])
			v.VFMADD231PD(x, second, sums[4+j])
		}
	})
	out := v.pointer("sums")
	for i := 0; i < len(sums); i += 2 {
		var halves [2]reg.Register
		for j := range halves {
			halves[j] = sums[i+j].AsY()
			if v.wide() {
				high := v.YMM()
				v.VEXTRACTF64X4(operand.U8(1), sums[i+j], high)
				v.VADDPD(high, halves[j], halves[j])
			}
		}
		both, high := v.YMM(), v.XMM()
		v.VHADDPD(halves[1], halves[0], both)
		v.VEXTRACTF128(operand.U8(1), both, high)
		v.VADDPD(both.AsX(), high, high)
		v.VMOVUPD(high, out.Offset(8*i))
	}
}

func (v *vector) each(op func(...operand.Op)) {
	dst, a, b := v.slice("dst"), v.slice("a"), v.slice("b")
	v.overDoubles(v.length("dst"), denseStep, func(at func(operand.Mem, int) operand.Mem) {
		for j := range denseStep / v.doubles() {
			v.VMOVUPS(v.apply(op, v.load(at(a, j)), at(b, j)), at(dst, j))
		}
	})
}

func (v *vector) taggedMin() {
	dst, a := v.slice("dst"), v.slice("a")
	low, tag := v.XMM(), v.reg()
	v.VMOVQ(v.Load(v.Param("tag"), v.GP64()), low)
	v.VBROADCASTSD(low, tag)
	keep := v.load(v.bits64(^uint64(1<<12 - 1)))
	v.overDoubles(v.length("dst"), denseStep, func(at func(operand.Mem, int) operand.Mem) {
		for j := range denseStep / v.doubles() {
			x := v.apply(v.VORPD, v.apply(v.VANDPD, keep, at(a, j)), tag)
			v.VMOVUPS(v.apply(v.VMINPD, x, at(dst, j)), at(dst, j))
		}
	})
}

// expEach splits x into k·ln 2 + r and sums the Taylor series of exp(r), on
// several vectors side by side to hide the latency of Horner's rule.
func (v *vector) expEach(tanh bool) {
	const rounder = 3<<51 + 1023 // leaves k plus the exponent's bias in the low bits
	data := v.slice("x")
	v.overDoubles(v.length("x"), denseStep, func(at func(operand.Mem, int) operand.Mem) {
		n := denseStep / v.doubles()
		r, k, sum := make([]reg.VecVirtual, n), make([]reg.VecVirtual, n), make([]reg.VecVirtual, n)
		for j := range n {
			r[j] = v.load(at(data, j))
			if tanh {
				v.VADDPD(r[j], r[j], r[j])
			}
			v.VMAXPD(v.double(-300), r[j], r[j])
			v.VMINPD(v.double(300), r[j], r[j])
			k[j] = v.load(v.double(rounder))
			v.VFMADD231PD(v.double(math.Log2E), r[j], k[j])
			v.VFNMADD231PD(v.double(math.Ln2), v.apply(v.VSUBPD, k[j], v.double(rounder)), r[j])
			v.VPSLLQ(operand.U8(52), k[j], k[j])
			sum[j] = v.load(v.double(1 / math.Gamma(12)))
		}
		for power := 10.0; power >= 0; power-- {
			term := v.load(v.double(1 / math.Gamma(power+1)))
			for j := range n {
				v.VFMADD213PD(term, r[j], sum[j])
			}
		}
		for j := range n {
			y := v.apply(v.VMULPD, sum[j], k[j])
			if tanh {
				y = v.apply(v.VDIVPD, v.apply(v.VSUBPD, y, v.double(1)), v.apply(v.VADDPD, y, v.double(1)))
			}
			v.VMOVUPS(y, at(data, j))
		}
	})
}
