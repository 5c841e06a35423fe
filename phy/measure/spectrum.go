package measure

import (
	"math"

	"github.com/mjibson/go-dsp/window"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
)

const (
	resolution = 100e3 // Hz (17.3.9.2)
	hannWidth  = 1.5   // the window's noise bandwidth, in bins
	levelStep  = 3     // dB
	// thinAfter is the number of stretches at one level after which ever fewer are
	// transformed. It gives 0.2 dB of noise, and more samples give less.
	thinAfter = 512
)

// Spectrum averages the power spectrum of a stream by Welch's method, with 100
// kHz resolution. It keeps an average for each level, so that bursts can be told
// from the idle time between them afterwards. Its memory is constant.
type Spectrum struct {
	sampleRate, centre float64

	fft     *fourier.CmplxFFT
	taper   []float64
	pending []complex64
	work    []complex128
	levels  [128]levelSum // from -300 dBFS up
}

type levelSum struct {
	power       []float64
	weight      float64
	done, later int // stretches transformed, and those to skip before the next
}

// NewSpectrum returns a Spectrum for a stream at sampleRate, with the channel's
// centre at offsetHz.
func NewSpectrum(sampleRate, offsetHz float64) *Spectrum {
	n := 4 * max(int(math.Round(sampleRate/resolution*hannWidth/4)), 4)
	return &Spectrum{
		sampleRate: sampleRate, centre: offsetHz,
		fft: fourier.NewCmplxFFT(n), taper: window.Hann(n + 1)[:n],
		pending: make([]complex64, 0, n), work: make([]complex128, n),
	}
}

// Add takes the stream's next samples.
func (s *Spectrum) Add(src []complex64) {
	n := len(s.work)
	for len(src) > 0 {
		taken := min(n-len(s.pending), len(src))
		s.pending, src = append(s.pending, src[:taken]...), src[taken:]
		if len(s.pending) == n {
			s.addStretch(s.pending)
			s.pending = append(s.pending[:0], s.pending[n/2:]...)
		}
	}
}

func levelIndex(dBFS float64) int {
	if !(dBFS > -300) {
		return 0
	}
	return int(min((dBFS+300)/levelStep, 127))
}

func (s *Spectrum) addStretch(x []complex64) {
	// The level is that of the middle half, which the taper favours, less its DC.
	level := variance(x[len(x)/4:3*len(x)/4], 1+len(x)/128)
	if !(level > 0) || math.IsInf(level, 0) {
		return
	}
	l := &s.levels[levelIndex(decibel.Of(level))]
	if l.later--; l.later >= 0 {
		return
	}
	for i, v := range x {
		s.work[i] = complex(float64(real(v))*s.taper[i], float64(imag(v))*s.taper[i])
	}
	s.fft.Coefficients(s.work, s.work)
	if check := real(s.work[0]) + imag(s.work[0]); math.IsNaN(check) || math.IsInf(check, 0) {
		return
	}
	if l.power == nil {
		l.power = make([]float64, len(x))
	}
	l.done, l.later = l.done+1, 1<<min(l.done/thinAfter, 30)-1
	weight := float64(l.later + 1)
	l.weight += weight
	for i, z := range s.work {
		l.power[i] += weight * cmat.Abs2(z)
	}
}

// Density is a power spectrum.
type Density struct {
	Hz []float64 // from the channel's centre, rising
	DB []float64 // dBFS in 100 kHz
}

// Density returns the mean spectrum of the stretches at or above a level. It is
// empty if there are none.
func (s *Spectrum) Density(levelDBFS float64) Density {
	n := len(s.work)
	sum, weight := make([]float64, n), 0.0
	for _, l := range s.levels[levelIndex(levelDBFS):] {
		if l.power != nil {
			floats.Add(sum, l.power)
			weight += l.weight
		}
	}
	if weight == 0 {
		return Density{}
	}
	scale := resolution / s.sampleRate / (weight * floats.Dot(s.taper, s.taper))
	d := Density{make([]float64, n), make([]float64, n)}
	for i := range n {
		d.Hz[i] = float64(i-n/2)/float64(n)*s.sampleRate - s.centre
		d.DB[i] = decibel.Of(max(sum[(i+n/2)%n]*scale, floor*floor))
	}
	return d
}

func (d Density) step() float64 { return d.Hz[1] - d.Hz[0] }

// Relative returns the density in dBr: against its peak inside the channel. A spike
// at the channel's centre or at the receiver's does not count as the peak.
func (d Density) Relative(w phy.Width) []float64 {
	const spike = 3 * resolution
	peak := -300.0
	for i, hz := range d.Hz {
		if math.Abs(hz) <= maskOffsets[0]*w.SampleRate() && math.Abs(hz) > spike && math.Abs(hz-d.Hz[len(d.Hz)/2]) > spike {
			peak = max(peak, d.DB[i])
		}
	}
	dBr := make([]float64, len(d.DB))
	for i, dB := range d.DB {
		dBr[i] = dB - peak
	}
	return dBr
}
