package fit

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/panel"
)

// wave is a path: gain·exp(j·(slope·index + turn·tick)).
type wave struct {
	gain        complex128
	slope, turn float64
}

// againstStrongest puts the strongest wave first, and measures the rest from it.
func againstStrongest(waves []wave) []wave {
	first := 0
	for p, w := range waves {
		if cmat.Abs2(w.gain) > cmat.Abs2(waves[first].gain) {
			first = p
		}
	}
	out, origin := slices.Clone(waves), waves[first]
	out[0], out[first] = origin, out[0]
	for p, w := range out {
		out[p] = wave{w.gain / origin.gain, w.slope - origin.slope, w.turn - origin.turn}
	}
	out[0].gain = 1
	return out
}

// scene is rows of energy 1, each of which is a sum of waves but for a gain and
// a delay of its own. Matching rows to a response takes those delays out of them.
type scene struct {
	index, ticks []float64
	rows         [][]complex128
	slopes       []float64   // the delays that search tries
	ramps        *mat.CDense // a row for each
}

// A responder returns a response at a time. It may use dst.
type responder func(dst []complex128, tick float64) []complex128

func newScene(set *csi.Set, ticks []float64) *scene {
	s := &scene{ticks: ticks}
	for _, k := range set.Subcarriers {
		s.index = append(s.index, float64(k))
	}
	for _, row := range set.Rows {
		s.rows = append(s.rows, cmplxs.ScaleRealTo(make([]complex128, len(row)), 1/math.Sqrt(cmat.Energy(row)), row))
	}
	half := min(len(s.index), 64)
	for i := -half; i <= half; i++ {
		s.slopes = append(s.slopes, float64(i)*s.pitch())
	}
	s.ramps = estimate.Steering(s.slopes, s.index)
	return s
}

// pitch is a third of the delay that the bandwidth resolves.
func (s *scene) pitch() float64 { return 2 * math.Pi / 3 / (s.index[len(s.index)-1] - s.index[0]) }

func (s *scene) part(from, to int) *scene {
	return &scene{s.index, s.ticks[from:to], s.rows[from:to], s.slopes, s.ramps}
}

func (s *scene) steering(waves []wave) (all [][]complex128) {
	for _, w := range waves {
		all = append(all, cmat.Col(estimate.Steering(s.index, []float64{w.slope}), 0))
	}
	return all
}

func (s *scene) response(waves []wave) responder {
	steering := s.steering(waves)
	return func(dst []complex128, tick float64) []complex128 {
		clear(dst)
		for p, w := range waves {
			cmplxs.AddScaled(dst, w.gain*cmplx.Rect(1, w.turn*tick), steering[p])
		}
		return dst
	}
}

// search matches each row to the response at whatever delay, and returns the
// share of the energy that is left.
func (s *scene) search(response responder) float64 {
	model, product := make([]complex128, len(s.index)), make([]complex128, len(s.index))
	for i, row := range s.rows {
		cmplxs.MulConjTo(product, row, response(model, s.ticks[i]))
		best, most := 0, 0.0
		for j := range s.slopes {
			if match := cmat.Abs2(cmat.Dot(cmat.Row(s.ramps, j), product)); match > most {
				best, most = j, match
			}
		}
		cmplxs.MulConj(row, cmat.Row(s.ramps, best))
	}
	return s.match(response)
}

// match is search for rows that are already close, by Newton's method.
func (s *scene) match(response responder) (left float64) {
	scratch := make([]complex128, len(s.index))
	for i, row := range s.rows {
		model := response(scratch, s.ticks[i])
		for range 6 {
			var sum, first, second complex128
			for k, x := range s.index {
				z := row[k] * cmplx.Conj(model[k])
				sum, first, second = sum+z, first+z*complex(x, 0), second+z*complex(x*x, 0)
			}
			curve := real(second*cmplx.Conj(sum)) - cmat.Abs2(first)
			move := max(-s.pitch(), min(s.pitch(), imag(first*cmplx.Conj(sum))/curve))
			if curve <= 0 || !(math.Abs(move) > 1e-4*s.pitch()) {
				break
			}
			turn, phase, at := cmplx.Rect(1, -move), cmplx.Rect(1, -move*s.index[0]), s.index[0]
			for k, x := range s.index {
				for ; at < x; at++ {
					phase *= turn
				}
				row[k] *= phase
			}
		}
		left += 1 - cmat.Abs2(cmat.Dot(model, row))/cmat.Energy(model)
	}
	return left / float64(len(s.rows))
}

