package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// Replay picks one frame of a result.
type Replay struct {
	RateMbps, SNRdB float64
	Frame           *int64 // its index; when nil, Failure picks it
	Failure         int64  // from 1
}

// Replayed describes the frame that a Replay wrote.
type Replayed struct {
	Frame     int64  `json:"frame"`
	Sample    int    `json:"sample"` // where it starts in the recording
	Samples   int    `json:"samples"`
	Missed    bool   `json:"missed"`
	BitErrors int    `json:"bit_errors"`
	PSDU      string `json:"psdu"` // as sent
}

// Write runs the frame again, and writes what the receiver heard as a recording.
func (p Replay) Write(ctx context.Context, r *link.Result, name string, format string) (Replayed, error) {
	if r.Version == 0 {
		return Replayed{}, errors.New("the table has lost its settings, the column named sweep")
	}
	at := slices.IndexFunc(r.Points, func(q link.Point) bool { return q.RateMbps == p.RateMbps && q.SNRdB == p.SNRdB })
	if at < 0 {
		return Replayed{}, cli.Usagef("the result has no point at --rate %g and --snr %g", p.RateMbps, p.SNRdB)
	}
	rate, err := phy.ParseRate(p.RateMbps, r.Settings.Width)
	if err != nil {
		return Replayed{}, err
	}
	trial, err := link.NewTrial(r.Settings)
	if err != nil {
		return Replayed{}, err
	}
	index, err := p.find(ctx, r, r.Points[at], func(i int64) bool { return trial.Run(rate, p.SNRdB, i).Failed() })
	if err != nil {
		return Replayed{}, err
	}
	outcome := trial.Run(rate, p.SNRdB, index)
	packet, samples, start := trial.Send(rate, p.SNRdB, index)
	w, err := iqfile.Create(name, iqfile.Config{Format: format, SampleRate: r.Settings.Width.SampleRate()})
	if err != nil {
		return Replayed{}, err
	}
	if _, err := w.Write(samples); err != nil {
		w.Abort()
		return Replayed{}, err
	}
	return Replayed{index, start, len(samples), outcome.Missed, outcome.BitErrors, fmt.Sprintf("%x", packet.PSDU)}, w.Close()
}

// find returns the frame's index. A failure that the point does not list is
// found by running frames from the last that it does.
func (p Replay) find(ctx context.Context, r *link.Result, point link.Point, fails func(int64) bool) (int64, error) {
	listed := int64(len(point.Failures))
	switch {
	case p.Frame != nil && (*p.Frame < 0 || *p.Frame >= r.Settings.Frames):
		return 0, cli.Usagef("--frame %d is outside 0 to %d", *p.Frame, r.Settings.Frames-1)
	case p.Frame != nil:
		return *p.Frame, nil
	case p.Failure < 1 || p.Failure > point.FrameErrors:
		return 0, cli.Usagef("--failure %d: the point has %d failed frames, counted from 1", p.Failure, point.FrameErrors)
	case p.Failure <= listed:
		return point.Failures[p.Failure-1], nil
	}
	stride, index := int64(max(r.Shard.Count, 1)), int64(r.Shard.Index)
	if listed > 0 {
		index = point.Failures[listed-1] + stride
	}
	for ; index < r.Settings.Frames && ctx.Err() == nil; index += stride {
		if fails(index) {
			if listed++; listed == p.Failure {
				return index, nil
			}
		}
	}
	return 0, errors.Join(ctx.Err(), fmt.Errorf("only %d frames failed here; the result is from release %s on %v", listed, r.Release, r.Kernels))
}
