package endpoint

import (
	"cmp"
	"context"
	"math"
	"os"
	"strings"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// OutputFlags is the flags of a command that transmits.
type OutputFlags struct {
	Output string `short:"o" required:"" group:"Output" placeholder:"ENDPOINT" help:"A recording (raw, SigMF or WAV), - for standard output, or hackrf[:SERIAL]."`

	tuning.Flags `embed:"" group:"Output"`
	Format       string    `group:"Output" placeholder:"F" help:"cf32, cs16, cs8, cu8, sigmf or wav. Default: by the extension, and cf32 for -."`
	Offset       tuning.Hz `group:"Output" placeholder:"HZ" help:"Put the channel this far above the centre. It needs a higher --sample-rate."`

	Radio radio.TxFlags `embed:""`
}

// Output is an endpoint that is open for writing.
type Output struct {
	sdr.Sink
	SampleRate float64
	Recording  *iqfile.Writer // nil for a radio
	// Resampler brings the channel's samples to SampleRate. It is nil if they are
	// there already.
	Resampler sdr.Filter
}

// Open checks the flags and opens the endpoint. No file among inputs is replaced.
// An endless stream keeps what it wrote if it is killed.
func (f OutputFlags) Open(ctx context.Context, inputs []string, endless bool) (*Output, error) {
	t, err := f.Tuning()
	if err != nil {
		return nil, err
	}
	t.SampleRate = cmp.Or(t.SampleRate, f.Width.SampleRate())
	if need := f.Width.SampleRate() + 2*math.Abs(float64(f.Offset)); t.SampleRate < need {
		return nil, cli.Usagef("--offset %g Hz needs --sample-rate %ge6 or more", f.Offset, need/1e6)
	}
	resampler, err := resample.New(resample.Config{InRate: f.Width.SampleRate(), OutRate: t.SampleRate, Shift: float64(f.Offset)})
	if err != nil {
		return nil, cli.Usagef("--sample-rate: %w", err)
	}
	out := &Output{SampleRate: t.SampleRate}
	switch {
	case !radio.Is(f.Output):
		out.Recording, err = f.create(t, inputs, endless)
		out.Sink = out.Recording
	case f.Format != "":
		err = cli.Usagef("--format is for a file, and the endpoint is a radio")
	default:
		out.Sink, err = f.Radio.Open(ctx, f.Output, t)
	}
	if err != nil {
		return nil, err
	}
	if t.SampleRate != f.Width.SampleRate() {
		out.Resampler = resampler
	}
	if t.SampleRate >= 2*f.Width.SampleRate() && (out.Recording == nil || strings.HasSuffix(out.Recording.Datatype(), "8")) {
		out.Sink = sdr.Filtered(out.Sink, newDither())
	}
	return out, nil
}

func (f OutputFlags) create(t sdr.Tuning, inputs []string, endless bool) (*iqfile.Writer, error) {
	if err := cmp.Or(f.Radio.CheckFile(), RefuseTerminal(f.Output)); err != nil {
		return nil, err
	}
	config := iqfile.Config{Format: f.Format, SampleRate: t.SampleRate, Frequency: t.Frequency, Stream: endless}
	files, err := iqfile.Files(f.Output, config)
	if err != nil {
		return nil, formatError(err)
	}
	if err := cli.Distinct(inputs, files); err != nil {
		return nil, err
	}
	return iqfile.Create(f.Output, config)
}

// RefuseTerminal returns an error if binary outputs would go to a terminal.
func RefuseTerminal(names ...string) error {
	for _, name := range names {
		if (name == "-" || name == "/dev/stdout") && cli.IsTerminal(os.Stdout) {
			return cli.Usagef("standard output is a terminal, and this output is binary: pipe it into a program, or name a file")
		}
	}
	return nil
}
