package kernel

// The detector's dimensions: samples in a block, and blocks in a window.
const (
	LagBlock  = 16
	LagWindow = 8
)

// Lag compares a stretch of samples with the same stretch one block earlier.
type Lag struct {
	Re, Im float32 // the sum of later·conj(earlier), over Energy
	Energy float32 // the mean of the two stretches' energies
	Score  float32 // Re² + Im², from 0 to 1; set by Windows only
}

// leastEnergy keeps the correlation of silence at 0.
const leastEnergy = 1e-37

// Lags sets dst[b] from blocks b and b+1 of src, each less its own mean. src
// holds one block more than dst.
func Lags(dst []Lag, src []complex64) {
	if len(dst) > 0 {
		lags(dst, src[:LagBlock*(len(dst)+1)])
	}
}

// Windows sets dst[b] to the mean of src[b:b+LagWindow], with its score. The
// length of dst is a multiple of 4.
func Windows(dst, src []Lag) {
	if len(dst)%4 != 0 {
		panic("kernel: Windows needs a multiple of 4")
	}
	if len(dst) > 0 {
		windows(dst, src[:len(dst)+LagWindow-1])
	}
}

func lagsGo(dst []Lag, src []complex64) {
	var earlier [LagBlock]complex64
	var before float32
	for b := range len(dst) + 1 {
		block := (*[LagBlock]complex64)(src[b*LagBlock:])
		var mean complex64
		for _, x := range block {
			mean += x
		}
		mean = complex(real(mean)/LagBlock, imag(mean)/LagBlock)
		var re, im, energy float32
		for i, x := range block {
			x -= mean
			y := earlier[i]
			re += real(x)*real(y) + imag(x)*imag(y)
			im += imag(x)*real(y) - real(x)*imag(y)
			energy += real(x)*real(x) + imag(x)*imag(x)
			earlier[i] = x
		}
		if b > 0 {
			mean := (energy + before) / 2
			dst[b-1] = Lag{Re: re / (mean + leastEnergy), Im: im / (mean + leastEnergy), Energy: mean}
		}
		before = energy
	}
}

func windowsGo(dst, src []Lag) {
	for b := range dst {
		var sum Lag
		for _, l := range (*[LagWindow]Lag)(src[b:]) {
			sum.Re += l.Re
			sum.Im += l.Im
			sum.Energy += l.Energy
		}
		re, im := sum.Re/LagWindow, sum.Im/LagWindow
		dst[b] = Lag{Re: re, Im: im, Energy: sum.Energy / LagWindow, Score: re*re + im*im}
	}
}
