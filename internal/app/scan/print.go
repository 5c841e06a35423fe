package scan

import (
	"fmt"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
)

// Heading is the line above a table of Channel.String.
const Heading = "channel   MHz  frames  bad FCS  11n/ac  level dB  networks"

// String returns the channel's row, and a further line for each further network.
func (c Channel) String() string {
	row := fmt.Sprintf("%7d  %4.0f  %6d  %7d  %6d  %8s", c.Number, c.FreqHz/1e6, c.Frames, c.BadFCS, c.NotLegacy, level(c.LevelDB))
	indent := "\n" + strings.Repeat(" ", len(row))
	for i, n := range c.Networks {
		if i > 0 {
			row += indent
		}
		name := `"` + cli.Text(n.SSID) + `"`
		if strings.Trim(n.SSID, "\x00") == "" {
			name = "(hidden)"
		}
		row += fmt.Sprintf("  %s  %s dB  %s", n.BSSID, level(n.LevelDB), name)
	}
	return row
}

func level(dB *float64) string {
	if dB == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f", *dB)
}

// Summary is the totals of a scan.
type Summary struct {
	channels, frames, networks, lost int64
	below5GHz                        bool
}

func (s *Summary) add(c Channel) {
	s.channels, s.frames, s.networks = s.channels+1, s.frames+int64(c.Frames), s.networks+int64(len(c.Networks))
	s.lost, s.below5GHz = s.lost+c.Lost, s.below5GHz || c.FreqHz < 5e9
}

// String gives the totals, and advice if there were no networks.
func (s Summary) String() string {
	text := fmt.Sprintf("%s: %s, %s, %s lost", cli.Count(s.channels, "channel"),
		cli.Count(s.frames, "good frame"), cli.Count(s.networks, "network"), cli.Count(s.lost, "sample"))
	switch {
	case s.networks > 0 || s.channels == 0:
	case s.below5GHz:
		text += "\nBeacons at 2.4 GHz are usually 802.11b, which this receiver does not decode: try 5 GHz."
	default:
		text += "\nCheck that the antenna is made for 5 GHz, move nearer to an access point, or try --amp or a longer --duration."
	}
	return text
}
