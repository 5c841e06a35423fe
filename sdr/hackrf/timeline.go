package hackrf

import (
	"slices"
	"sort"
	"time"

	"github.com/dot11a/dot11a/sdr"
)

// maxSegments bounds a Source's memory of the past. It lasts minutes even when
// samples are lost all the time.
const maxSegments = 1 << 14

// A mark is a change that lies ahead of the reader.
type mark struct {
	position int64 // among the samples that the radio delivered
	change   func(*sdr.Segment)
}

// timeline turns changes at positions in the radio's stream into segments of the
// reader's, which lacks what the ring dropped.
type timeline struct {
	start      time.Time
	sampleRate float64
	segments   []sdr.Segment
	marks      []mark // in order
	position   int64  // the reader's, in the radio's stream
	sample     int64  // the reader's, in its own
}

func (t *timeline) add(position int64, change func(*sdr.Segment)) {
	i := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].position > position })
	t.marks = slices.Insert(t.marks, i, mark{position, change})
}

// seek moves the reader on to position, over samples that were dropped.
func (t *timeline) seek(position int64) {
	if lost := position - t.position; lost > 0 {
		t.begin(func(s *sdr.Segment) { s.Lost += lost })
	}
	t.position = position
}

// advance moves the reader by up to n samples, all in one segment, and returns
// how many.
func (t *timeline) advance(n int) int {
	for len(t.marks) > 0 && t.marks[0].position <= t.position {
		t.begin(t.marks[0].change)
		t.marks = t.marks[1:]
	}
	if len(t.marks) > 0 {
		n = int(min(int64(n), t.marks[0].position-t.position))
	}
	t.position += int64(n)
	t.sample += int64(n)
	return n
}

// begin starts a segment at the reader's next sample.
func (t *timeline) begin(change func(*sdr.Segment)) {
	if len(t.segments) == maxSegments {
		t.segments = slices.Delete(t.segments, 0, maxSegments/2)
	}
	if last := t.segments[len(t.segments)-1]; last.Sample != t.sample {
		t.segments = append(t.segments, last)
	}
	s := &t.segments[len(t.segments)-1]
	change(s)
	s.Sample = t.sample
	s.Time = t.start.Add(time.Duration(float64(s.Sample+s.Lost) / t.sampleRate * float64(time.Second)))
}

func (t *timeline) at(sample int64) sdr.Segment {
	i := sort.Search(len(t.segments), func(i int) bool { return t.segments[i].Sample > sample })
	return t.segments[max(i-1, 0)]
}
