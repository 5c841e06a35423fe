package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// MaxClusters is the largest number of clusters, components or landmarks.
const MaxClusters = kernel.MaxTags

// KMeansConfig sets up KMeans. Only K is required.
type KMeansConfig struct {
	K        int
	Restarts int // 0: 10
	Seed     uint64
}

// Clusters is a partition of rows.
type Clusters struct {
	Centres *mat.Dense // a row for each cluster
	Labels  []int      // the cluster of each row
	Inertia float64    // sum of squared distances from rows to their centres
}

// KMeans runs Lloyd's algorithm from greedy k-means++ starts, and returns the
// partition with the least inertia.
func KMeans(x mat.Matrix, c KMeansConfig) (*Clusters, error) {
	s, err := clusterable(x, c.K)
	if err != nil {
		return nil, err
	}
	best, err := bestKMeans(s, c.K, max(1, cmp.Or(c.Restarts, 10)), newRand(c.Seed))
	if err != nil {
		return nil, err
	}
	for k := range c.K {
		floats.Add(best.Centres.RawRowView(k), s.Origin)
	}
	return best, nil
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x6c6561726e)) }

var (
	errIdentical = errors.New("all rows are identical")
	errFewPoints = errors.New("there are more clusters than distinct rows")
)

// clusterable lays out x, if it can be cut into k clusters.
func clusterable(x mat.Matrix, k int) (*panel.Set, error) {
	s, err := panel.Centred(x)
	switch {
	case err != nil:
		return nil, err
	case k < 1 || k > MaxClusters:
		return nil, fmt.Errorf("%d clusters: the count must be from 1 to %d", k, MaxClusters)
	case k > s.N:
		return nil, fmt.Errorf("there are more clusters (%d) than rows (%d)", k, s.N)
	}
	first, other := s.Point(make([]float64, s.Dim), 0), make([]float64, s.Dim)
	for i := 1; i < s.N; i++ {
		if !slices.Equal(first, s.Point(other, i)) {
			return s, nil
		}
	}
	return nil, errIdentical
}

// bestKMeans returns centres about the set's origin.
func bestKMeans(s *panel.Set, k, restarts int, rng *rand.Rand) (*Clusters, error) {
	best := &Clusters{Inertia: math.Inf(1)}
	const together = 10
	for ; restarts > 0; restarts -= together {
		for _, centres := range seedCentres(s, k, min(restarts, together), rng) {
			if centres.Rows < k {
				return nil, fmt.Errorf("%w: %d against %d", errFewPoints, k, centres.Rows)
			}
			if c := lloyd(s, centres, 300, best.Inertia); c.Inertia < best.Inertia {
				best = c
			}
		}
	}
	return best, nil
}

// distances calls visit with the squared distances from each point, in a row,
// to each observation of a panel, in a column.
func distances(s *panel.Set, points kernel.Matrix, visit func(start int, d kernel.Matrix)) {
	probes := kernel.NewMatrix(points.Rows, s.Dim+2)
	for k := range points.Rows {
		panel.Probe(probes.Row(k), points.Row(k), 1)
	}
	scratch := kernel.NewMatrix(points.Rows, s.Panels[0].Cols)
	for i, p := range s.Panels {
		d := scratch.Shaped(points.Rows, p.Cols)
		kernel.MatMul(d, probes, p)
		visit(i*panel.Width, d)
	}
}

// nearest calls visit with each observation's squared distance to its nearest
// centre, tagged with that centre.
func nearest(s *panel.Set, centres kernel.Matrix, visit func(start int, least []float64)) {
	least := make([]float64, panel.Width)
	distances(s, centres, func(start int, d kernel.Matrix) {
		kernel.ColumnMin(least[:d.Cols], d)
		visit(start, least[:d.Cols])
	})
}

// lloyd improves centres in place. Only rows that change cluster touch the sums
// from which the next centres come. It gives up when two hundred more steps like
// the last would still not reach the inertia to beat.
func lloyd(s *panel.Set, centres kernel.Matrix, iterations int, toBeat float64) *Clusters {
	c := &Clusters{Centres: panel.Dense(centres), Labels: slices.Repeat([]int{-1}, s.N)}
	sums, counts, point := kernel.NewMatrix(centres.Rows, s.Dim), make([]int, centres.Rows), make([]float64, s.Dim)
	settled := 1e-4 * s.SumOfSquares() / float64(s.N*s.Dim)
	for shift, last := math.Inf(1), math.Inf(1); ; iterations-- {
		moved := false
		c.Inertia = 0
		nearest(s, centres, func(start int, least []float64) {
			c.Inertia += floats.Sum(least)
			labels := c.Labels[start:][:len(least)]
			for i, d := range least {
				from, to := labels[i], kernel.Tag(d)
				if from == to {
					continue
				}
				moved, labels[i] = true, to
				floats.Add(sums.Row(to), s.Point(point, start+i))
				counts[to]++
				if from >= 0 {
					floats.Sub(sums.Row(from), point)
					counts[from]--
				}
			}
		})
		if !moved || shift <= settled || iterations == 0 || c.Inertia-200*(last-c.Inertia) > toBeat {
			c.Inertia = max(0, c.Inertia)
			return c
		}
		shift, last = 0, c.Inertia
		for k, count := range counts {
			if count > 0 {
				floats.ScaleTo(point, 1/float64(count), sums.Row(k))
			} else {
				s.Point(point, farthest(s, centres))
			}
			d := floats.Distance(point, centres.Row(k), 2)
			shift += d * d
			copy(centres.Row(k), point)
		}
	}
}

// farthest returns the observation that the centres serve worst.
func farthest(s *panel.Set, centres kernel.Matrix) (index int) {
	worst := math.Inf(-1)
	nearest(s, centres, func(start int, least []float64) {
		if i := floats.MaxIdx(least); least[i] > worst {
			index, worst = start+i, least[i]
		}
	})
	return index
}
