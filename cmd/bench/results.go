package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/app/sweep"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

type mergeCmd struct{ sweep.MergeOptions }

func (mergeCmd) Help() string { return "Example:\n\n  bench merge shard-*.csv -o whole.csv" }

type plotCmd struct {
	Results []string `arg:"" name:"result" help:"Results of bench sweep, merge or link, or checkpoints."`
	Output  string   `short:"o" aliases:"plot" required:"" placeholder:"FILE" help:"The plot: .png, .svg or .pdf."`
	Title   string   `placeholder:"TEXT" help:"A title for it."`
	NoIdeal bool     `help:"Do not run the ideal receiver for channels that have no ideal result."`
}

func (plotCmd) Help() string { return "Example:\n\n  bench plot awgn.csv tgn-d.csv -o both.pdf" }

func (c plotCmd) Run(ctx context.Context) error {
	if err := cmp.Or(plots.CheckName(c.Output), cli.Distinct(c.Results, []string{c.Output})); err != nil {
		return err
	}
	results, err := sweep.Read(c.Results)
	if err != nil {
		return err
	}
	return sweep.Plot{Results: results, Names: c.Results, Title: c.Title, Ideal: !c.NoIdeal, Log: os.Stderr}.Save(ctx, c.Output)
}

type replayCmd struct {
	Result  string  `arg:"" help:"The result of a sweep."`
	Rate    float64 `required:"" placeholder:"MBPS" help:"The point's rate."`
	SNR     float64 `name:"snr" required:"" placeholder:"DB" help:"The point's SNR."`
	Failure *int64  `xor:"which" placeholder:"K" help:"The point's Kth failed frame (default 1)."`
	Frame   *int64  `xor:"which" placeholder:"I" help:"The frame with this index, failed or not."`
	Output  string  `short:"o" required:"" placeholder:"FILE" help:"The recording, such as frame.cf32 or frame.sigmf."`
	Format  string  `placeholder:"F" help:"Its format, where the name does not say."`
	JSON    bool    `help:"Describe the frame as JSON, with the PSDU that was sent."`
}

func (replayCmd) Help() string {
	return "Example:\n\n  bench replay tgn-d.csv --rate 54 --snr 20 -o failed.cf32\n  txrx rx failed.cf32"
}

func (c replayCmd) Run(ctx context.Context) error {
	outputs, err := iqfile.Files(c.Output, iqfile.Config{Format: c.Format})
	if c.JSON {
		outputs = append(outputs, "-")
	}
	if err := cmp.Or(cli.Usage(err), cli.Distinct([]string{c.Result}, outputs)); err != nil {
		return err
	}
	result, err := link.ReadFile(c.Result)
	if err != nil {
		return err
	}
	replay := sweep.Replay{RateMbps: c.Rate, SNRdB: c.SNR, Frame: c.Frame, Failure: *cmp.Or(c.Failure, new(int64(1)))}
	f, err := replay.Write(ctx, result, c.Output, c.Format)
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(f)
	}
	fate := fmt.Sprintf("%d bit errors", f.BitErrors)
	if f.Missed {
		fate = "missed"
	}
	fmt.Fprintf(os.Stderr, "frame %d starts at sample %d of %d: %s\n", f.Frame, f.Sample, f.Samples, fate)
	return nil
}
