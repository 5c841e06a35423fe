package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
)

// An SVM's time grows faster than the square of the rows that it gets wrong.
// Longer captures are thinned evenly to mostTrainingRows, and where labels overlap
// further, until about mostMistakes are left or enoughTrainingRows.
const (
	mostTrainingRows   = 20000
	enoughTrainingRows = 3000
	mostMistakes       = 200
)

// Labelled is a capture whose rows, in time order, all have one label. Several
// captures may share a label.
type Labelled struct {
	Label string
	*csi.Set
}

// ClassifyOptions adjusts TrainClassifier and SpreadLabels. The zero value is the
// usual choice.
type ClassifyOptions struct {
	Kernel learn.Kernel // "" lets cross-validation choose
	// UseLevel lets the rows' level count. Leave it off unless every capture, now and
	// later, has the same gain and scale.
	UseLevel bool
	Seed     uint64
}

// Assessment is how a method did on the last quarter of each capture, having seen
// only the labels of the rest.
type Assessment struct {
	Labels []string `json:"labels"`
	// Confusion[i][j] counts the rows of label i that were given label j.
	Confusion [][]int `json:"confusion"`
	Rows      int     `json:"held_out_rows"`
	Error     float64 `json:"error"`
	// ErrorHigh bounds the error with 95% confidence, on one side. Rows that resemble
	// their neighbours count as one, which leaves IndependentRows. ErrorHighAll is
	// the bound if every row counts.
	ErrorHigh       float64 `json:"error_high"`
	ErrorHighAll    float64 `json:"error_high_all_rows"`
	IndependentRows int     `json:"independent_rows"`
	// BaselineError is that of giving each row the label with the nearest mean.
	BaselineError float64 `json:"nearest_mean_error"`
	// SVM is what tuning chose, and nil for label spreading.
	SVM *learn.SVMConfig `json:"svm,omitempty"`
}

// lessons is the features of labelled rows, cut in time.
type lessons struct {
	names       []string
	subcarriers []int
	features
	labels      []int
	train, test []int // rows
	independent float64
}

// newLessons keeps the subcarriers that the captures and others all have.
func newLessons(captures []Labelled, others ...*csi.Set) (*lessons, error) {
	l, total := &lessons{}, 0
	for _, c := range captures {
		if !slices.Contains(l.names, c.Label) {
			l.names = append(l.names, c.Label)
		}
		others, total = append(others, c.Set), total+len(c.Rows)
	}
	if len(l.names) < 2 || len(l.names) > learn.MaxClasses {
		return nil, fmt.Errorf("classifying takes from 2 to %d different labels, and there are %d: one class has nothing to be told from", learn.MaxClasses, len(l.names))
	}
	l.subcarriers = slices.DeleteFunc(slices.Clone(others[0].Subcarriers), func(k int) bool {
		return slices.ContainsFunc(others, func(s *csi.Set) bool { return !slices.Contains(s.Subcarriers, k) })
	})
	var values []float64
	for _, c := range captures {
		set := c.Sample(max(100, len(c.Rows)*mostTrainingRows/max(total, 1)))
		f, err := featuresOn(set, l.subcarriers)
		if err != nil {
			return nil, fmt.Errorf("label %q: %w", c.Label, err)
		}
		var kept []int
		for i, row := range set.Rows {
			if cmat.Energy(row) > 0 {
				kept = append(kept, i)
			}
		}
		if len(kept) == 0 {
			return nil, fmt.Errorf("label %q: every row is zero", c.Label)
		}
		x, split := pick(f.Dense, kept), trainingPart(len(kept))
		for i := range kept {
			if i < split {
				l.train = append(l.train, len(l.labels))
			} else {
				l.test = append(l.test, len(l.labels))
			}
			l.labels = append(l.labels, slices.Index(l.names, c.Label))
		}
		values, l.shape = append(values, x.RawMatrix().Data...), f.shape
		l.independent += float64(len(kept)-split) / float64(memory(centred(scaled(x, unitScales(x))), len(kept)/4))
	}
	l.Dense = mat.NewDense(len(l.labels), len(values)/len(l.labels), values)
	return l, nil
}

