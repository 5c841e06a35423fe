package kernel

import "math"

// Spectrum sets dst to the unnormalised 64-point transform of (src[n]-dc)·rot[n].
// Index i of dst is subcarrier i-32; rot is in time order.
func Spectrum(dst *Bins, src *[64]complex64, dc complex64, rot *Bins) { spectrum(dst, src, dc, rot) }

// Inverse sets dst[n] to the sum over subcarriers k of src[k+32]·exp(2πjkn/64).
func Inverse(dst *[64]complex64, src *Bins) { inverse(dst, src) }

// The references treat the 64 values as an 8 by 8 matrix: a transform down the
// columns, twiddles, a transposition, and a second transform down the columns.

func spectrumGo(dst *Bins, src *[64]complex64, dc complex64, rot *Bins) {
	var a Bins
	for n := range src {
		re, im := real(src[n])-real(dc), imag(src[n])-imag(dc)
		a.Re[n], a.Im[n] = re*rot.Re[n]-im*rot.Im[n], re*rot.Im[n]+im*rot.Re[n]
	}
	transformColumns(&a.Re, &a.Im, &a.Re, &a.Im)
	twiddle(dst, &a, &forwardTwiddles)
	transformColumns(&dst.Re, &dst.Im, &dst.Re, &dst.Im)
}

func inverseGo(dst *[64]complex64, src *Bins) {
	// Exchanging the parts on the way in and out reverses a transform.
	var a, b Bins
	transformColumns(&a.Im, &a.Re, &src.Im, &src.Re)
	twiddle(&b, &a, &inverseTwiddles)
	transformColumns(&b.Im, &b.Re, &b.Im, &b.Re)
	for n := range 32 {
		dst[n], dst[n+32] = b.At(n), b.At(n+32)
	}
}

// The twiddles carry the alternating sign that moves subcarrier 0 to index 32.
var forwardTwiddles, inverseTwiddles = func() (forward, inverse Bins) {
	for i := range 64 {
		row, column := i/8, i%8
		sin, cos := math.Sincos(-2 * math.Pi * float64((row+32)*column) / 64)
		forward.Set(i, complex64(complex(cos, sin)))
		inverse.Set(8*column+row, complex64(complex(cos, -sin)))
	}
	return forward, inverse
}()

// twiddle sets dst to the transpose of the element-wise product of src and w.
func twiddle(dst, src, w *Bins) {
	_, _, _ = dst.Re[0], src.Re[0], w.Re[0]
	product := func(to, from int) {
		re, im, c, s := src.Re[from], src.Im[from], w.Re[from], w.Im[from]
		dst.Re[to], dst.Im[to] = re*c-im*s, re*s+im*c
	}
	for i := range 8 {
		row := 8 * i & 56
		product(row, i)
		product(row+1, i+8)
		product(row+2, i+16)
		product(row+3, i+24)
		product(row+4, i+32)
		product(row+5, i+40)
		product(row+6, i+48)
		product(row+7, i+56)
	}
}

// transformColumns runs an 8-point transform down each column. It may work in
// place.
func transformColumns(dstRe, dstIm, re, im *[64]float32) {
	const k = math.Sqrt2 / 2
	for i := range 8 {
		s0r, d0r := re[i]+re[i+32], re[i]-re[i+32]
		s2r, d2r := re[i+16]+re[i+48], re[i+16]-re[i+48]
		s0i, d0i := im[i]+im[i+32], im[i]-im[i+32]
		s2i, d2i := im[i+16]+im[i+48], im[i+16]-im[i+48]
		s1r, d1r := re[i+8]+re[i+40], re[i+8]-re[i+40]
		s3r, d3r := re[i+24]+re[i+56], re[i+24]-re[i+56]
		s1i, d1i := im[i+8]+im[i+40], im[i+8]-im[i+40]
		s3i, d3i := im[i+24]+im[i+56], im[i+24]-im[i+56]

		a, b := s0r+s2r, s1r+s3r
		dstRe[i], dstRe[i+32] = a+b, a-b
		a, b = s0i+s2i, s1i+s3i
		dstIm[i], dstIm[i+32] = a+b, a-b
		a, b = s0r-s2r, s1i-s3i
		dstRe[i+16], dstRe[i+48] = a+b, a-b
		a, b = s0i-s2i, s1r-s3r
		dstIm[i+16], dstIm[i+48] = a-b, a+b

		cr, ci := d1r+d3i, d1i-d3r
		a, b = d0r+d2i, k*(ci+cr)
		dstRe[i+8], dstRe[i+40] = a+b, a-b
		a, b = d0i-d2r, k*(ci-cr)
		dstIm[i+8], dstIm[i+40] = a+b, a-b
		cr, ci = d1r-d3i, d1i+d3r
		a, b = d0r-d2i, k*(ci-cr)
		dstRe[i+24], dstRe[i+56] = a+b, a-b
		a, b = d0i+d2r, k*(ci+cr)
		dstIm[i+24], dstIm[i+56] = a-b, a+b
	}
}
