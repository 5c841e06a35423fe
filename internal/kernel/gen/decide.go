package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["decide"] = []routine{
		{name: "decide", params: "m *Misfit, s *Slicer, src *Bins, turn complex64, known *Bins", emit: decidePoints},
		{name: "demap", params: "dst *SoftSymbol, src *Bins, turn complex64, weight *Plane, scale, step float32, bits int", emit: demapPoints},
	}
}

// The offsets of kernel.Slicer's fields.
const (
	slicerInverse = 256 * iota
	_
	slicerLimit
	_
	slicerWeight
	slicerTrust
	slicerLever
	slicerCross
	_
	slicerEnergy
	slicerError
	slicerPoints
	_
	slicerStep
)

// signBits returns memory with only the sign of each float set.
func (v *vector) signBits() operand.Mem {
	return table(v, slices.Repeat([]uint32{1 << 31}, v.floats()))
}

func decidePoints(v *vector) {
	s, src, known, turn := v.pointer("s"), v.pointer("src"), v.pointer("known"), v.spreadPair("turn")
	step, perStep := v.broadcast(s.Offset(slicerStep)), v.broadcast(s.Offset(slicerStep+4))
	// turn moves along its tangent from one vector to the next.
	skew := v.broadcast(s.Offset(slicerStep + 8))
	tangent := pair{v.mul(skew, turn.im), v.mul(skew, turn.re)}
	slide := func(bins operand.Mem) {
		v.VFNMADD231PS(bins, tangent.re, turn.re)
		v.VFMADD231PS(bins, tangent.im, turn.im)
	}
	slide(v.ramp(-32))
	// Equalising all the points first keeps the chains of dependence short.
	for i := range v.perPlane() {
		z := v.times(turn, v.times(v.loadPair(v.bins(s.Offset(slicerInverse), i)), v.bins(src, i)))
		v.storePair(z, v.bins(s.Offset(slicerPoints), i))
		slide(v.constant(float32(v.floats())))
	}
	half := v.mul(step, v.constant(0.5))
	nearest := func(x, limit, known operand.Op) reg.VecVirtual {
		level := v.rounded(v.mul(x, perStep), 1)
		v.VFMADD213PS(half, step, level)
		bound := v.load(limit)
		v.VMINPS(bound, level, level)
		v.VMAXPS(v.apply(v.VXORPS, bound, v.signBits()), level, level)
		return v.add(level, known)
	}
	accumulate := func(x, to operand.Op) { v.VMOVUPS(v.add(x, to), to) }
	phase, slope, weighted, trusted := v.zero(), v.zero(), v.zero(), v.zero()
	for i := range v.perPlane() {
		field := func(offset int) pair { return v.bins(s.Offset(offset), i) }
		z := v.loadPair(field(slicerPoints))
		limit, given := field(slicerLimit), v.bins(known, i)
		x := pair{nearest(z.re, limit.re, given.re), nearest(z.im, limit.im, given.im)}
		e := pair{v.sub(z.re, x.re), v.sub(z.im, x.im)}
		cross := v.timesConj(e, x)
		accumulate(cross.re, field(slicerCross).re)
		accumulate(cross.im, field(slicerCross).im)
		v.VFMADD231PS(field(slicerTrust).re, cross.im, phase)
		v.VFMADD231PS(field(slicerLever).re, cross.im, slope)
		energy, squared := v.norm(x), v.norm(e)
		accumulate(energy, field(slicerEnergy).re)
		accumulate(squared, field(slicerError).re)
		v.VFMADD231PS(field(slicerWeight).re, squared, weighted)
		v.VFMADD231PS(field(slicerTrust).re, energy, trusted)
	}
	v.VMOVUPS(v.totals(phase, slope, weighted, trusted), v.pointer("m"))
}

func demapPoints(v *vector) {
	dst, src, weight := v.pointer("dst"), v.pointer("src"), v.pointer("weight")
	turn, scale, step := v.spreadPair("turn"), v.spread(v.Param("scale")), v.spread(v.Param("step"))
	bits := v.Load(v.Param("bits"), v.GP64())
	for _, n := range []int{1, 2, 4, 6} {
		next := fmt.Sprint("not", n)
		v.CMPQ(bits, operand.U8(n))
		v.JNE(operand.LabelRef(next))
		levels := max(n/2, 1)
		// Four vectors of floats make one of bytes.
		for first := 0; first < v.perPlane(); first += 4 {
			var w, x [4]reg.VecVirtual
			for i := range w {
				w[i] = v.mul(scale, weight.Offset((first+i)*v.bytes))
			}
			for axis := range min(n, 2) {
				for i := range x {
					x[i] = v.coordinate(turn, v.bins(src, first+i), axis)
				}
				for level := range levels {
					if level > 0 {
						boundary := v.mul(step, v.constant(float32(int(1)<<(levels-level))/2))
						for i := range x {
							x[i] = v.add(boundary, v.apply(v.VORPS, x[i], v.signBits()))
						}
					}
					v.storeSoft(x, w, dst.Offset(64*(axis*levels+level)+first*v.floats()))
				}
			}
		}
		v.Label(next)
	}
}

// coordinate returns the real (axis 0) or imaginary part of turn·p.
func (v *vector) coordinate(turn, p pair, axis int) reg.VecVirtual {
	if axis == 0 {
		x := v.mul(turn.re, p.re)
		v.VFNMADD231PS(p.im, turn.im, x)
		return x
	}
	x := v.mul(turn.re, p.im)
	v.VFMADD231PS(p.re, turn.im, x)
	return x
}

// storeSoft stores the products x·w as bytes from -127 to 127.
func (v *vector) storeSoft(x, w [4]reg.VecVirtual, to operand.Mem) {
	whole := func(i int) reg.VecVirtual {
		r := v.apply(v.VMINPS, v.mul(x[i], w[i]), v.constant(127))
		v.VCVTPS2DQ(r, r)
		return r
	}
	packed := v.apply(v.VPACKSSWB, v.apply(v.VPACKSSDW, whole(0), whole(1)), v.apply(v.VPACKSSDW, whole(2), whole(3)))
	v.VPMAXSB(table(v, slices.Repeat([]int8{-127}, v.bytes)), packed, packed)
	// Packing works within each 128 bits.
	order := make([]int32, v.floats())
	for i := range order {
		lanes := v.bytes / 16
		order[i] = int32(i%lanes*4 + i/lanes)
	}
	v.VMOVUPS(v.apply(v.VPERMD, v.load(table(v, order)), packed), to)
}
