package learn

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// TuneSVM chooses a kernel and its settings by five-fold cross-validation, and
// returns them with their share of errors. Each fold is one stretch of each
// class's rows, so neighbours in a time series do not vouch for one another. A
// long series is thinned to 1500 rows. With no kernels it tries all three. Of
// equal scores the first wins, and each kernel's simplest settings come first.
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
	errorRate = 2
	for _, k := range kernels {
		for _, c := range candidates(k, float64(s.N)/s.SumOfSquares()) {
			rate, err := crossValidate(train, test, c, errorRate)
			if err != nil && !errors.Is(err, errNoConvergence) {
				return best, 0, err
			}
			if err == nil && rate < errorRate {
				best, errorRate = c, rate
			}
		}
	}
	if errorRate > 1 {
		return best, 0, errNoConvergence
	}
	return best, errorRate, nil
}

// candidates lists settings for data whose variances sum to 1/gamma.
func candidates(k Kernel, gamma float64) (all []SVMConfig) {
	for _, c := range []float64{1, 10, 100} {
		switch k {
		case Linear:
			all = append(all, SVMConfig{Kernel: k, C: c * gamma / 3})
		case Polynomial:
			all = append(all, SVMConfig{k, c / 10, gamma, 2}, SVMConfig{k, c / 10, gamma, 3})
		default:
			all = append(all, SVMConfig{k, c, gamma / 4, 0}, SVMConfig{k, c, gamma, 0}, SVMConfig{k, c, gamma * 4, 0})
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

// crossValidate gives up once the share of errors has reached limit.
func crossValidate(train, test []subset, c SVMConfig, limit float64) (float64, error) {
	wrong, total := 0.0, float64(len(train[0].labels)+len(test[0].labels))
	for f := 0; f < len(train) && wrong/total < limit; f++ {
		m, err := TrainSVM(train[f].rows(), train[f].labels, c)
		if err != nil {
			return 0, err
		}
		got, err := m.Predict(test[f].rows())
		if err != nil {
			return 0, err
		}
		for i, want := range test[f].labels {
			if got[i] != want {
				wrong++
			}
		}
	}
	return wrong / total, nil
}
