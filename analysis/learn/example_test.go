package learn_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/learn"
)

// levels returns 300 noisy readings: 100 each about 0, 10 and 20.
func levels() *mat.Dense {
	rng, x := rand.New(rand.NewPCG(1, 1)), mat.NewDense(300, 1, nil)
	x.Apply(func(i, _ int, _ float64) float64 { return float64(i/100*10) + rng.NormFloat64() }, x)
	return x
}

func ExampleKMeans() {
	c, err := learn.KMeans(levels(), learn.KMeansConfig{K: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the last row is near %.0f\n", c.Centres.At(c.Labels[299], 0))
	// Output: the last row is near 20
}

func ExampleChooseMixture() {
	m, _, err := learn.ChooseMixture(levels(), learn.MixtureConfig{K: 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(m.Components), "components")
	// Output: 3 components
}

func ExampleFitChain() {
	// Ten steps that favour state 0, ten that favour state 1, and so on.
	evidence := mat.NewDense(1000, 2, nil)
	for t := range 1000 {
		evidence.Set(t, t/10%2, 20)
	}
	chain, err := learn.FitChain(evidence)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", chain.Transition.RawRowView(0))
	// Output: [0.9 0.1]
}

func ExampleGraph_Spread() {
	x := mat.NewDense(8, 1, []float64{0, 1, 2, 3, 10, 11, 12, 13})
	g, err := learn.NewGraph(x, learn.GraphConfig{Neighbours: 3})
	if err != nil {
		log.Fatal(err)
	}
	const none = learn.Unlabelled
	fmt.Println(g.Spread([]int{0, none, none, none, none, none, none, 1}, 0.99))
	// Output: [0 0 0 0 1 1 1 1] <nil>
}

func ExampleGraph_Cluster() {
	g, err := learn.NewGraph(levels(), learn.GraphConfig{Landmarks: 15})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := g.Cluster(3, 0)
	fmt.Println(labels[0] == labels[99], labels[99] == labels[100], err)
	// Output: true false <nil>
}

func ExampleTrainSVM() {
	exclusiveOr := mat.NewDense(4, 2, []float64{0, 0, 0, 1, 1, 0, 1, 1})
	svm, err := learn.TrainSVM(exclusiveOr, []int{0, 1, 1, 0}, learn.SVMConfig{Kernel: learn.RBF})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(svm.Predict(mat.NewDense(2, 2, []float64{0.9, 0.8, 0.1, 0.8})))
	// Output: [0 1] <nil>
}

func ExampleQLearner() {
	q, err := learn.NewQLearner(learn.QConfig{States: 1, Actions: 3})
	if err != nil {
		log.Fatal(err)
	}
	rewards := []float64{1, 3, 2}
	for range 1000 {
		action := q.Act(0)
		q.Learn(0, action, rewards[action], 0)
	}
	fmt.Println(q.Values(0))
	// Output: [1 3 2]
}

func ExampleFitMixture() {
	m, err := learn.FitMixture(levels(), learn.MixtureConfig{K: 3})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := m.LogJoint(mat.NewDense(3, 1, []float64{9, 11, 19}))
	if err != nil {
		log.Fatal(err)
	}
	best := learn.Best(scores)
	fmt.Println(best[0] == best[1], best[1] == best[2])
	// Output: true false
}

func ExampleGraph_DiffusionMap() {
	// A line of points: the first coordinate runs from one end to the other.
	x := mat.NewDense(9, 1, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8})
	g, err := learn.NewGraph(x, learn.GraphConfig{Neighbours: 3})
	if err != nil {
		log.Fatal(err)
	}
	coordinates, err := g.DiffusionMap(1, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the ends lie on opposite sides:", coordinates.At(0, 0)*coordinates.At(8, 0) < 0)
	// Output: the ends lie on opposite sides: true
}

func ExampleTuneSVM() {
	// No straight line parts the middle level from the outer two.
	labels := make([]int, 300)
	for i := range labels {
		labels[i] = i / 100 % 2
	}
	config, errorRate, err := learn.TuneSVM(levels(), labels, learn.Linear, learn.RBF)
	fmt.Println(config.Kernel == learn.RBF, errorRate, err)
	// Output: true 0 <nil>
}
