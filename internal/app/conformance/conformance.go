// Package conformance is the measure command, and the sheet of plots that it
// shares with rx.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/app/radio"
	"github.com/dot11a/dot11a/phy/measure"
)

// radioFrames is the number of frames after which a radio stops, unless told
// otherwise.
const radioFrames = 200

// Options is the flags of measure.
type Options struct {
	Plot string `placeholder:"FILE" help:"Draw the spectrum, constellation, channel and EVM as .png, .svg or .pdf."`

	endpoint.InputFlags `embed:""`
}

// Result is a transmitter's measurements.
type Result struct {
	Frames int             `json:"frames"`
	Checks []measure.Check `json:"checks"`
}

// Err names the checks that failed, if any did.
func (r Result) Err() error {
	var failed []string
	for _, c := range r.Checks {
		if c.Verdict == measure.Fail {
			failed = append(failed, c.Name)
		}
	}
	if failed == nil {
		return nil
	}
	return fmt.Errorf("the transmitter fails on %s", strings.Join(slices.Compact(failed), ", "))
}

// Run measures, and writes the reception's summary to log.
func (o Options) Run(ctx context.Context, log io.Writer) (Result, error) {
	if radio.Is(o.Endpoint) && o.Frames == 0 && o.Duration == 0 {
		o.Frames = radioFrames
	}
	in, err := o.Open(ctx)
	if err != nil {
		return Result{}, err
	}
	defer in.Close()
	if err := cmp.Or(cli.Distinct(in.Files, []string{o.Plot, "-"}), plots.CheckName(o.Plot)); err != nil {
		return Result{}, err
	}
	survey, err := NewSurvey(in, o.Width, o.Plot)
	if err != nil {
		return Result{}, err
	}
	var senders []mac.Address
	summary, err := in.Receive(ctx, endpoint.Listener{Detail: true, Settle: true, Wide: survey.Samples, Frame: func(h *endpoint.Heard) error {
		if from := h.Header.Transmitter; from != (mac.Address{}) && len(senders) < 2 && !slices.Contains(senders, from) {
			senders = append(senders, from)
		}
		survey.Add(h)
		return nil
	}})
	if summary == nil {
		return Result{}, err
	}
	if len(senders) > 1 {
		summary.Notes = append(summary.Notes, fmt.Sprintf("several transmitters are mixed, such as %v and %v: pass --from ADDRESS to measure one", senders[0], senders[1]))
	}
	summary.Print(log)
	// Ctrl-C is how a live pipe ends.
	whole := err == nil && summary.Samples > 0
	if errors.Is(err, context.Canceled) && !in.Stored() {
		err = nil
	}
	if err = cmp.Or(err, survey.Plot(whole)); err == nil && survey.analyzer.Frames() == 0 {
		err = errors.New("there is no whole 802.11a frame to measure")
	}
	return Result{survey.analyzer.Frames(), survey.analyzer.Checks(survey.spectrum)}, err
}
