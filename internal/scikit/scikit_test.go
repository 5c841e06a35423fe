package scikit

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/analysis/reduce"
)

var folder = flag.String("cases", "testdata", "the folder that scikit.py wrote")

type storedCase struct {
	Name, Method     string
	Rows, Columns, K int
	Score            float64
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func storedCases(tb testing.TB) []storedCase {
	text, err := os.ReadFile(filepath.Join(*folder, "cases.json"))
	must(tb, err)
	var index struct{ Cases []storedCase }
	must(tb, json.Unmarshal(text, &index))
	return index.Cases
}

func (c storedCase) data(tb testing.TB) *mat.Dense {
	raw, err := os.ReadFile(filepath.Join(*folder, c.Name+".f32"))
	must(tb, err)
	values := make([]float64, len(raw)/4)
	for i := range values {
		values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
	}
	return mat.NewDense(len(values)/c.Columns, c.Columns, values)
}

// fit returns a function that gives the score as scikit.py defines it.
func (c storedCase) fit(tb testing.TB, x *mat.Dense) func() float64 {
	var score float64
	switch c.Method {
	case "kmeans":
		m, err := learn.KMeans(x, learn.KMeansConfig{K: c.K})
		must(tb, err)
		score = -m.Inertia
	case "em":
		m, err := learn.FitMixture(x, learn.MixtureConfig{K: c.K})
		must(tb, err)
		score = m.History[len(m.History)-1]
	case "nmf":
		m, err := reduce.NewNMF(x, c.K)
		must(tb, err)
		score = -m.Residual
	case "ica":
		m, err := reduce.NewICA(x, c.K, 0)
		must(tb, err)
		return func() float64 { return negentropy(m.Sources) }
	default:
		score = c.accuracy(tb, x)
	}
	return func() float64 { return score }
}

func negentropy(sources *mat.Dense) (sum float64) {
	n, k := sources.Dims()
	for j := range k {
		excess := -0.3745672 // the mean for a Gaussian
		for i := range n {
			excess += math.Log(math.Cosh(sources.At(i, j))) / float64(n)
		}
		sum += excess * excess
	}
	return sum
}

func (c storedCase) accuracy(tb testing.TB, x *mat.Dense) float64 {
	n, _ := x.Dims()
	labels := make([]int, n)
	for i := range labels {
		labels[i] = int(x.At(i, c.Columns-1))
	}
	config := learn.SVMConfig{Kernel: learn.Kernel(strings.TrimPrefix(c.Method, "svm-"))}
	m, err := learn.TrainSVM(x.Slice(0, c.Rows, 0, c.Columns-1), labels[:c.Rows], config)
	must(tb, err)
	got, err := m.Predict(x.Slice(c.Rows, n, 0, c.Columns-1))
	must(tb, err)
	right := 0
	for i, label := range got {
		if label == labels[c.Rows+i] {
			right++
		}
	}
	return float64(right) / float64(len(got))
}

func TestReachesScikitLearn(t *testing.T) {
	for _, c := range storedCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			got := c.fit(t, c.data(t))()
			t.Logf("ours %.7g, scikit-learn %.7g", got, c.Score)
			// Both sides stop short of the optimum, by about this share of it.
			if slack := 1e-3 * math.Abs(c.Score); got < c.Score-slack || got > c.Score+100*slack {
				t.Errorf("score %g, and scikit-learn's %g", got, c.Score)
			}
		})
	}
}

func BenchmarkCases(b *testing.B) {
	for _, c := range storedCases(b) {
		b.Run(c.Name, func(b *testing.B) {
			x := c.data(b)
			var score func() float64
			for b.Loop() {
				score = c.fit(b, x)
			}
			b.ReportMetric(score(), "score")
		})
	}
}