func (l *lessons) labelsOf(rows []int) (labels []int) {
	for _, i := range rows {
		labels = append(labels, l.labels[i])
	}
	return labels
}

// views returns two ways to scale the features of x: by ripple alone, which suits
// classes that fade, and with the shape too, which suits places.
func (l *lessons) views(x *mat.Dense, useLevel bool) ([][]float64, error) {
	all := unitScales(x)
	if !useLevel {
		all[0] = 0
	}
	if floats.Sum(all) == 0 {
		return nil, errors.New("all rows are identical but for their phase, timing and level")
	}
	ripple := slices.Clone(all)
	if clear(ripple[l.shape:]); floats.Sum(ripple) == 0 {
		return [][]float64{all}, nil
	}
	return [][]float64{all, ripple}, nil
}

// TrainClassifier tunes a support vector machine on the first three quarters of
// each capture and assesses it on the rest. The classifier that it returns is then
// trained on the whole captures. The assessment is nil if every capture is under 4
// rows.
func TrainClassifier(captures []Labelled, options ClassifyOptions) (*Classifier, *Assessment, error) {
	l, err := newLessons(captures)
	if err != nil {
		return nil, nil, err
	}
	x, labels := pick(l.Dense, l.train), l.labelsOf(l.train)
	for class, name := range l.names {
		if first := slices.Index(labels, class); !slices.Contains(labels[first+1:], class) {
			return nil, nil, fmt.Errorf("label %q has one row, and cross-validation takes two; spread the labels instead", name)
		}
	}
	views, err := l.views(x, options.UseLevel)
	if err != nil {
		return nil, nil, err
	}
	var kernels []learn.Kernel
	if options.Kernel != "" {
		kernels = append(kernels, options.Kernel)
	}
	c, least := &Classifier{Labels: l.names, Subcarriers: l.subcarriers}, math.Inf(1)
	var best learn.SVMConfig
	for _, scales := range views {
		config, wrong, err := learn.TuneSVM(scaled(x, scales), labels, kernels...)
		if err != nil {
			return nil, nil, err
		}
		if wrong < least {
			c.Scales, best, least = scales, config, wrong
		}
	}
	all := scaled(l.Dense, c.Scales)
	var a *Assessment
	if len(l.test) > 0 {
		trial, err := l.trainOn(all, l.train, best, least)
		if err != nil {
			return nil, nil, err
		}
		got, err := trial.Predict(pick(all, l.test))
		if err != nil {
			return nil, nil, err
		}
		a = l.assess(all, got)
		a.SVM = &best
	}
	c.SVM, err = l.trainOn(all, slices.Sorted(slices.Values(slices.Concat(l.train, l.test))), best, least)
	return c, a, err
}

// trainOn trains on some rows of x, of which it expects to get a share wrong.
func (l *lessons) trainOn(x *mat.Dense, rows []int, c learn.SVMConfig, errorRate float64) (*learn.SVM, error) {
	rows = l.thinned(rows, max(enoughTrainingRows, mostMistakes/errorRate)/float64(len(rows)))
	return learn.TrainSVM(pick(x, rows), l.labelsOf(rows), c)
}

// thinned keeps a share of each label's rows, evenly spread, and at least 100.
func (l *lessons) thinned(rows []int, share float64) (kept []int) {
	if share >= 1 {
		return rows
	}
	members := make([][]int, len(l.names))
	for _, i := range rows {
		members[l.labels[i]] = append(members[l.labels[i]], i)
	}
	for _, own := range members {
		n := min(len(own), max(100, int(share*float64(len(own)))))
		for i := range n {
			kept = append(kept, own[i*len(own)/n])
		}
	}
	return kept
}

