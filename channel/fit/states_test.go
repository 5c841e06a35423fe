package fit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
)

func succeed[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// switching is a channel whose states are built-in models.
type switching struct {
	name        string
	models      []string
	gainsDB     []float64
	dopplerHz   float64 // 0 keeps one draw of each; negative draws afresh for each row
	transitions [][]float64
}

var (
	brisk    = [][]float64{{0.95, 0.03, 0.02}, {0.04, 0.9, 0.06}, {0.1, 0.05, 0.85}}
	leisured = [][]float64{{0.99, 0.005, 0.005}, {0.005, 0.985, 0.01}, {0.01, 0.01, 0.98}}
	rooms    = []string{"exp-50", "exp-50", "exp-50"}
	spreads  = []string{"exp-15", "exp-50", "exp-150"}

	switchings = []switching{
		{"three still rooms", rooms, []float64{0, 0, 0}, 0, brisk},
		{"rooms in no order", rooms, []float64{0, 0, 0}, 0, [][]float64{{0.5, 0.3, 0.2}, {0.5, 0.3, 0.2}, {0.5, 0.3, 0.2}}},
		{"three spreads", spreads, []float64{0, 0, 0}, -1, brisk},
		{"three levels", rooms, []float64{5, -5, -15}, -1, brisk},
		{"moving", spreads, []float64{4, -3, -10}, 100, leisured},
		{"one fading", rooms[:1], []float64{0}, -1, [][]float64{{1}}},
		{"one fading slowly", rooms[:1], []float64{0}, 20, [][]float64{{1}}},
		{"one still", rooms[:1], []float64{0}, 0, [][]float64{{1}}},
	}
)

func (s switching) measure(c capture) (set *csi.Set, truth []int) {
	var fadings []*channel.Fading
	for i, name := range s.models {
		model := succeed(channel.Load(name)).WithDoppler(max(0, s.dopplerHz))
		fadings = append(fadings, succeed(channel.NewFading(model, 0, 10*c.seed+uint64(i))))
	}
	rng, state := rand.New(rand.NewPCG(c.seed, 7)), 0
	return c.of(func(i int, t float64, hz []float64) []complex128 {
		next, _ := slices.BinarySearch(floats.CumSum(make([]float64, len(fadings)), s.transitions[state]), rng.Float64())
		state = min(next, len(fadings)-1)
		if truth = append(truth, state); s.dopplerHz < 0 {
			fadings[state].Draw(uint64(i))
			t = 0
		}
		row := fadings[state].ResponseAt(nil, t, hz)
		cmplxs.ScaleReal(math.Pow(10, s.gainsDB[state]/20), row)
		return row
	}), truth
}

// judge returns the share of rows rightly assigned, and the worst error in a
// transition probability.
func (s switching) judge(got *States, truth []int) (right, worst float64) {
	n := len(s.models)
	if len(got.States) != n {
		return 0, 1
	}
	names := make([]int, n)
	for state := range n {
		votes := make([]float64, n)
		for i, label := range got.Labels {
			if truth[i] == state {
				votes[label]++
			}
		}
		names[state] = floats.MaxIdx(votes)
		right += floats.Max(votes) / float64(len(truth))
	}
	for i, row := range s.transitions {
		for j, p := range row {
			worst = max(worst, math.Abs(got.Transitions[names[i]][names[j]]-p))
		}
	}
	return right, worst
}

func statesOf(set *csi.Set, options StateOptions) (*States, error) {
	return FindStates(succeed(csi.Clean(set, csi.CleanOptions{KeepOutliers: true})), options)
}

func TestStatesAreFound(t *testing.T) {
	for _, s := range []switching{switchings[2], switchings[6]} {
		set, truth := s.measure(capture{seed: 1, rows: 3000})
		got := succeed(statesOf(set, StateOptions{}))
		if right, worst := s.judge(got, truth); right < 0.95 || worst > 0.05 {
			t.Errorf("%s: %d states, %.3f of rows right, transitions out by %.3f", s.name, len(got.States), right, worst)
		}
		if len(s.models) > 1 && (got.HeldOut < got.Memoryless+0.2 || got.Memoryless < got.OneGaussian) {
			t.Errorf("%s: held out %.2f, memoryless %.2f, one Gaussian %.2f", s.name, got.HeldOut, got.Memoryless, got.OneGaussian)
		}
		if testing.Short() {
			return
		}
	}
}

func TestTheSimulatorRunsTheStatesModel(t *testing.T) {
	s := switching{"", rooms, []float64{6, 0, -6}, 0, brisk}
	set, truth := s.measure(capture{seed: 2, rows: 500, subcarriers: intelSubcarriers})
	var first *States
	for i, method := range []Clustering{Mixture, KMeans, Spectral} {
		// The offsets differ each time, and must change nothing.
		shifted, _ := s.measure(capture{seed: 2, rows: 500, subcarriers: intelSubcarriers, offsets: uint64(i)})
		got := succeed(statesOf(shifted, StateOptions{Method: method}))
		if i == 0 {
			first = got
		}
		if right, _ := s.judge(got, truth); right != 1 || !slices.Equal(got.Labels, first.Labels) {
			t.Fatalf("%s: %d states, %.3f of rows right", method, len(got.States), right)
		}
	}
	var file bytes.Buffer
	if err := first.Model.Write(&file); err != nil {
		t.Fatal(err)
	}
	fading := succeed(channel.NewFading(succeed(channel.Read(&file)), 0, 1))
	for step := range 300 {
		at := (float64(step) + 0.5) * first.StepS
		var simulated []float64
		for _, h := range fading.ResponseAt(nil, at, set.Frequencies()) {
			simulated = append(simulated, real(h)*real(h)+imag(h)*imag(h))
		}
		var miss, power float64
		for k, dB := range first.States[fading.State(at)].Response {
			miss, power = miss+math.Abs(math.Pow(10, dB/10)-simulated[k]), power+simulated[k]
		}
		if miss > 0.2*power {
			t.Fatalf("in state %d the simulated power differs from the measured by %.2f of it", fading.State(at), miss/power)
		}
	}
}

func TestStatesNameBadInput(t *testing.T) {
	set, _ := switchings[0].measure(capture{rows: 50})
	_, err := statesOf(set, StateOptions{Count: 51})
	requireCause(t, err, "more states (51) than rows (50)")
	_, err = statesOf(set.Slice(0, 20), StateOptions{})
	requireCause(t, err, "too few")
	set.Rows = slices.Repeat(set.Rows[:1], 50)
	_, err = statesOf(set, StateOptions{})
	requireCause(t, err, "identical")
}

// Each pass is another seed, with 3000 rows.
func BenchmarkStatesAccuracy(b *testing.B) {
	for _, s := range switchings {
		b.Run(s.name, func(b *testing.B) {
			var counted, worst float64
			least, counts := 1.0, ""
			for seed := uint64(0); b.Loop(); seed++ {
				set, truth := s.measure(capture{seed: seed, rows: 3000})
				got := succeed(statesOf(set, StateOptions{}))
				if counts += fmt.Sprint(" ", len(got.States)); len(got.States) == len(s.models) {
					right, miss := s.judge(got, truth)
					counted, least, worst = counted+1, min(least, right), max(worst, miss)
				}
			}
			b.Log("states found:" + counts)
			b.ReportMetric(counted/float64(b.N), "count-right")
			b.ReportMetric(least, "least-rows-right")
			b.ReportMetric(worst, "worst-transition")
		})
	}
}
