package speed

import (
	"context"
	"time"
)

// A clock reads a time that only rises.
type clock func() time.Duration

var started = time.Now()

func wallTime() time.Duration { return time.Since(started) }

// A meter times jobs. After an error or a cancellation it measures nothing more,
// so its caller checks once, at the end.
type meter struct {
	ctx    context.Context
	budget time.Duration
	err    error
}

// fail records the first error.
func (m *meter) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *meter) stopped() bool {
	m.fail(m.ctx.Err())
	return m.err != nil
}

// millions returns the millions of units a second of a job that does that many
// units each time it is called.
func (m *meter) millions(now clock, units int, job func()) float64 {
	// The warm-up grows the job's scratch space, and finds a batch that makes
	// reading the clock cheap. It ends as a coarse clock ticks, as the timing does.
	batch := 1
	for ; !m.stopped(); batch *= 2 {
		before := wallTime()
		for range batch {
			job()
		}
		if wallTime()-before > 100*time.Microsecond {
			break
		}
	}
	for tick := now(); now() == tick && !m.stopped(); {
		job()
	}
	start, calls := now(), 0
	for !m.stopped() {
		for range batch {
			job()
		}
		calls += batch
		if spent := now() - start; spent >= m.budget {
			return float64(calls) * float64(units) / spent.Seconds() / 1e6
		}
	}
	return 0
}
