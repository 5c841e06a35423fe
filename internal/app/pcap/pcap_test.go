package pcap_test

import (
	"bytes"
	"fmt"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/pcap"
	"github.com/dot11a/dot11a/phy"
)

func ExampleWriter() {
	var file bytes.Buffer
	w, _ := pcap.NewWriter(&file, 20)
	psdu := mac.DataFrame(0, nil)
	frame := phy.Frame{Rate: phy.Rate54, Length: len(psdu), PSDU: psdu, SNRdB: 27}
	_ = w.Write(&frame, pcap.Reception{Elapsed: time.Millisecond, Frequency: 5180e6})

	r, _ := pcapgo.NewReader(&file)
	data, info, _ := r.ReadPacketData()
	tap := gopacket.NewPacket(data, r.LinkType(), gopacket.Default).Layer(layers.LayerTypeRadioTap).(*layers.RadioTap).RadioTapValues[0]
	fmt.Println(info.Timestamp.UnixMicro(), tap.TSFT, tap.Rate, tap.ChannelFrequency, tap.Flags, tap.DBAntennaSignal)
	// Output: 1000 1020 54 Mb/s 5180 MHz FCS 27
}
