package main

import (
	"context"
	"fmt"
	"os"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/transmit"
)

type txCmd struct {
	transmit.Options `embed:""`
	JSON             bool `name:"json" help:"Print the summary as one JSON object."`
}

func (*txCmd) Help() string {
	return `Examples:

	txrx tx --rate 54 --frames 100 --length 1000 -o frames.cf32
	txrx tx --rate 6 --beacon hello --repeat 3 --interval 10ms --wifi-channel 36 -o beacon.sigmf
	txrx tx --rate 24 --data photo.jpg --repeat 2 --channel exp-50 --snr 25 -o - | txrx rx - -q --data copy.jpg`
}

func (c *txCmd) Run(ctx context.Context) error {
	if c.JSON {
		if err := cli.Distinct(nil, []string{c.Output, "-"}); err != nil {
			return fmt.Errorf("--json: %w", err)
		}
	}
	r, err := c.Options.Run(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(r)
	}
	if r.Output == "-" {
		r.Output = "standard output"
	}
	fmt.Fprintf(os.Stderr, "sent %s at %g Mb/s to %s: %s at %g MS/s, %g dBFS\n",
		cli.Count(r.Frames, "frame"), r.RateMbps, cli.Text(r.Output), cli.Seconds(r.Seconds), r.SampleRate/1e6, r.LevelDBFS)
	return nil
}
