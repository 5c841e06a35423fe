package phy

import "math/bits"

// The layout of SIGNAL (Figure 111).
const (
	signalRateMask    = 0xf
	signalReserved    = 1 << 4
	signalLengthShift = 5
	signalParityShift = 17
)

// signalField returns the 24 bits of SIGNAL (17.3.4).
func signalField(r Rate, length int) [3]byte {
	word := uint(rateTable[r].code) | uint(length)<<signalLengthShift
	word |= uint(bits.OnesCount(word)&1) << signalParityShift
	return [3]byte{byte(word), byte(word >> 8), byte(word >> 16)}
}

// parseSignal is the inverse of signalField. It refuses odd parity, a set
// reserved bit, an unknown rate and a length of 0, and ignores the tail.
func parseSignal(field [3]byte) (r Rate, length int, ok bool) {
	word := uint(field[0]) | uint(field[1])<<8 | uint(field[2]&3)<<16
	length = int(word >> signalLengthShift & MaxLength)
	if bits.OnesCount(word)&1 != 0 || word&signalReserved != 0 || length == 0 {
		return 0, 0, false
	}
	for _, r := range Rates() {
		if uint(rateTable[r].code) == word&signalRateMask {
			return r, length, true
		}
	}
	return 0, 0, false
}
