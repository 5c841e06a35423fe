package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// Kernel names the inner product of a support vector machine. Rows a and b are
// taken about the mean of the training rows.
type Kernel string

// The kernels.
const (
	Linear     Kernel = "linear"     // a·b
	Polynomial Kernel = "polynomial" // (Gamma·a·b + 1)^Degree
	RBF        Kernel = "rbf"        // exp(-Gamma·|a-b|²)
)

// SVMConfig sets up TrainSVM. Its zero value is usable.
type SVMConfig struct {
	Kernel Kernel  `json:"kernel"`           // "": RBF
	C      float64 `json:"c"`                // the price of a row inside the margin; 0: 1
	Gamma  float64 `json:"gamma,omitempty"`  // 0: one over the sum of the features' variances
	Degree int     `json:"degree,omitempty"` // 0: 3
}

func (c SVMConfig) validate() error {
	switch {
	case c.Kernel != Linear && c.Kernel != Polynomial && c.Kernel != RBF:
		return fmt.Errorf("kernel %q: the kernels are linear, polynomial and rbf", c.Kernel)
	case !(c.C > 0) || math.IsInf(c.C, 0):
		return fmt.Errorf("C is %g: it must be positive and finite", c.C) //nolint:staticcheck // C is a name.
	case c.Kernel != Linear && (!(c.Gamma > 0) || math.IsInf(c.Gamma, 0)):
		return fmt.Errorf("gamma is %g: it must be positive and finite", c.Gamma)
	case c.Kernel == Polynomial && (c.Degree < 1 || c.Degree > 10):
		return fmt.Errorf("the degree is %d: it must be from 1 to 10", c.Degree)
	}
	return nil
}

// probe sets dst to the row whose product with a panel is the kernel's argument.
func (c SVMConfig) probe(dst, point []float64) {
	dim := len(point)
	switch c.Kernel {
	case RBF:
		panel.Probe(dst, point, -c.Gamma)
	case Polynomial:
		floats.ScaleTo(dst[:dim], c.Gamma, point)
		dst[dim], dst[dim+1] = 1, 0
	default:
		copy(dst, point)
		dst[dim], dst[dim+1] = 0, 0
	}
}

// gram sets dst, which has no gap between rows, to the kernel between probes
// and a panel.
func (c SVMConfig) gram(dst, probes, p kernel.Matrix) {
	kernel.MatMul(dst, probes, p)
	switch c.Kernel {
	case RBF:
		kernel.ExpEach(dst.Data)
	case Polynomial:
		var base [panel.Width]float64
		for part := range slices.Chunk(dst.Data, len(base)) {
			copy(base[:], part)
			for range c.Degree - 1 {
				kernel.MulEach(part, part, base[:])
			}
		}
	}
}

// expand adds, to the value of each observation x, the sum of
// weights[i]·K(point i, x).
func (c SVMConfig) expand(values []float64, s *panel.Set, probes kernel.Matrix, weights []float64) {
	const batch = 16 // rows of the kernel that stay in the first cache
	row := func(w []float64) kernel.Matrix { return kernel.Matrix{Rows: 1, Cols: len(w), Data: w, Stride: len(w)} }
	if c.Kernel == Linear && len(weights) > 1 {
		normal := kernel.NewMatrix(1, probes.Cols)
		kernel.MatMul(normal, row(weights), probes)
		probes, weights = normal, []float64{1}
	}
	scratch, sum := kernel.NewMatrix(batch, panel.Width), make([]float64, panel.Width)
	for i, p := range s.Panels {
		for from := 0; from < len(weights); from += batch {
			to := min(from+batch, len(weights))
			block := scratch.Shaped(to-from, p.Cols)
			c.gram(block, probes.Slice(from, to), p)
			kernel.MatMul(row(sum[:p.Cols]), row(weights[from:to]), block)
			floats.Add(values[i*panel.Width:][:p.Cols], sum[:p.Cols])
		}
	}
}

// SVM is a trained support vector classifier. It can be stored as JSON.
type SVM struct {
	SVMConfig
	Classes int         `json:"classes"`
	Origin  []float64   `json:"origin"`  // mean of the training rows
	Support [][]float64 `json:"support"` // rows, less Origin
	// Machines holds one for each pair of classes: 0 against 1, 0 against 2, and
	// so on to the last two.
	Machines []Machine `json:"machines"`
}

