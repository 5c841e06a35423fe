package kernel

// FIRBlock is the number of outputs that FIR and Crossfade make at once.
const FIRBlock = 32

// FIR sets dst[i] to the sum over k of taps[k]·src[i+len(taps)-1-k]. The length
// of dst must be a positive multiple of FIRBlock, and taps must not be empty.
func FIR(dst, src, taps []complex64) {
	if len(dst) == 0 || len(dst)%FIRBlock != 0 || len(taps) == 0 || len(src) < len(dst)+len(taps)-1 {
		panic("kernel: bad FIR lengths")
	}
	fir(dst, src, taps)
}

func firGo(dst, src, taps []complex64) {
	for i := 0; i < len(dst); i += 2 {
		var re0, im0, re1, im1 float32
		x := src[i : i+len(taps)+1]
		b := x[len(taps)]
		for k, h := range taps {
			a := x[len(taps)-1-k]
			re0 += real(h)*real(a) - imag(h)*imag(a)
			im0 += real(h)*imag(a) + imag(h)*real(a)
			re1 += real(h)*real(b) - imag(h)*imag(b)
			im1 += real(h)*imag(b) + imag(h)*real(b)
			b = a
		}
		dst[i], dst[i+1] = complex(re0, im0), complex(re1, im1)
	}
}

// Crossfade moves dst[i] the fraction i/len(dst) of the way to to[i]. The
// length of dst must be a positive multiple of FIRBlock.
func Crossfade(dst, to []complex64) {
	if len(dst) == 0 || len(dst)%FIRBlock != 0 {
		panic("kernel: bad Crossfade length")
	}
	crossfade(dst, to[:len(dst)], 1/float32(len(dst)))
}

func crossfadeGo(dst, to []complex64, step float32) {
	for i, x := range dst {
		w, d := float32(i)*step, to[i]-x
		dst[i] = x + complex(w*real(d), w*imag(d))
	}
}

// PolyphaseTaps is the number that the taps of a Polyphase are a multiple of.
const PolyphaseTaps = 8

// Polyphase is a bank of real filters, one for each fraction of a sample.
type Polyphase struct {
	taps, phaseBits int
	// rows holds each weight twice, for the real and the imaginary part.
	rows []float32
}

// NewPolyphase returns a bank of 2^phaseBits filters. design fills in the
// filter for a fraction from 0 up to 1.
func NewPolyphase(taps, phaseBits int, design func(weights []float64, fraction float64)) *Polyphase {
	if taps <= 0 || taps%PolyphaseTaps != 0 {
		panic("kernel: bad Polyphase length")
	}
	p := &Polyphase{taps, phaseBits, make([]float32, 0, 2*taps<<phaseBits)}
	weights := make([]float64, taps)
	for phase := range 1 << phaseBits {
		design(weights, float64(phase)/float64(int(1)<<phaseBits))
		for _, w := range weights {
			p.rows = append(p.rows, float32(w), float32(w))
		}
	}
	return p
}

// Taps returns the length of each filter.
func (p *Polyphase) Taps() int { return p.taps }

// HalfPhase returns half the distance between two filters, in 2^-32 sample.
func (p *Polyphase) HalfPhase() uint64 { return 1 << (31 - p.phaseBits) }

// Filter sets dst[i] from position at + i·step of src, counted in 2^-32 sample:
// the filter at or below the position's fraction weighs the samples from its
// whole part on.
func (p *Polyphase) Filter(dst, src []complex64, at, step uint64) {
	if len(dst) == 0 {
		return
	}
	last := (at + uint64(len(dst)-1)*step) >> 32
	_ = src[last+uint64(p.taps)-1]
	polyphase(dst, src, p.rows, p.taps, 1<<p.phaseBits, at, step)
}

func polyphaseGo(dst, src []complex64, rows []float32, taps, phases int, at, step uint64) {
	for i := range dst {
		x := src[at>>32:][:taps]
		w := rows[int(uint64(uint32(at))*uint64(phases)>>32)*2*taps:][:2*taps]
		var re0, im0, re1, im1 float32
		for ; len(x) >= 2 && len(w) >= 4; x, w = x[2:], w[4:] {
			re0 += w[0] * real(x[0])
			im0 += w[0] * imag(x[0])
			re1 += w[2] * real(x[1])
			im1 += w[2] * imag(x[1])
		}
		dst[i] = complex(re0+re1, im0+im1)
		at += step
	}
}
