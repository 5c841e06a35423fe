package resample

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/internal/kernel"
)

// DelayTaps is the length of a fractional delay filter. A longer one would be
// more exact, and would smear a path over more of an OFDM guard interval.
const DelayTaps = 18

const (
	// passband is the edge of the band to keep, as a share of the lower rate.
	passband = 0.412
	// nearUnity is the largest change of rate that needs no lowpass filter.
	nearUnity = 0.005
	// phaseBits sets the filters for each sample at the lower rate. Rounding to
	// the nearest of 1024 is an error of -67 dB.
	phaseBits = 10
	// A Kaiser window of lowpassSpan samples at the lower rate gives 60 dB.
	lowpassSpan, kaiserBeta = 24, 6.2
)

// Delay returns the filter that delays a signal by DelayTaps/2 - 1 + fraction
// samples, for a fraction from 0 to 1. Of all filters of its length it has the
// least squared error over the middle 82% of the band: -58 dB on average, and
// -49 dB at the worst frequency.
func Delay(fraction float64) (taps [DelayTaps]float64) {
	var target [DelayTaps]float64
	for k := range target {
		target[k] = sinc(2 * passband * (float64(k-DelayTaps/2+1) - fraction))
	}
	mat.NewVecDense(DelayTaps, taps[:]).MulVec(delayInverse(), mat.NewVecDense(DelayTaps, target[:]))
	return taps
}

// delayInverse inverts the autocorrelation of a signal that fills the passband.
var delayInverse = sync.OnceValue(func() *mat.Dense {
	m := mat.NewDense(DelayTaps, DelayTaps, nil)
	m.Apply(func(i, j int, _ float64) float64 { return sinc(2 * passband * float64(i-j)) }, m)
	if err := m.Inverse(m); err != nil {
		panic(err)
	}
	return m
})

var delayBank = sync.OnceValue(func() *kernel.Polyphase {
	const padding = -DelayTaps & (kernel.PolyphaseTaps - 1)
	return kernel.NewPolyphase(DelayTaps+padding, phaseBits, func(weights []float64, fraction float64) {
		taps := Delay(fraction)
		copy(weights[padding/2:], taps[:])
	})
})

// lowpassBank returns windowed sincs that cut at half the lower rate, for a
// ratio of input rate to output rate.
func lowpassBank(ratio float64) *kernel.Polyphase {
	stretch := max(ratio, 1)
	reach := lowpassSpan * stretch / 2
	taps := kernel.PolyphaseTaps * int(math.Ceil(2*reach/kernel.PolyphaseTaps))
	scale := 1 / (stretch * besselI0(kaiserBeta))
	return kernel.NewPolyphase(taps, phaseBits-math.Ilogb(stretch), func(weights []float64, fraction float64) {
		for k := range weights {
			weights[k] = 0
			if t := float64(k-taps/2+1) - fraction; math.Abs(t) < reach {
				weights[k] = scale * sinc(t/stretch) * besselI0(kaiserBeta*math.Sqrt(1-t*t/(reach*reach)))
			}
		}
	})
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// besselI0 sums the series of the modified Bessel function of order 0.
func besselI0(x float64) float64 {
	sum := 1.0
	for k, term := 1.0, 1.0; term > 1e-10; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