// Machine votes for the lower of its two classes when
// Bias + Σ Weights[i]·K(Support[Rows[i]], x) is positive.
type Machine struct {
	Rows    []int     `json:"rows"`
	Weights []float64 `json:"weights"`
	Bias    float64   `json:"bias"`
}

// TrainSVM trains a soft-margin classifier for each pair of classes. Rows that
// are Unlabelled take no part. The kernel matrix is never stored.
func TrainSVM(x mat.Matrix, labels []int, c SVMConfig) (*SVM, error) {
	all, err := clusterable(x, 1)
	if err != nil {
		return nil, err
	}
	members, err := classMembers(labels, all.N)
	if err != nil {
		return nil, err
	}
	c.Kernel, c.C = cmp.Or(c.Kernel, RBF), cmp.Or(c.C, 1)
	if c.Kernel != Linear {
		c.Gamma = cmp.Or(c.Gamma, float64(all.N)/all.SumOfSquares())
	}
	if c.Kernel == Polynomial {
		c.Degree = cmp.Or(c.Degree, 3)
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	m := &SVM{SVMConfig: c, Classes: len(members), Origin: all.Origin}
	stored := map[int]int{}
	for a := range members {
		for b := a + 1; b < len(members); b++ {
			rows := slices.Concat(members[a], members[b])
			points := mat.NewDense(len(rows), all.Dim, nil)
			for i, row := range rows {
				all.Point(points.RawRowView(i), row)
			}
			weights, bias, err := solveDual(points, len(members[a]), c)
			if err != nil {
				return nil, err
			}
			machine := Machine{Bias: bias}
			for i, w := range weights {
				if w == 0 {
					continue
				}
				if _, ok := stored[rows[i]]; !ok {
					stored[rows[i]] = len(m.Support)
					m.Support = append(m.Support, slices.Clone(points.RawRowView(i)))
				}
				machine.Rows, machine.Weights = append(machine.Rows, stored[rows[i]]), append(machine.Weights, w)
			}
			m.Machines = append(m.Machines, machine)
		}
	}
	return m, nil
}

// Validate reports a classifier whose parts do not fit together, as one read
// from a damaged file may not.
func (m *SVM) Validate() error {
	if err := m.validate(); err != nil {
		return err
	}
	if m.Classes < 2 || m.Classes > MaxClasses || len(m.Machines) != m.Classes*(m.Classes-1)/2 {
		return fmt.Errorf("%d machines do not make a classifier of %d classes", len(m.Machines), m.Classes)
	}
	if slices.ContainsFunc(m.Support, func(row []float64) bool { return len(row) != len(m.Origin) }) {
		return errors.New("the support vectors differ in length")
	}
	for _, machine := range m.Machines {
		if len(machine.Rows) != len(machine.Weights) ||
			slices.ContainsFunc(machine.Rows, func(i int) bool { return i < 0 || i >= len(m.Support) }) {
			return errors.New("a machine's weights do not match the support vectors")
		}
		if slices.ContainsFunc(machine.Weights, func(w float64) bool { return !(math.Abs(w) <= 1.001*m.C) }) {
			return fmt.Errorf("a machine has a weight that is larger than C, which is %g", m.C)
		}
	}
	return nil
}

// Predict returns the class that wins most votes for each row of x. Margins
// break ties.
func (m *SVM) Predict(x mat.Matrix) ([]int, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	s, err := panel.New(x, m.Origin)
	if err != nil {
		return nil, err
	}
	votes, margins, machines := mat.NewDense(s.N, m.Classes, nil), make([]float64, s.N), m.Machines
	for a := range m.Classes {
		for b := a + 1; b < m.Classes; b++ {
			machine := machines[0]
			machines = machines[1:]
			probes := kernel.NewMatrix(len(machine.Rows), s.Dim+2)
			for i, row := range machine.Rows {
				m.probe(probes.Row(i), m.Support[row])
			}
			clear(margins)
			m.expand(margins, s, probes, machine.Weights)
			for i, margin := range margins {
				if margin += machine.Bias; math.IsNaN(margin) || math.IsInf(margin, 0) {
					return nil, fmt.Errorf("row %d is too far from the support vectors for the kernel to be computed", i)
				}
				vote := math.Copysign(1, margin) + margin/(1+math.Abs(margin))/MaxClasses
				votes.RawRowView(i)[a] += vote
				votes.RawRowView(i)[b] -= vote
			}
		}
	}
	return Best(votes), nil
}
