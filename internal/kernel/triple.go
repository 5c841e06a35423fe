package kernel

import "math/cmplx"

// TripleStep is the number of values that TripleDot takes at a time. Padding its
// arguments with zeros to a multiple of it spares the slower tail.
const TripleStep = 4

// TripleDot returns the sum of conj(x[i])·w[i]·y[i] over the length of w.
func TripleDot(x, w, y []complex128) complex128 {
	x, y = x[:len(w)], y[:len(w)]
	var sums, tail [4]complex128
	whole := len(w) &^ (TripleStep - 1)
	if whole > 0 {
		tripleDot(&sums, x[:whole], w, y)
	}
	if whole < len(w) {
		tripleDotGo(&tail, x[whole:], w[whole:], y[whole:])
	}
	return sums[0] + sums[1] + sums[2] + sums[3] + tail[0]
}

func tripleDotGo(sums *[4]complex128, x, w, y []complex128) {
	var sum complex128
	for i, v := range x {
		sum += cmplx.Conj(v) * w[i] * y[i]
	}
	*sums = [4]complex128{sum}
}
