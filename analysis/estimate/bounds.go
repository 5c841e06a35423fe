package estimate

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is a two-sided confidence interval. Each end is passed with a
// probability of at most half of 1 - confidence.
type Interval struct{ Low, High float64 }

// ClopperPearson returns the exact interval for a probability, from the events
// in a number of trials that was fixed beforehand.
func ClopperPearson(events, trials int64, confidence float64) Interval {
	k, n, tail := float64(events), float64(trials), (1-confidence)/2
	in := Interval{0, 1}
	if events > 0 {
		in.Low = mathext.InvRegIncBeta(k, n-k+1, tail)
	}
	if events < trials {
		in.High = mathext.InvRegIncBeta(k+1, n-k, 1-tail)
	}
	return in
}

// NegativeBinomial returns the exact interval for a probability, from trials
// that went on until a fixed, positive number of events.
func NegativeBinomial(events, trials int64, confidence float64) Interval {
	return Interval{ClopperPearson(events, trials, confidence).Low, ClopperPearson(events-1, trials-1, confidence).High}
}

// Hoeffding returns an interval for the expectation of any distribution on 0 to
// 1, from the mean of n samples. It is the relative-entropy form of Hoeffding's
// inequality, which near 0 shrinks as 1/n, as Bernstein's does.
func Hoeffding(mean float64, n int64, confidence float64) Interval {
	limit := -math.Log((1-confidence)/2) / float64(n)
	edge := func(outside float64) float64 {
		for inside := mean; math.Abs(outside-inside) > 1e-12*inside+1e-300; {
			p, entropy := (inside+outside)/2, 0.0
			if mean > 0 {
				entropy = mean * math.Log(mean/p)
			}
			if mean < 1 {
				entropy += (1 - mean) * (math.Log1p(-mean) - math.Log1p(-p))
			}
			if entropy > limit {
				outside = p
			} else {
				inside = p
			}
		}
		return outside
	}
	// Markov's inequality limits the same tail, and is the tighter for a tiny mean.
	return Interval{max(edge(0), mean*(1-confidence)/2), edge(1)}
}

// Bootstrap returns the studentised bootstrap interval for the expectation of
// a sample that holds counts[i] times values[i], and zeros besides. It stays
// near its confidence on skewed samples from about ten values that are not
// zero. Its cost does not grow with the sample. ok is false when the sample is
// too small or too uniform to have a spread.
func Bootstrap(values []float64, counts []int64, zeros int64, confidence float64, r *rand.Rand) (in Interval, ok bool) {
	// A resample of more than mostDraws values draws that many, and scales their
	// deviation down.
	const resamples, mostDraws = 1999, 1000
	var sum, square, k float64
	ends := make([]int64, len(counts))
	for i, c := range counts {
		sum, square, k = sum+float64(c)*values[i], square+float64(c)*values[i]*values[i], k+float64(c)
		ends[i] = int64(k)
	}
	n := k + float64(zeros)
	spread := func(sum, square float64) float64 { return math.Sqrt(max(square-sum*sum/n, 0)) / n }
	if !(spread(sum, square) > 1e-9*math.Abs(sum)/n) {
		return Interval{}, false
	}
	value := func(rank int64) float64 {
		return values[sort.Search(len(ends), func(i int) bool { return ends[i] > rank })]
	}
	var listed []float64 // the sample itself, when that is short: a faster value
	for rank := int64(0); k <= 1<<18 && rank < int64(k); rank++ {
		listed = append(listed, value(rank))
	}
	pivots := make([]float64, resamples)
	for i := range pivots {
		size := k
		if zeros > 0 {
			size = distuv.Binomial{N: n, P: k / n, Src: r}.Rand()
		}
		var s, q float64
		draws := min(size, mostDraws)
		for range int(draws) {
			var x float64
			if rank := r.Int64N(int64(k)); listed != nil {
				x = listed[rank]
			} else {
				x = value(rank)
			}
			s, q = s+x-sum/k, q+x*x-square/k
		}
		scale := math.Sqrt(size / max(draws, 1))
		s, q = size*sum/k+scale*s, size*square/k+scale*q
		if s != sum {
			pivots[i] = (s - sum) / n / spread(s, q)
		}
	}
	slices.Sort(pivots)
	tail := max(int(math.Round((resamples+1)*(1-confidence)/2))-1, 0)
	in = Interval{sum/n - pivots[resamples-1-tail]*spread(sum, square), sum/n - pivots[tail]*spread(sum, square)}
	return in, in.High-in.Low < math.Inf(1)
}
