package channel

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// The scattered part of a moving tap is a sum of rays, one from each equal share
// of its Doppler spectrum.
const (
	// One long process has many rays of equal size, so that its averages over
	// time are right.
	processRays = 64
	// A fresh draw has a few rays of Gaussian size, so that it is exactly
	// Rayleigh over many draws.
	drawRays = 8
)

// The independent random streams that come from one seed.
const (
	streamProcess = iota
	streamDraw
	streamFrontEnd
)

// Fading is a realisation of a Model. It starts as one continuous process, and
// is the one that a Simulator of the same model, width and seed applies. It is
// not safe for concurrent use.
type Fading struct {
	seed      uint64
	states    [][]path
	shares    []float64 // of time in each state
	fastestHz float64
	chain     *chain // nil unless the model is Markov
	rng       random.Source

	drawn bool // a fresh draw is in use, and not the process
	held  int  // its state
	rays  []raySet
	gains []complex128
}

// path is a Tap, scaled to the channel's mean power of 1.
type path struct {
	Tap
	direct, scattered float64 // RMS amplitudes
	// steering is the response of the delay on each subcarrier.
	steering [52]complex128
}

// raySet is the rays of every path of one state.
type raySet struct {
	ends   []int // of each path's rays
	size   []complex64
	hz     []float64
	angles []kernel.Angle
	turned []complex64
}

// NewFading returns the process that seed picks from m, in a channel of width w.
func NewFading(m *Model, w phy.Width, seed uint64) (*Fading, error) {
	if err := firstError(w.Validate(), m.Validate()); err != nil {
		return nil, err
	}
	states, shares := m.states()
	f := &Fading{seed: seed, shares: shares, rays: make([]raySet, len(states))}
	mean := 0.0
	for i, s := range states {
		mean += shares[i] * decibel.Power(s.GainDB)
	}
	for _, s := range states {
		paths, err := newPaths(s.Model.taps(), w, decibel.Power(s.GainDB)/mean)
		if err != nil {
			return nil, err
		}
		for _, p := range paths {
			f.fastestHz = max(f.fastestHz, math.Abs(p.DirectDopplerHz), math.Abs(p.ShiftHz)+math.Abs(p.DopplerHz)*p.Spectrum.quantile(1))
		}
		f.states = append(f.states, paths)
	}
	if limit := w.SampleRate() / 1000; f.fastestHz > limit {
		return nil, fmt.Errorf("doppler_hz: the spectrum reaches %g Hz, and the limit at this width is %g Hz", f.fastestHz, limit)
	}
	if m.Markov != nil {
		f.chain = newChain(m.Markov, shares, f.rng.Start(seed, streamProcess, MaxStates))
	}
	return f, nil
}

// newPaths scales taps to a mean power gain over the subcarriers.
func newPaths(taps []Tap, w phy.Width, gain float64) ([]path, error) {
	paths := make([]path, len(taps))
	var power, sum float64
	// Direct parts with a set phase and the same Doppler add as amplitudes.
	coherent := map[float64]*[52]complex128{}
	var groups []*[52]complex128
	for i, t := range taps {
		direct, scattered := t.powers()
		p := &paths[i]
		p.Tap, p.direct, p.scattered = t, math.Sqrt(direct), math.Sqrt(scattered)
		for k, bin := range ofdm.UsedBins {
			p.steering[k] = delayResponse(t.DelayNs, float64(bin-ofdm.Centre)*w.SampleRate()/ofdm.Size)
		}
		sum += direct + scattered
		if power += scattered; t.PhaseDeg == nil {
			power += direct
			continue
		}
		if coherent[t.DirectDopplerHz] == nil {
			groups = append(groups, new([52]complex128))
			coherent[t.DirectDopplerHz] = groups[len(groups)-1]
		}
		for k, s := range p.steering {
			coherent[t.DirectDopplerHz][k] += s * cmplx.Rect(p.direct, *t.PhaseDeg*math.Pi/180)
		}
	}
	for _, response := range groups {
		for _, h := range response {
			power += cmat.Abs2(h) / 52
		}
	}
	if power < 1e-8*sum {
		return nil, errors.New("taps: they cancel on every subcarrier")
	}
	for i := range paths {
		paths[i].direct *= math.Sqrt(gain / power)
		paths[i].scattered *= math.Sqrt(gain / power)
	}
	return paths, nil
}

