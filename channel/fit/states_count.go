package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/internal/cmat"
)

// A fading state is not one Gaussian, so BIC alone finds too many states, and the
// more the longer the capture. Its Gaussians are therefore grouped. Two groups are
// different states if they lie apart, or if being in one outlasts the fading.

const (
	// stateVariance is the least variance of a Gaussian, against a feature's.
	stateVariance = 1e-4
	// touching is the share of the smaller one's rows that two Gaussians must
	// dispute, to count as one cloud.
	touching = 0.01
	// lasting is the least correlation, beyond the fading's memory, of what counts
	// as a state. It must also be a third of the most lasting one's.
	lasting = 0.2
)

// groupRows returns a first state for each row of x, and the BIC of each mixture.
func groupRows(x *mat.Dense, seed uint64) (labels []int, bic []float64, err error) {
	rows, _ := x.Dims()
	config := learn.MixtureConfig{K: 4, Restarts: 2, MinVariance: stateVariance, Seed: seed}
	// BIC counts rows as independent, so it gets only those that are. A coarse
	// mixture takes out enough of the states to show the fading's memory.
	coarse, _, err := learn.ChooseMixture(thinned(x, 2000), config)
	if err != nil {
		return nil, nil, err
	}
	shares, err := sharesOf(coarse, x)
	if err != nil {
		return nil, nil, err
	}
	lag := fadingMemory(x, coarse, shares)
	config.K = 16
	mixture, bic, err := learn.ChooseMixture(thinned(x, min(3000, max(45, rows/lag))), config)
	if err != nil {
		return nil, nil, err
	}
	if shares, err = sharesOf(mixture, x); err != nil {
		return nil, nil, err
	}
	labels, count := clouds(shares)
	if lag = fadingMemory(x, mixture, shares); lag > 1 {
		lag *= 2
	}
	var both mat.Dense
	both.Augment(shares, x)
	slow, err := lastingCoordinates(&both, lag)
	if err != nil || slow == nil || slow.RawMatrix().Cols < count {
		return labels, bic, err
	}
	groups, err := learn.KMeans(slow, learn.KMeansConfig{K: min(slow.RawMatrix().Cols+1, MaxStates), Seed: seed})
	if err != nil {
		return nil, nil, err
	}
	return groups.Labels, bic, nil
}

// sharesOf returns the probability of each Gaussian, in a column, for each row.
func sharesOf(m *learn.Mixture, x *mat.Dense) (*mat.Dense, error) {
	shares, err := m.LogJoint(x)
	if err != nil {
		return nil, err
	}
	for i := range shares.RawMatrix().Rows {
		row := shares.RawRowView(i)
		total := floats.LogSumExp(row)
		for j, v := range row {
			row[j] = math.Exp(max(v-total, -100))
		}
	}
	return shares, nil
}

// fadingMemory returns the lag at which a row's place within its Gaussian is
// forgotten.
func fadingMemory(x *mat.Dense, m *learn.Mixture, shares *mat.Dense) int {
	within := mat.DenseCopyOf(x)
	for i, j := range learn.Best(shares) {
		floats.Sub(within.RawRowView(i), m.Components[j].Mean)
	}
	return memory(within, within.RawMatrix().Rows/20)
}

// clouds labels each row by the connected group of Gaussians that it falls in.
// Clouds under 1% of the rows, and those past MaxStates, are left unlabelled.
func clouds(shares *mat.Dense) (labels []int, count int) {
	rows, k := shares.Dims()
	var disputed mat.Dense
	disputed.Mul(shares.T(), shares)
	cloud, sizes := make([]int, k), make([]float64, k)
	for a := range k {
		cloud[a] = a
		for b := range a {
			if disputed.At(a, b) < touching*min(floats.Sum(disputed.RawRowView(a)), floats.Sum(disputed.RawRowView(b))) {
				continue
			}
			for j, from := 0, cloud[b]; j < a; j++ {
				if cloud[j] == from {
					cloud[j] = a
				}
			}
		}
	}
	labels = learn.Best(shares)
	for _, j := range labels {
		sizes[cloud[j]]++
	}
	order, names := make([]int, k), slices.Repeat([]int{learn.Unlabelled}, k)
	floats.Argsort(sizes, order)
	for ; count < min(k, MaxStates) && sizes[k-1-count] >= max(3, 0.01*float64(rows)); count++ {
		names[order[k-1-count]] = count
	}
	for i, j := range labels {
		labels[i] = names[cloud[j]]
	}
	return labels, count
}

// lastingCoordinates returns the combinations of the columns that still correlate
// with themselves from lag to twice lag rows later, or nil. A chain of n states
// has n-1 of them, its transition matrix's eigenvectors. Each is found on one half
// of the rows and must hold on the other.
func lastingCoordinates(x *mat.Dense, lag int) (*mat.Dense, error) {
	rows, k := x.Dims()
	x = centred(x)
	var covariance mat.SymDense
	covariance.SymOuterK(1/float64(rows), x.T())
	variances, axes, err := cmat.EigenSymmetric(&covariance)
	if err != nil {
		return nil, err
	}
	dims := 0
	for dims < k && variances[dims] > 1e-3 {
		dims++
	}
	if dims == 0 {
		return nil, nil
	}
	var white mat.Dense
	white.Mul(x, axes.Slice(0, k, 0, dims))
	white.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(variances[j]) }, &white)

	halves := laggedHalves(&white, lag)
	held := make([]float64, dims)
	for h, half := range halves {
		_, vectors, err := cmat.EigenSymmetric(half)
		if err != nil {
			return nil, err
		}
		for j := range held {
			held[j] += mat.Inner(vectors.ColView(j), halves[1-h], vectors.ColView(j)) / 2
		}
	}
	count, chance := 0, 2*math.Sqrt(float64(lag)/float64(rows))
	for count < dims && held[count] > max(lasting, held[0]/3, chance) {
		count++
	}
	if count == 0 {
		return nil, nil
	}
	halves[0].AddSym(halves[0], halves[1])
	_, vectors, err := cmat.EigenSymmetric(halves[0])
	if err != nil {
		return nil, err
	}
	var slow mat.Dense
	slow.Mul(&white, vectors.Slice(0, dims, 0, count))
	return &slow, nil
}

// laggedHalves returns the symmetric covariance of each row with the mean of those
// from lag to twice lag later, over two interleaved halves of the rows.
func laggedHalves(x *mat.Dense, lag int) (halves [2]*mat.SymDense) {
	rows, dims := x.Dims()
	sums := [2]*mat.Dense{mat.NewDense(dims, dims, nil), mat.NewDense(dims, dims, nil)}
	later, pairs := make([]float64, dims), rows-2*lag
	for i := range lag {
		floats.Add(later, x.RawRowView(lag+i))
	}
	for i := range pairs {
		sum := sums[i/(8*lag)%2]
		for j, v := range x.RawRowView(i) {
			floats.AddScaled(sum.RawRowView(j), v, later)
		}
		floats.Sub(later, x.RawRowView(i+lag))
		floats.Add(later, x.RawRowView(i+2*lag))
	}
	for h, sum := range sums {
		halves[h] = mat.NewSymDense(dims, nil)
		for a := range dims {
			for b := range a + 1 {
				halves[h].SetSym(a, b, (sum.At(a, b)+sum.At(b, a))/float64(pairs*lag))
			}
		}
	}
	return halves
}
