package learn

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// blobs puts row i near the corner of class i%k.
func blobs(rng *rand.Rand, n, dim, k int, apart float64) (*mat.Dense, []int) {
	x, labels := mat.NewDense(n, dim, nil), make([]int, n)
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	for i := range labels {
		labels[i] = i % k
		x.RawRowView(i)[labels[i]%dim] += apart * float64(1+labels[i]/dim)
	}
	return x, labels
}

// rings are two classes that no line and no pair of centres can part.
func rings(rng *rand.Rand, n int) (*mat.Dense, []int) {
	x, labels := mat.NewDense(n, 2, nil), make([]int, n)
	for i := range labels {
		labels[i] = i % 2
		radius := float64(1+2*labels[i]) + 0.1*rng.NormFloat64()
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		x.SetRow(i, []float64{radius * cos, radius * sin})
	}
	return x, labels
}

// agreement is the share of rows whose cluster is mostly of their own class.
func agreement(clusters, classes []int) float64 {
	table := mat.NewDense(slices.Max(clusters)+1, slices.Max(classes)+1, nil)
	for i, c := range clusters {
		table.RawRowView(c)[classes[i]]++
	}
	var right float64
	for c := range slices.Max(clusters) + 1 {
		right += floats.Max(table.RawRowView(c))
	}
	return right / float64(len(clusters))
}

func TestKMeansIsAFixedPointFarFromTheOrigin(t *testing.T) {
	x, want := blobs(newRand(1), 700, 3, 5, 12)
	floats.AddConst(1e9, x.RawMatrix().Data)
	c := must(KMeans(x, KMeansConfig{K: 5}))
	var inertia float64
	for i, label := range c.Labels {
		inertia += math.Pow(floats.Distance(x.RawRowView(i), c.Centres.RawRowView(label), 2), 2)
	}
	if a := agreement(c.Labels, want); a != 1 || math.Abs(inertia/c.Inertia-1) > 1e-6 {
		t.Errorf("agreement %g; inertia %g, and by hand %g", a, c.Inertia, inertia)
	}
	for i, label := range c.Labels {
		distance := func(k int) float64 { return floats.Distance(x.RawRowView(i), c.Centres.RawRowView(k), 2) }
		for k := range 5 {
			if distance(k) < distance(label) {
				t.Fatalf("row %d is in cluster %d, and nearer to centre %d", i, label, k)
			}
		}
	}
}

func TestEMNeverLosesLikelihood(t *testing.T) {
	for seed := range uint64(40) {
		rng := newRand(seed)
		x, _ := blobs(rng, 20+rng.IntN(300), 1+rng.IntN(6), 3, 3*rng.Float64())
		if seed%2 == 0 { // coarse values make components collapse on to the floor
			x.Apply(func(_, _ int, v float64) float64 { return math.Round(v) }, x)
		}
		m := must(FitMixture(x, MixtureConfig{K: 1 + rng.IntN(4), Tolerance: 1e-7, Seed: seed}))
		for i := 1; i < len(m.History); i++ {
			if !(m.History[i] >= m.History[i-1]-1e-8) {
				t.Fatalf("seed %d: step %d went from %.12g to %.12g", seed, i, m.History[i-1], m.History[i])
			}
		}
	}
}

func TestMixtureDensityMatchesGonum(t *testing.T) {
	x, want := blobs(newRand(2), 900, 6, 3, 7)
	m, bic, err := ChooseMixture(x, MixtureConfig{K: 8})
	if err != nil || len(m.Components) != 3 {
		t.Fatalf("BIC %v, error %v: want its least at 3", bic, err)
	}
	joint := must(m.LogJoint(x))
	var total float64
	for k, g := range m.Components {
		var root mat.Cholesky
		root.Factorize(g.Covariance)
		for i := range want {
			d := stat.Mahalanobis(x.RowView(i), mat.NewVecDense(6, g.Mean), &root)
			if got, want := joint.At(i, k), math.Log(g.Weight)-(d*d+root.LogDet()+6*math.Log(2*math.Pi))/2; math.Abs(got-want) > 1e-9 {
				t.Fatalf("row %d under component %d: %g, want %g", i, k, got, want)
			}
			total += floats.LogSumExp(joint.RawRowView(i)) / 900 / 3
		}
	}
	if last := m.History[len(m.History)-1]; math.Abs(last-total) > 1e-9 || agreement(Best(joint), want) < 0.99 {
		t.Errorf("likelihood %g, by hand %g; agreement %g", last, total, agreement(Best(joint), want))
	}
}

