package fit

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/corpus"
)

// draws is single frames through fresh draws of a model.
func draws(model string, c capture) Labelled {
	set, _ := switching{"", []string{model}, []float64{0}, -1, [][]float64{{1}}}.measure(c)
	return Labelled{model, set}
}

// twoSpreads is rows of exp-30, then as many of exp-120.
func twoSpreads(seed uint64, rows int, offsets uint64) []Labelled {
	return []Labelled{
		draws("exp-30", capture{seed: 2 * seed, rows: rows, offsets: offsets}),
		draws("exp-120", capture{seed: 2*seed + 1, rows: rows, offsets: offsets}),
	}
}

func joined(captures []Labelled) *csi.Set {
	all := *captures[0].Set
	all.Rows, all.Times = slices.Concat(all.Rows, captures[1].Rows), slices.Concat(all.Times, captures[1].Times)
	return &all
}

// accuracy is that of labels for two captures of equal length, joined.
func accuracy(labels []int) float64 {
	right := 0
	for i, label := range labels {
		if label == 2*i/len(labels) {
			right++
		}
	}
	return float64(right) / float64(len(labels))
}

func TestClassifierTellsDelaySpreadsApart(t *testing.T) {
	c, a, err := TrainClassifier(twoSpreads(1, 400, 0), ClassifyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	labels := succeed(c.Classify(joined(twoSpreads(2, 500, 0))))
	if got := accuracy(labels); got < 0.97 || 1-got > a.ErrorHigh || a.Rows != 200 || a.IndependentRows != 200 {
		t.Errorf("accuracy %.4f on new rows, after the assessment %+v", got, a)
	}
	var file bytes.Buffer
	if err := c.Write(&file); err != nil {
		t.Fatal(err)
	}
	shifted := joined(twoSpreads(2, 500, 1))
	clear(shifted.Rows[7])
	labels[7] = learn.Unlabelled
	if !slices.Equal(succeed(succeed(ReadClassifier(&file)).Classify(shifted)), labels) {
		t.Error("saving the classifier, or other phases and delays, changed the labels")
	}
}

func TestLabelsSpreadFromAFewRows(t *testing.T) {
	labels, _, a, err := SpreadLabels(twoSpreads(1, 4, 0), joined(twoSpreads(2, 300, 0)), ClassifyOptions{})
	if got := accuracy(labels); err != nil || got < 0.97 || a.Rows != 2 || a.ErrorHigh < 0.7 {
		t.Errorf("accuracy %.4f, assessment %+v, error %v", got, a, err)
	}
}

func TestIntelDistancesAreToldApart(t *testing.T) {
	if testing.Short() {
		t.Skip("tuning on 2000 rows is slow without vector kernels")
	}
	var captures []Labelled
	for _, distance := range []string{"5m", "40m", "100m"} {
		set := succeed(csi.ReadFile(corpus.Path(t, "csi/intel5300_los_"+distance+".csv")))
		captures = append(captures, Labelled{distance, set})
	}
	_, a, err := TrainClassifier(captures, ClassifyOptions{Kernel: learn.RBF})
	if err != nil || a.Error > 0.05 {
		t.Errorf("assessment %+v, error %v", a, err)
	}
}

func TestOverlappingLabelsAreThinned(t *testing.T) {
	if testing.Short() {
		t.Skip("tuning on 1500 rows is slow without vector kernels")
	}
	alike := func(label string, seed uint64, rows int) Labelled {
		return Labelled{label, draws("exp-30", capture{seed: seed, rows: rows}).Set}
	}
	c, a, err := TrainClassifier([]Labelled{alike("a", 1, 4000), alike("b", 2, 4000), alike("rare", 3, 3)}, ClassifyOptions{Kernel: learn.Linear})
	if err != nil {
		t.Fatal(err)
	}
	if n := len(c.SVM.Support); n > enoughTrainingRows+3 || c.SVM.Classes != 3 || a.Rows < 2000 || a.Error < 0.45 {
		t.Errorf("%d support vectors, %d classes, assessment %+v", n, c.SVM.Classes, a)
	}
}

const storedClassifier = "testdata/classifier-v1.json"

func TestVersion1ClassifierStillWorks(t *testing.T) {
	c := succeed(ReadClassifier(bytes.NewReader(succeed(os.ReadFile(storedClassifier)))))
	if got := accuracy(succeed(c.Classify(joined(twoSpreads(3, 100, 0))))); got < 0.97 {
		t.Errorf("accuracy %.3f", got)
	}
}

func TestClassifyingNamesBadInput(t *testing.T) {
	two := twoSpreads(1, 8, 0)
	_, _, err := TrainClassifier([]Labelled{two[0], two[0]}, ClassifyOptions{})
	requireCause(t, err, "one class")
	_, _, err = TrainClassifier([]Labelled{two[0], {"b", two[1].Slice(0, 1)}}, ClassifyOptions{})
	requireCause(t, err, `"b" has one row`)
	same := *two[0].Set
	same.Rows = slices.Repeat(same.Rows[:1], 8)
	_, _, err = TrainClassifier([]Labelled{{"a", &same}, {"b", &same}}, ClassifyOptions{})
	requireCause(t, err, "identical")

	text := string(succeed(os.ReadFile(storedClassifier)))
	_, err = succeed(ReadClassifier(strings.NewReader(text))).Classify(draws("exp-30", capture{rows: 1, subcarriers: intelSubcarriers}).Set)
	requireCause(t, err, "lack subcarrier -25")
	for _, c := range [][3]string{
		{`"version":1`, `"version":2`, "version 2"},
		{`"version":1`, `"version":"1"`, "line 1: version"},
		{`"scales":[`, `"scales":[-1,`, "negative"},
		{`"c":`, `"c":1e-9,"was":`, "larger than C"},
		{`"format":`, `"other":`, "not a classifier"},
		{`"scales":[`, `"scales":[1,`, "damaged"},
		{`"rows":[`, `"rows":[999,`, "do not match"},
	} {
		_, err := ReadClassifier(strings.NewReader(strings.Replace(text, c[0], c[1], 1)))
		requireCause(t, err, c[2])
	}
}

func FuzzReadClassifier(f *testing.F) {
	f.Add(succeed(os.ReadFile(storedClassifier)))
	f.Add([]byte(`{"format":"dot11a classifier","version":1,"svm":{"kernel":"linear","c":1,"classes":2,"machines":[{}]},"labels":["a","b"]}`))
	set := draws("exp-30", capture{rows: 3}).Set
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := ReadClassifier(bytes.NewReader(data))
		if err != nil {
			return
		}
		if labels, err := c.Classify(set); err == nil && slices.Max(labels) >= len(c.Labels) {
			t.Errorf("labels %v from a classifier of %q", labels, c.Labels)
		}
	})
}

// Each pass is another seed, scored on 1000 new rows.
func BenchmarkClassifierAccuracy(b *testing.B) {
	for name, rows := range map[string]int{"400 rows": 400, "3 rows": 3} {
		b.Run(name, func(b *testing.B) {
			var svm, spread, nearest float64
			for seed := uint64(1); b.Loop(); seed++ {
				train, test := twoSpreads(2*seed, rows, 0), joined(twoSpreads(2*seed+1, 500, 0))
				c, a, _ := TrainClassifier(train, ClassifyOptions{})
				labels, _, _, _ := SpreadLabels(train, test, ClassifyOptions{})
				svm, spread = svm+accuracy(succeed(c.Classify(test))), spread+accuracy(labels)
				if a != nil {
					nearest += 1 - a.BaselineError
				}
			}
			b.ReportMetric(svm/float64(b.N), "svm")
			b.ReportMetric(spread/float64(b.N), "spread")
			b.ReportMetric(nearest/float64(b.N), "nearest-mean")
		})
	}
}
