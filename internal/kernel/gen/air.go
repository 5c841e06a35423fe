package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels of the channel simulator that work on each sample alone.
func init() {
	families["air"] = []routine{
		{name: "spin", params: "dst, src []complex64, phase, step uint32", emit: airSpin},
		{name: "turn", params: "dst, src []complex64, angles []Angle", emit: airTurn},
		{name: "addGaussian", params: "x []complex64, state *Gaussian, rms float32", emit: airGaussian},
		{name: "digitise", params: "x []complex64, d *Digitiser", emit: airDigitise},
	}
}

// airLoop repeats body, which handles step samples, until count is used up, and
// moves each pointer on by those samples.
func airLoop(v *vector, count reg.Register, step int, body func(), samples ...operand.Mem) {
	v.Label("samples")
	body()
	for _, m := range samples {
		v.ADDQ(operand.U32(8*step), m.Base)
	}
	v.SUBQ(operand.U32(step), count)
	v.JG(operand.LabelRef("samples"))
}

// airParameter loads a 32-bit parameter into every lane.
func airParameter(v *vector, name string) reg.VecVirtual {
	b, err := v.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return v.broadcast(b.Addr)
}

func airInteger(v *vector, x uint32) operand.Mem {
	return table(v, slices.Repeat([]uint32{x}, v.floats()))
}

func airShift(v *vector, op func(...operand.Op), a operand.Op, by uint8) reg.VecVirtual {
	return v.apply(op, a, operand.U8(by))
}

func airFloat(v *vector, a operand.Op) reg.VecVirtual {
	r := v.reg()
	v.VCVTDQ2PS(a, r)
	return r
}

// airSeries returns the polynomial in z with the coefficients c, lowest first.
func airSeries(v *vector, z operand.Op, c ...float32) reg.VecVirtual {
	r := v.load(v.constant(c[len(c)-1]))
	for _, k := range slices.Backward(c[:len(c)-1]) {
		v.VFMADD213PS(v.constant(k), z, r)
	}
	return r
}

// airOrder returns the order in which VSHUFPS leaves the samples of two vectors
// when it parts them, and in which VUNPCK expects them.
func airOrder(v *vector) operand.Mem {
	var order []uint32
	half := uint32(v.floats() / 2)
	for i := uint32(0); i < half; i += 2 {
		order = append(order, i, i+1, half+i, half+i+1)
	}
	return table(v, order)
}

func airLoad(v *vector, m operand.Mem) pair {
	a, b := v.load(m), v.load(m.Offset(v.bytes))
	re, im := v.reg(), v.reg()
	v.VSHUFPS(operand.U8(0x88), b, a, re)
	v.VSHUFPS(operand.U8(0xdd), b, a, im)
	return pair{re, im}
}

func airStore(v *vector, p pair, m operand.Mem) {
	v.VMOVUPS(v.apply(v.VUNPCKLPS, p.re, p.im), m)
	v.VMOVUPS(v.apply(v.VUNPCKHPS, p.re, p.im), m.Offset(v.bytes))
}

// airPhasor returns the cosine and sine of Angles. It takes out the nearest
// half turn, which leaves x quarter turns with |x| <= 1, and a sign.
func airPhasor(v *vector, angle operand.Op) pair {
	sign := v.apply(v.VANDPS, v.apply(v.VPADDD, angle, airInteger(v, 1<<30)), airInteger(v, 1<<31))
	x := v.mul(airFloat(v, v.apply(v.VXORPS, angle, sign)), v.constant(1.0/(1<<30)))
	z := v.mul(x, x)
	cos := airSeries(v, z, 0.99999995, -1.23369821, 0.25365071, -0.02081057, 0.00085816)
	sin := v.mul(x, airSeries(v, z, 1.57079629, -0.64596336, 0.07968848, -0.00467223, 0.00015082))
	return pair{v.apply(v.VXORPS, cos, sign), v.apply(v.VXORPS, sin, sign)}
}

func airSpin(v *vector) {
	dst, src, step := v.slice("dst"), v.slice("src"), airParameter(v, "step")
	angle := v.apply(v.VPADDD, airParameter(v, "phase"), v.apply(v.VPMULLD, step, airOrder(v)))
	stride := v.apply(v.VPMULLD, step, airInteger(v, uint32(v.floats())))
	airLoop(v, v.length("src"), v.floats(), func() {
		airStore(v, v.times(airLoad(v, src), airPhasor(v, angle)), dst)
		v.VPADDD(stride, angle, angle)
	}, dst, src)
}

