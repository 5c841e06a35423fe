package main

import (
	"math"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["bins"] = []routine{
		{name: "tilt", params: "dst, src *Bins, phase, slope float32", emit: tiltBins},
		{name: "addScaled", params: "dst, a *Bins, c complex64, b *Bins", emit: addScaledBins},
		{name: "weigh", params: "dst, src *Bins, w *Plane", emit: weighBins},
		{name: "multiply", params: "dst, a, b *Bins", emit: multiplyBins},
		{name: "power", params: "dst *Plane, src *Bins", emit: powerBins},
		{name: "dot", params: "dst *complex64, a, b *Bins", emit: dotBins},
		{name: "project", params: "dst []complex64, basis []Plane, src *Bins", emit: projectBins},
		{name: "expand", params: "dst *Bins, basis []Plane, src []complex64", emit: expandBins},
	}
}

// perPlane is the number of vectors in 64 floats.
func (v *vector) perPlane() int { return 64 / v.floats() }

// ramp returns memory that counts up from first.
func (v *vector) ramp(first float32) operand.Mem {
	values := make([]float32, v.floats())
	for i := range values {
		values[i] = first + float32(i)
	}
	return table(v, values)
}

// spread loads a float32 parameter, or a part of one, into every lane.
func (v *vector) spread(c gotypes.Component) reg.VecVirtual {
	b, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return v.broadcast(b.Addr)
}

func (v *vector) spreadPair(name string) pair {
	return pair{v.spread(v.Param(name).Real()), v.spread(v.Param(name).Imag())}
}

// rounded returns x rounded to whole numbers: mode 0 is to nearest, 1 is down.
func (v *vector) rounded(x operand.Op, mode uint8) reg.VecVirtual {
	r := v.reg()
	if v.wide() {
		v.VRNDSCALEPS(operand.U8(8|mode), x, r)
	} else {
		v.VROUNDPS(operand.U8(8|mode), x, r)
	}
	return r
}

// norm returns |p|².
func (v *vector) norm(p pair) reg.VecVirtual {
	r := v.mul(p.re, p.re)
	v.VFMADD231PS(p.im, p.im, r)
	return r
}

// totals returns a 128-bit register with the sum over the lanes of each of
// four vectors.
func (v *vector) totals(a, b, c, d operand.Op) reg.VecVirtual {
	mix := func(x, y operand.Op, first, second uint8) reg.VecVirtual {
		p, q := v.reg(), v.reg()
		v.VSHUFPS(operand.U8(first), y, x, p)
		v.VSHUFPS(operand.U8(second), y, x, q)
		return v.add(p, q)
	}
	low := mix(a, b, 0x44, 0xee)
	high := low
	if c != nil {
		high = mix(c, d, 0x44, 0xee)
	}
	s := mix(low, high, 0x88, 0xdd)
	half := s.AsY()
	if v.wide() {
		half = v.YMM()
		v.VEXTRACTF32X8(operand.U8(1), s, half)
		v.VADDPS(half, s.AsY(), half)
	}
	r := v.XMM()
	v.VEXTRACTF128(operand.U8(1), half, r)
	v.VADDPS(r, half.(reg.Vec).AsX(), r)
	return r
}

// storeSum stores the sum over p's lanes as one complex64.
func (v *vector) storeSum(p pair, to operand.Mem) {
	v.VMOVSD(v.totals(p.re, p.im, nil, nil), to)
}

// phasor returns exp(2πj·t), as the square of the Taylor series at half the
// angle.
func (v *vector) phasor(t reg.VecVirtual) pair {
	x := v.mul(v.sub(t, v.rounded(t, 0)), v.constant(math.Pi))
	square := v.mul(x, x)
	series := func(order int) reg.VecVirtual {
		term := func(n int) operand.Mem {
			return v.constant(float32(float64(1-n&2) / math.Gamma(float64(n+1))))
		}
		sum := v.load(term(order))
		for n := order - 2; n >= 0; n -= 2 {
			v.VFMADD213PS(term(n), square, sum)
		}
		return sum
	}
	sin, cos := v.mul(series(11), x), series(10)
	re := v.mul(cos, cos)
	v.VFNMADD231PS(sin, sin, re)
	return pair{re, v.mul(v.add(sin, sin), cos)}
}

