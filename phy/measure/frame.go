package measure

import (
	"math"
	"math/cmplx"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Where the FFT windows start, in samples from the preamble's first.
const (
	early     = ofdm.Guard / 2 // each window starts in the middle of its guard
	longStart = ofdm.PreambleLen - 2*ofdm.Size - early
	dataStart = ofdm.PreambleLen + ofdm.SymbolLen + ofdm.Guard - early
)

// maxClock bounds the clock error that a frame of noise can suggest.
const maxClock = 3e-3

// frameMeter runs the procedure of 17.3.9.7 on one frame.
type frameMeter struct {
	waveform []complex64
	// What is taken out of the samples.
	carrier float64 // turns a sample
	clock   float64 // the transmitter's over ours, less 1
	dc      complex64

	rotation ofdm.Bins // undoes carrier over one window
	response ofdm.Bins // from the long training symbols; its centre is the leakage
	slicer   kernel.Slicer

	// The results of a pass.
	errorPower  float64 // mean over symbols and subcarriers
	clockWeight float64 // the inverse of the variance of clock
}

// SymbolsSent returns the number of DATA symbols in a frame's Waveform before its
// power falls away. That is fewer than its length needs if the transmitter stopped
// early.
func SymbolsSent(f *phy.Frame) int {
	symbols := f.Rate.Symbols(f.Length)
	if f.Status == phy.OK || len(f.Waveform) < dataStart {
		return symbols
	}
	quiet := variance(f.Waveform[longStart:longStart+2*ofdm.Size], 1) / 4
	for l := range symbols {
		start := dataStart + l*ofdm.SymbolLen
		if start+ofdm.Size > len(f.Waveform) || variance(f.Waveform[start:start+ofdm.Size], 1) < quiet {
			return l
		}
	}
	return symbols
}

// variance returns the power, less DC, of one in every stride samples.
func variance(x []complex64, stride int) float64 {
	var sum complex128
	var energy, count float64
	for i := 0; i < len(x); i += stride {
		sum, energy, count = sum+complex128(x[i]), energy+power(x[i]), count+1
	}
	return energy/count - cmat.Abs2(sum)/(count*count)
}

// measure reports false if the frame's first symbols give no finite result.
func (m *frameMeter) measure(f *phy.Frame, symbols int, sampleRate float64) bool {
	m.waveform, m.carrier, m.clock, m.dc = f.Waveform, f.CFOHz/sampleRate, f.ClockPPM/1e6, 0
	// Each pass refines the offsets for the next.
	for range 3 {
		m.pass(symbols, f.Rate.Scheme().Bits)
		if sum := m.errorPower + m.carrier + m.clock; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return false
		}
	}
	return true
}

// transform sets dst to the spectrum of the window at a sample of the
// transmitter's clock. It returns the turn that it gave the window.
func (m *frameMeter) transform(dst *ofdm.Bins, start int) (turns float64) {
	exact := float64(start) / (1 + m.clock)
	first := min(max(int(exact+0.5), 0), len(m.waveform)-ofdm.Size)
	turns = -m.carrier * float64(first)
	turns -= math.RoundToEven(turns)
	kernel.Spectrum(dst, (*[ofdm.Size]complex64)(m.waveform[first:]), m.dc, &m.rotation)
	kernel.Tilt(dst, dst, float32(turns), float32((exact-float64(first))/ofdm.Size))
	return turns
}

// train estimates the channel (step d), and sets the slicer up for it. It returns
// the sum of the squared levers, over the subcarriers' weights.
func (m *frameMeter) train(bits int) (inertia float64) {
	var first, second ofdm.Bins
	m.transform(&first, longStart)
	m.transform(&second, longStart+ofdm.Size)
	m.response.Set(ofdm.Centre, (first.At(ofdm.Centre)+second.At(ofdm.Centre))/2)
	step := 2 * ofdm.Scale(bits)
	m.slicer = kernel.Slicer{Step: step, PerStep: 1 / step}
	var total, moment float64
	for _, i := range &ofdm.UsedBins {
		h := ofdm.Times(first.At(i)+second.At(i), complex(ofdm.LongTraining.Re[i]/2, 0))
		m.response.Set(i, h)
		p := power(h)
		m.slicer.Inverse.Re[i], m.slicer.Inverse.Im[i] = float32(float64(real(h))/p), float32(-float64(imag(h))/p)
		total, moment = total+p, moment+p*float64(i)
	}
	for _, i := range &ofdm.UsedBins {
		arm, weight := float64(i)-moment/total, power(m.response.At(i))/total*float64(len(ofdm.UsedBins))
		m.slicer.Weight[i], m.slicer.Lever[i] = 1, float32(arm*weight)
		inertia += arm * arm * weight
	}
	ofdm.Corners(&m.slicer.Limit, bits)
	return inertia
}

// pass measures each symbol (steps e to g), then corrects the offsets by what is
// left of them.
func (m *frameMeter) pass(symbols, bits int) {
	var windowSum complex128 // what a DC of 1 leaves in the centre bin
	for n := range ofdm.Size {
		z := ofdm.Phasor(-m.carrier * float64(n))
		m.rotation.Set(n, z)
		windowSum += complex128(z)
	}
	inertia := m.train(bits)
	// The two training symbols are where phase and slope are zero.
	phases, slopes := trend{n: 2}, trend{n: 2}
	var centre centreFit
	var bins, known ofdm.Bins
	var phase, errors float64 // the phase is in turns
	for l := range symbols {
		start := dataStart + l*ofdm.SymbolLen
		turns := m.transform(&bins, start)
		var pilots complex128
		for k, p := range ofdm.Pilots(l + 1) {
			i := ofdm.PilotBins[k]
			known.Re[i] = p
			pilots += complex128(bins.At(i)) * complex(float64(p*m.response.Re[i]), -float64(p*m.response.Im[i]))
		}
		change := cmplx.Phase(pilots)/(2*math.Pi) - phase
		phase += change - math.RoundToEven(change)
		undo := ofdm.Phasor(-phase)
		misfit := kernel.Decide(&m.slicer, &bins, undo, &known)
		errors += float64(misfit.Weighted)

		t := float64(start - longStart - ofdm.Size/2)
		phases.add(t, phase)
		slopes.add(t, float64(misfit.Slope)/inertia*radiansToSamples)
		centre.add(complex128(bins.At(ofdm.Centre)), cmplx.Conj(complex128(undo)), complex128(ofdm.Phasor(turns)))
	}
	m.errorPower = errors / float64(symbols*len(ofdm.UsedBins))
	m.clockWeight = slopes.spread() * 2 * inertia / (max(m.errorPower, floor) * radiansToSamples * radiansToSamples)
	m.carrier += phases.slope()
	m.clock = min(max(m.clock+slopes.slope(), -maxClock), maxClock)
	if cmplx.Abs(windowSum) > ofdm.Size/10.0 {
		m.dc += complex64(centre.receiver() / windowSum)
	}
}

// radiansToSamples turns a phase slope over subcarriers into a delay.
const radiansToSamples = ofdm.Size / (2 * math.Pi)

func power(z complex64) float64 { return cmat.Abs2(complex128(z)) }
