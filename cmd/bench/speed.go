package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/speed"
	"github.com/dot11a/dot11a/internal/app/sweep"
	"github.com/dot11a/dot11a/phy"
)

type speedCmd struct {
	Rates  sweep.Values  `aliases:"rate" placeholder:"LIST" help:"Rates in Mb/s, such as 6,54 (default: all eight)."`
	Length int           `default:"1000" placeholder:"BYTES" help:"Frame length, FCS included (default ${default})."`
	Time   time.Duration `default:"40ms" placeholder:"T" help:"Time spent on each figure (default ${default}). More gives steadier figures."`
	Seed   uint64        `default:"1" placeholder:"N" help:"Seed of the frames and the noise (default ${default})."`
	JSON   bool          `help:"Print one JSON object."`
}

func (speedCmd) Help() string {
	return "Examples:\n\n  bench speed\n  bench speed --rates 6,54 --time 300ms --json\n  DOT11A_KERNEL=portable bench speed"
}

func (c speedCmd) Run(ctx context.Context) error {
	config := speed.Config{Length: c.Length, Time: c.Time, Seed: c.Seed}
	for _, mbps := range c.Rates {
		rate, err := phy.ParseRate(mbps, 20)
		if err != nil {
			return cli.Usage(err)
		}
		config.Rates = append(config.Rates, rate)
	}
	if err := config.Validate(); err != nil {
		return cli.Usage(err)
	}
	fmt.Fprintln(os.Stderr, "Timing. Other programs that are running will lower the figures.")
	report, err := speed.Run(ctx, config)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(report)
	}
	_, err = fmt.Fprint(cli.Stdout, report)
	return err
}