// SpreadLabels labels the rows of s, as Classifier.Classify does, from as few as
// one row of each label. The labels spread over a graph of all the rows, so the
// unlabelled ones show where the classes part.
func SpreadLabels(captures []Labelled, s *csi.Set, options ClassifyOptions) (labels []int, names []string, a *Assessment, err error) {
	const alpha = 0.9
	l, err := newLessons(captures, s)
	if err != nil {
		return nil, nil, nil, err
	}
	f, err := featuresOn(s, l.subcarriers)
	if err != nil {
		return nil, nil, nil, err
	}
	var x mat.Dense
	x.Stack(l.Dense, f.Dense)
	views, err := l.views(&x, options.UseLevel)
	if err != nil {
		return nil, nil, nil, err
	}
	known := func(rows []int) []int {
		labels := slices.Repeat([]int{learn.Unlabelled}, x.RawMatrix().Rows)
		for _, i := range rows {
			labels[i] = l.labels[i]
		}
		return labels
	}
	// Too few labels to cross-validate: take the view in which the classes' means
	// lie furthest apart against their spread.
	all := scaled(&x, slices.MaxFunc(views, func(a, b []float64) int {
		return int(math.Copysign(1, l.separation(scaled(l.Dense, a))-l.separation(scaled(l.Dense, b))))
	}))
	graph, err := learn.NewGraph(all, learn.GraphConfig{Seed: options.Seed})
	if err != nil {
		return nil, nil, nil, err
	}
	spread := func(rows []int) ([]int, error) {
		labels, err := graph.Spread(known(rows), alpha)
		means := l.means(all, rows)
		for i, label := range labels {
			if label == learn.Unlabelled { // in a part of the graph that has no label
				labels[i] = nearestMean(means, all.RawRowView(i))
			}
		}
		return labels, err
	}
	if len(l.test) > 0 {
		if labels, err = spread(l.train); err != nil {
			return nil, nil, nil, err
		}
		var got []int
		for _, i := range l.test {
			got = append(got, labels[i])
		}
		a = l.assess(all, got)
	}
	if labels, err = spread(slices.Concat(l.train, l.test)); err != nil {
		return nil, nil, nil, err
	}
	return withoutEmptyRows(labels[len(l.labels):], s), l.names, a, nil
}

// means returns the mean of each class over the given rows of x.
func (l *lessons) means(x *mat.Dense, rows []int) [][]float64 {
	means, counts := make([][]float64, len(l.names)), make([]float64, len(l.names))
	for class := range means {
		means[class] = make([]float64, x.RawMatrix().Cols)
	}
	for _, i := range rows {
		floats.Add(means[l.labels[i]], x.RawRowView(i))
		counts[l.labels[i]]++
	}
	for class, count := range counts {
		floats.Scale(1/count, means[class])
	}
	return means
}

// separation is the share of the training rows' spread that lies between classes.
func (l *lessons) separation(x *mat.Dense) float64 {
	means, within := l.means(x, l.train), 0.0
	for _, i := range l.train {
		within += math.Pow(floats.Distance(x.RawRowView(i), means[l.labels[i]], 2), 2)
	}
	return 1 - within/(math.Pow(mat.Norm(centred(pick(x, l.train)), 2), 2)+1e-300)
}

func nearestMean(means [][]float64, row []float64) int {
	distances := make([]float64, len(means))
	for class, mean := range means {
		distances[class] = floats.Distance(mean, row, 2)
	}
	return floats.MinIdx(distances)
}

// assess scores labels given to the held-out rows.
func (l *lessons) assess(x *mat.Dense, got []int) *Assessment {
	a := &Assessment{Labels: l.names, Rows: len(got), IndependentRows: max(1, int(l.independent))}
	for range l.names {
		a.Confusion = append(a.Confusion, make([]int, len(l.names)))
	}
	means := l.means(x, l.train)
	var wrong, plainWrong int
	for j, i := range l.test {
		if a.Confusion[l.labels[i]][got[j]]++; got[j] != l.labels[i] {
			wrong++
		}
		if nearestMean(means, x.RawRowView(i)) != l.labels[i] {
			plainWrong++
		}
	}
	a.Error, a.BaselineError = float64(wrong)/float64(a.Rows), float64(plainWrong)/float64(a.Rows)
	events := (wrong*a.IndependentRows + a.Rows - 1) / a.Rows
	a.ErrorHigh = estimate.ClopperPearson(int64(events), int64(a.IndependentRows), 0.9).High
	a.ErrorHighAll = estimate.ClopperPearson(int64(wrong), int64(a.Rows), 0.9).High
	return a
}
