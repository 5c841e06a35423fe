// Package scan listens on Wi-Fi channels in turn, and says what is on each.
package scan

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// maxNetworks bounds the list for one channel, against a flood of beacons.
const maxNetworks = 1000

// usualChannels returns the 5 GHz channels of a width: Wi-Fi's at 20 MHz, and
// otherwise those of 802.11p.
func usualChannels(width phy.Width) []int {
	bands, step := [][2]int{{36, 64}, {100, 144}, {149, 177}}, 4
	if width.SampleRate() != 20e6 {
		bands, step = [][2]int{{172, 184}}, 2
	}
	var channels []int
	for _, band := range bands {
		for n := band[0]; n <= band[1]; n += step {
			channels = append(channels, n)
		}
	}
	return channels
}

// Channel is what was heard on one channel. A level is a frame's power in dBFS
// less the radio's gain, so levels compare across gains, but are not dBm.
type Channel struct {
	Number    int     `json:"wifi_channel"`
	FreqHz    float64 `json:"freq_hz"`
	Frames    int     `json:"frames"` // with a good FCS
	BadFCS    int     `json:"bad_fcs"`
	NotLegacy int     `json:"not_legacy"`
	// LevelDB is that of the strongest frame, and nil if there was none.
	LevelDB  *float64  `json:"level_db"`
	Lost     int64     `json:"lost_samples"`
	Networks []Network `json:"networks"` // strongest first
}

// Network is a station that announced a network's name.
type Network struct {
	SSID    string   `json:"ssid"` // from the air: escape it before showing it
	BSSID   string   `json:"bssid"`
	Frames  int      `json:"frames"`
	LevelDB *float64 `json:"level_db"`
	SNRdB   float64  `json:"snr_db"` // the best
}

// Scanner listens with one radio.
type Scanner struct {
	device  *hackrf.Device
	numbers []int
	configs []hackrf.RxConfig
	dwell   time.Duration
}

// Open checks every channel's settings, and then claims the radio. With no
// channels it takes the usual ones.
func Open(endpoint string, flags radio.RxFlags, width phy.Width, channels []int, dwell time.Duration) (*Scanner, error) {
	if dwell <= 0 {
		return nil, cli.Usagef("--duration %v: the time on a channel must be positive", dwell)
	}
	if len(channels) == 0 {
		channels = usualChannels(width)
	}
	s := &Scanner{numbers: channels, dwell: dwell}
	flags.Settling = true
	for _, n := range channels {
		hz, err := sdr.WiFiFrequency(n)
		if err != nil {
			return nil, cli.Usage(err)
		}
		config, err := flags.Config(sdr.Tuning{Frequency: hz, Width: width})
		if err != nil {
			return nil, err
		}
		s.configs = append(s.configs, config)
	}
	var err error
	if s.device, err = radio.Open(endpoint); err != nil {
		return nil, err
	}
	return s, nil
}

// Close releases the radio.
func (s *Scanner) Close() error { return s.device.Close() }

// Run reports each channel as soon as it has been heard.
func (s *Scanner) Run(ctx context.Context, report func(Channel) error) (Summary, error) {
	var summary Summary
	for i, config := range s.configs {
		heard := Channel{Number: s.numbers[i], FreqHz: config.Frequency}
		if err := s.listen(ctx, config, &heard); err != nil {
			return summary, err
		}
		summary.add(heard)
		if err := report(heard); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

func (s *Scanner) listen(ctx context.Context, config hackrf.RxConfig, c *Channel) error {
	source, err := s.device.Receive(config)
	if err != nil {
		return err
	}
	defer source.Close()
	networks := map[[2]string]Network{}
	samples := int64(s.dwell.Seconds() * config.Width.SampleRate())
	err = radio.Listen(ctx, source, &limited{source, samples}, config.Width, func(f *phy.Frame) {
		c.count(f, source, networks)
	})
	c.Lost = source.Lost()
	c.Networks = slices.AppendSeq([]Network{}, maps.Values(networks))
	slices.SortFunc(c.Networks, func(a, b Network) int {
		level := func(n Network) float64 { return *cmp.Or(n.LevelDB, new(-1000.0)) }
		return cmp.Or(cmp.Compare(level(b), level(a)), cmp.Compare(a.BSSID, b.BSSID), cmp.Compare(a.SSID, b.SSID))
	})
	return err
}

func (c *Channel) count(f *phy.Frame, source sdr.Source, networks map[[2]string]Network) {
	switch f.Status {
	case phy.OK:
		c.Frames++
	case phy.BadFCS:
		c.BadFCS++
	case phy.NotLegacy:
		c.NotLegacy++
	default:
		return
	}
	at := source.SegmentAt(f.Sample)
	steady := at.HasGain && at == source.SegmentAt(f.Sample+int64(f.Rate.Samples(f.Length))-1)
	raise := func(level **float64) {
		if steady && (*level == nil || **level < f.PowerDBFS-at.GainDB) {
			*level = new(f.PowerDBFS - at.GainDB)
		}
	}
	raise(&c.LevelDB)

	// A probe request names a network that need not be here.
	h, _ := mac.Parse(f.PSDU)
	if f.Status != phy.OK || h.Type != "beacon" && h.Type != "probe-response" {
		return
	}
	key := [2]string{h.Transmitter.String(), h.SSID}
	n, known := networks[key]
	if !known {
		if len(networks) == maxNetworks {
			return
		}
		n = Network{BSSID: key[0], SSID: h.SSID, SNRdB: f.SNRdB}
	}
	n.Frames, n.SNRdB = n.Frames+1, max(n.SNRdB, f.SNRdB)
	raise(&n.LevelDB)
	networks[key] = n
}

// limited ends a stream after a number of samples.
type limited struct {
	src  phy.SampleReader
	left int64
}

func (l *limited) Read(dst []complex64) (int, error) {
	if l.left <= 0 {
		return 0, io.EOF
	}
	n, err := l.src.Read(dst[:min(int64(len(dst)), l.left)])
	l.left -= int64(n)
	return n, err
}
