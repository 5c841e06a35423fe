package mac

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/dot11a/dot11a/phy"
)

// Station is the locally administered address that the built frames come from.
var Station = Address{0x02, 0x00, 0x00, 0x80, 0x21, 0x1a}

// snap is the LLC header for EtherType 0x88b5, which IEEE 802 keeps for local
// experiments.
var snap = []byte{0xaa, 0xaa, 0x03, 0, 0, 0, 0x88, 0xb5}

// DataOverhead is the number of bytes that DataFrame adds to its payload.
const DataOverhead = headerLen + 8 + fcsLen

// DataFrame returns a broadcast data frame, with its FCS (7.2.2).
func DataFrame(sequence int, payload []byte) []byte {
	frame := appendHeader(make([]byte, 0, DataOverhead+len(payload)), data, 0, sequence)
	return phy.AppendFCS(append(append(frame, snap...), payload...))
}

// Payload returns the payload of a frame that DataFrame built.
func Payload(psdu []byte) ([]byte, bool) {
	if len(psdu) < DataOverhead || psdu[0] != data<<2 {
		return nil, false
	}
	return bytes.CutPrefix(psdu[headerLen:len(psdu)-fcsLen], snap)
}

// Beacon describes an open network (7.2.3.1).
type Beacon struct {
	SSID     string
	Width    phy.Width
	Interval time.Duration // 0 means the usual 102.4 ms
}

// Validate returns an error if the SSID does not fit.
func (b Beacon) Validate() error {
	if len(b.SSID) > 32 {
		return fmt.Errorf("the SSID has %d bytes, and 32 is the most", len(b.SSID))
	}
	return nil
}

// Frame returns beacon number n, with its FCS.
func (b Beacon) Frame(n int) []byte {
	const (
		timeUnit            = 1024 * time.Microsecond
		beacon, accessPoint = 8, 0x0001
		rates, trafficMap   = 1, 5
		basicRate           = 0x80
	)
	if b.Interval == 0 {
		b.Interval = 100 * timeUnit
	}
	frame := appendHeader(nil, management, beacon, n)
	frame = binary.LittleEndian.AppendUint64(frame, uint64(n)*uint64(b.Interval.Microseconds()))
	frame = binary.LittleEndian.AppendUint16(frame, uint16(min(max(b.Interval.Round(timeUnit)/timeUnit, 1), 0xffff)))
	frame = binary.LittleEndian.AppendUint16(frame, accessPoint)
	frame = append(append(frame, ssidElement, byte(len(b.SSID))), b.SSID...)
	frame = append(frame, rates, byte(len(phy.Rates())))
	for _, r := range phy.Rates() {
		value := halfMbps(r, b.Width)
		if r == phy.Rate6 || r == phy.Rate12 || r == phy.Rate24 {
			value |= basicRate
		}
		frame = append(frame, value)
	}
	return phy.AppendFCS(append(frame, trafficMap, 4, 0, 1, 0, 0))
}

// halfMbps returns a rate in units of 500 kb/s, rounded up (7.3.2.2).
func halfMbps(r phy.Rate, w phy.Width) byte { return byte(2*r.Mbps(w) + 0.5) }