// polish moves the waves to the nearest maximum of the likelihood by
// Levenberg-Marquardt, and returns them with the share of the energy they leave.
func (s *scene) polish(waves []wave) ([]wave, float64) {
	left, damping := s.search(s.response(waves)), 1e-4
	for steps := 0; steps < 12 && len(waves) > 1; steps++ {
		normal := s.normalEquations(waves)
		n := normal.Rows - 1
		for i := range n {
			normal.Row(i)[i] *= 1 + damping
		}
		var step mat.VecDense
		if step.SolveVec(panel.Dense(normal).Slice(0, n, 0, n), mat.NewVecDense(n, normal.Row(n)[:n])) != nil {
			break
		}
		next := slices.Clone(waves)
		for p := 1; p < len(next); p++ {
			d := step.RawVector().Data[4*(p-1):]
			next[p] = wave{next[p].gain * complex(1+d[0], d[1]), next[p].slope + d[2], next[p].turn + d[3]}
		}
		now := s.match(s.response(next))
		if !(now <= left*(1+1e-6)) {
			damping = max(30*damping, 0.01)
			s.match(s.response(waves))
			continue
		}
		gain := left - now
		if waves, left, damping = next, now, damping/10; gain < 1e-3*left {
			break
		}
	}
	return againstStrongest(waves), left
}

// normalEquations returns [J r]ᵀ[J r], for the residual r and the derivatives J by
// the gain, phase, slope and turn of each wave but the first. What a row's own
// gain, phase and delay could take up is projected out of both.
func (s *scene) normalEquations(waves []wave) kernel.Matrix {
	n, unknowns := len(s.index), 4*(len(waves)-1)
	j, own := kernel.NewMatrix(unknowns+1, 2*n), kernel.NewMatrix(3, 2*n)
	normal, shared := kernel.NewMatrix(j.Rows, j.Rows), kernel.NewMatrix(j.Rows, 3*len(s.rows))
	response, steering, model := s.response(waves), s.steering(waves), make([]complex128, n)
	put := func(m kernel.Matrix, row, k int, z complex128) {
		m.Data[row*m.Stride+k], m.Data[row*m.Stride+n+k] = real(z), imag(z)
	}
	for i, row := range s.rows {
		tick := s.ticks[i]
		gain := cmat.Dot(response(model, tick), row) / complex(cmat.Energy(model), 0)
		for p, w := range waves[1:] {
			scale := gain * w.gain * cmplx.Rect(1, w.turn*tick)
			for k, x := range s.index {
				z := scale * steering[p+1][k]
				put(j, 4*p, k, z)
				put(j, 4*p+1, k, z*1i)
				put(j, 4*p+2, k, z*complex(0, x))
				put(j, 4*p+3, k, z*complex(0, tick))
			}
		}
		for k, x := range s.index {
			z := gain * model[k]
			put(j, unknowns, k, row[k]-z)
			put(own, 0, k, z)
			put(own, 1, k, z*1i)
			put(own, 2, k, z*complex(0, x))
		}
		for r := range own.Rows {
			if r == 2 { // the only pair that is not orthogonal already
				floats.AddScaled(own.Row(2), -floats.Dot(own.Row(2), own.Row(1)), own.Row(1))
			}
			floats.Scale(1/floats.Norm(own.Row(r), 2), own.Row(r))
		}
		kernel.AddMatMulT(normal, j, j)
		kernel.AddMatMulT(kernel.Matrix{Rows: j.Rows, Cols: 3, Data: shared.Data[3*i:], Stride: shared.Stride}, j, own)
	}
	taken := kernel.NewMatrix(j.Rows, j.Rows)
	kernel.AddMatMulT(taken, shared, shared)
	floats.Sub(normal.Data, taken.Data)
	return normal
}
