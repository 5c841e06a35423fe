package kernel

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unsafe"
)

// convertStep is the number of floats that the conversions' assembly takes at once.
const convertStep = 64

// Rails returns x's own memory as I, Q, I, Q and so on.
func Rails(x []complex64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}

// FromInt8 fills dst from 8-bit I, Q pairs, with 128 as full scale. zero is the
// byte that stands for 0: 0 for signed samples, or 128 for unsigned ones.
func FromInt8(dst []complex64, src []byte, zero byte) {
	out, flip := Rails(dst), uint32(int8(zero))
	n := len(out) &^ (convertStep - 1)
	widen8Go(out[n:], src[n:len(out):len(src)], flip)
	widen8(out[:n], src, flip)
}

// FromInt16 fills dst from little-endian 16-bit I, Q pairs, with 32768 as full
// scale.
func FromInt16(dst []complex64, src []byte) {
	out := Rails(dst)
	n := len(out) &^ (convertStep - 1)
	widen16Go(out[n:], src[2*n:2*len(out):len(src)])
	widen16(out[:n], src)
}

// ToInt8 undoes FromInt8. It rounds half to even and clips; NaN gives the lowest
// value.
func ToInt8(dst []byte, src []complex64, zero byte) {
	in, flip := Rails(src), uint32(zero)*0x01010101
	n := len(in) &^ (convertStep - 1)
	narrow8Go(dst[n:len(in):len(dst)], in[n:], flip)
	narrow8(dst, in[:n], flip)
}

// ToInt16 undoes FromInt16, and rounds and clips as ToInt8 does.
func ToInt16(dst []byte, src []complex64) {
	in := Rails(src)
	n := len(in) &^ (convertStep - 1)
	narrow16Go(dst[2*n:2*len(in):len(dst)], in[n:])
	narrow16(dst, in[:n])
}

func widen8Go(dst []float32, src []byte, flip uint32) {
	for i, b := range src[:len(dst)] {
		dst[i] = float32(int8(b^byte(flip))) * (1.0 / 128)
	}
}

func widen16Go(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) * (1.0 / 32768)
	}
}

func narrow8Go(dst []byte, src []float32, flip uint32) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = byte(roundToRange(x, 128)) ^ byte(flip)
	}
}

func narrow16Go(dst []byte, src []float32) {
	for i, x := range src {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(roundToRange(x, 32768)))
	}
}

// roundToRange returns x·full as an integer from -full to full-1.
func roundToRange(x, full float32) int32 {
	const shift = 3 << 22 // a float32 of this size has no fraction
	switch x *= full; {
	case x > full-1:
		return int32(full - 1)
	case x >= -full:
		return int32(float32(x+shift)) - shift
	}
	return int32(-full)
}

// SwapIQ exchanges the real and imaginary parts of each sample.
func SwapIQ(x []complex64) {
	values := Rails(x)
	n := len(values) &^ (convertStep - 1)
	swapPairs(values[:n])
	swapPairsGo(values[n:])
}

func swapPairsGo(x []float32) {
	for i := 0; i+1 < len(x); i += 2 {
		x[i], x[i+1] = x[i+1], x[i]
	}
}

// AppendHex appends src to dst in lower-case hex.
func AppendHex(dst, src []byte) []byte {
	start, n := len(dst), len(src)&^31
	dst = slices.Grow(dst, 2*len(src))[:start+2*len(src)]
	encodeHex(dst[start:], src[:n])
	encodeHexGo(dst[start+2*n:], src[n:])
	return dst
}

func encodeHexGo(dst, src []byte) { hex.Encode(dst, src) }
