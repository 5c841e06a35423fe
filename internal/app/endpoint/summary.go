package endpoint

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/diagnose"
	"github.com/dot11a/dot11a/phy"
)

// Summary is the outcome of a reception.
type Summary struct {
	diagnose.Tally       // the frames given to the listener
	Samples        int64 // of the endpoint
	Settling       int64 // frames passed over while the gain settled
	Notes          []string

	others   diagnose.Tally // the frames that --from left out
	evidence diagnose.Evidence
	took     time.Duration
}

func (s *session) summarise(stats phy.RxStats, took time.Duration) *Summary {
	sum := &s.summary
	sum.took = took
	sum.evidence = diagnose.Evidence{
		Probe: &s.reader.probe, Tally: sum.Tally, Stats: stats,
		Radio: s.IsRadio(), Datatype: s.Datatype, SampleRate: s.SampleRate, RateGiven: s.rateGiven,
		Width: s.flags.Width, SwapIQ: s.flags.SwapIQ, Offset: s.Offset, Frequency: s.Frequency(),
	}
	if s.flags.From != nil {
		sum.evidence.Tally = sum.others
		sum.note("--from %v left out %d frames", s.flags.From, sum.others.Total())
	}
	if s.Offset != float64(s.flags.Offset) {
		sum.note("channel %d lies %+g MHz from the recording's centre", *s.flags.WiFiChannel, s.Offset/1e6)
	}
	if s.radio == nil {
		sum.Notes = append(sum.Notes, s.recording.Notes()...)
		return sum
	}
	sum.note("%s", s.radio.Summary())
	if stats.Shed > 0 {
		sum.note("%d frames got no second pass, to keep up with the radio", stats.Shed)
	}
	if sum.Settling > 0 {
		sum.note("%d frames were passed over while the gain settled", sum.Settling)
	}
	return sum
}

func (s *Summary) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// Print writes the counts, the notes and, if no frame was good, the reason.
func (s *Summary) Print(w io.Writer) {
	counts := []string{fmt.Sprintf("%d ok", s.ByStatus[phy.OK])}
	if s.Repaired > 0 {
		counts[0] += fmt.Sprintf(" (%d repaired)", s.Repaired)
	}
	for status, n := range s.ByStatus {
		if n > 0 && phy.Status(status) != phy.OK {
			counts = append(counts, fmt.Sprintf("%d %v", n, phy.Status(status)))
		}
	}
	seconds := float64(s.Samples) / s.evidence.SampleRate
	line := fmt.Sprintf("%s in %s (%d samples at %g MS/s): %s", cli.Count(s.Total(), "frame"), cli.Seconds(seconds), s.Samples, s.evidence.SampleRate/1e6, strings.Join(counts, ", "))
	if !s.evidence.Radio && s.took > 100*time.Millisecond && seconds > 0.1 {
		line += fmt.Sprintf("; %.1fx real time", seconds/s.took.Seconds())
	}
	fmt.Fprintln(w, line)
	for _, note := range s.Notes {
		fmt.Fprintln(w, "note:", cli.Text(note))
	}
	if s.ByStatus[phy.OK]+s.others.ByStatus[phy.OK]+s.Settling == 0 {
		for _, reason := range s.evidence.Explain() {
			fmt.Fprintln(w, "why:", reason)
		}
	}
}
