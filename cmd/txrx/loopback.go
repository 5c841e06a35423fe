package main

import (
	"context"
	"fmt"
	"os"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/loopback"
)

type loopbackCmd struct {
	loopback.Options `embed:""`
	JSON             bool `name:"json" help:"Print the result as one JSON object."`
}

func (*loopbackCmd) Help() string {
	return `The channel is AWGN with a crystal error of 20 ppm, unless the flags say otherwise.

Examples:

	txrx loopback
	txrx loopback --rate 24 --snr 20 --channel tgn-d --frames 1000
	txrx loopback --channel exp-50 --http 127.0.0.1:8080`
}

func (c *loopbackCmd) Run(ctx context.Context) error {
	return c.Options.Run(ctx, os.Stderr, func(r loopback.Result) error {
		if c.JSON {
			return cli.PrintJSON(r)
		}
		row := func(name, format string, args ...any) {
			fmt.Fprintf(cli.Stdout, "%-10s%s\n", name, fmt.Sprintf(format, args...))
		}
		row("channel", "%s at %g dB, carrier %+.1f kHz, clock %+g ppm", cli.Text(r.Channel), c.SNR, r.CFOHz/1e3, r.ClockPPM)
		row("sent", "%s of %s at %g Mb/s", cli.Count(r.Sent, "frame"), cli.Count(r.Length, "byte"), r.RateMbps)
		repaired := ""
		if r.Repaired > 0 {
			repaired = fmt.Sprintf(", %d repaired", r.Repaired)
		}
		row("received", "%s (%.2f%% lost%s)", cli.Count(r.Received, "frame"), 100*float64(r.Sent-r.Received)/float64(max(r.Sent, 1)), repaired)
		if r.SNRdB != nil {
			row("SNR", "%.1f dB", *r.SNRdB)
			row("EVM", "%.1f dB", *r.EVMdB)
		}
		row("speed", "%.1fx real time (%.0f MS/s through transmitter, channel and receiver; %s kernels)", r.RealTime, float64(r.Samples)/r.Seconds/1e6, r.Kernel)
		return nil
	})
}
