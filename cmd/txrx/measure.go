package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/conformance"
	"github.com/dot11a/dot11a/phy/measure"
)

type measureCmd struct {
	conformance.Options `embed:""`
	JSON                bool `name:"json" help:"Print the result as one JSON object."`
}

func (*measureCmd) Help() string {
	return `Checks EVM, the spectral mask, flatness, centre leakage, and the errors of the carrier and the clock.
The exit status is 1 if any check fails. The whole mask needs 60 MS/s.

Example:

	txrx tx --rate 54 --frames 50 --sample-rate 80M --wifi-channel 36 -o test.sigmf
	txrx measure test.sigmf --plot test.png`
}

func (c *measureCmd) Run(ctx context.Context) error {
	r, err := c.Options.Run(ctx, os.Stderr)
	if err != nil {
		return err
	}
	if c.JSON {
		return cmp.Or(cli.PrintJSON(r), r.Err())
	}
	const row = "%-18s %13s %13s   %s\n"
	fmt.Fprintf(cli.Stdout, row, "", "measured", "limit", "verdict")
	for _, check := range r.Checks {
		name, value, limit := describe(check)
		verdict := strings.ReplaceAll(string(check.Verdict), "_", " ")
		if check.Verdict == measure.NotMeasurable {
			verdict += " " + check.Note
		} else if check.Note != "" {
			verdict += " (" + check.Note + ")"
		}
		fmt.Fprintf(cli.Stdout, row, name, value, limit, verdict)
	}
	return r.Err()
}

func describe(c measure.Check) (name, value, limit string) {
	name = map[string]string{
		"evm": fmt.Sprintf("EVM at %g Mb/s", c.RateMbps), "mask": "spectral mask", "flatness": "flatness",
		"leakage": "centre leakage", "frequency": "frequency error", "clock": "clock error",
	}[c.Name]
	value, limit = "-", fmt.Sprintf("%+.1f %s", c.Limit, c.Unit)
	if c.Name == "frequency" || c.Name == "clock" {
		limit = fmt.Sprintf("±%g %s", c.Limit, c.Unit)
	}
	if c.Value != nil {
		value = fmt.Sprintf("%+.1f %s", *c.Value, c.Unit)
	}
	return name, value, limit
}
