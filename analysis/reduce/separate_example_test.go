package reduce_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/reduce"
)

func ExampleNewNMF() {
	x := mat.NewDense(3, 3, []float64{
		6, 2, 0,
		0, 1, 1,
		3, 2, 1,
	})
	n, err := reduce.NewNMF(x, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", n.Parts.RawRowView(0), n.Parts.RawRowView(1))
	// Output: [0.75 0.25 0.00] [0.00 0.50 0.50]
}

func ExampleNewICA() {
	x, tone := mat.NewDense(2000, 2, nil), make([]float64, 2000)
	for t := range tone {
		tone[t] = math.Sin(float64(t) / 5)
		saw := float64(t%47) / 20
		x.SetRow(t, []float64{tone[t] + saw, tone[t] - 2*saw})
	}
	ica, err := reduce.NewICA(x, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	match := func(j int) float64 { return math.Abs(stat.Correlation(tone, mat.Col(nil, j, ica.Sources), nil)) }
	fmt.Printf("one source matches the tone by %.2f\n", max(match(0), match(1)))
	// Output: one source matches the tone by 1.00
}

func ExampleJennrich() {
	// Two waves, each with a frequency along all three axes.
	var array []*mat.CDense
	for k := range 3 {
		slice := mat.NewCDense(4, 4, nil)
		for n := range 16 {
			i, j, k := float64(n/4), float64(n%4), float64(k)
			slice.Set(n/4, n%4, cmplx.Rect(1, 0.3*i+0.5*j+0.1*k)+cmplx.Rect(1, 0.9*i-0.2*j+0.7*k))
		}
		array = append(array, slice)
	}
	t, err := reduce.Jennrich(array, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	var waves []string
	for r := range 2 {
		turn := func(m *mat.CDense) float64 { return cmplx.Phase(m.At(1, r) / m.At(0, r)) }
		waves = append(waves, fmt.Sprintf("(%.1f %.1f %.1f)", turn(t.A), turn(t.B), turn(t.C)))
	}
	slices.Sort(waves)
	fmt.Println(waves)
	// Output: [(0.3 0.5 0.1) (0.9 -0.2 0.7)]
}

func ExampleNewComplexICA() {
	// Two turning phasors, mixed into two columns.
	x := mat.NewCDense(2000, 2, nil)
	for t := range 2000 {
		a, b := cmplx.Rect(1, 0.3*float64(t)), cmplx.Rect(1, -0.7*float64(t))
		x.Set(t, 0, a+b)
		x.Set(t, 1, 2*a+0.5i*b)
	}
	ica, err := reduce.NewComplexICA(x, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	ratio := func(j int) float64 { return cmplx.Abs(ica.Mixing.At(1, j) / ica.Mixing.At(0, j)) }
	fmt.Printf("the second column holds them %.1f and %.1f times as strongly\n", max(ratio(0), ratio(1)), min(ratio(0), ratio(1)))
	// Output: the second column holds them 2.0 and 0.5 times as strongly
}
