package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

const (
	drawEvery       = 250 * time.Millisecond
	checkpointEvery = time.Second
)

// Job is one run of a sweep.
type Job struct {
	Settings link.Settings
	Shard    link.Shard
	Workers  int
	Output   string // may be empty
	Force    bool   // replace whatever is there, but for a checkpoint of this job
	Log      io.Writer
	// Then, if set, is given the finished result while the checkpoint still exists.
	Then func(*link.Result) error
}

// Run runs the job from wherever an earlier run of it stopped, and saves it. If
// ctx ends first, it returns the result so far together with an error.
func (j Job) Run(ctx context.Context) (*link.Result, error) {
	sweep, err := link.NewSweep(j.Settings, j.Shard)
	if err != nil {
		return nil, cli.Usagef("--%w", err)
	}
	snapshot := func() *link.Result {
		r := sweep.Snapshot()
		r.Release = release()
		return r
	}
	header := snapshot().Header
	checkpoint := checkpointName(j.Output, header)
	keep := func() error {
		if checkpoint == "" {
			return nil
		}
		return atomicfile.Write(checkpoint, snapshot().WriteJSON)
	}
	if isFile(j.Output) {
		// The first checkpoint finds a bad path, and claims the name.
		err = j.resume(sweep, header, checkpoint)
		if err == nil {
			err = keep()
		}
	} else if j.resume(sweep, header, checkpoint) != nil || keep() != nil {
		checkpoint = ""
	}
	if err != nil {
		return nil, err
	}

	err = j.watch(ctx, sweep, keep)
	keepErr, result := keep(), snapshot()
	result.Estimate()
	switch {
	case err == nil:
		err = j.finish(result)
	case keepErr == nil && checkpoint != "":
		err = fmt.Errorf("%w: the same command resumes from %s", cmp.Or(ctx.Err(), err), checkpoint)
	}
	if err != nil {
		return result, err
	}
	_ = os.Remove(checkpoint)
	return result, nil
}

func (j Job) finish(r *link.Result) error {
	// Another run may have taken the name meanwhile.
	if _, err := earlier(j.Output, r.Header); err != nil && !j.Force {
		return err
	}
	if err := save(j.Output, r); err != nil || j.Then == nil {
		return err
	}
	return j.Then(r)
}

func (j Job) resume(sweep *link.Sweep, h link.Header, checkpoint string) error {
	finished, errFinished := earlier(j.Output, h)
	partial, errPartial := earlier(checkpoint, h)
	if j.Force {
		finished = nil
	} else if err := cmp.Or(errFinished, errPartial); err != nil {
		return err
	}
	r := cmp.Or(finished, partial)
	if r == nil {
		return nil
	}
	if err := sweep.Resume(r); err != nil {
		return fmt.Errorf("cannot resume: %w; delete the file to start afresh", err)
	}
	if finished != nil {
		fmt.Fprintf(j.Log, "%s already holds this sweep; --force runs it again\n", cli.Text(j.Output))
	} else {
		fmt.Fprintf(j.Log, "resuming from %s, after %d frames\n", cli.Text(checkpoint), frames(r))
	}
	return nil
}

// watch runs the sweep, and meanwhile shows its progress and calls keep.
func (j Job) watch(ctx context.Context, sweep *link.Sweep, keep func() error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	view := newProgress(j.Log, sweep)
	defer view.clear()
	done := make(chan error)
	go func() { done <- sweep.Run(ctx, j.Workers) }()
	draw, checkpoint := time.Tick(drawEvery), time.Tick(checkpointEvery)
	for {
		select {
		case err := <-done:
			return err
		case <-draw:
			view.draw()
		case <-checkpoint:
			if err := keep(); err != nil {
				cancel(err)
			}
		}
	}
}

func frames(r *link.Result) (n int64) {
	for _, p := range r.Points {
		n += p.Frames
	}
	return n
}

// Merge joins the shards in some files, and saves the result unless output is
// empty.
func Merge(names []string, output string, force bool) (*link.Result, error) {
	shards, err := Read(names)
	if err != nil {
		return nil, err
	}
	whole, err := link.Merge(shards)
	if e, ok := errors.AsType[*link.ShardError](err); ok {
		return nil, fmt.Errorf("%s does not belong with %s: %w", names[e.Place], names[0], e.Err)
	}
	if err == nil && !force {
		_, err = earlier(output, whole.Header)
	}
	if err != nil {
		return nil, err
	}
	return whole, save(output, whole)
}

// Read reads results, or checkpoints.
func Read(names []string) ([]*link.Result, error) {
	var results []*link.Result
	for _, name := range names {
		r, err := link.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if r.Version != 0 && len(r.Points) > 0 && r.Points[0].PERMethod == "" {
			r.Estimate()
		}
		results = append(results, r)
	}
	return results, nil
}
