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

// GraphConfig sets up NewGraph. Its zero value is usable.
type GraphConfig struct {
	Landmarks  int // 0: a quarter of the rows, up to 300
	Neighbours int // landmarks that each row is tied to; 0: 5
	Seed       uint64
}

// Graph joins rows that lie near one another. Each row is tied to its nearest
// landmarks by weights Z that sum to 1, and the weights between rows are
// W = Z·diag(Zᵀ1)⁻¹·Zᵀ. W is never formed: every question about it, or about its
// Laplacian I-W, becomes one about the landmarks.
type Graph struct {
	ties       []tie // neighbours for each row, of Z·diag(Zᵀ1)^-½
	neighbours int
	gram       *mat.SymDense // has the eigenvalues of W
	degree     []float64     // Zᵀ1
}

// tie is a weight on a landmark or a row.
type tie struct {
	index  int
	weight float64
}

// NewGraph builds the graph of the rows of x, on landmarks from k-means.
func NewGraph(x mat.Matrix, c GraphConfig) (*Graph, error) {
	n, _ := x.Dims()
	m := cmp.Or(c.Landmarks, max(min(n, 8), min(n/4, 300)))
	s, err := clusterable(x, m)
	if err != nil {
		return nil, err
	}
	rng := newRand(c.Seed)
	sample := s
	if most := 30 * m; n > most {
		rows := mat.NewDense(most, s.Dim, nil)
		for i, from := range rng.Perm(n)[:most] {
			s.Point(rows.RawRowView(i), from)
		}
		if sample, err = panel.New(rows, make([]float64, s.Dim)); err != nil {
			return nil, err
		}
	}
	landmarks := seedCentres(sample, m, 1, rng)[0]
	lloyd(sample, landmarks, 5, math.Inf(1))
	m = landmarks.Rows

	g := &Graph{neighbours: min(m, max(2, cmp.Or(c.Neighbours, 5))), gram: mat.NewSymDense(m, nil), degree: make([]float64, m)}
	g.ties = slices.Repeat([]tie{{weight: math.Inf(1)}}, n*g.neighbours)
	distances(s, landmarks, func(start int, d kernel.Matrix) {
		for landmark := range m {
			for i, distance := range d.Row(landmark) {
				insertTie(g.row(start+i), tie{landmark, distance})
			}
		}
	})
	for i := range n {
		g.weigh(g.row(i))
	}
	for i := range g.ties {
		g.ties[i].weight /= math.Sqrt(g.degree[g.ties[i].index])
	}
	for i := range n {
		for j, a := range g.row(i) {
			for _, b := range g.row(i)[j:] {
				g.gram.SetSym(a.index, b.index, g.gram.At(a.index, b.index)+a.weight*b.weight)
			}
		}
	}
	return g, nil
}

func (g *Graph) rows() int       { return len(g.ties) / g.neighbours }
func (g *Graph) row(i int) []tie { return g.ties[i*g.neighbours:][:g.neighbours] }

// insertTie keeps the ties of least weight, in order.
func insertTie(ties []tie, t tie) {
	for i := len(ties) - 1; i >= 0 && t.weight < ties[i].weight; i-- {
		if i+1 < len(ties) {
			ties[i+1] = ties[i]
		}
		ties[i] = t
	}
}

// weigh turns a row's squared distances into Gaussian weights. The width comes
// from the row's second landmark, so it follows the local density.
func (g *Graph) weigh(ties []tie) {
	closest, width := ties[0].weight, max(ties[min(1, len(ties)-1)].weight, 1e-300)
	var sum float64
	for i, t := range ties {
		ties[i].weight = math.Exp(-min(30, (t.weight-closest)/width))
		sum += ties[i].weight
	}
	for i, t := range ties {
		ties[i].weight /= sum
		g.degree[t.index] += ties[i].weight
	}
}

// toRows carries values at the landmarks to the rows.
func (g *Graph) toRows(values *mat.Dense) *mat.Dense {
	_, k := values.Dims()
	out := mat.NewDense(g.rows(), k, nil)
	for i := range g.rows() {
		for _, t := range g.row(i) {
			floats.AddScaled(out.RawRowView(i), t.weight, values.RawRowView(t.index))
		}
	}
	return out
}

