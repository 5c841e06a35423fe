package kernel

// Digitiser is the end of an analogue receiver: a real-linear map of each
// sample, then clipping and rounding of each part. Index 0 of each array is for
// the real part of the result, and index 1 for the imaginary part.
type Digitiser struct {
	Direct, Cross, Offset [2]float32 // weights of the same part, the other part, and 1
	Low, High             [2]float32
	// Round is added and taken away again: 1.5·2^23 steps rounds to the step,
	// and 0 does nothing.
	Round [2]float32
}

// Apply maps x in place. Its length must be a multiple of 8.
func (d *Digitiser) Apply(x []complex64) {
	if len(x)%8 != 0 {
		panic("kernel: bad Digitiser length")
	}
	if len(x) > 0 {
		digitise(x, d)
	}
}

func digitiseGo(x []complex64, d *Digitiser) {
	part := func(k int, same, other float32) float32 {
		y := d.Direct[k]*same + d.Cross[k]*other + d.Offset[k]
		return float32(min(max(y, d.Low[k]), d.High[k])+d.Round[k]) - d.Round[k]
	}
	for i, v := range x {
		x[i] = complex(part(0, real(v), imag(v)), part(1, imag(v), real(v)))
	}
}
