package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/internal/app/scan"
	"github.com/dot11a/dot11a/phy"
)

type scanCmd struct {
	Radio       string        `arg:"" optional:"" default:"hackrf" help:"hackrf[:SERIAL]."`
	WiFiChannel []int         `name:"wifi-channel" aliases:"wifi-channels" placeholder:"N" help:"Channels to try. Default: all at 5 GHz, or those of 802.11p for a narrower width."`
	Width       phy.Width     `default:"20" placeholder:"MHZ" help:"Channel width: 20, 10 or 5 (default ${default})."`
	Duration    time.Duration `default:"350ms" placeholder:"T" help:"Time on each channel (default ${default}: three beacons)."`
	JSON        bool          `help:"Print a JSON object for each channel."`

	radio.RxFlags `embed:""`
}

func (*scanCmd) Help() string {
	return `Only listens. A level is the strongest frame's dBFS less the radio's gain: levels compare, but are not dBm.

Examples:

	txrx scan hackrf
	txrx scan hackrf --wifi-channel 36,40,44,48 --duration 2s`
}

func (c *scanCmd) Run(ctx context.Context) error {
	scanner, err := scan.Open(c.Radio, c.RxFlags, c.Width, c.WiFiChannel, c.Duration)
	if err != nil {
		return err
	}
	defer scanner.Close()
	report := cli.PrintJSON[scan.Channel]
	if !c.JSON {
		fmt.Fprintln(cli.Stdout, scan.Heading)
		report = func(heard scan.Channel) error {
			_, err := fmt.Fprintln(cli.Stdout, heard)
			return err
		}
	}
	summary, err := scanner.Run(ctx, report)
	fmt.Fprintln(os.Stderr, summary)
	return err
}
