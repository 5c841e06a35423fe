package mac_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/dot11a/dot11a/internal/app/mac"
)

func ExampleParse() {
	header, ok := mac.Parse(mac.Beacon{SSID: "café\x1b[2J"}.Frame(0))
	fmt.Println(header, ok)
	// Output: beacon 02:00:00:80:21:1a > ff:ff:ff:ff:ff:ff SSID "café\x1b[2J" true
}

func TestDataFrameAgainstGopacket(t *testing.T) {
	psdu := mac.DataFrame(4097, []byte("payload"))
	packet := gopacket.NewPacket(psdu, layers.LayerTypeDot11, gopacket.Default)
	header := packet.Layer(layers.LayerTypeDot11).(*layers.Dot11)
	if header.Type != layers.Dot11TypeData || header.SequenceNumber != 1 || !header.ChecksumValid() || !bytes.Equal(header.Address2, mac.Station[:]) {
		t.Errorf("gopacket reads %+v", header)
	}
	theirs := packet.Layer(layers.LayerTypeSNAP).LayerPayload()
	if ours, ok := mac.Payload(psdu); !ok || string(ours) != "payload" || string(theirs) != "payload" {
		t.Errorf("the payload is %q, and %q to gopacket", ours, theirs)
	}
}

func TestAddressForms(t *testing.T) {
	for _, text := range []string{"02:00:00:80:21:1A", "02-00-00-80-21-1a", "0200.0080.211a", "02000080211a"} {
		var a mac.Address
		if err := a.UnmarshalText([]byte(text)); err != nil || a != mac.Station {
			t.Errorf("%s gives %v, %v", text, a, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	beacon := mac.Beacon{SSID: "\u202e\x9b\r\n"}.Frame(1)
	for _, seed := range [][]byte{nil, beacon, beacon[:28], beacon[:43], mac.DataFrame(0, nil), []byte("\xd4\x00\x00\x00abcdefFCS!")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, psdu []byte) {
		mac.Payload(psdu)
		if header, _ := mac.Parse(psdu); strings.ContainsFunc(header.String(), func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("%q is not safe in a terminal", header)
		}
	})
}
