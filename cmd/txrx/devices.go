package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/radio"
)

type devicesCmd struct {
	JSON bool `help:"Print a JSON object for each radio."`
}

func (*devicesCmd) Help() string {
	return `Prints each radio's endpoint, board and firmware, and what stops it from being used. It fails if no radio is ready.

Example:

	txrx devices`
}

func (c *devicesCmd) Run(context.Context) error {
	devices, err := radio.Devices()
	for _, d := range devices {
		if c.JSON {
			err = errors.Join(err, cli.PrintJSON(d))
		} else {
			fmt.Fprintln(cli.Stdout, d)
		}
	}
	return err
}