func delayResponse(ns, hz float64) complex128 { return cmplx.Rect(1, -2*math.Pi*hz*ns/1e9) }

// Draw replaces the fading with fresh draw number index, which is independent
// of every other draw. It is meant for the length of a frame: it moves with the
// model's Doppler, but stays in one Markov state.
func (f *Fading) Draw(index uint64) {
	r := f.rng.Start(f.seed, streamDraw, index)
	f.forget()
	f.drawn, f.held = true, pick(f.shares, r.Float64())
	f.rays[f.held].draw(f.states[f.held], r, false)
}

// resume goes back from a draw to the continuous process.
func (f *Fading) resume() {
	if f.drawn {
		f.forget()
		f.drawn = false
	}
}

func (f *Fading) forget() {
	for i := range f.rays {
		f.rays[i].ends = f.rays[i].ends[:0]
	}
}

// State returns the index of the Markov state at t seconds, and 0 for any other
// model.
func (f *Fading) State(t float64) int {
	if f.drawn || f.chain == nil {
		return f.held
	}
	return f.chain.at(t)
}

// Gains appends to dst the gain at t seconds of each tap of the State at t.
func (f *Fading) Gains(dst []complex128, t float64) []complex128 {
	return f.stateGains(dst, f.State(t), t)
}

// Response returns the frequency response at t seconds, on subcarriers -26..-1
// and 1..26.
func (f *Fading) Response(t float64) (h [52]complex128) {
	f.gains = f.Gains(f.gains[:0], t)
	paths := f.states[f.State(t)]
	for i, g := range f.gains {
		for k, s := range &paths[i].steering {
			h[k] += g * s
		}
	}
	return h
}

// ResponseAt appends to dst the response at t seconds, at each of hz from the
// centre of the channel.
func (f *Fading) ResponseAt(dst []complex128, t float64, hz []float64) []complex128 {
	f.gains = f.Gains(f.gains[:0], t)
	paths := f.states[f.State(t)]
	for _, at := range hz {
		var h complex128
		for i, g := range f.gains {
			h += g * delayResponse(paths[i].DelayNs, at)
		}
		dst = append(dst, h)
	}
	return dst
}

func (f *Fading) stateGains(dst []complex128, state int, t float64) []complex128 {
	s := &f.rays[state]
	if len(s.ends) == 0 {
		s.draw(f.states[state], f.rng.Start(f.seed, streamProcess, uint64(state)), true)
	}
	rays := s.size
	if f.fastestHz > 0 {
		s.angles, s.turned = s.angles[:0], append(s.turned[:0], rays...)
		for _, hz := range s.hz {
			s.angles = append(s.angles, kernel.Turns(hz*t))
		}
		kernel.Turn(s.turned, rays, s.angles)
		rays = s.turned
	}
	start := 0
	for _, end := range s.ends {
		var g complex64
		for _, ray := range rays[start:end] {
			g += ray
		}
		dst, start = append(dst, complex128(g)), end
	}
	return dst
}

// draw picks the rays of a long process or of a fresh draw.
func (s *raySet) draw(paths []path, r *rand.Rand, long bool) {
	s.ends, s.size, s.hz = s.ends[:0], s.size[:0], s.hz[:0]
	add := func(size complex128, hz float64) { s.size, s.hz = append(s.size, complex64(size)), append(s.hz, hz) }
	gaussian := func(rms float64) complex128 {
		return complex(rms*r.NormFloat64()/math.Sqrt2, rms*r.NormFloat64()/math.Sqrt2)
	}
	anyPhase := func(size float64) complex128 { return cmplx.Rect(size, 2*math.Pi*r.Float64()) }
	count, size := float64(drawRays), gaussian
	if long {
		count, size = processRays, anyPhase
	}
	for i := range paths {
		p := &paths[i]
		if p.PhaseDeg != nil {
			add(cmplx.Rect(p.direct, *p.PhaseDeg*math.Pi/180), p.DirectDopplerHz)
		} else if p.direct > 0 {
			add(anyPhase(p.direct), p.DirectDopplerHz)
		}
		if p.DopplerHz != 0 {
			for n := 0.0; n < count; n++ {
				add(size(p.scattered/math.Sqrt(count)), p.ShiftHz+p.DopplerHz*p.Spectrum.quantile((n+r.Float64())/count))
			}
		} else if p.scattered > 0 {
			add(gaussian(p.scattered), p.ShiftHz)
		}
		s.ends = append(s.ends, len(s.size))
	}
}
