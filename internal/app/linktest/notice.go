package linktest

import (
	"encoding/binary"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/phy"
)

// A notice says how far the sender has got with a plan.
type notice struct {
	Plan
	key  uint32
	done int  // points sent
	last bool // no more will be
}

// noticeMagic ends with the version of the format.
var noticeMagic = [8]byte{'d', 'o', 't', '1', '1', 'a', 'L', 1}

// noticeFields is a notice's payload, little-endian.
type noticeFields struct {
	Magic        [8]byte
	Key, Frames  uint32
	Rates, Gains uint64 // bit n is set for n Mb/s at 20 MHz, and for n dB
	Length, Done uint16
	Last         bool
}

func (n notice) packet() phy.Packet {
	f := noticeFields{Magic: noticeMagic, Key: n.key, Frames: uint32(n.Frames), Length: uint16(n.Length), Done: uint16(n.done), Last: n.last}
	for _, r := range n.Rates {
		f.Rates |= 1 << r
	}
	for _, g := range n.Gains {
		f.Gains |= 1 << g
	}
	payload, _ := binary.Append(nil, binary.LittleEndian, f) // its size is fixed
	return phy.Packet{Rate: phy.Rate6, PSDU: mac.DataFrame(0, payload)}
}

func parseNotice(psdu []byte) (notice, bool) {
	var f noticeFields
	payload, _ := mac.Payload(psdu)
	if len(payload) != binary.Size(f) {
		return notice{}, false
	}
	if _, err := binary.Decode(payload, binary.LittleEndian, &f); err != nil || f.Magic != noticeMagic {
		return notice{}, false
	}
	n := notice{Plan{Frames: int(f.Frames), Length: int(f.Length)}, f.Key, int(f.Done), f.Last}
	for _, r := range phy.Rates() {
		if f.Rates>>r&1 != 0 {
			n.Rates = append(n.Rates, r)
		}
	}
	for g := range maxGain + 1 {
		if f.Gains>>g&1 != 0 {
			n.Gains = append(n.Gains, g)
		}
	}
	return n, n.validate() == nil && n.done <= n.points()
}
