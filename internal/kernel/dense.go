package kernel

import "math"

// denseStep is the number of columns that the float64 routines take at a time.
const denseStep = 16

// Matrix is a row-major float64 matrix. It converts to and from gonum's
// blas64.General.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// NewMatrix returns a matrix of zeros with no gap between rows.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: make([]float64, rows*cols), Stride: cols}
}

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns rows from up to to.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{Rows: to - from, Cols: m.Cols, Data: m.Data[from*m.Stride:], Stride: m.Stride}
}

// Shaped returns a matrix of the given size, with no gap between rows, on the
// start of m's storage.
func (m Matrix) Shaped(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: m.Data[:rows*cols], Stride: cols}
}

func (m Matrix) backed() bool {
	return m.Rows == 0 || m.Stride >= m.Cols && len(m.Data) >= (m.Rows-1)*m.Stride+m.Cols
}

// MatMul sets c to a·b. It is made for a small a and a b with long rows. c may
// overlap neither.
func MatMul(c, a, b Matrix) {
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols || a.Cols == 0 || !a.backed() || !b.backed() || !c.backed() {
		panic("kernel: matrix sizes do not match")
	}
	whole := c.Cols &^ (denseStep - 1)
	for i := 0; i < c.Rows; {
		rows, multiply := 4, matMul4
		if c.Rows-i < rows {
			rows, multiply = 1, matMul1
		}
		ci, ai := c.Data[i*c.Stride:], a.Data[i*a.Stride:]
		if whole == 0 {
			rows = 1
			matMul1Go(ci, c.Stride, ai, a.Stride, b.Data, b.Stride, a.Cols, c.Cols)
		} else {
			multiply(ci, c.Stride, ai, a.Stride, b.Data, b.Stride, a.Cols, whole)
			if last := c.Cols - denseStep; whole < c.Cols {
				multiply(ci[last:], c.Stride, ai, a.Stride, b.Data[last:], b.Stride, a.Cols, denseStep)
			}
		}
		i += rows
	}
}

func matMul4Go(c []float64, cStride int, a []float64, aStride int, b []float64, bStride, inner, cols int) {
	a0, a1, a2, a3 := a[:inner], a[aStride:][:inner], a[2*aStride:][:inner], a[3*aStride:][:inner]
	for j := 0; j < cols; j += 2 {
		var s0, s1, s2, s3, t0, t1, t2, t3 float64
		for k := range a0 {
			y, x := b[k*bStride+j+1], b[k*bStride+j]
			s0, s1, s2, s3 = s0+a0[k]*x, s1+a1[k]*x, s2+a2[k]*x, s3+a3[k]*x
			t0, t1, t2, t3 = t0+a0[k]*y, t1+a1[k]*y, t2+a2[k]*y, t3+a3[k]*y
		}
		c[j], c[cStride+j], c[2*cStride+j], c[3*cStride+j] = s0, s1, s2, s3
		c[j+1], c[cStride+j+1], c[2*cStride+j+1], c[3*cStride+j+1] = t0, t1, t2, t3
	}
}

func matMul1Go(c []float64, _ int, a []float64, _ int, b []float64, bStride, inner, cols int) {
	c = c[:cols]
	clear(c)
	for k, x := range a[:inner] {
		for j, y := range b[k*bStride:][:cols] {
			c[j] += x * y
		}
	}
}

// AddMatMulT adds a·bᵀ to c. It is made for an a and a b with long rows.
func AddMatMulT(c, a, b Matrix) {
	if a.Cols != b.Cols || c.Rows != a.Rows || c.Cols != b.Rows {
		panic("kernel: matrix sizes do not match")
	}
	whole := a.Cols &^ (denseStep - 1)
	for j := 0; j < b.Rows; j += 4 {
		last := b.Rows - 1
		b0, b1, b2, b3 := b.Row(j), b.Row(min(j+1, last)), b.Row(min(j+2, last)), b.Row(min(j+3, last))
		for i := 0; i < a.Rows; i += 2 {
			a0, a1 := a.Row(i), a.Row(min(i+1, a.Rows-1))
			var sums, tail [8]float64
			if whole > 0 {
				rowDots(&sums, a0[:whole], a1, b0, b1, b2, b3)
			}
			if whole < a.Cols {
				rowDotsGo(&tail, a0[whole:], a1[whole:], b0[whole:], b1[whole:], b2[whole:], b3[whole:])
			}
			for r := range min(2, a.Rows-i) {
				out := c.Row(i + r)[j:min(j+4, b.Rows)]
				for s := range out {
					out[s] += sums[4*r+s] + tail[4*r+s]
				}
			}
		}
	}
}

