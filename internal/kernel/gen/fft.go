package main

import (
	"math"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["fft"] = []routine{
		{name: "spectrum", params: "dst *Bins, src *[64]complex64, dc complex64, rot *Bins", emit: spectrum},
		{name: "inverse", params: "dst *[64]complex64, src *Bins", emit: inverse},
	}
}

// fft emits a 64-point transform. AVX-512 holds all of it in registers, so the
// two widths factor it differently and share the rest.
type fft struct {
	*vector
	// For AVX2: middle holds the values between the passes, and spill half of them.
	middle, spill operand.Mem
}

// transform reads the values from in, a vector at a time, and hands the results
// to out. If they are to be interleaved, their lanes are in the order from which
// VUNPCKLPS takes the first half and VUNPCKHPS the second.
func transform(v *vector, interleaved bool, in func(row int) pair, out func(row int, p pair)) {
	f, lanes := fft{vector: v}, make([]int, v.floats())
	for i := range lanes {
		lanes[i] = i
		if interleaved {
			lanes[i] = i/4*2 + i%2 + i/2%2*len(lanes)/2
		}
	}
	if v.wide() {
		f.radix4(lanes, in, out)
		return
	}
	base := v.GP64()
	v.LEAQ(v.AllocLocal(1024+64).Offset(63), base)
	v.ANDQ(operand.I8(-64), base)
	f.middle, f.spill = operand.Mem{Base: base}, operand.Mem{Base: base, Disp: 512}
	f.radix8(lanes, in, out)
}

func spectrum(v *vector) {
	f, half := fft{vector: v}, 32/v.floats()
	dst, src, rot := f.pointer("dst"), f.pointer("src"), f.pointer("rot")
	// The caller stored the parts one by one, so a load of both would stall.
	part := func(c gotypes.Component) operand.Op {
		address, err := c.Resolve()
		if err != nil {
			panic(err)
		}
		return f.broadcast(address.Addr)
	}
	dc := f.apply(f.VUNPCKLPS, part(f.Param("dc").Real()), part(f.Param("dc").Imag()))
	split := func(at operand.Mem) pair {
		if v.wide() {
			a, b := f.sub(f.load(at), dc), f.sub(f.load(at.Offset(64)), dc)
			return pair{f.pick(a, b, func(i int) int { return 2 * i }), f.pick(a, b, func(i int) int { return 2*i + 1 })}
		}
		a := f.sub(f.halves(at, at.Offset(32)), dc)
		b := f.sub(f.halves(at.Offset(16), at.Offset(48)), dc)
		return pair{f.shuffle(a, b, 0x88), f.shuffle(a, b, 0xdd)}
	}
	transform(v, false, func(row int) pair {
		return f.times(split(src.Offset(2*v.bytes*row)), f.loadPair(f.bins(rot, row)))
	}, func(row int, p pair) {
		f.storePair(p, f.bins(dst, row^half))
	})
}

// inverse exchanges the real and imaginary parts on the way in and out.
func inverse(v *vector) {
	dst, src, half := v.pointer("dst"), v.pointer("src"), 32/v.floats()
	transform(v, true, func(row int) pair {
		p := v.loadPair(v.bins(src, row^half))
		return pair{p.im, p.re}
	}, func(row int, p pair) {
		v.VMOVUPS(v.apply(v.VUNPCKLPS, p.im, p.re), dst.Offset(2*row*v.bytes))
		v.VMOVUPS(v.apply(v.VUNPCKHPS, p.im, p.re), dst.Offset((2*row+1)*v.bytes))
	})
}

// radix4 writes the index as three digits of base 4: one for the register and
// two for the lane. Each pass transforms the register's digit, which then changes
// places with another. Lane i of an output holds its value lanes[i].
func (f fft) radix4(lanes []int, in func(row int) pair, out func(row int, p pair)) {
	pass := func(x [4]pair) (y [4]pair) {
		a, b := f.butterfly(x[0], x[2])
		c, d := f.butterfly(x[1], x[3])
		y[0], y[2] = f.butterfly(a, c)
		y[1], y[3] = f.turned(b, d)
		return y
	}
	// regroup applies twiddles, then moves lane from(d, i%4) of x[i/4] to value i
	// of y[d], which is in the lane that order gives.
	regroup := func(x [4]pair, twiddle func(lane int) int, from func(d, j int) int, order func(lane int) int) (y [4]pair) {
		for k := 1; k < 4; k++ {
			x[k] = f.times(x[k], f.twiddles(func(lane int) int { return k * twiddle(lane) }))
		}
		for e := range 2 {
			first := func(i int) int { return i/4%2*16 + from(2*e+i/8, i%4) }
			low := pair{f.pick(x[0].re, x[1].re, first), f.pick(x[0].im, x[1].im, first)}
			high := pair{f.pick(x[2].re, x[3].re, first), f.pick(x[2].im, x[3].im, first)}
			for d := range 2 {
				second := func(lane int) int { return order(lane)/8*16 + 8*d + order(lane)%8 }
				y[2*e+d] = pair{f.pick(low.re, high.re, second), f.pick(low.im, high.im, second)}
			}
		}
		return y
	}
	same := func(lane int) int { return lane }
	x := regroup(pass([4]pair{in(0), in(1), in(2), in(3)}), same, func(d, j int) int { return 4*d + j }, same)
	x = regroup(pass(x), func(lane int) int { return lane % 4 * 4 },
		func(d, j int) int { return 4*j + d }, func(lane int) int { return lanes[lane] })
	for row, p := range pass(x) {
		out(row, p)
	}
}

