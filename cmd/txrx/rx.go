package main

import (
	"context"
	"os"

	"github.com/dot11a/dot11a/internal/app/receive"
)

type rxCmd struct {
	receive.Options `embed:""`
}

func (*rxCmd) Help() string {
	return `Prints a line for each frame, and then a summary. If nothing decodes, the summary says why.

Examples:

	txrx rx frames.cf32
	txrx rx capture.bin --format cs8 --sample-rate 40M --offset -10M --pcap capture.pcap
	txrx rx hackrf --wifi-channel 36 --pcap - | wireshark -k -i -`
}

func (c *rxCmd) Run(ctx context.Context) error { return c.Options.Run(ctx, os.Stderr) }
