package acquire

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

const (
	// shortEnd is where, on average, the best window ends within a frame.
	shortEnd = 152
	// longStart is where the first whole long training symbol begins.
	longStart = 192
	size      = ofdm.Size
)

// A fit says how well the long training field matches at one position.
type fit struct {
	start     int // of the frame, in the demodulator's samples
	frequency float64
	// share is the part of the energy that a short impulse response explains,
	// and evidence is minus the log of the chance that noise reaches that share.
	share, evidence float64
}

// confirm looks for a long training field after the window w, which ends at
// index end and has this autocorrelation.
func (d *Detector) confirm(s Stream, end int64, w kernel.Lag, correlation complex64, evidence float64) (Preamble, bool) {
	power := w.Energy / (block * kernel.LagWindow)
	gain := float32(1 / (size * math.Sqrt(float64(power))))
	guess, frequency := int(end-s.First)-shortEnd, ofdm.Turns(correlation)/block
	d.demodulator.Samples = s.Samples
	d.demodulator.DC = offset(s.Samples, guess)

	best := d.locate(guess, frequency, gain)
	if best.evidence < evidence && math.Abs(frequency) > 0.42/block {
		// This close to half a turn, noise may have tipped the angle over.
		best = d.locate(guess, frequency-math.Copysign(1.0/block, frequency), gain)
	}
	if best.evidence < evidence {
		return Preamble{}, false
	}

	// An offset that is lost in the estimate's noise is better left alone.
	dc := offset(s.Samples, best.start)
	doubt := 3 * power * max(1-float32(best.share), 1e-4) / 85
	keep := max(1-doubt/max(ofdm.Norm(dc), doubt), 0)
	return Preamble{Start: s.First + int64(best.start), Frequency: best.frequency, DC: dc * complex(keep, 0), Power: power}, true
}

// locate returns the best fit near a guess of the frame's start. One fit tells
// the start modulo 64 only.
func (d *Detector) locate(guess int, frequency float64, gain float32) fit {
	d.demodulator.Tune(frequency, gain)
	best := d.match(guess, frequency)
	if best.share > 0.8 || best.evidence < 9 {
		return best
	}
	start, other := best.start, best.start+size
	if start > guess+8 {
		other = start - size
	}
	if start > guess+8 || start < guess-8 {
		best = d.match(start, frequency)
	}
	if f := d.match(other, frequency); f.evidence > best.evidence {
		return f
	}
	return best
}

// match fits the two long training symbols of a frame that starts within 32
// samples of start.
func (d *Detector) match(start int, frequency float64) fit {
	var first, second ofdm.Bins
	at := start + longStart - ofdm.Guard
	d.demodulator.Spectrum(&first, ofdm.Window{At: at, Delay: ofdm.Guard})
	d.demodulator.Spectrum(&second, ofdm.Window{At: at + size, Phase: frequency * size, Delay: ofdm.Guard})
	energy := limit(&first, &second)
	if !(energy > 0 && energy < math.MaxFloat32) {
		return fit{}
	}
	turns := ofdm.Turns(kernel.Dot(&second, &first))
	kernel.AddScaled(&first, &first, ofdm.Phasor(-turns), &second)

	var profile [size]float32
	ofdm.DelayProfile(&profile, &first)
	f := fit{start: start + firstPath(&profile), frequency: frequency + turns/size}
	f.share, f.evidence = concentration(&profile, 2*size*energy)
	return f
}

// limit takes the training values off two symbols, turns down the bins that
// stand far above the rest, as a tone's do, and returns the energy left.
func limit(first, second *ofdm.Bins) (energy float32) {
	var a, b kernel.Plane
	weight := kernel.Plane(ofdm.LongTraining.Re)
	kernel.Power(&a, first)
	kernel.Power(&b, second)
	for _, i := range &ofdm.UsedBins {
		a[i] += b[i]
		energy += a[i]
	}
	ceiling := 4 * energy / float32(len(ofdm.UsedBins))
	for _, i := range &ofdm.UsedBins {
		if a[i] > ceiling {
			w := ceiling / a[i]
			weight[i] *= w
			energy -= a[i] * (1 - w*w)
		}
	}
	kernel.Weigh(first, first, &weight)
	kernel.Weigh(second, second, &weight)
	return energy
}

// firstPath returns the delay, from -32 to 31, of the first strong path.
func firstPath(profile *[size]float32) int {
	peak, top := 0, float32(0)
	for n, p := range profile {
		if p > top {
			peak, top = n, p
		}
	}
	n := peak - 12
	for n < peak && (profile[n&(size-1)] < 0.3*top || profile[n&(size-1)] < profile[(n+1)&(size-1)]) {
		n++
	}
	return (n+size/2)&(size-1) - size/2
}

// concentration tests whether a delay profile holds more of the total energy
// in a few neighbouring taps than noise would. The share that k of the 104
// complex dimensions take of noise has a beta distribution, and the evidence
// is the exponent of its Chernoff bound.
func concentration(profile *[size]float32, total float32) (share, evidence float64) {
	const dimensions, widest = 104, 16
	var sums [size + widest]float32
	for n := 1; n < len(sums); n++ {
		sums[n] = sums[n-1] + profile[(n-1)&(size-1)]
	}
	for _, taps := range [...]int{2, 6, widest} {
		var most float32
		for n := range size {
			if sum := sums[n+taps] - sums[n]; sum > most {
				most = sum
			}
		}
		share = min(float64(most/total), 0.999)
		if k := 0.5 + float64(taps)*52/size; share > k/dimensions {
			evidence = max(evidence, k*math.Log(k/dimensions/share)+(dimensions-k)*math.Log((1-k/dimensions)/(1-share)))
		}
	}
	return share, evidence
}

var hann = func() (w [2 * size]float32) {
	for n := range w {
		w[n] = float32(1 - math.Cos(math.Pi*(float64(n)+0.5)/size))
	}
	return w
}()

// offset returns the DC under the short training field of a frame that begins
// at index start. The field has no line within 600 kHz of DC, and a Hann
// window keeps its lines out.
func offset(samples []complex64, start int) complex64 {
	from := min(max(start+24, 0), len(samples)-len(hann))
	var re, im float32
	for n, x := range (*[len(hann)]complex64)(samples[from:]) {
		re += hann[n] * real(x)
		im += hann[n] * imag(x)
	}
	return complex(re/float32(len(hann)), im/float32(len(hann)))
}
