package linktest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/internal/app/sweep"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// Options is the flags of "bench link".
type Options struct {
	Tx   string `placeholder:"RADIO" help:"The radio that sends, as hackrf:SERIAL."`
	Rx   string `placeholder:"RADIO" help:"The radio that receives. With only one of the two, the other half runs elsewhere."`
	Seed uint64 `default:"1" placeholder:"N" help:"Seed of the frames, the same for both halves (default ${default})."`
	tuning.Flags

	TxGain sweep.Values `group:"Sender" default:"0" placeholder:"DB" help:"TX gains, as a list or FROM:TO:STEP, sent lowest first (default ${default})."`
	Rates  sweep.Values `group:"Sender" aliases:"rate" placeholder:"LIST" help:"Rates in Mb/s, such as 6,54 (default: all eight)."`
	Frames int          `group:"Sender" default:"1000" placeholder:"N" help:"Frames at each rate and gain (default ${default})."`
	Length int          `group:"Sender" default:"1000" placeholder:"BYTES" help:"Frame length, FCS included (default ${default})."`
	Yes    bool         `group:"Sender" help:"Without --rx, raise the gain unasked. Nothing then stops it when the receiver clips."`

	TxPort radio.Port `embed:"" prefix:"tx-"`
	RxPort radio.Port `embed:"" prefix:"rx-"`
	radio.RxGains

	Output string `short:"o" group:"Output" placeholder:"FILE" help:"Save the result: as JSON if the name ends in .json, and else as CSV."`
	JSON   bool   `group:"Output" help:"Print the result as one JSON object."`
	Plot   string `group:"Output" placeholder:"FILE" help:"Plot PER, BER, SNR and EVM, as .png, .svg or .pdf."`
}

func (c Options) test() (Test, error) {
	tuned, err := c.Tuning()
	plan, errPlan := NewPlan(c.Rates, c.TxGain, c.Frames, c.Length, c.Width)
	test := Test{
		Tx: c.Tx, Rx: c.Rx, TxPort: c.TxPort, RxFlags: radio.RxFlags{RxGains: c.RxGains, Port: c.RxPort},
		Tuning: tuned, Plan: plan, Seed: c.Seed, Log: os.Stderr,
	}
	if !c.Yes {
		test.Answers = os.Stdin
	}
	switch {
	case c.Rx == "" && c.Tx != "" && (c.Output != "" || c.Plot != "" || c.JSON):
		return test, cli.Usagef("the result is the receiver's: pass -o, --json and --plot where --rx is")
	case c.Output == "-" && c.JSON:
		return test, cli.Usagef("-o - and --json both want standard output")
	}
	return test, cmp.Or(err, cli.Usage(errPlan), plots.CheckName(c.Plot), cli.Distinct(nil, []string{c.Output, c.Plot}))
}

// Run runs the command, and prints its result.
func (c Options) Run(ctx context.Context) error {
	test, err := c.test()
	if err != nil {
		return err
	}
	// A wrong name must fail before anything is sent.
	out, err := atomicfile.Create(cmp.Or(c.Output, os.DevNull))
	if err != nil {
		return err
	}
	defer out.Close()

	result, err := test.Run(ctx)
	if result == nil {
		return err
	}
	for _, note := range result.Notes() {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
	errSave := result.Write(out, c.Output)
	if errSave == nil {
		errSave = out.Commit()
	}
	if c.JSON {
		err = errors.Join(err, cli.PrintJSON(result))
	} else if c.Output != "-" {
		result.Print(cli.Stdout)
	}
	return errors.Join(err, errSave, result.Sheet().Save(c.Plot))
}