func TestChainSeesThroughNoisyEvidence(t *testing.T) {
	const n = 8000
	rng, leave := newRand(3), []float64{0.03, 0.1}
	evidence, states := mat.NewDense(n, 2, nil), make([]int, n)
	for i := 1; i < n; i++ {
		if states[i] = states[i-1]; rng.Float64() < leave[states[i]] {
			states[i] = 1 - states[i]
		}
		v := 2*float64(states[i]) + rng.NormFloat64()
		evidence.SetRow(i, []float64{-v * v / 2, -(v - 2) * (v - 2) / 2})
	}
	c := must(FitChain(evidence))
	if a, b := c.Transition.At(0, 1), c.Transition.At(1, 0); math.Abs(a-leave[0]) > 0.01 || math.Abs(b-leave[1]) > 0.02 {
		t.Errorf("chances of leaving %g and %g, want %v", a, b, leave)
	}
	posterior, _, err := c.Posterior(evidence)
	if got, alone := agreement(Best(posterior), states), agreement(Best(evidence), states); err != nil || got < 0.93 || alone > 0.86 {
		t.Errorf("agreement %g, and %g row by row; error %v", got, alone, err)
	}
}

func TestGraphMethodsFollowTheRings(t *testing.T) {
	x, want := rings(newRand(4), 600)
	g := must(NewGraph(x, GraphConfig{}))
	plain := agreement(must(KMeans(x, KMeansConfig{K: 2})).Labels, want)
	if got := agreement(must(g.Cluster(2, 0)), want); got != 1 || plain > 0.7 {
		t.Errorf("spectral clustering agrees on %g, k-means on %g", got, plain)
	}
	labels := slices.Repeat([]int{Unlabelled}, len(want))
	copy(labels, want[:2])
	if !slices.Equal(must(g.Spread(labels, 0.99)), want) {
		t.Error("one label on each ring did not spread to all of it")
	}
}

func TestDiffusionMapUnrollsASpiral(t *testing.T) {
	x := mat.NewDense(400, 2, nil)
	for i := range 400 {
		angle := math.Sqrt(40 + float64(i)/2)
		x.SetRow(i, []float64{angle * math.Cos(angle), angle * math.Sin(angle)})
	}
	// The slowest mode of diffusion along a line is half a cosine.
	points := must(must(NewGraph(x, GraphConfig{})).DiffusionMap(1, 0))
	for i := range 400 {
		want := math.Copysign(math.Sqrt2, points.At(0, 0)) * math.Cos(math.Pi*float64(i)/399)
		if math.Abs(points.At(i, 0)-want) > 0.15 {
			t.Fatalf("row %d is at %g, want %g", i, points.At(i, 0), want)
		}
	}
}

func TestSVMMeetsTheOptimalityConditions(t *testing.T) {
	x, labels := blobs(newRand(5), 700, 3, 2, 2)
	for k, product := range map[Kernel]func(a, b []float64) float64{
		Linear:     floats.Dot,
		Polynomial: func(a, b []float64) float64 { return math.Pow(0.2*floats.Dot(a, b)+1, 3) },
		RBF:        func(a, b []float64) float64 { return math.Exp(-0.2 * math.Pow(floats.Distance(a, b, 2), 2)) },
	} {
		m := must(TrainSVM(x, labels, SVMConfig{Kernel: k, C: 2, Gamma: 0.2}))
		machine := m.Machines[0]
		for i, label := range labels {
			point, margin, weight := floats.SubTo(make([]float64, 3), x.RawRowView(i), m.Origin), machine.Bias, 0.0
			for j, row := range machine.Rows {
				margin += machine.Weights[j] * product(point, m.Support[row])
				if slices.Equal(point, m.Support[row]) {
					weight = math.Abs(machine.Weights[j])
				}
			}
			if margin *= float64(1 - 2*label); weight > 2 || weight < 2 && margin < 0.999 || weight > 0 && margin > 1.001 {
				t.Fatalf("%s: row %d has weight %g and margin %g", k, i, weight, margin)
			}
		}
		if sum := floats.Sum(machine.Weights); math.Abs(sum) > 1e-9 {
			t.Errorf("%s: the weights sum to %g", k, sum)
		}
	}
}

