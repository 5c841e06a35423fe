package main

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/cli"
)

type channelsCmd struct {
	Model string `arg:"" optional:"" help:"A model's name or file, to print as a model file."`
	JSON  bool   `help:"List the models as JSON, one a line."`
}

func (channelsCmd) Help() string {
	return "Examples:\n\n  bench channels\n  bench channels tgn-d > office.json"
}

func (c channelsCmd) Run() error {
	if c.Model != "" {
		m, err := channel.Load(c.Model)
		if err != nil {
			return err
		}
		return m.Write(cli.Stdout)
	}
	type row struct {
		Name        string  `json:"name"`
		Taps        int     `json:"taps"`
		RMSDelayNs  float64 `json:"rms_delay_ns"`
		MaxDelayNs  float64 `json:"max_delay_ns"`
		DopplerHz   float64 `json:"doppler_hz"`
		Description string  `json:"description"`
	}
	table := tabwriter.NewWriter(cli.Stdout, 0, 0, 2, ' ', 0)
	if !c.JSON {
		fmt.Fprintln(table, "model\ttaps\tRMS delay, ns\tlongest, ns\tDoppler, Hz\t")
	}
	for _, name := range channel.Names() {
		m, err := channel.Load(name)
		if err != nil {
			return err
		}
		delays, _ := m.Profile()
		r := row{name, len(delays), m.RMSDelayNs(), slices.Max(delays), m.DopplerHz(), m.Description}
		if !c.JSON {
			fmt.Fprintf(table, "%s\t%d\t%.1f\t%g\t%g\t%s\n", r.Name, r.Taps, r.RMSDelayNs, r.MaxDelayNs, r.DopplerHz, r.Description)
		} else if err := cli.PrintJSON(r); err != nil {
			return err
		}
	}
	return table.Flush()
}
