// Package pcap writes received frames as a capture file with radiotap headers,
// for Wireshark.
package pcap

import (
	"encoding/binary"
	"io"
	"math"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/dot11a/dot11a/phy"
)

// Writer writes a capture file.
type Writer struct {
	file   *pcapgo.Writer
	width  phy.Width
	packet []byte
}

// NewWriter writes the file's header.
func NewWriter(w io.Writer, width phy.Width) (*Writer, error) {
	file := pcapgo.NewWriterNanos(w)
	return &Writer{file: file, width: width}, file.WriteFileHeader(math.MaxUint16, layers.LinkTypeIEEE80211Radio)
}

// Reception is when and where a frame was heard.
type Reception struct {
	Time      time.Time     // zero if unknown: the stream then starts at the Unix epoch
	Elapsed   time.Duration // from the stream's start to the preamble
	Frequency float64       // the channel's centre, Hz; 0 if unknown
}

// Write adds a frame. It leaves out one with no PSDU, such as an 802.11n burst.
func (w *Writer) Write(f *phy.Frame, at Reception) error {
	if len(f.PSDU) == 0 {
		return nil
	}
	if at.Time.IsZero() {
		at.Time = time.Unix(0, 0).Add(at.Elapsed)
	}
	header := w.radiotap(f, at)
	w.packet = append(header, f.PSDU...)
	return w.file.WritePacket(gopacket.CaptureInfo{
		Timestamp: at.Time, CaptureLength: len(w.packet), Length: len(header) + max(f.Length, len(f.PSDU)),
	}, w.packet)
}

// radiotap returns the header. Its fields come in the order of their present
// bits, each aligned to its size.
func (w *Writer) radiotap(f *phy.Frame, at Reception) []byte {
	const (
		halfRate, quarterRate = 0x4000, 0x8000
		beforeMPDU            = 400 // samples of preamble and SIGNAL
	)
	order := binary.LittleEndian
	present := layers.RadioTapPresentTSFT | layers.RadioTapPresentFlags
	h := append(w.packet[:0], make([]byte, 8)...)
	h = order.AppendUint64(h, uint64(at.Elapsed.Microseconds()+int64(beforeMPDU*1e6/w.width.SampleRate())))

	flags := layers.RadioTapFlagsFCS
	if f.Status == phy.BadFCS {
		flags |= layers.RadioTapFlagsBadFCS
	}
	h = append(h, byte(flags))

	// The field counts in 500 kb/s, which cannot say 2.25 Mb/s.
	if steps := 2 * f.Rate.Mbps(w.width); steps == math.Trunc(steps) {
		present, h = present|layers.RadioTapPresentRate, append(h, byte(steps))
	}
	if mhz := math.Round(at.Frequency / 1e6); mhz > 0 && mhz <= math.MaxUint16 {
		band := layers.RadioTapChannelFlagsOFDM | layers.RadioTapChannelFlagsGhz5
		if mhz < 3000 {
			band = layers.RadioTapChannelFlagsOFDM | layers.RadioTapChannelFlagsGhz2
		}
		switch w.width {
		case 10:
			band |= halfRate
		case 5:
			band |= quarterRate
		}
		present |= layers.RadioTapPresentChannel
		h = order.AppendUint16(order.AppendUint16(append(h, make([]byte, len(h)&1)...), uint16(mhz)), uint16(band))
	}
	// No radio here is calibrated, so the signal is given against the noise.
	present |= layers.RadioTapPresentDBAntennaSignal | layers.RadioTapPresentDBAntennaNoise
	h = append(h, byte(min(max(math.Round(f.SNRdB), 0), math.MaxUint8)), 0)

	order.PutUint16(h[2:], uint16(len(h)))
	order.PutUint32(h[4:], uint32(present))
	return h
}
