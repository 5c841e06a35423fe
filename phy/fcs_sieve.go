package phy

import (
	"hash/crc32"
	"math/bits"
	"sync"

	"github.com/dot11a/dot11a/phy/coding"
)

// An fcsSieve rules out most changes to a DATA field that would leave its FCS
// wrong, in a time that does not grow with the field. The CRC is linear, so
// each bit that leaves its register after the PSDU is a parity check.
type fcsSieve struct {
	failed uint8 // a bit for each check that the unchanged field fails
	offset int   // of the field's first bit in crcTaps, for the last check
}

// sieveChecks is the number of checks. Each halves the changes that pass.
const sieveChecks = 4

// lastTap is the place in crcTaps of a PSDU's last bit, for the first check.
const lastTap = serviceBits + 8*MaxLength + sieveChecks

// crcTaps marks the input bits on which a bit that leaves the register depends.
// Each later check is the same pattern, a place earlier.
var crcTaps = sync.OnceValue(func() []uint64 {
	taps, register := make([]uint64, lastTap/64+2), uint32(1)
	for i := lastTap; i >= 0; i-- {
		register = shiftCRC(register)
		taps[i/64] |= uint64(register&1) << (i % 64)
	}
	return taps
})

func shiftCRC(register uint32) uint32 { return register>>1 ^ crc32.IEEE*(register&1) }

// newFCSSieve returns the sieve for changes to the field that held psdu.
func newFCSSieve(psdu []byte) fcsSieve {
	const residue = 0x2144df1c // the CRC of any PSDU with a good FCS
	s := fcsSieve{offset: lastTap - (serviceBits + 8*len(psdu) - 1) - (sieveChecks - 1)}
	register := crc32.ChecksumIEEE(psdu) ^ residue
	for range sieveChecks {
		s.failed, register = s.failed<<1|uint8(register&1), shiftCRC(register)
	}
	return s
}

// passes reports false only if the FCS is wrong after the flips.
func (s fcsSieve) passes(flips []coding.Flip) bool {
	taps := crcTaps()
	var sums [sieveChecks]uint64
	for _, f := range flips {
		if f.First < serviceBits {
			return true // another scrambler seed would change every byte
		}
		at := uint(s.offset + f.First)
		window := taps[at/64]>>(at%64) | taps[at/64+1]<<(64-at%64)
		for i := range sums {
			sums[i] ^= f.Mask & (window >> i)
		}
	}
	failed := s.failed
	for i, sum := range &sums {
		failed ^= uint8(bits.OnesCount64(sum)&1) << i
	}
	return failed == 0
}
