package analysis_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/analysis/reduce"
	"github.com/dot11a/dot11a/internal/cmat"
)

// array is a matrix from testdata/scipy_cases.py, row by row.
type array struct {
	Rows   int
	Re, Im []float64
}

func (a array) vector() []complex128 {
	return cmplxs.Complex(make([]complex128, len(a.Re)), a.Re, a.Im)
}
func (a array) matrix() *mat.CDense { return mat.NewCDense(a.Rows, len(a.Re)/a.Rows, a.vector()) }

func (a array) rows() [][]complex128 {
	return slices.Collect(slices.Chunk(a.vector(), len(a.Re)/a.Rows))
}

func lift(x ...float64) []complex128 { return array{Re: x, Im: make([]float64, len(x))}.vector() }

// must panics on an error, which fails the test with the call's place.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type (
	inputs  = map[string]array
	answers = map[string][]complex128
)

func ridge(in inputs) answers {
	return answers{"x": must(estimate.NewRidge(in["a"].matrix(), in["prior"].Re, 0.3)).Solve(nil, in["y"].vector())}
}

func nonNegative(in inputs) answers {
	a := in["a"]
	return answers{"x": lift(must(estimate.NonNegative(mat.NewDense(a.Rows, len(a.Re)/a.Rows, a.Re), in["y"].Re))...)}
}

var routines = map[string]func(in inputs) answers{
	"least squares": func(in inputs) answers {
		return answers{"x": must(estimate.LeastSquares(in["a"].matrix(), in["y"].vector()))}
	},
	"ridge tall": ridge, "ridge wide": ridge, "nnls tall": nonNegative, "nnls wide": nonNegative,
	"rls": func(in inputs) answers {
		rls, y := must(estimate.NewRLS(3, 0.9, 1e6)), in["y"].vector()
		for i, x := range in["a"].rows() {
			rls.Update(x, y[i])
		}
		return answers{"x": rls.Weights()}
	},
	"ar": func(in inputs) answers {
		ar := must(estimate.FitAR([][]complex128{in["x"].vector()}, 2, 1))
		return answers{"c": ar.Coefficients, "spectrum": lift(ar.Spectrum(16)...)}
	},
	"omp": func(in inputs) answers {
		x := make([]complex128, len(in["x"].Re))
		support, coefficients, _ := estimate.MatchingPursuit(in["a"].matrix(), in["y"].matrix().T(), 4, 0)
		for i, j := range support {
			x[j] = coefficients.At(i, 0)
		}
		return answers{"x": x}
	},
	"pencil": func(in inputs) answers {
		poles := must(estimate.MatrixPencil(in["y"].rows(), 3))
		slices.SortFunc(poles, func(a, b complex128) int { return cmp.Compare(real(a), real(b)) })
		return answers{"poles": poles}
	},
	"tones": func(in inputs) answers {
		t := must(estimate.FitTones(in["x"].Re, in["y"].matrix().T(), []float64{0.25, 0.55}))
		return answers{"frequencies": lift(t.Frequencies...), "covariance": lift(mat.DenseCopyOf(t.Covariance).RawMatrix().Data...)}
	},
	"pca": func(in inputs) answers {
		rows := in["rows"].rows()
		pca := must(reduce.NewPCA(rows, true))
		return answers{"variances": lift(pca.Variances...), "denoised": pca.Denoise(nil, rows[0])}
	},
	"balance": func(in inputs) answers {
		s := reduce.System{A: in["A"].matrix(), B: in["B"].vector(), C: in["C"].vector()}
		balanced := must(reduce.Balance(s))
		p, q, _ := s.Gramians()
		small := balanced.Truncate(3)
		return answers{"P": p.RawCMatrix().Data, "Q": q.RawCMatrix().Data, "hankel": lift(balanced.Hankel...),
			"impulse": must(small.Impulse())[1:9], "error": lift(must(reduce.Distance(s, small)))}
	},
	"moments": func(in inputs) answers {
		moments := make([]complex128, 4)
		for n, h := range must(must(reduce.MatchMoments(reduce.FIR(in["taps"].vector()), []float64{0, 0, 0, 0})).Impulse()) {
			for k := range moments {
				moments[k] += h * complex(math.Pow(float64(n), float64(k)), 0)
			}
		}
		return answers{"moments": moments}
	},
	"quadrature": func(in inputs) answers {
		nodes, weights, _ := reduce.Quadrature(in["points"].Re, in["weights"].Re, 4)
		return answers{"nodes": lift(nodes...), "nodeWeights": lift(weights...)}
	},
}

func TestAgainstSciPy(t *testing.T) {
	var file struct{ Cases map[string]inputs }
	if err := json.Unmarshal(must(os.ReadFile("testdata/scipy_cases.json")), &file); err != nil {
		t.Fatal(err)
	}
	if len(file.Cases) != len(routines) {
		t.Fatalf("%d stored cases for %d routines", len(file.Cases), len(routines))
	}
	for name, routine := range routines {
		t.Run(name, func(t *testing.T) {
			tolerance := 1e-7
			if name == "tones" { // iterative: it stops well inside the statistical error
				tolerance = 1e-4
			}
			for key, got := range routine(file.Cases[name]) {
				want := file.Cases[name][key].vector()
				if len(got) != len(want) {
					t.Fatalf("%s has %d values, want %d", key, len(got), len(want))
				}
				for i := range want {
					if !(cmplx.Abs(got[i]-want[i]) <= tolerance*math.Sqrt(cmat.Energy(want))) {
						t.Errorf("%s[%d] = %v, want %v", key, i, got[i], want[i])
					}
				}
			}
		})
	}
}