func tiltBins(v *vector) {
	dst, src := v.pointer("dst"), v.pointer("src")
	slope, angle := v.spread(v.Param("slope")), v.spread(v.Param("phase"))
	v.VFMADD231PS(v.ramp(0), slope, angle)
	// Two chains run outward from the centre.
	up, step := v.phasor(angle), v.phasor(v.mul(slope, v.constant(float32(v.floats()))))
	down, middle := up, v.perPlane()/2
	for i := range middle {
		if i > 0 {
			up = v.times(up, step)
		}
		down = v.timesConj(down, step)
		v.storePair(v.times(up, v.bins(src, middle+i)), v.bins(dst, middle+i))
		v.storePair(v.times(down, v.bins(src, middle-1-i)), v.bins(dst, middle-1-i))
	}
}

func addScaledBins(v *vector) {
	dst, a, b, c := v.pointer("dst"), v.pointer("a"), v.pointer("b"), v.spreadPair("c")
	for i := range v.perPlane() {
		p, q := v.times(c, v.bins(b, i)), v.bins(a, i)
		v.storePair(pair{v.add(p.re, q.re), v.add(p.im, q.im)}, v.bins(dst, i))
	}
}

func weighBins(v *vector) {
	dst, src, w := v.pointer("dst"), v.pointer("src"), v.pointer("w")
	for i := range v.perPlane() {
		x, p := v.load(w.Offset(i*v.bytes)), v.bins(src, i)
		v.storePair(pair{v.mul(x, p.re), v.mul(x, p.im)}, v.bins(dst, i))
	}
}

func multiplyBins(v *vector) {
	dst, a, b := v.pointer("dst"), v.pointer("a"), v.pointer("b")
	for i := range v.perPlane() {
		v.storePair(v.times(v.loadPair(v.bins(a, i)), v.bins(b, i)), v.bins(dst, i))
	}
}

func powerBins(v *vector) {
	dst, src := v.pointer("dst"), v.pointer("src")
	for i := range v.perPlane() {
		v.VMOVUPS(v.norm(v.loadPair(v.bins(src, i))), dst.Offset(i*v.bytes))
	}
}

func dotBins(v *vector) {
	a, b := v.pointer("a"), v.pointer("b")
	sum := pair{v.zero(), v.zero()}
	for i := range v.perPlane() {
		p := v.timesConj(v.loadPair(v.bins(a, i)), v.bins(b, i))
		sum = pair{v.add(sum.re, p.re), v.add(sum.im, p.im)}
	}
	v.storeSum(sum, v.pointer("dst"))
}

func projectBins(v *vector) {
	dst, basis, src, rows := v.slice("dst"), v.slice("basis"), v.pointer("src"), v.length("basis")
	v.Label("row")
	sum := pair{v.zero(), v.zero()}
	for i := range v.perPlane() {
		x, p := v.load(basis.Offset(i*v.bytes)), v.bins(src, i)
		v.VFMADD231PS(p.re, x, sum.re)
		v.VFMADD231PS(p.im, x, sum.im)
	}
	v.storeSum(sum, dst)
	v.ADDQ(operand.U32(256), basis.Base)
	v.ADDQ(operand.U8(8), dst.Base)
	v.DECQ(rows)
	v.JNZ(operand.LabelRef("row"))
}

func expandBins(v *vector) {
	dst := v.pointer("dst")
	for part, name := range []string{"re", "im"} {
		basis, src, rows := v.slice("basis"), v.slice("src"), v.length("basis")
		sums := make([]reg.VecVirtual, v.perPlane())
		for i := range sums {
			sums[i] = v.zero()
		}
		v.Label(name)
		v.DECQ(rows)
		v.JS(operand.LabelRef(name + "done"))
		c := v.broadcast(src.Offset(4 * part))
		for i, sum := range sums {
			v.VFMADD231PS(basis.Offset(i*v.bytes), c, sum)
		}
		v.ADDQ(operand.U32(256), basis.Base)
		v.ADDQ(operand.U8(8), src.Base)
		v.JMP(operand.LabelRef(name))
		v.Label(name + "done")
		for i, sum := range sums {
			v.VMOVUPS(sum, dst.Offset(256*part+i*v.bytes))
		}
	}
}
