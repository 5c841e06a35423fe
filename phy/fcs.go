package phy

import (
	"encoding/binary"
	"hash/crc32"
)

// AppendFCS appends the frame check sequence, a CRC-32, to a MAC frame
// (802.11-1999, 7.1.3.6).
func AppendFCS(mpdu []byte) []byte {
	return binary.LittleEndian.AppendUint32(mpdu, crc32.ChecksumIEEE(mpdu))
}

// ValidFCS reports whether psdu is at least one byte followed by its frame check
// sequence.
func ValidFCS(psdu []byte) bool {
	n := len(psdu) - crc32.Size
	return n > 0 && crc32.ChecksumIEEE(psdu[:n]) == binary.LittleEndian.Uint32(psdu[n:])
}
