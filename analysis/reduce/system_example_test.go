package reduce_test

import (
	"fmt"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/reduce"
)

// Taps that halve each time are nearly a system with one pole.
func ExampleBalance() {
	filter := reduce.FIR([]complex128{1, 0.5, 0.25, 0.125, 0.0625, 0.03125})
	balanced, _ := reduce.Balance(filter)
	achieved, _ := reduce.Distance(filter, balanced.Truncate(1))
	lower, upper := balanced.Bounds(1)
	fmt.Printf("%.3f <= %.3f <= %.3f\n", lower, achieved, upper)
	// Output: 0.022 <= 0.025 <= 0.121
}

func ExampleLyapunov() {
	x, _ := reduce.Lyapunov(mat.NewCDense(1, 1, []complex128{0.5i}), mat.NewCDense(1, 1, []complex128{3}))
	fmt.Printf("%.2f\n", real(x.At(0, 0)))
	// Output: 4.00
}

// The gain at the two frequencies is kept exactly.
func ExampleMatchMoments() {
	small, _ := reduce.MatchMoments(reduce.FIR([]complex128{1, 2, 3, 2, 1}), []float64{0, 0.25})
	h, _ := small.Impulse()
	fmt.Printf("%.3f %.3f\n", cmplx.Abs(reduce.Response(h, 0)), cmplx.Abs(reduce.Response(h, 0.25)))
	// Output: 9.000 1.000
}

func ExampleQuadrature() {
	nodes, weights, _ := reduce.Quadrature([]float64{0, 1, 2, 3, 4}, []float64{1, 4, 6, 4, 1}, 2)
	fmt.Printf("%.1f %.1f\n", nodes, weights)
	// Output: [1.0 3.0] [8.0 8.0]
}

func ExampleNewPCA() {
	var rows [][]complex128
	for n := range 50 {
		gain := cmplx.Rect(2, float64(n))
		rows = append(rows, []complex128{gain, 1i * gain, -gain})
	}
	pca, _ := reduce.NewPCA(rows, false)
	fmt.Printf("rank %d, variance %.2f\n", pca.Rank, pca.Variances[0])
	// Output: rank 1, variance 12.00
}

func ExampleDistance() {
	// The two filters differ by an echo of 0.25, which has that size at every frequency.
	distance, err := reduce.Distance(reduce.FIR([]complex128{1, 0.5, 0.25}), reduce.FIR([]complex128{1, 0.5}))
	fmt.Printf("%.2f %v\n", distance, err)
	// Output: 0.25 <nil>
}
