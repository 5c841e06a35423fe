package estimate_test

import (
	"fmt"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
)

func ExampleLeastSquares() {
	line := mat.NewCDense(3, 2, []complex128{1, 0, 1, 1, 1, 2})
	x, _ := estimate.LeastSquares(line, []complex128{1 + 1i, 3 + 2i, 5 + 3i})
	fmt.Printf("%.1f\n", x)
	// Output: [(1.0+1.0i) (2.0+1.0i)]
}

// Three looks at one value of variance 1, each with noise of variance 1.
func ExampleRidge() {
	ridge, _ := estimate.NewRidge(mat.NewCDense(3, 1, []complex128{1, 1, 1}), []float64{1}, 1)
	fmt.Printf("%.1f\n", ridge.Solve(nil, []complex128{3 + 4i, 4 + 4i, 5 + 4i}))
	// Output: [(3.0+3.0i)]
}

func ExampleWiener() {
	w, _ := estimate.NewWiener(mat.NewSymDense(2, []float64{2, 1, 1, 2}))
	fmt.Printf("%.2f\n", w.Gains(nil, 1))
	// Output: [0.75 0.50]
}

func ExampleNonNegative() {
	x, _ := estimate.NonNegative(mat.NewDense(3, 2, []float64{1, 0, 1, 0, 0, 1}), []float64{2, 1, -1})
	fmt.Printf("%.1f\n", x)
	// Output: [1.5 0.0]
}

// With forgetting, the weight follows a gain that changes from 1 to 2.
func ExampleRLS() {
	rls, _ := estimate.NewRLS(1, 0.8, 100)
	for n := range 100 {
		rls.Update([]complex128{1}, complex(float64(1+n/50), 0))
	}
	fmt.Printf("%.2f\n", real(rls.Weights()[0]))
	// Output: 2.00
}

func ExampleFitAR() {
	series := []complex128{1, 2, 4, 8, 16}
	ar, _ := estimate.FitAR([][]complex128{series}, 1, 1)
	fmt.Printf("%.1f\n", real(ar.Predict(series)))
	// Output: 32.0
}

func ExampleMatchingPursuit() {
	x := []float64{0, 1, 3, 4, 7, 9, 12, 13}
	dictionary := estimate.Steering(x, []float64{0, 0.5, 1, 1.5, 2, 2.5})
	support, _, _ := estimate.MatchingPursuit(dictionary, estimate.Steering(x, []float64{1.5}), 3, 1e-9)
	fmt.Println(support)
	// Output: [3]
}

func ExampleMatrixPencil() {
	poles, _ := estimate.MatrixPencil([][]complex128{{8, 4i, -2, -1i, 0.5}}, 1)
	fmt.Printf("magnitude %.2f, phase %.2f\n", cmplx.Abs(poles[0]), cmplx.Phase(poles[0]))
	// Output: magnitude 0.50, phase 1.57
}

func ExampleFitTones() {
	x := []float64{0, 1, 3, 4, 7, 9}
	tones, _ := estimate.FitTones(x, estimate.Steering(x, []float64{0.321}), []float64{0.25})
	fmt.Printf("%.3f\n", tones.Frequencies)
	// Output: [0.321]
}
