package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["fft"] = []routine{
		{name: "spectrum", params: "dst *Bins, src *[64]complex64, dc complex64, rot *Bins", emit: spectrum},
		{name: "inverse", params: "dst *[64]complex64, src *Bins", emit: inverse},
	}
}

// fft emits a 64-point transform as an 8 by 8 matrix: a transform down the
// columns, twiddles, a transposition, and a second transform down the columns.
// A row is two registers of eight floats at either level.
type fft struct {
	*vector
	// middle holds the matrix between the passes, and spill half of a pass.
	middle, spill operand.Mem
}

func newFFT(v *vector) fft {
	narrow := *v
	narrow.bytes = 32
	base := v.GP64()
	v.LEAQ(v.AllocLocal(1024+64).Offset(63), base)
	v.ANDQ(operand.I8(-64), base)
	return fft{&narrow, operand.Mem{Base: base}, operand.Mem{Base: base, Disp: 512}}
}

func spectrum(v *vector) {
	f := newFFT(v)
	dst, src, rot := f.pointer("dst"), f.pointer("src"), f.pointer("rot")
	address, err := f.Param("dc").Real().Resolve()
	if err != nil {
		panic(err)
	}
	dc := f.reg()
	f.VBROADCASTSD(address.Addr, dc)
	f.transform([8]int{0, 1, 2, 3, 4, 5, 6, 7}, func(row int) pair {
		at := src.Offset(64 * row)
		a := f.sub(f.halves(at, at.Offset(32)), dc)
		b := f.sub(f.halves(at.Offset(16), at.Offset(48)), dc)
		return f.times(pair{f.shuffle(a, b, 0x88), f.shuffle(a, b, 0xdd)}, f.bins(rot, row))
	}, func(row int, p pair) {
		f.storePair(p, f.bins(dst, row^4))
	})
}

// inverse exchanges the real and imaginary parts on the way in and out.
func inverse(v *vector) {
	f := newFFT(v)
	dst, src := f.pointer("dst"), f.pointer("src")
	f.transform([8]int{0, 1, 4, 5, 2, 3, 6, 7}, func(row int) pair {
		p := f.loadPair(f.bins(src, row^4))
		return pair{p.im, p.re}
	}, func(row int, p pair) {
		f.VMOVUPS(f.apply(f.VUNPCKLPS, p.im, p.re), dst.Offset(64*row))
		f.VMOVUPS(f.apply(f.VUNPCKHPS, p.im, p.re), dst.Offset(64*row+32))
	})
}

// transform reads rows of eight values from in and hands rows to out, where
// lane i holds the row's value lanes[i].
func (f fft) transform(lanes [8]int, in func(row int) pair, out func(row int, p pair)) {
	var sums [4]pair
	for n := range sums {
		var difference pair
		sums[n], difference = f.butterfly(in(n), in(n+4))
		f.storePair(difference, f.bins(f.spill, n))
	}
	f.finish(sums, func(row int, p pair) {
		if row > 0 {
			p = f.times(p, f.twiddles(row))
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

func (f fft) twiddles(row int) pair {
	re, im := make([]float32, 8), make([]float32, 8)
	for n := range re {
		sin, cos := math.Sincos(-2 * math.Pi * float64(row*n) / 64)
		re[n], im[n] = float32(cos), float32(sin)
	}
	return pair{table(f.vector, re), table(f.vector, im)}
}

// columns returns four columns, from m on, of an 8 by 8 matrix of floats. Lane i
// comes from row lanes[i].
func (f fft) columns(m operand.Mem, lanes [8]int) [4]operand.Op {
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
