package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Arithmetic on vectors of float32. Each function returns a new register, and
// its last operand may be memory.

func (v *vector) apply(op func(...operand.Op), a, b operand.Op) reg.VecVirtual {
	r := v.reg()
	op(b, a, r)
	return r
}

func (v *vector) add(a, b operand.Op) reg.VecVirtual { return v.apply(v.VADDPS, a, b) }
func (v *vector) sub(a, b operand.Op) reg.VecVirtual { return v.apply(v.VSUBPS, a, b) }
func (v *vector) mul(a, b operand.Op) reg.VecVirtual { return v.apply(v.VMULPS, a, b) }

func (v *vector) load(m operand.Op) reg.VecVirtual {
	r := v.reg()
	v.VMOVUPS(m, r)
	return r
}

func (v *vector) zero() reg.VecVirtual {
	r := v.reg()
	v.VXORPS(r, r, r)
	return r
}

// constant returns memory that holds x in every lane.
func (v *vector) constant(x float32) operand.Mem {
	return table(v, slices.Repeat([]float32{x}, v.floats()))
}

// broadcast loads one float32 into every lane.
func (v *vector) broadcast(m operand.Op) reg.VecVirtual {
	r := v.reg()
	v.VBROADCASTSS(m, r)
	return r
}

// pair is a vector of complex values, with the parts apart.
type pair struct{ re, im operand.Op }

// bins addresses vector i of the kernel.Bins at m.
func (v *vector) bins(m operand.Mem, i int) pair {
	return pair{m.Offset(i * v.bytes), m.Offset(256 + i*v.bytes)}
}

func (v *vector) loadPair(p pair) pair { return pair{v.load(p.re), v.load(p.im)} }

func (v *vector) storePair(p, to pair) {
	v.VMOVUPS(p.re, to.re)
	v.VMOVUPS(p.im, to.im)
}

// times returns a·b.
func (v *vector) times(a, b pair) pair {
	re, im := v.mul(a.re, b.re), v.mul(a.im, b.re)
	v.VFNMADD231PS(b.im, a.im, re)
	v.VFMADD231PS(b.im, a.re, im)
	return pair{re, im}
}

// timesConj returns a·conj(b).
func (v *vector) timesConj(a, b pair) pair {
	re, im := v.mul(a.re, b.re), v.mul(a.im, b.re)
	v.VFMADD231PS(b.im, a.im, re)
	v.VFNMADD231PS(b.im, a.re, im)
	return pair{re, im}
}
