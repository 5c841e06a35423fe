// Command txrx sends, receives and inspects 802.11a frames, in recordings, on
// pipes and over a HackRF.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/dot11a/dot11a/internal/app/cli"
)

type commands struct {
	Loopback loopbackCmd `cmd:"" help:"Run the transmitter into the receiver, through a simulated channel."`
	Tx       txCmd       `cmd:"" help:"Send frames to a recording, a pipe or a radio."`
	Rx       rxCmd       `cmd:"" help:"Decode the frames in a recording, a pipe or a radio."`
	Measure  measureCmd  `cmd:"" help:"Test a transmitter against the limits of the standard."`
	Scan     scanCmd     `cmd:"" help:"Listen on each Wi-Fi channel in turn, and list its frames and networks."`
	Devices  devicesCmd  `cmd:"" help:"List the HackRFs that are plugged in."`
}

const description = `Send, receive and inspect 802.11a frames.

Examples:

	txrx loopback
	txrx tx --rate 54 --frames 10 -o - | txrx rx -`

func main() {
	// A short recording is done before any garbage needs collecting.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(200)
		time.AfterFunc(50*time.Millisecond, func() { debug.SetGCPercent(usual) })
	}
	cli.Main("txrx", description, new(commands))
}
