// Package receive is the rx command: it sends each frame of an endpoint to the
// outputs that were asked for.
package receive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/live"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// Options is the flags of rx.
type Options struct {
	JSON     bool   `name:"json" xor:"lines" help:"Print each frame as a line of JSON."`
	Quiet    bool   `short:"q" xor:"lines" help:"Print only the summary."`
	Pcap     string `placeholder:"FILE" help:"Write the frames for Wireshark; - is standard output."`
	CSI      string `name:"csi" placeholder:"FILE" help:"Write each frame's channel estimate, as CSV."`
	Data     string `placeholder:"FILE" help:"Save the file that tx --data sent."`
	Record   string `placeholder:"FILE" help:"Save the samples, as SigMF unless the extension names another format."`
	Annotate bool   `help:"Mark each frame in the SigMF that --record writes."`
	Plot     string `placeholder:"FILE" help:"Draw the spectrum, constellation, channel and EVM as .png, .svg or .pdf."`
	HTTP     string `name:"http" placeholder:"ADDR" help:"Serve a live page, such as at 127.0.0.1:8080, until Ctrl-C."`

	endpoint.InputFlags `embed:""`
}

// printsLines reports whether the frames go to standard output. Readable lines
// give way to any other output that wants it.
func (o Options) printsLines() bool {
	taken := slices.ContainsFunc([]string{o.Pcap, o.CSI, o.Data, o.Record}, func(name string) bool { return name == "-" || name == "/dev/stdout" })
	return o.JSON || !o.Quiet && !taken
}

func (o Options) checkOutputs(in *endpoint.Input) error {
	names := []string{o.Pcap, o.CSI, o.Data, o.Plot}
	if o.printsLines() {
		names = append(names, "-")
	}
	if o.Record != "" {
		files, err := iqfile.Files(recordTarget(o.Record, in))
		if err != nil {
			return cli.Usagef("--record %s: the name must end in .sigmf-meta, .sigmf, .wav, .cf32, .cs16, .cs8 or .cu8", o.Record)
		}
		names = append(names, files...)
	}
	return cmp.Or(cli.Distinct(in.Files, names), plots.CheckName(o.Plot), endpoint.RefuseTerminal(o.Pcap, o.Record))
}

// Run receives, and writes the summary to log.
func (o Options) Run(ctx context.Context, log io.Writer) error {
	in, err := o.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := o.checkOutputs(in); err != nil {
		return err
	}
	out := &outputs{Options: o, in: in, unhurried: in.Stored()}
	defer out.discard()
	if err := out.open(); err != nil {
		return err
	}
	listener := endpoint.Listener{Detail: o.Plot != "" || o.HTTP != "", Frame: out.frame, Idle: out.idle}
	if out.recorder != nil {
		listener.Raw = out.recorder.add
	}
	if out.survey != nil {
		listener.Wide = out.survey.Samples
	}
	if o.HTTP != "" {
		if out.page, err = o.serve(in, &listener, log); err != nil {
			return err
		}
		defer out.page.Close()
	}

	summary, err := in.Receive(ctx, listener)
	if summary == nil {
		return err
	}
	if summary.Samples == 0 {
		out.spareEarlier()
	}
	err = errors.Join(err, out.finish(err == nil && summary.Samples > 0))
	summary.Notes = append(summary.Notes, out.notes...)
	summary.Print(log)
	if err == nil && out.page != nil {
		endpoint.Linger(ctx, log)
	}
	return err
}

// serve starts the live page, and has the listener feed it.
func (o Options) serve(in *endpoint.Input, l *endpoint.Listener, log io.Writer) (*live.Server, error) {
	var radio atomic.Pointer[sdr.Radio]
	config := live.Config{Source: in.Name(), Width: o.Width, FreqHz: in.Frequency()}
	config.Lost = func() int64 {
		if r := radio.Load(); r != nil {
			return (*r).Lost()
		}
		return 0
	}
	page, err := endpoint.ServePage(o.HTTP, config, log)
	if err != nil {
		return nil, err
	}
	l.Channel = page.Samples
	l.Started = func(s sdr.Source) {
		if r, ok := s.(sdr.Radio); ok {
			radio.Store(&r)
		}
	}
	return page, nil
}