func airTurn(v *vector) {
	dst, src, angles := v.slice("dst"), v.slice("src"), v.slice("angles")
	order := v.load(airOrder(v))
	airLoop(v, v.length("src"), v.floats(), func() {
		airStore(v, v.times(airLoad(v, src), airPhasor(v, v.apply(v.VPERMPS, order, angles))), dst)
		v.ADDQ(operand.U32(v.bytes), angles.Base)
	}, dst, src)
}

// airXoshiro steps the generators in s and returns their outputs.
func airXoshiro(v *vector, s *[4]operand.Op) reg.VecVirtual {
	xor := func(a, b operand.Op) operand.Op { return v.apply(v.VXORPS, a, b) }
	rotate := func(a operand.Op, by uint8) operand.Op {
		return xor(airShift(v, v.VPSLLD, a, by), airShift(v, v.VPSRLD, a, 32-by))
	}
	a, b := s[0], s[1]
	out := v.apply(v.VPADDD, rotate(v.apply(v.VPADDD, a, s[3]), 7), a)
	c, d := xor(s[2], a), xor(s[3], b)
	*s = [4]operand.Op{xor(a, d), xor(b, c), xor(c, airShift(v, v.VPSLLD, b, 9)), rotate(d, 11)}
	return out
}

// airMinusLog follows kernel.minusLog.
func airMinusLog(v *vector, u operand.Op) reg.VecVirtual {
	e := airShift(v, v.VPSRAD, v.apply(v.VPSUBD, u, airInteger(v, 0x3f3504f3)), 23)
	m := v.apply(v.VPSUBD, u, airShift(v, v.VPSLLD, e, 23))
	one := v.load(v.constant(1))
	s := v.apply(v.VDIVPS, v.sub(one, m), v.add(one, m))
	r := v.mul(s, airSeries(v, v.mul(s, s), 2, 2./3, 2./5, 2./7))
	v.VFNMADD231PS(v.constant(math.Ln2), airFloat(v, e), r)
	return r
}

func airGaussian(v *vector) {
	const lanes = 16
	x, g, rms := v.slice("x"), v.pointer("state"), airParameter(v, "rms")
	order := v.load(airOrder(v))
	airLoop(v, v.length("x"), lanes, func() {
		for lane := 0; lane < lanes; lane += v.floats() {
			var s [4]operand.Op
			for i := range s {
				s[i] = v.load(g.Offset(4 * (lanes*i + lane)))
			}
			size := v.apply(v.VPERMPS, order, airXoshiro(v, &s))
			angle := v.apply(v.VPERMPS, order, airXoshiro(v, &s))
			for i := range s {
				v.VMOVUPS(s[i], g.Offset(4*(lanes*i+lane)))
			}
			u := v.mul(v.add(airFloat(v, airShift(v, v.VPSRLD, size, 1)), v.constant(0.5)), v.constant(1.0/(1<<31)))
			radius := airMinusLog(v, u)
			v.VSQRTPS(radius, radius)
			v.VMULPS(rms, radius, radius)
			p, sum := airPhasor(v, angle), airLoad(v, x.Offset(8*lane))
			v.VFMADD231PS(radius, p.re, sum.re)
			v.VFMADD231PS(radius, p.im, sum.im)
			airStore(v, sum, x.Offset(8*lane))
		}
	}, x)
}

func airDigitise(v *vector) {
	x, d := v.slice("x"), v.pointer("d")
	field := func(i int) reg.VecVirtual {
		r := v.reg()
		v.VBROADCASTSD(d.Offset(8*i), r)
		return r
	}
	direct, cross, offset, low, high, round := field(0), field(1), field(2), field(3), field(4), field(5)
	airLoop(v, v.length("x"), v.floats()/2, func() {
		y := v.load(x)
		other := v.apply(v.VPERMILPS, y, operand.U8(0xb1))
		v.VFMADD213PS(offset, direct, y)
		v.VFMADD231PS(cross, other, y)
		v.VMOVUPS(v.sub(v.add(v.apply(v.VMINPS, v.apply(v.VMAXPS, y, low), high), round), round), x)
	}, x)
}