func rowDotsGo(sums *[8]float64, a0, a1, b0, b1, b2, b3 []float64) {
	n := len(a0)
	a1, b0, b1, b2, b3 = a1[:n], b0[:n], b1[:n], b2[:n], b3[:n]
	var s0, s1, s2, s3, t0, t1, t2, t3 float64
	for k, x := range a0 {
		y := a1[k]
		s0, s1, s2, s3 = s0+x*b0[k], s1+x*b1[k], s2+x*b2[k], s3+x*b3[k]
		t0, t1, t2, t3 = t0+y*b0[k], t1+y*b1[k], t2+y*b2[k], t3+y*b3[k]
	}
	*sums = [8]float64{s0, s1, s2, s3, t0, t1, t2, t3}
}

// MulEach sets dst[i] to a[i]·b[i].
func MulEach(dst, a, b []float64) { pairwise(dst, a, b, mulEach, mulEachGo) }

// MinEach sets dst[i] to the smaller of a[i] and b[i], neither of which is NaN.
func MinEach(dst, a, b []float64) { pairwise(dst, a, b, minEach, minEachGo) }

// MaxEach sets dst[i] to the larger of a[i] and b[i], neither of which is NaN.
func MaxEach(dst, a, b []float64) { pairwise(dst, a, b, maxEach, maxEachGo) }

func pairwise(dst, a, b []float64, fast, plain func(dst, a, b []float64)) {
	a, b = a[:len(dst)], b[:len(dst)]
	whole := len(dst) &^ (denseStep - 1)
	if whole > 0 {
		fast(dst[:whole], a, b)
	}
	plain(dst[whole:], a[whole:], b[whole:])
}

func mulEachGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func minEachGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

func maxEachGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// MaxTags is the most rows that ColumnMin takes.
const MaxTags = 1 << 12

// ColumnMin sets dst[j] to the least value in column j of a finite matrix, with
// the last 12 bits replaced by the number of its row. Tag reads that number.
func ColumnMin(dst []float64, m Matrix) {
	if m.Rows > MaxTags || len(dst) != m.Cols {
		panic("kernel: matrix sizes do not match")
	}
	for j := range dst {
		dst[j] = math.Inf(1)
	}
	whole := len(dst) &^ (denseStep - 1)
	for i := range m.Rows {
		row := m.Row(i)
		if whole > 0 {
			taggedMin(dst[:whole], row, uint64(i))
		}
		taggedMinGo(dst[whole:], row[whole:], uint64(i))
	}
}

// Tag returns the row that a result of ColumnMin came from.
func Tag(x float64) int { return int(math.Float64bits(x) & (MaxTags - 1)) }

func taggedMinGo(dst, a []float64, tag uint64) {
	for i := range dst {
		dst[i] = min(dst[i], math.Float64frombits(math.Float64bits(a[i])&^(MaxTags-1)|tag))
	}
}

// ExpEach replaces each value by its exponential, good to 1e-13. Values are
// first clamped to ±300, so that a product of two results is never denormal.
func ExpEach(x []float64) { inPlace(x, expEach, expEachGo) }

// TanhEach replaces each value by its hyperbolic tangent, within 1e-13.
func TanhEach(x []float64) { inPlace(x, tanhEach, tanhEachGo) }

func inPlace(x []float64, fast, plain func([]float64)) {
	whole := len(x) &^ (denseStep - 1)
	if whole > 0 {
		fast(x[:whole])
	}
	plain(x[whole:])
}

func expEachGo(x []float64) {
	for i, v := range x {
		x[i] = math.Exp(min(max(v, -300), 300))
	}
}

func tanhEachGo(x []float64) {
	for i, v := range x {
		x[i] = math.Tanh(v)
	}
}
