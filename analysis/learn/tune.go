package learn

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// TuneSVM chooses a kernel and its settings by five-fold cross-validation, and
// returns them with their share of errors. Each fold is one stretch of each
// class's rows, so neighbours in a time series do not vouch for one another. A
// long series is thinned to 1500 rows. With no kernels it tries all three. The
// usual settings come first, and others must beat them by two standard errors
// over the folds: settings that win by luck fail once the data drift.
func TuneSVM(x mat.Matrix, labels []int, kernels ...Kernel) (best SVMConfig, errorRate float64, err error) {
	const mostRows = 1500
	s, err := clusterable(x, 1)
	if err != nil {
		return best, 0, err
	}
	members, err := classMembers(labels, s.N)
	if err != nil {
		return best, 0, err
	}
	folds, labelled := 5, 0
	for class, rows := range members {
		if len(rows) < 2 {
			return best, 0, fmt.Errorf("class %d has one row: cross-validation needs two", class)
		}
		folds, labelled = min(folds, len(rows)), labelled+len(rows)
	}
	train, test := make([]subset, folds), make([]subset, folds)
	point := make([]float64, s.Dim)
	for class, rows := range members {
		kept := min(len(rows), max(4*folds, len(rows)*mostRows/labelled))
		for i := range kept {
			s.Point(point, rows[i*len(rows)/kept])
			for f := range folds {
				if f == i*folds/kept {
					test[f].add(point, class)
				} else {
					train[f].add(point, class)
				}
			}
		}
	}
	if len(kernels) == 0 {
		kernels = []Kernel{RBF, Linear, Polynomial}
	}
	var least []float64 // in each fold
	for _, k := range kernels {
		for _, c := range candidates(k, float64(s.N)/s.SumOfSquares()) {
			wrong, err := crossValidate(train, test, c, least)
			if err != nil && !errors.Is(err, errNoConvergence) {
				return best, 0, err
			}
			if wrong != nil {
				best, least = c, wrong
			}
		}
	}
	if least == nil {
		return best, 0, errNoConvergence
	}
	return best, floats.Sum(least) / float64(len(train[0].labels)+len(test[0].labels)), nil
}

// candidates lists settings for data whose variances sum to 1/gamma.
func candidates(k Kernel, gamma float64) (all []SVMConfig) {
	for _, c := range []float64{10, 1, 100} {
		switch k {
		case Linear:
			all = append(all, SVMConfig{Kernel: k, C: c * gamma / 3})
		case Polynomial:
			all = append(all, SVMConfig{k, c / 10, gamma, 2}, SVMConfig{k, c / 10, gamma, 3})
		default:
			all = append(all, SVMConfig{k, c, gamma, 0}, SVMConfig{k, c, gamma / 4, 0}, SVMConfig{k, c, gamma * 4, 0})
		}
	}
	return all
}

type subset struct {
	values []float64
	labels []int
}

func (s *subset) add(point []float64, label int) {
	s.values, s.labels = append(s.values, point...), append(s.labels, label)
}

func (s *subset) rows() *mat.Dense {
	return mat.NewDense(len(s.labels), len(s.values)/len(s.labels), s.values)
}

// crossValidate returns the errors in each fold, or nil unless they clearly beat
// those given, if any.
func crossValidate(train, test []subset, c SVMConfig, toBeat []float64) ([]float64, error) {
	wrong := make([]float64, len(train))
	for f := range train {
		// Two standard errors take a gain in most folds.
		gains := 0
		for i, before := range toBeat {
			if wrong[i] < before {
				gains++
			}
		}
		if toBeat != nil && (2*gains <= len(train) || floats.Sum(wrong) >= floats.Sum(toBeat)) {
			return nil, nil
		}
		m, err := TrainSVM(train[f].rows(), train[f].labels, c)
		if err != nil {
			return nil, err
		}
		got, err := m.Predict(test[f].rows())
		if err != nil {
			return nil, err
		}
		for i, want := range test[f].labels {
			if got[i] != want {
				wrong[f]++
			}
		}
	}
	if toBeat != nil {
		gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(wrong)), toBeat, wrong), nil)
		if gain <= 2*stat.StdErr(deviation, float64(len(wrong))) {
			return nil, nil
		}
	}
	return wrong, nil
}
