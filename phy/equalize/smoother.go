package equalize

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/estimate"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// used is the number of subcarriers that carry a signal.
const used = len(ofdm.UsedBins)

// spans lists the lengths of impulse response, in samples, that a smoother can
// assume.
var spans = [...]float32{0.3, 1, 2, 3, 4.5, 6.5, 9, 12, 16, 21, 28, 38}

// A prior is the Wiener filter for paths that are spread evenly over one span,
// less the directions that such a channel never takes.
type prior struct {
	once   sync.Once
	wiener estimate.Wiener
	basis  []kernel.Plane
}

var priors [len(spans)]prior

func priorOf(span int) *prior {
	p := &priors[span]
	p.once.Do(func() {
		var correlation [ofdm.Size]float64
		correlation[0] = 1
		for k := 1; k < len(correlation); k++ {
			x := math.Pi * float64(spans[span]) * float64(k) / ofdm.Size
			correlation[k] = math.Sin(x) / x
		}
		covariance := mat.NewSymDense(used, nil)
		for i, a := range ofdm.UsedBins {
			for j, b := range ofdm.UsedBins[:i+1] {
				covariance.SetSym(i, j, correlation[a-b])
			}
		}
		w, err := estimate.NewWiener(covariance)
		if err != nil {
			panic(err) // the matrix is a constant
		}
		for r := 0; r < used && w.Values[r] > 2e-5; r++ {
			var direction kernel.Plane
			for i, bin := range ofdm.UsedBins {
				direction[bin] = float32(w.Vectors.At(i, r))
			}
			p.basis = append(p.basis, direction)
		}
		p.wiener.Values = w.Values[:len(p.basis)]
	})
	return p
}

// A smoother removes noise from a frequency response by assuming where in
// delay its paths lie.
type smoother struct {
	span   int     // an index of spans
	centre float32 // in samples
	power  float32 // the response's mean power on a subcarrier
}

// A projection is a response in a smoother's basis, with the share of each
// direction that is signal.
type projection struct {
	rank         int
	coefficients [used]complex64
	gains        [used]float64
}

func (s smoother) project(p *projection, response *ofdm.Bins, noise float32) {
	prior := priorOf(s.span)
	var centred ofdm.Bins
	kernel.Tilt(&centred, response, 0, s.centre/ofdm.Size)
	kernel.Project(p.coefficients[:], prior.basis, &centred)
	p.rank = len(prior.basis)
	prior.wiener.Gains(p.gains[:p.rank], float64(noise/s.power))
}

// kept returns the energy that the filter passes, and the number of dimensions
// that it comes from.
func (p *projection) kept() (energy, dimensions float64) {
	for r, g := range p.gains[:p.rank] {
		energy += g * float64(ofdm.Norm(p.coefficients[r]))
		dimensions += g
	}
	return energy, dimensions
}

// passes is projection.kept for a response.
func (s smoother) passes(response *ofdm.Bins, noise float32) (energy, dimensions float32) {
	var p projection
	s.project(&p, response, noise)
	e, d := p.kept()
	return float32(e), float32(d)
}

// evidence returns the log-likelihood of a response under s, up to a constant.
func (s smoother) evidence(response *ofdm.Bins, noise float32) float64 {
	var p projection
	s.project(&p, response, noise)
	energy, _ := p.kept()
	determinant := 1.0
	for _, g := range p.gains[:p.rank] {
		determinant *= 1 - g
	}
	return energy/float64(noise) + math.Log(determinant)
}

// apply sets dst to the smoothed response, and returns the share of the noise
// that is left in it.
func (s smoother) apply(dst, response *ofdm.Bins, noise float32) float32 {
	var p projection
	s.project(&p, response, noise)
	_, dimensions := p.kept()
	for r, g := range p.gains[:p.rank] {
		c := p.coefficients[r]
		p.coefficients[r] = complex(real(c)*float32(g), imag(c)*float32(g))
	}
	kernel.Expand(dst, priorOf(s.span).basis, p.coefficients[:])
	kernel.Tilt(dst, dst, 0, -s.centre/ofdm.Size)
	return float32(dimensions) / float32(used)
}

// smooth is apply for a response that may not fit the smoother, as with a late
// echo or a ragged filter: what the filter removes is put back so far as it
// stands above the noise.
func (s smoother) smooth(dst, response *ofdm.Bins, noise float32) float32 {
	share := s.apply(dst, response, noise)
	var removed ofdm.Bins
	kernel.AddScaled(&removed, response, -1, dst)
	expected, found := noise*float32(used)*(1-share), energyOf(&removed)
	if found > 2*expected {
		back := 1 - expected/found
		kernel.AddScaled(dst, dst, complex(back, 0), &removed)
		share += back * (1 - share)
	}
	return share
}

// roomy returns a smoother that has room for s's paths and for any that a cyclic
// prefix can hold beside the first strong one.
func (s smoother) roomy() smoother {
	first, last := min(s.centre-spans[s.span]/2, -2), max(s.centre+spans[s.span]/2, 14)
	s.centre = (first + last) / 2
	for s.span+1 < len(spans) && spans[s.span] < last-first {
		s.span++
	}
	return s
}

// refit climbs from s to the smoother under which a response is likeliest.
func (s smoother) refit(response *ofdm.Bins, noise float32) smoother {
	noise = max(noise, 3e-5*s.power) // finer than this, float32 cannot rank them
	best := s.evidence(response, noise)
	try := func(span int, centre float32) bool {
		if span < 0 || span >= len(spans) {
			return false
		}
		other := smoother{span, centre, s.power}
		e := other.evidence(response, noise)
		if e > best {
			s, best = other, e
			return true
		}
		return false
	}
	// resize moves one edge of the span and holds the other.
	resize := func(by int, edge float32) bool {
		span := min(max(s.span+by, 0), len(spans)-1)
		return span != s.span && try(span, s.centre+edge*(spans[span]-spans[s.span])/2)
	}
	for range len(spans) {
		step := 0.1 + spans[s.span]/10
		if !(resize(-1, 1) || resize(-1, -1) || resize(1, 1) || resize(1, -1) ||
			try(s.span, s.centre+step) || try(s.span, s.centre-step)) {
			break
		}
	}
	return s
}

func energyOf(b *ofdm.Bins) float32 { return real(kernel.Dot(b, b)) }
