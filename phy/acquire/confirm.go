package acquire

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

const (
	// longStart is where the first whole long training symbol begins.
	longStart = 192
	size      = ofdm.Size
)

// A fit says how well the long training field matches at one position.
type fit struct {
	start     int // of the frame, in the demodulator's samples
	frequency float64
	power     float32 // of the two symbols
	coherence float32 // the part of their power that they have in common
	// share is the part of the energy that a short impulse response explains,
	// and evidence is minus the log of the chance that noise reaches that share.
	share, evidence float64
}

// or returns the better of f and another fit, which it makes only if f leaves
// room for doubt.
func (f fit) or(another func() fit) fit {
	if f.share < 0.8 {
		if other := another(); other.evidence > f.evidence {
			return other
		}
	}
	return f
}

// preamble describes the preamble that f found in s.
func (f fit) preamble(s Stream) Preamble {
	p := Preamble{Start: s.First + int64(f.start), Frequency: f.frequency, Power: f.power, evidence: f.evidence}
	// An offset that is lost in the estimate's noise is better left alone. Power
	// well above the frame's own is the end of another frame, and noise too.
	dc, around := offset(s.Samples, f.start)
	noise := f.power*max(1-f.coherence, 1e-4) + max(around-1.5*f.power, 0)
	if doubt := 3 * noise / hannWidth; ofdm.Norm(dc) > doubt {
		p.DC = dc * complex(1-doubt/ofdm.Norm(dc), 0)
	}
	return p
}

// confirm looks for the long training field (17.3.3) of a candidate.
func (d *Detector) confirm(s Stream, c candidate) fit {
	guess, frequency := int(c.start-s.First), ofdm.Turns(c.correlation)/block
	d.demodulator.Samples, d.demodulator.DC = s.Samples, 0
	if dc, around := offset(s.Samples, guess); ofdm.Norm(dc) > around/20 {
		d.demodulator.DC = dc
	}
	best := d.locate(guess, frequency, c.power)
	if math.Abs(frequency) > 0.42/block {
		// This close to half a turn, noise may have tipped the angle over.
		return best.or(func() fit { return d.locate(guess, frequency-math.Copysign(1.0/block, frequency), c.power) })
	}
	return best
}

// locate returns the best fit near a guess of the frame's start. One fit tells
// the start modulo 64 only.
func (d *Detector) locate(guess int, frequency float64, power float32) fit {
	d.demodulator.Tune(frequency, float32(1/(size*math.Sqrt(float64(power)))))
	best := d.match(guess, frequency)
	if start := best.start; best.evidence > 9 {
		if start > guess+8 || start < guess-8 {
			best = best.or(func() fit { return d.match(start, frequency) })
		}
		best = best.or(func() fit { return d.match(start-size, frequency) })
		if start <= guess+8 {
			best = best.or(func() fit { return d.match(start+size, frequency) })
		}
	}
	best.power *= power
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
	common := kernel.Dot(&second, &first)
	turns := ofdm.Turns(common)
	kernel.AddScaled(&first, &first, ofdm.Phasor(-turns), &second)

	var profile [size]float32
	ofdm.DelayProfile(&profile, &first)
	f := fit{start: start + firstPath(&profile), frequency: frequency + turns/size, power: energy / 2}
	f.coherence = float32(math.Sqrt(float64(ofdm.Norm(common)))) / f.power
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

// hannWidth is the number of samples whose plain mean is as noisy as the mean
// under hann.
const hannWidth = 85

var hann = func() (w [2 * size]float32) {
	for n := range w {
		w[n] = float32(1 - math.Cos(math.Pi*(float64(n)+0.5)/size))
	}
	return w
}()

// offset returns the DC under the short training field of a frame that begins
// at index start, and the power around it. The field has no line within
// 600 kHz of DC, and a Hann window keeps its lines out.
func offset(samples []complex64, start int) (dc complex64, around float32) {
	from := min(max(start+24, 0), len(samples)-len(hann))
	var re, im, power float32
	for n, x := range (*[len(hann)]complex64)(samples[from:]) {
		re += hann[n] * real(x)
		im += hann[n] * imag(x)
		power += hann[n] * ofdm.Norm(x)
	}
	const n = float32(len(hann))
	dc = complex(re/n, im/n)
	return dc, power/n - ofdm.Norm(dc)
}
