package equalize

import (
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Equalizer turns the symbols of one frame at a time into soft bits. The zero
// value is ready for use.
type Equalizer struct {
	*vectors
	at   int       // the symbol's FFT window, in the demodulator's samples
	slip float64   // the whole samples by which it has followed the clock
	turn complex64 // undoes the carrier's phase there
	tilt float32   // the delay that the slicer's inverse undoes

	training    *Training
	demodulator ofdm.Demodulator
	start       int       // of the frame, in the demodulator's samples
	image       complex64 // the I/Q imbalance that is being removed

	carrier, clock ramp
	time           int
	channel        channel
	precision      precision
	bits           int
	known          bool // the points are given, not decided

	squaredError float32 // over the data subcarriers
	symbols      int     // that it covers
}

// vectors is what the kernels touch for every symbol. It holds no pointers, so
// the allocator aligns it with the cache's lines.
type vectors struct {
	spectrum ofdm.Bins
	slicer   kernel.Slicer
}

// open points the equalizer at a frame, and rewinds it to the training.
func (e *Equalizer) open(t *Training, s acquire.Stream, start int64) {
	if e.vectors == nil {
		e.vectors = new(vectors)
	}
	e.training, e.start, e.image, e.slip = t, int(start-s.First), 0, 0
	e.demodulator.Samples, e.demodulator.DC = s.Samples, t.dc
	e.carrier, e.clock, e.time = t.carrier, t.clock, t.time
	e.demodulator.Tune(t.carrier.rate, t.gain)
}

// Open begins the DATA field of the frame that starts at index start of s. Its
// training must have been through Signal, and must stay as it is.
func (e *Equalizer) Open(t *Training, s acquire.Stream, start int64) {
	e.open(t, s, start)
	e.channel = channel{response: t.response, noise: t.noise}
	e.squaredError, e.symbols = 0, 0
}

// Close lets go of the last frame's samples.
func (e *Equalizer) Close() { e.demodulator.Samples = nil }

// expect prepares the slicer for points of this many bits.
func (e *Equalizer) expect(bits int, known bool) {
	s := &e.slicer
	e.bits, e.known = bits, known
	s.Step = 2 * ofdm.Scale(bits)
	s.PerStep = 1 / s.Step
	if known {
		s.Limit = ofdm.Bins{}
	} else {
		ofdm.Corners(&s.Limit, bits)
	}
	e.beginBlock()
}

func (e *Equalizer) beginBlock() {
	s := &e.slicer
	s.Cross, s.Energy, s.Error = ofdm.Bins{}, kernel.Plane{}, kernel.Plane{}
	e.precision, e.tilt = e.channel.prepare(s, e.bits, e.known), 0
}

// Signal writes the soft bits of the SIGNAL field (17.3.4). It follows Train,
// and adds what the field tells to that training. It reports whether the symbol
// is surely BPSK on the Q axis instead, as in a greenfield 802.11n burst.
func (e *Equalizer) Signal(dst *coding.SoftSymbol) (quadrature bool) {
	t := e.training
	e.carrier, e.clock = t.carrier, t.clock
	e.channel.response, e.channel.noise = t.response, t.noise
	e.expect(1, false)
	e.step(dst, 0, pilotsOf(0))
	t.carrier, t.clock, t.time = e.carrier, e.clock, e.time
	_, quadrature = e.onQuadrature()
	return quadrature
}

// step demaps one symbol. One that is not finite becomes erasures, and is
// reported as false.
func (e *Equalizer) step(dst *coding.SoftSymbol, symbol int, known *ofdm.Bins) bool {
	e.advance(symbol)
	if !e.followPilots(known) {
		*dst, e.slicer.Points = coding.SoftSymbol{}, ofdm.Bins{}
		return false
	}
	rest, weight := e.decide(known)
	e.demap(dst, rest, weight)
	return true
}

// Demap writes the soft bits of the first len(dst) DATA symbols, which have
// this many bits on a subcarrier. It follows Open. Unless points is nil, it
// appends the equalised data subcarriers to it.
func (e *Equalizer) Demap(dst []coding.SoftSymbol, bits int, points []complex64) []complex64 {
	e.expect(bits, false)
	e.run(len(dst), e.training.estimator == Adaptive, func(n int) bool {
		ok := e.step(&dst[n], n+1, pilotsOf(n+1))
		if points != nil {
			for _, i := range &ofdm.DataBins {
				points = append(points, e.slicer.Points.At(i))
			}
		}
		return ok
	})
	return points
}

// run calls step for each DATA symbol, and updates the noise, and the response
// if told to follow it, between blocks.
func (e *Equalizer) run(symbols int, follow bool, step func(n int) bool) {
	for n := 0; n < symbols; {
		good := 0
		for end := min(n+e.channel.block(n), symbols); n < end; n++ {
			if step(n) {
				good++
			}
		}
		if good == 0 {
			continue
		}
		if !e.known {
			for _, i := range &ofdm.DataBins {
				e.squaredError += e.slicer.Error[i]
			}
			e.symbols += good
		}
		miss := e.channel.observe(&e.slicer, good)
		if n == symbols {
			break
		}
		if follow {
			e.channel.follow(&miss, &e.slicer.Energy, good)
		}
		e.demodulator.Tune(e.carrier.rate, e.training.gain)
		e.beginBlock()
	}
}