// pick returns lanes from a, numbered from 0, and b, numbered from 16.
func (f fft) pick(a, b operand.Op, index func(lane int) int) reg.VecVirtual {
	indices := make([]int32, 16)
	for lane := range indices {
		indices[lane] = int32(index(lane))
	}
	r := f.load(table(f.vector, indices))
	f.VPERMI2PS(b, a, r)
	return r
}

// radix8 treats the values as an 8 by 8 matrix: a transform down the columns,
// twiddles, a transposition, and a second transform down the columns. Lane i of
// an output holds its value lanes[i].
func (f fft) radix8(lanes []int, in func(row int) pair, out func(row int, p pair)) {
	var sums [4]pair
	for n := range sums {
		var difference pair
		sums[n], difference = f.butterfly(in(n), in(n+4))
		f.storePair(difference, f.bins(f.spill, n))
	}
	f.finish(sums, func(row int, p pair) {
		if row > 0 {
			p = f.times(p, f.twiddles(func(lane int) int { return row * lane }))
		}
		f.storePair(p, f.bins(f.middle, row))
	})

	var parts [2][4]operand.Op
	for part := range parts {
		low := f.columns(f.middle.Offset(256*part), lanes)
		high := f.columns(f.middle.Offset(256*part+16), lanes)
		for n := range low {
			f.VMOVUPS(f.sub(low[n], high[n]), f.spill.Offset(256*part+32*n))
			parts[part][n] = f.add(low[n], high[n])
		}
	}
	for n := range sums {
		sums[n] = pair{parts[0][n], parts[1][n]}
	}
	f.finish(sums, out)
}

// finish completes an 8-point transform whose first butterflies left their sums
// in registers and their differences in f.spill.
func (f fft) finish(s [4]pair, out func(row int, p pair)) {
	both := func(row int, p, q pair) {
		out(row, p)
		out(row+4, q)
	}
	a, b := f.butterfly(s[0], s[2])
	c, d := f.butterfly(s[1], s[3])
	p, q := f.butterfly(a, c)
	both(0, p, q)
	p, q = f.turned(b, d)
	both(2, p, q)

	a, b = f.turned(f.loadPair(f.bins(f.spill, 0)), f.bins(f.spill, 2))
	c, d = f.turned(f.loadPair(f.bins(f.spill, 1)), f.bins(f.spill, 3))
	p, q = f.scaled(a, pair{f.add(c.im, c.re), f.sub(c.im, c.re)}, 1)
	both(1, p, q)
	p, q = f.scaled(b, pair{f.sub(d.im, d.re), f.add(d.im, d.re)}, -1)
	both(3, p, q)
}

// butterfly returns a+b and a-b.
func (f fft) butterfly(a, b pair) (sum, difference pair) {
	sum.re, difference.re = f.add(a.re, b.re), f.sub(a.re, b.re)
	sum.im, difference.im = f.add(a.im, b.im), f.sub(a.im, b.im)
	return sum, difference
}

// turned returns a-jb and a+jb.
func (f fft) turned(a, b pair) (minus, plus pair) {
	minus.re, plus.re = f.add(a.re, b.im), f.sub(a.re, b.im)
	minus.im, plus.im = f.sub(a.im, b.re), f.add(a.im, b.re)
	return minus, plus
}

// scaled returns a±b/√2, with b's imaginary part multiplied by sign. It
// overwrites a and b.
func (f fft) scaled(a, b pair, sign float32) (plus, minus pair) {
	part := func(a, b operand.Op, k float32) (operand.Op, operand.Op) {
		r := f.load(f.constant(k))
		f.VFMADD213PS(a, b, r)
		f.VFNMADD231PS(f.constant(k), b, a)
		return r, a
	}
	plus.re, minus.re = part(a.re, b.re, math.Sqrt2/2)
	plus.im, minus.im = part(a.im, b.im, sign*math.Sqrt2/2)
	return plus, minus
}

// twiddles loads exp(-2πj·power(lane)/64).
func (f fft) twiddles(power func(lane int) int) pair {
	re, im := make([]float32, f.floats()), make([]float32, f.floats())
	for n := range re {
		sin, cos := math.Sincos(-2 * math.Pi * float64(power(n)) / 64)
		re[n], im[n] = float32(cos), float32(sin)
	}
	return f.loadPair(pair{table(f.vector, re), table(f.vector, im)})
}

// columns returns four columns, from m on, of an 8 by 8 matrix of floats. Lane i
// comes from row lanes[i].
func (f fft) columns(m operand.Mem, lanes []int) [4]operand.Op {
	rows := func(i int) (low, high operand.Op) {
		a := f.halves(m.Offset(32*lanes[i]), m.Offset(32*lanes[i+4]))
		b := f.halves(m.Offset(32*lanes[i+1]), m.Offset(32*lanes[i+5]))
		return f.shuffle(a, b, 0x44), f.shuffle(a, b, 0xee)
	}
	a, b := rows(0)
	c, d := rows(2)
	return [4]operand.Op{f.shuffle(a, c, 0x88), f.shuffle(a, c, 0xdd), f.shuffle(b, d, 0x88), f.shuffle(b, d, 0xdd)}
}

// halves loads four floats from each of two places.
func (f fft) halves(low, high operand.Mem) reg.VecVirtual {
	r := f.reg()
	f.VBROADCASTF128(low, r)
	f.VINSERTF128(operand.U8(1), high, r, r)
	return r
}

func (f fft) shuffle(a, b operand.Op, selector uint8) reg.VecVirtual {
	r := f.reg()
	f.VSHUFPS(operand.U8(selector), b, a, r)
	return r
}