func TestTuningTellsKernelsApart(t *testing.T) {
	x, labels := rings(newRand(6), 120)
	for k, can := range map[Kernel]bool{Linear: false, Polynomial: true, RBF: true} {
		if c, wrong, err := TuneSVM(x, labels, k); err != nil || c.Kernel != k || can && wrong > 0 || !can && wrong < 0.2 {
			t.Errorf("%s: %+v is wrong on %g; error %v", k, c, wrong, err)
		}
	}
}

func TestQLearningReachesTheBellmanValues(t *testing.T) {
	// In a corridor, action 0 takes a small reward and goes back to the start.
	// Action 1 moves on, and is rewarded only at the far end.
	const length, discount = 4, 0.9
	q, state := must(NewQLearner(QConfig{States: length, Actions: 2, Discount: discount, Explore: 0.5, MinStep: 0.05})), 0
	for range 20000 {
		action, reward, next := q.Act(state), 0.1, 0
		if action == 1 {
			reward, next = float64(state/(length-1)), (state+1)%length
		}
		q.Learn(state, action, reward, next)
		state = next
	}
	start := math.Pow(discount, length-1) / (1 - math.Pow(discount, length))
	if got, want := q.Values(0), []float64{0.1 + discount*start, start}; !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("values at the start are %v, want %v", got, want)
	}
}

func TestSameSeedSameAnswer(t *testing.T) {
	x, _ := blobs(newRand(7), 300, 4, 3, 1)
	run := func(seed uint64) (*Clusters, *Mixture, []int) {
		return must(KMeans(x, KMeansConfig{K: 7, Seed: seed})), must(FitMixture(x, MixtureConfig{K: 3, Seed: seed})),
			must(must(NewGraph(x, GraphConfig{Seed: seed})).Cluster(3, seed))
	}
	c, m, g := run(1)
	c1, m1, g1 := run(1)
	c2, _, _ := run(2)
	if !reflect.DeepEqual(c, c1) || !reflect.DeepEqual(m, m1) || !slices.Equal(g, g1) || reflect.DeepEqual(c, c2) {
		t.Error("the answer does not follow the seed")
	}
}

func TestBadInputIsNamed(t *testing.T) {
	x, labels := blobs(newRand(8), 6, 2, 2, 1)
	same := mat.NewDense(6, 1, slices.Repeat([]float64{0.1}, 6))
	two, nan := mat.NewDense(4, 1, []float64{0.1, 0.7, 0.1, 0.7}), mat.NewDense(2, 1, []float64{1, math.NaN()})
	for i, c := range []struct {
		err  error
		want string
	}{
		{second(KMeans(x, KMeansConfig{K: 7})), "more clusters (7) than rows (6)"},
		{second(KMeans(x, KMeansConfig{})), "from 1 to"},
		{second(KMeans(two, KMeansConfig{K: 3})), "distinct rows"},
		{second(KMeans(same, KMeansConfig{K: 2})), "identical"},
		{second(KMeans(nan, KMeansConfig{K: 1})), "row 1 has the value NaN"},
		{second(KMeans(&mat.Dense{}, KMeansConfig{K: 1})), "no data"},
		{second(FitMixture(same, MixtureConfig{K: 1})), "identical"},
		{second(NewGraph(same, GraphConfig{})), "identical"},
		{second(must(NewGraph(x, GraphConfig{})).Cluster(7, 0)), "7 clusters"},
		{second(must(NewGraph(x, GraphConfig{})).Spread(make([]int, 6), 0.9)), "one class"},
		{second(TrainSVM(x, slices.Repeat([]int{1}, 6), SVMConfig{})), "one class"},
		{second(TrainSVM(same, labels, SVMConfig{})), "identical"},
		{second(TrainSVM(x, labels, SVMConfig{Kernel: "cubic"})), "the kernels are"},
		{second(must(TrainSVM(x, labels, SVMConfig{})).Predict(same)), "1 features, not 2"},
		{second(NewQLearner(QConfig{States: 1, Actions: 1, Discount: 1})), "discount"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: error %v, want one with %q", i, c.err, c.want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

// The bytes allocated bound the memory that each method holds.
func BenchmarkHundredThousandRows(b *testing.B) {
	x, labels := blobs(newRand(9), 100_000, 16, 4, 5)
	b.Run("graph", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			g := must(NewGraph(x, GraphConfig{}))
			b.ReportMetric(agreement(must(g.Cluster(4, 0)), labels), "agreement")
			must(g.Spread(labels, 0.99))
		}
	})
	b.Run("svm", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			must(TrainSVM(x, labels, SVMConfig{}))
		}
	})
}
