package coding

import "crypto/subtle"

// period is the length of the scrambler's sequence: in bits, and so in bytes.
const period = 127

// keystream holds the scrambler's output over several periods of bytes, where
// each initial state starts in it, and the state behind each first seven bits.
var keystream = func() (k struct {
	bytes       [9 * period]byte
	start, seed [128]uint8
}) {
	state := uint8(0x7f)
	for i := range uint8(period) {
		initial := state
		for b := range 8 {
			bit := (state>>6 ^ state>>3) & 1
			state = (state<<1 | bit) & 0x7f
			k.bytes[i] |= bit << b
		}
		k.start[initial], k.seed[k.bytes[i]&0x7f] = i, initial
	}
	for i := period; i < len(k.bytes); i += period {
		copy(k.bytes[i:], k.bytes[:period])
	}
	return k
}()

// Scramble sets dst to src plus the sequence of x^7 + x^4 + 1 (17.3.5.4), which
// also descrambles. The seed is the initial state, with x7 in bit 6 and x1 in
// bit 0; the state 0 changes nothing. dst may be src, and is at least as long.
func Scramble(dst, src []byte, seed uint8) {
	dst = dst[:len(src)]
	if seed &= 0x7f; seed == 0 {
		copy(dst, src)
		return
	}
	key := keystream.bytes[keystream.start[seed]:][:8*period]
	for len(src) > 0 {
		n := subtle.XORBytes(dst, src, key)
		dst, src = dst[n:], src[n:]
	}
}

// SeedOf returns the scrambler's initial state from the first scrambled byte of
// a DATA field, whose first seven bits were zeros (17.3.5.1). It returns 0 if
// they still are.
func SeedOf(firstByte byte) uint8 { return keystream.seed[firstByte&0x7f] }