// DiffusionMap gives each row dims coordinates, in which distance tells how
// differently a random walk on the graph has spread from two rows after the
// given number of steps. The coordinates are the leading eigenvectors of W after
// the constant one, each of mean square 1, times their eigenvalues to the power
// of steps.
func (g *Graph) DiffusionMap(dims int, steps float64) (*mat.Dense, error) {
	m := len(g.degree)
	if dims < 1 || dims >= m {
		return nil, fmt.Errorf("%d dimensions: a graph with %d landmarks has from 1 to %d", dims, m, m-1)
	}
	// Take the constant eigenvector out by hand, since a graph in several pieces
	// has others with the same eigenvalue.
	constant := mat.NewVecDense(m, nil)
	for i, d := range g.degree {
		constant.SetVec(i, math.Sqrt(d/float64(g.rows())))
	}
	var rest mat.SymDense
	rest.SymRankOne(g.gram, -1, constant)
	var eigen mat.EigenSym
	if !eigen.Factorize(&rest, true) {
		return nil, errors.New("the graph's eigenvalues did not converge")
	}
	leading := mat.NewDense(m, dims, nil)
	for j := range dims {
		value := max(eigen.RawValues()[m-1-j], 1e-12)
		column := mat.Col(nil, m-1-j, eigen.RawQ())
		floats.Scale(math.Sqrt(float64(g.rows())/value)*math.Pow(value, steps), column)
		leading.SetCol(j, column)
	}
	return g.toRows(leading), nil
}

// Cluster is spectral clustering: k-means on the directions that the k leading
// eigenvectors give the rows.
func (g *Graph) Cluster(k int, seed uint64) ([]int, error) {
	if k == 1 {
		return make([]int, g.rows()), nil
	}
	if k < 1 || k > len(g.degree) {
		return nil, fmt.Errorf("%d clusters: a graph of %d rows and %d landmarks has from 1 to %[3]d", k, g.rows(), len(g.degree))
	}
	points, err := g.DiffusionMap(k-1, 0)
	if err != nil {
		return nil, err
	}
	directions := mat.NewDense(g.rows(), k, nil)
	for i := range g.rows() {
		row := directions.RawRowView(i)
		row[copy(row, points.RawRowView(i))] = 1
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	c, err := KMeans(directions, KMeansConfig{K: k, Seed: seed})
	if err != nil {
		return nil, err
	}
	return c.Labels, nil
}

// Unlabelled marks a row without a label.
const Unlabelled = -1

// Spread labels every row from the few that have a label, by solving
// (I - alpha·W)·F = Y, where Y gives each class the same total. An alpha near 1,
// such as 0.99, lets labels travel far. A row that no label can reach stays
// Unlabelled.
func (g *Graph) Spread(labels []int, alpha float64) ([]int, error) {
	if !(alpha > 0 && alpha < 1) {
		return nil, fmt.Errorf("alpha is %g: it must lie between 0 and 1", alpha)
	}
	members, err := classMembers(labels, g.rows())
	if err != nil {
		return nil, err
	}
	// With W = B·Bᵀ, F = Y + alpha·B·(I - alpha·BᵀB)⁻¹·BᵀY.
	m := len(g.degree)
	sources := mat.NewDense(m, len(members), nil)
	for class, rows := range members {
		for _, i := range rows {
			for _, t := range g.row(i) {
				sources.RawRowView(t.index)[class] += t.weight / float64(len(rows))
			}
		}
	}
	var system mat.SymDense
	system.ScaleSym(-alpha, g.gram)
	for i := range m {
		system.SetSym(i, i, system.At(i, i)+1)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&system) || cholesky.SolveTo(sources, sources) != nil {
		return nil, fmt.Errorf("alpha is %g: too near 1", alpha)
	}
	scores := g.toRows(sources)
	spread := Best(scores)
	for i, label := range labels {
		if label != Unlabelled || scores.At(i, spread[i]) <= 0 {
			spread[i] = label
		}
	}
	return spread, nil
}

// MaxClasses is the largest number of classes.
const MaxClasses = 64

// classMembers lists the labelled rows of each class.
func classMembers(labels []int, rows int) ([][]int, error) {
	if len(labels) != rows {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), rows)
	}
	var members [][]int
	for i, label := range labels {
		if label == Unlabelled {
			continue
		}
		if label < 0 || label >= MaxClasses {
			return nil, fmt.Errorf("row %d has the label %d: labels go from 0 to %d", i, label, MaxClasses-1)
		}
		for len(members) <= label {
			members = append(members, nil)
		}
		members[label] = append(members[label], i)
	}
	empty := slices.IndexFunc(members, func(rows []int) bool { return len(rows) == 0 })
	if len(members) < 2 || len(members) == 2 && empty >= 0 {
		return nil, errors.New("at least two classes are needed, and the labels have one class or none")
	}
	if empty >= 0 {
		return nil, fmt.Errorf("class %d has no rows", empty)
	}
	return members, nil
}
