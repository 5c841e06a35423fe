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
