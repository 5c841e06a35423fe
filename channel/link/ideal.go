package link

import (
	"math"
	"slices"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// ideal is the receiver that the real one is measured against. It is told the
// frame's start, rate, length and scrambler seed, and the channel. It puts the
// FFT window where symbols interfere least, takes the true response at the
// centre of each window, and runs a full-length Viterbi decoder on unquantised
// max-log soft bits. It cancels nothing.
type ideal struct {
	scheme coding.Scheme
	// places[i] is where bit i of a symbol belongs among its unpunctured bits.
	places    []int
	taps      []complex64 // those that response is the transform of
	response  ofdm.Bins
	soft      []float32
	decisions []uint64
	data      []byte
}

// What the DATA field has before and after the PSDU (17.3.5.1-2).
const serviceBytes, tailBits = 2, 6

// unturned makes kernel.Spectrum a plain transform.
var unturned = func() (b ofdm.Bins) {
	for i := range b.Re {
		b.Re[i] = 1
	}
	return b
}()

// decode returns the PSDU of packet p, which starts at x[start]. It is valid
// until the next call.
func (r *ideal) decode(x []complex64, start int, p phy.Packet, air *channel.Simulator) []byte {
	r.use(p.Rate.Scheme())
	window := bestWindow(air.Impulse(start + p.Rate.Samples(len(p.PSDU))/2))
	// A point of the odd-integer grid comes out of the transform this large.
	grid := float64(ofdm.Scale(r.scheme.Bits)) * ofdm.Size * math.Sqrt(decibel.Power(phy.DefaultLevel)/52)

	symbols, perSymbol := p.Rate.Symbols(len(p.PSDU)), 2*r.scheme.DataBits()
	r.soft, r.taps = append(r.soft[:0], make([]float32, symbols*perSymbol)...), r.taps[:0]
	for n := range symbols {
		at := start + ofdm.PreambleLen + (n+1)*ofdm.SymbolLen + window
		taps, first := air.Impulse(at + ofdm.Size/2)
		r.follow(taps, first+ofdm.Guard-window)
		var y ofdm.Bins
		kernel.Spectrum(&y, (*[ofdm.Size]complex64)(x[at:]), 0, &unturned)
		r.demap(r.soft[n*perSymbol:], &y, grid)
	}
	r.viterbi(8*(serviceBytes+len(p.PSDU)) + tailBits)
	coding.Scramble(r.data, r.data, p.ScramblerSeed)
	return r.data[serviceBytes : serviceBytes+len(p.PSDU)]
}

// use undoes the interleaver and the puncturing of a scheme (17.3.5.5-6).
func (r *ideal) use(s coding.Scheme) {
	if s == r.scheme {
		return
	}
	r.scheme, r.places = s, make([]int, s.CodedBits())
	sent, k := s.Code.Pattern(), 0
	for place := range 2 * s.DataBits() {
		if sent[place%len(sent)] {
			r.places[s.Interleave(k)] = place
			k++
		}
	}
}

// bestWindow returns the start of the FFT window, from the start of a symbol,
// that takes the least energy from other symbols. The transmitter's window
// spoils a symbol's first sample, which leaves delays of 1 to Guard samples
// before the FFT window clean.
func bestWindow(taps []complex64, first int) int {
	best, least := 0, math.Inf(1)
	for window := first + 1; window < first+len(taps)+ofdm.Guard; window++ {
		leak := 0.0
		for i, h := range taps {
			if outside := max(first+i-(window-1), window-ofdm.Guard-(first+i)); outside > 0 {
				kept := max(1-float64(outside)/ofdm.Size, 0)
				leak += float64(real(h)*real(h)+imag(h)*imag(h)) * (1 - kept*kept)
			}
		}
		if leak < least {
			best, least = window, leak
		}
	}
	return best
}

// follow sets the response to that of taps, the first of which has a delay.
func (r *ideal) follow(taps []complex64, delay int) {
	if slices.Equal(taps, r.taps) {
		return
	}
	r.taps = append(r.taps[:0], taps...)
	var folded [ofdm.Size]complex64
	for i, h := range taps {
		folded[(delay+i)&(ofdm.Size-1)] += h
	}
	kernel.Spectrum(&r.response, &folded, 0, &unturned)
}

// demap writes the max-log soft bits of a symbol (17.3.5.7). The Gray code of
// an axis is its sign, and then the code of half as many levels, folded.
func (r *ideal) demap(soft []float32, y *ofdm.Bins, grid float64) {
	axes, perAxis, i := min(r.scheme.Bits, 2), max(r.scheme.Bits/2, 1), 0
	for _, bin := range &ofdm.DataBins {
		yr, yi := float64(y.Re[bin]), float64(y.Im[bin])
		hr, hi := float64(r.response.Re[bin]), float64(r.response.Im[bin])
		matched, unit := [2]float64{yr*hr + yi*hi, yi*hr - yr*hi}, grid*(hr*hr+hi*hi)
		for _, u := range matched[:axes] {
			for half := 1 << (perAxis - 1); half > 0; half /= 2 {
				// The slope grows by one past each boundary between levels.
				llr := u
				for level := 1; level < half; level++ {
					edge := float64(2*level) * unit
					llr += u - (math.Abs(u+edge)-math.Abs(u-edge))/2
				}
				soft[r.places[i]] = float32(llr)
				u = float64(half)*unit - math.Abs(u)
				i++
			}
		}
	}
}

// trellis is the code of 17.3.5.5, in state 0.
var trellis = func() (t kernel.FloatTrellis) {
	for s := 1; s < len(t.Metrics); s++ {
		t.Metrics[s] = -1e30
	}
	for i := range t.Signs {
		for s := range t.Signs[i] {
			t.Signs[i][s] = 2*float32(kernel.CodedPair(uint(2*s))>>i&1) - 1
		}
	}
	return t
}()

// viterbi sets data to the likeliest n bits that end in state 0.
func (r *ideal) viterbi(n int) {
	// Metrics are brought back near zero this often, to keep their precision.
	const stretch = 256
	t := trellis
	r.decisions = slices.Grow(r.decisions[:0], n)[:n]
	for i := 0; i < n; i += stretch {
		t.Advance(r.decisions[i:min(i+stretch, n)], r.soft[2*i:])
		origin := t.Metrics[0]
		for s := range t.Metrics {
			t.Metrics[s] -= origin
		}
	}
	r.data = append(r.data[:0], make([]byte, (n+7)/8)...)
	var state, recent uint64
	for i := n - 1; i >= 0; i-- {
		recent = recent<<1 | state&1
		r.data[i>>3] = byte(recent)
		state = state>>1 | r.decisions[i]>>((state&1<<5|state>>1)&63)&1<<5
	}
}
