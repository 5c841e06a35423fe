package reduce_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/internal/cmat"
)

func filled(rows, cols int, f func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return f(i, j) }, m)
	return m
}

// worstMatch is the least, over the planted columns, of the best correlation
// with a found one.
func worstMatch(planted, found mat.Matrix) float64 {
	_, k := planted.Dims()
	worst := 1.0
	for i := range k {
		var best float64
		for j := range k {
			best = max(best, math.Abs(stat.Correlation(mat.Col(nil, i, planted), mat.Col(nil, j, found), nil)))
		}
		worst = min(worst, best)
	}
	return worst
}

func worstComplexMatch(planted, found *mat.CDense) float64 {
	_, k := planted.Dims()
	worst := 1.0
	for i := range k {
		var best float64
		for j := range k {
			a, b := cmat.Col(planted, i), cmat.Col(found, j)
			best = max(best, cmplx.Abs(cmplxs.Dot(a, b))/cmplxs.Norm(a, 2)/cmplxs.Norm(b, 2))
		}
		worst = min(worst, best)
	}
	return worst
}

func TestNMFRecoversPlantedParts(t *testing.T) {
	for seed := range uint64(6) {
		rng, k := rand.New(rand.NewPCG(seed, 1)), 2+int(seed)%4
		weights := filled(500, k, func(int, int) float64 { return rng.ExpFloat64() })
		parts := filled(k, 60, func(i, j int) float64 { return math.Exp(-math.Pow(float64(j-8-10*i)/6, 2)) })
		if seed%2 == 1 { // no column belongs to one part alone, but some rows nearly do
			parts = filled(k, 60, func(int, int) float64 { return rng.Float64() })
			weights.MulElem(weights, weights)
		}
		x := filled(500, 60, func(int, int) float64 { return 0.05 * rng.Float64() })
		var clean, rebuilt mat.Dense
		clean.Mul(weights, parts)
		x.Add(x, &clean)
		n, err := reduce.NewNMF(x, k)
		if err != nil {
			t.Fatal(err)
		}
		if p, w := worstMatch(parts.T(), n.Parts.T()), worstMatch(weights, n.Weights); p < 0.95 || w < 0.95 {
			t.Errorf("seed %d: parts correlate by %.3f and weights by %.3f", seed, p, w)
		}
		rebuilt.Mul(n.Weights, n.Parts)
		rebuilt.Sub(&rebuilt, x)
		again, err := n.Fit(x)
		if want := mat.Norm(&rebuilt, 2); err != nil || math.Abs(n.Residual/want-1) > 1e-6 || math.Abs(again.Residual/want-1) > 1e-3 {
			t.Errorf("seed %d: residual %g, refitted %+v, by hand %g; error %v", seed, n.Residual, again.Residual, want, err)
		}
	}
}

func TestICARecoversPlantedSources(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 2))
		sources := filled(2000, 4, func(i, j int) float64 {
			return []float64{math.Sin(float64(i) / 7), float64(i%53) / 20, rng.ExpFloat64(), float64(i / 31 % 2)}[j]
		})
		var x mat.Dense
		x.Mul(sources, filled(4, 9, func(int, int) float64 { return rng.NormFloat64() }))
		x.Add(&x, filled(2000, 9, func(int, int) float64 { return 0.02 * rng.NormFloat64() }))
		ica, err := reduce.NewICA(&x, 4, seed)
		if err != nil {
			t.Fatal(err)
		}
		var identity mat.Dense
		identity.Mul(ica.Unmixing, ica.Mixing)
		if got := worstMatch(sources, ica.Sources); got < 0.99 || !ica.Converged || !mat.EqualApprox(&identity, mat.NewDiagDense(4, []float64{1, 1, 1, 1}), 1e-9) {
			t.Errorf("seed %d: correlation %.3f, converged %v, unmixing·mixing %v", seed, got, ica.Converged, identity)
		}
	}
}

func randomComplex(rng *rand.Rand, rows, cols int) *mat.CDense {
	return cmat.Build(rows, cols, func(int, int) complex128 { return complex(rng.NormFloat64(), rng.NormFloat64()) })
}

func TestComplexICARecoversTurningAndSwayingSources(t *testing.T) {
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 3))
		sources := cmat.Build(2000, 4, func(i, j int) complex128 {
			t := float64(i)
			return []complex128{cmplx.Rect(1, t/5), cmplx.Rect(1, -t/13), complex(math.Sin(t/9), 0), complex(0, rng.ExpFloat64()-1)}[j]
		})
		x := cmat.AddScaled(cmat.Mul(sources, randomComplex(rng, 4, 7)), 0.02, randomComplex(rng, 2000, 7))
		ica, err := reduce.NewComplexICA(x, 4, seed)
		if err != nil {
			t.Fatal(err)
		}
		if got := worstComplexMatch(sources, cmat.Mul(x, ica.Unmixing.T())); got < 0.98 || !ica.Converged {
			t.Errorf("seed %d: correlation %.3f, converged %v", seed, got, ica.Converged)
		}
	}
}

func TestJennrichRecoversPlantedFactors(t *testing.T) {
	for seed := range uint64(12) {
		rng, rank, noise := rand.New(rand.NewPCG(seed, 4)), 1+int(seed)%5, float64(seed%2)*0.03
		a, b, c := randomComplex(rng, 9, rank), randomComplex(rng, 7, rank), randomComplex(rng, 2+int(seed), rank)
		var array []*mat.CDense
		var energy float64
		for k := range 2 + int(seed) {
			scaled := cmat.Build(9, rank, func(i, r int) complex128 { return a.At(i, r) * c.At(k, r) })
			array = append(array, cmat.AddScaled(cmat.Mul(scaled, b.T()), complex(noise, 0), randomComplex(rng, 9, 7)))
			energy += math.Pow(cmat.Norm(array[k]), 2)
		}
		noiseShare := 2 * noise * noise * float64(9*7*len(array)) / energy
		got, err := reduce.Jennrich(array, rank, seed)
		if err != nil {
			t.Fatal(err)
		}
		match := min(worstComplexMatch(a, got.A), worstComplexMatch(b, got.B), worstComplexMatch(c, got.C))
		// The method is algebraic, so it leaves a little more than least squares would.
		if match < 1-noise/3-1e-9 || got.Residual > 1.5*noiseShare+1e-12 {
			t.Errorf("seed %d: factors match by %.6f, residual %g", seed, match, got.Residual)
		}
	}
}

func TestSeparationNamesBadInput(t *testing.T) {
	same := filled(20, 3, func(_, j int) float64 { return 0.1 * float64(j) })
	flat := cmat.Build(3, 3, func(int, int) complex128 { return 1 })
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	_, err := reduce.NewNMF(same, 2)
	check(err, "identical")
	_, err = reduce.NewNMF(same, 4)
	check(err, "from 1 to 3")
	_, err = reduce.NewNMF(mat.NewDense(1, 1, []float64{-1}), 1)
	check(err, "negative")
	_, err = reduce.NewICA(same, 2, 0)
	check(err, "identical")
	_, err = reduce.NewComplexICA(flat, 1, 0)
	check(err, "identical")
	_, err = reduce.Jennrich(slices.Repeat([]*mat.CDense{flat}, 2), 2, 0)
	check(err, "fewer than 2")
}
