package kernel

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
)

func TestTripleDotMatchesGonum(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{1, 3, 4, 5, 8, 23, 56} {
			var v [3][]complex128
			for j := range v {
				for range n {
					v[j] = append(v[j], complex(rng.NormFloat64(), rng.NormFloat64()))
				}
				v[j] = guarded(t, v[j])
			}
			want := cmplxs.Dot(v[0], cmplxs.MulTo(make([]complex128, n), v[1], v[2]))
			if got := TripleDot(v[0], v[1], v[2]); !(cmplx.Abs(got-want) < 1e-12) {
				t.Errorf("length %d: %v, want %v", n, got, want)
			}
		}
	})
}
