package receive

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// recordTarget returns the name and settings for --record. SigMF holds the samples
// in the source's own type, and is what a name without an extension gets.
func recordTarget(name string, in *endpoint.Input) (string, iqfile.Config) {
	c := iqfile.Config{SampleRate: in.SampleRate, Frequency: in.Centre, Hardware: in.Hardware(), Stream: true}
	if filepath.Ext(name) == "" && name != "-" && !strings.HasPrefix(name, "/dev/") {
		name += ".sigmf-meta"
	}
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case strings.HasPrefix(ext, ".sigmf"):
		c.Format = strings.Replace(in.Datatype, "24", "32", 1) // SigMF has no 24 bits
	case ext == ".wav" && !strings.Contains(in.Datatype, "8") && !strings.Contains(in.Datatype, "16"):
		c.Format = "cf32"
	}
	return name, c
}

// recorder copies the source's samples to a recording.
type recorder struct {
	*iqfile.Writer
	in      *endpoint.Input
	width   phy.Width
	swapped bool

	segment sdr.Segment
	started bool
	failed  bool
	// relabelled is set if the flags gave the centre, in place of the source.
	relabelled bool
}

func (r *recorder) add(samples []complex64, s sdr.Segment) error {
	if !r.started || s.Sample != r.segment.Sample {
		if !r.started {
			r.started, r.relabelled = true, s.Frequency != r.in.Centre
		}
		if r.segment = s; r.relabelled {
			s.Frequency = r.in.Centre
		}
		r.StartSegment(s)
	}
	_, err := r.Write(samples)
	r.failed = err != nil
	return err
}

func (r *recorder) annotate(h *endpoint.Heard) {
	// The samples are recorded before any swap, which mirrors the spectrum.
	centre := r.in.Offset
	if r.swapped {
		centre = -centre
	}
	if h.Frequency != 0 {
		centre += h.Frequency - r.in.Offset
	}
	half := r.width.SampleRate() * 26.5 / 64
	a := iqfile.Annotation{
		Sample: h.Start, Count: h.Len, Low: centre - half, High: centre + half,
		Label:   fmt.Sprintf("%g Mb/s %v", h.Rate.Mbps(r.width), h.Status),
		Comment: fmt.Sprintf("%s, SNR %.1f dB", cli.Count(h.Length, "byte"), h.SNRdB),
	}
	if h.HasHeader {
		a.Comment += ", " + h.Header.String()
	}
	r.Annotate(a)
}
