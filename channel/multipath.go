package channel

import (
	"math"
	"slices"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/kernel"
)

// How far, in radians, the fastest ray may turn before the taps are worked out
// more finely.
const (
	knotTurn  = 0.02  // between exact impulse responses: an error of -86 dB
	holdTurn  = 0.004 // in a block whose taps are held: -59 dB
	blockTurn = 0.1   // in a block whose taps follow a straight line: -58 dB
)

// multipath filters a stream through a Fading. It works in blocks of its own,
// so that its output does not depend on the caller's. It is causal: its output
// is late by lead samples.
type multipath struct {
	fading *Fading
	rate   float64
	shapes [][]shape // by state and path
	// An impulse response has length taps: lead of them before delay 0, and then
	// tail up to the longest delay.
	taps, lead, tail int
	block, span      int64 // samples in a block, and between knots
	hold             bool  // taps do not move within a block

	start   float64     // the fading's time at sample 0
	next    int64       // the first sample that is not yet filtered
	window  []complex64 // the taps-1 samples before it, and those from it on
	echoes  []complex64 // what earlier draws add to the output from next on
	knots   [2]knot
	now, to []complex64
	gains   []complex128
}

// shape is the impulse response of a path's delay.
type shape struct {
	first   int // delay of weights[0], in samples
	weights []float64
}

// knot is the exact impulse response at a multiple of span, unless taps is
// empty.
type knot struct {
	index int64
	state int
	taps  []complex64
}

func newMultipath(f *Fading, rate float64) *multipath {
	m := &multipath{fading: f, rate: rate, block: 256}
	last := 0
	for _, paths := range f.states {
		var shapes []shape
		for _, p := range paths {
			delay := p.DelayNs * rate / 1e9
			s := shape{int(math.Round(delay)), []float64{1}}
			if math.Abs(delay-float64(s.first)) > 1e-6 {
				whole, fraction := math.Modf(delay)
				weights := resample.Delay(fraction)
				s = shape{int(whole) - (resample.DelayTaps/2 - 1), weights[:]}
			}
			m.lead, m.tail, last = max(m.lead, -s.first), max(m.tail, int(math.Ceil(delay-1e-6))), max(last, s.first+len(s.weights))
			shapes = append(shapes, s)
		}
		m.shapes = append(m.shapes, shapes)
	}
	m.taps = m.lead + last
	turn := func(samples int64) float64 { return 2 * math.Pi * f.fastestHz * float64(samples) / rate }
	for m.block > kernel.FIRBlock && turn(m.block) > blockTurn {
		m.block /= 2
	}
	for m.span = m.block; m.span < 1<<40 && turn(2*m.span) <= knotTurn; {
		m.span *= 2
	}
	m.hold = turn(m.block) <= holdTurn
	m.to = make([]complex64, m.block)
	m.restart(0)
	return m
}

// restart makes the next sample number 0, at a time of the fading, which may
// have changed.
func (m *multipath) restart(t float64) {
	m.start, m.next = t, 0
	m.window = append(m.window[:0], make([]complex64, m.taps-1)...)
	for i := range m.knots {
		m.knots[i].taps = m.knots[i].taps[:0]
	}
}

func (m *multipath) time(sample int64) float64 { return m.start + float64(sample-int64(m.lead))/m.rate }

func (m *multipath) knot(index int64, state int) []complex64 {
	k := &m.knots[index&1]
	if len(k.taps) > 0 && k.index == index && k.state == state {
		return k.taps
	}
	k.index, k.state, k.taps = index, state, append(k.taps[:0], make([]complex64, m.taps)...)
	m.gains = m.fading.stateGains(m.gains[:0], state, m.time(index*m.span))
	for i, s := range m.shapes[state] {
		g, taps := m.gains[i], k.taps[m.lead+s.first:]
		for j, w := range s.weights {
			taps[j] += complex(float32(w*real(g)), float32(w*imag(g)))
		}
	}
	return k.taps
}

// state returns the Markov state of the block that holds an output sample.
func (m *multipath) state(sample int64) int {
	return m.fading.State(m.time(sample/m.block*m.block + m.block/2))
}

// impulse returns the impulse response at an output sample, valid until the
// next call.
func (m *multipath) impulse(sample int64, state int) []complex64 {
	if m.fading.fastestHz == 0 {
		return m.knot(0, state)
	}
	index := sample / m.span
	a, b := m.knot(index, state), m.knot(index+1, state)
	w := float32(sample-index*m.span) / float32(m.span)
	m.now = m.now[:0]
	for i, h := range a {
		d := b[i] - h
		m.now = append(m.now, h+complex(w*real(d), w*imag(d)))
	}
	return m.now
}

// process appends the output of every block that src completes.
func (m *multipath) process(dst, src []complex64) []complex64 {
	m.window = append(m.window, src...)
	x, block := m.window, int(m.block)
	for ; len(x) >= block+m.taps-1; x = x[block:] {
		dst = slices.Grow(dst, block)[:len(dst)+block]
		y, state := dst[len(dst)-block:], m.state(m.next)
		if m.hold {
			kernel.FIR(y, x, m.impulse(m.next+m.block/2, state))
		} else {
			kernel.FIR(y, x, m.impulse(m.next, state))
			kernel.FIR(m.to, x, m.impulse(m.next+m.block, state))
			kernel.Crossfade(y, m.to)
		}
		m.next += m.block
		n := min(block, len(m.echoes))
		for i, e := range m.echoes[:n] {
			y[i] += e
		}
		m.echoes = slices.Delete(m.echoes, 0, n)
	}
	m.window = m.window[:copy(m.window, x)]
	return dst
}

// finish appends the output up to the last input sample, and leaves what that
// input goes on to cause in echoes. A restart must follow.
func (m *multipath) finish(dst []complex64) []complex64 {
	end := len(dst) + len(m.window) - (m.taps - 1)
	m.window = append(m.window, make([]complex64, m.taps-1+int(m.block)-1)...)
	dst = m.process(dst, nil)
	m.echoes = append(m.echoes[:0], dst[end:end+m.taps-1]...)
	return dst[:end]
}
