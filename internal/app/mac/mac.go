// Package mac reads and builds the few parts of 802.11 MAC frames that the
// commands show and send (clause 7).
package mac

import (
	"encoding/binary"
	"fmt"
	"net"
	"strconv"
)

// Address is a MAC address. The zero value stands for none.
type Address [6]byte

// Append appends the address as aa:bb:cc:dd:ee:ff.
func (a Address) Append(dst []byte) []byte {
	const digits = "0123456789abcdef"
	for _, b := range a {
		dst = append(dst, digits[b>>4], digits[b&15], ':')
	}
	return dst[:len(dst)-1]
}

// String returns the address as aa:bb:cc:dd:ee:ff.
func (a Address) String() string { return string(a.Append(nil)) }

// UnmarshalText reads an address with colons, hyphens, dots or no separator.
func (a *Address) UnmarshalText(text []byte) error {
	parsed, err := net.ParseMAC(string(text))
	if err != nil || len(parsed) != len(a) {
		return fmt.Errorf("%q is not a MAC address such as 02:00:5e:10:00:01", text)
	}
	*a = Address(parsed)
	return nil
}

// Header is what a MAC frame says about itself.
type Header struct {
	Type                  string // such as "beacon", "qos-data" or "ack"
	Receiver, Transmitter Address
	SSID                  string // raw bytes from the air: escape it before showing it
	HasSSID               bool
}

// The frame types, and the lengths of their fields (7.1.2, 7.1.3).
const (
	management = iota
	control
	data

	fcsLen         = 4
	shortHeaderLen = 10 // frame control, duration and one address
	headerLen      = 24
	ssidElement    = 0
)

// types holds each subtype's name and the length of its shortest header. For
// frames that name a network, fixed is the length of the fields before the
// information elements (7.2.3).
var types = [4][16]struct {
	name   string
	header int
	named  bool
	fixed  int
}{
	management: {
		0: {"assoc-request", 24, true, 4}, 1: {name: "assoc-response", header: 24},
		2: {"reassoc-request", 24, true, 10}, 3: {name: "reassoc-response", header: 24},
		4: {"probe-request", 24, true, 0}, 5: {"probe-response", 24, true, 12},
		6: {name: "timing-advertisement", header: 24}, 8: {"beacon", 24, true, 12},
		9: {name: "atim", header: 24}, 10: {name: "disassoc", header: 24},
		11: {name: "auth", header: 24}, 12: {name: "deauth", header: 24},
		13: {name: "action", header: 24}, 14: {name: "action-no-ack", header: 24},
	},
	control: {
		2: {name: "trigger", header: 16}, 4: {name: "beamforming-poll", header: 16},
		5: {name: "ndp-announcement", header: 16}, 7: {name: "control-wrapper", header: 10},
		8: {name: "block-ack-request", header: 16}, 9: {name: "block-ack", header: 16},
		10: {name: "ps-poll", header: 16}, 11: {name: "rts", header: 16},
		12: {name: "cts", header: 10}, 13: {name: "ack", header: 10},
		14: {name: "cf-end", header: 16}, 15: {name: "cf-end-ack", header: 16},
	},
	data: {
		0: {name: "data", header: 24}, 1: {name: "data-cf-ack", header: 24},
		2: {name: "data-cf-poll", header: 24}, 3: {name: "data-cf-ack-poll", header: 24},
		4: {name: "null", header: 24}, 5: {name: "cf-ack", header: 24},
		6: {name: "cf-poll", header: 24}, 7: {name: "cf-ack-poll", header: 24},
		8: {name: "qos-data", header: 26}, 9: {name: "qos-data-cf-ack", header: 26},
		10: {name: "qos-data-cf-poll", header: 26}, 11: {name: "qos-data-cf-ack-poll", header: 26},
		12: {name: "qos-null", header: 26}, 14: {name: "qos-cf-poll", header: 26},
		15: {name: "qos-cf-ack-poll", header: 26},
	},
}

// Parse reads the header of a PSDU, which ends with its FCS. It reports false if
// the PSDU is no MAC frame. It does not check the FCS.
func Parse(psdu []byte) (Header, bool) {
	if len(psdu) < shortHeaderLen+fcsLen {
		return Header{}, false
	}
	frame := psdu[:len(psdu)-fcsLen]
	version, kind := frame[0]&3, frame[0]>>2&3
	t := &types[kind][frame[0]>>4]
	if version != 0 || t.name == "" || len(frame) < t.header {
		return Header{}, false
	}
	h := Header{Type: t.name, Receiver: Address(frame[4:])}
	if t.header > shortHeaderLen {
		h.Transmitter = Address(frame[shortHeaderLen:])
	}
	const protected, hasHTControl = 0x40, 0x80
	if t.named && frame[1]&protected == 0 {
		start := t.header + t.fixed
		if frame[1]&hasHTControl != 0 {
			start += 4
		}
		h.SSID, h.HasSSID = findSSID(frame[min(start, len(frame)):])
	}
	return h, true
}

func findSSID(elements []byte) (string, bool) {
	for len(elements) >= 2 {
		end := 2 + int(elements[1])
		if end > len(elements) {
			break
		}
		if elements[0] == ssidElement {
			return string(elements[2:end]), true
		}
		elements = elements[end:]
	}
	return "", false
}

// Append appends the type, the addresses and the quoted SSID, as text that is
// safe in a terminal.
func (h Header) Append(dst []byte) []byte {
	dst = append(dst, h.Type...)
	if h.Transmitter != (Address{}) {
		dst = h.Transmitter.Append(append(dst, ' '))
	}
	dst = h.Receiver.Append(append(dst, " > "...))
	if h.HasSSID {
		dst = strconv.AppendQuoteToGraphic(append(dst, " SSID "...), h.SSID)
	}
	return dst
}

// String returns what Append appends.
func (h Header) String() string { return string(h.Append(nil)) }

// appendHeader starts a broadcast frame from Station.
func appendHeader(dst []byte, kind, subtype byte, sequence int) []byte {
	dst = append(dst, subtype<<4|kind<<2, 0, 0, 0)
	dst = append(dst, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff)
	dst = append(append(dst, Station[:]...), Station[:]...)
	return binary.LittleEndian.AppendUint16(dst, uint16(sequence<<4))
}
