package phy

import (
	"fmt"
	"slices"

	"github.com/dot11a/dot11a/phy/coding"
)

// maxSeed is the largest state of the scrambler.
const maxSeed = 127

// Packet is a frame to send.
type Packet struct {
	Rate Rate
	// PSDU is 1 to MaxLength bytes, sent verbatim: see AppendFCS.
	PSDU []byte
	// ScramblerSeed is the scrambler's initial state, 1 to 127, with x7 in bit 6
	// and x1 in bit 0. Zero picks one that changes from frame to frame.
	ScramblerSeed uint8
}

// Validate returns an error unless the packet can be sent.
func (p Packet) Validate() error {
	switch {
	case !p.Rate.Valid():
		return fmt.Errorf("rate %d: the rates are 6, 9, 12, 18, 24, 36, 48 and 54", p.Rate)
	case len(p.PSDU) < 1 || len(p.PSDU) > MaxLength:
		return fmt.Errorf("PSDU of %d bytes: the length must be 1 to %d", len(p.PSDU), MaxLength)
	case p.ScramblerSeed > maxSeed:
		return fmt.Errorf("scrambler seed %d: it must be 1 to %d", p.ScramblerSeed, maxSeed)
	}
	return nil
}

// dataField returns the scrambled bits of DATA in buf's storage: SERVICE, the
// PSDU, the tail, which is zeroed after scrambling, and padding (17.3.5.1-4).
func dataField(buf []byte, p Packet) []byte {
	n := (p.Rate.Symbols(len(p.PSDU))*p.Rate.Scheme().DataBits() + 7) / 8
	buf = slices.Grow(buf[:0], n)[:n]
	clear(buf[:serviceBits/8])
	tail := buf[serviceBits/8+copy(buf[serviceBits/8:], p.PSDU):]
	clear(tail)
	coding.Scramble(buf, buf, p.ScramblerSeed)
	tail[0] &^= 1<<tailBits - 1
	return buf
}
