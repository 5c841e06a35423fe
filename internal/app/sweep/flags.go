// Package sweep is what bench sweep, merge, plot and replay do around package
// link: ranges and shards from the command line, checkpoints, progress and
// tables.
package sweep

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
)

// Values is a list of numbers and ranges, such as "0,5" or "-2:10:0.5". A range
// is FROM:TO:STEP, with a step of 1 unless it is given.
type Values []float64

// UnmarshalText reads the list.
func (v *Values) UnmarshalText(text []byte) error {
	*v = nil
	for item := range strings.SplitSeq(string(text), ",") {
		var parts []float64
		for part := range strings.SplitSeq(item, ":") {
			x, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
			if err != nil || !(math.Abs(x) < 1e9) || len(parts) == 3 {
				return fmt.Errorf("%q is neither a number nor a range FROM:TO:STEP", item)
			}
			parts = append(parts, x)
		}
		from, to, step := parts[0], parts[min(1, len(parts)-1)], append(parts, 1, 1)[2]
		count := math.Floor((to-from)/step + 1e-9)
		switch {
		case step == 0 || count < 0:
			return fmt.Errorf("%q never gets from %g to %g in steps of %g", item, from, to, step)
		case count == 0 && from != to:
			return fmt.Errorf("%q has a step longer than itself: a range is FROM:TO:STEP, with the step last", item)
		case count+float64(len(*v)) >= link.MaxSNRs:
			return fmt.Errorf("%q makes more than %d values", item, link.MaxSNRs)
		}
		for i := 0.0; i <= count; i++ {
			*v = append(*v, math.Round((from+i*step)*1e9)/1e9+0)
		}
	}
	return nil
}

// The stopping rules of a sweep that is given no count of frames.
const (
	defaultErrors = 100
	defaultFloor  = 0.002
)

// Stop sets the stopping rules from the flags, each of which may be absent.
// Without a count of frames, a point runs for long enough to see a tenth of its
// errors at the floor, or at the default floor if that is lower.
func Stop(s *link.Settings, frames, errors *int64, floor *float64) error {
	if frames != nil {
		s.Frames, s.Errors, s.Floor = *frames, *cmp.Or(errors, new(int64)), *cmp.Or(floor, new(float64))
		return nil
	}
	s.Errors, s.Floor = *cmp.Or(errors, new(int64(defaultErrors))), *cmp.Or(floor, new(defaultFloor))
	if s.Errors < 1 {
		return cli.Usagef("--errors %d: pass 1 or more, or a count of --frames", s.Errors)
	}
	lowest := min(cmp.Or(s.Floor, defaultFloor), defaultFloor)
	s.Frames = int64(min(math.Round(float64(max(s.Errors, defaultErrors))/10/lowest), link.MaxFrames))
	return nil
}

// Shard reads "I/N", or with no text takes the place of this task in a Slurm
// job array. Shard N is shard 0, so that they can be counted from either.
func Shard(text string, getenv func(string) string) (link.Shard, error) {
	var index, count int
	if text != "" {
		i, n, _ := strings.Cut(text, "/")
		index, errIndex := strconv.Atoi(i)
		count, errCount := strconv.Atoi(n)
		if errIndex != nil || errCount != nil || count < 1 || index < 0 || index > count {
			return link.Shard{}, cli.Usagef("--shard %s: pass I/N, such as 2/8, with I from 0 to N-1 or from 1 to N", text)
		}
		return link.Shard{Index: index % count, Count: count}, nil
	}
	if getenv("SLURM_ARRAY_TASK_ID") == "" {
		return link.Shard{}, nil
	}
	slurm := func(name string, absent int) int {
		if x, err := strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name)); err == nil {
			return x
		}
		return absent
	}
	id, first, step := slurm("ID", -1), slurm("MIN", 0), max(slurm("STEP", 1), 1)
	count = slurm("COUNT", (slurm("MAX", -step)-first)/step+1)
	index = (id - first) / step
	if count < 1 || id < first || index > count || slurm("MAX", first+(count-1)*step) != first+(count-1)*step {
		return link.Shard{}, cli.Usagef("the SLURM_ARRAY_TASK variables do not describe an evenly spaced array: pass --shard I/N")
	}
	return link.Shard{Index: index % count, Count: count}, nil
}
