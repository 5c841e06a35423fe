package hackrf

import (
	"testing"
	"time"

	"github.com/dot11a/dot11a/sdr"
)

func TestFullRingDropsOneLongGap(t *testing.T) {
	r := newRing(4)
	var got []int64
	take := func() {
		s := <-r.filled
		if int64(s.data[0]) != s.position/5 {
			t.Errorf("buffer %d is at %d", s.data[0], s.position)
		}
		got = append(got, s.position/5)
		r.release(s.data)
	}
	for i := range byte(8) {
		r.put([]byte{i, 9: 0})
		if i >= 4 {
			take()
		}
	}
	take()
	take()
	// Buffer 4 finds no room, and 5 finds too little.
	if received, dropped := r.counts(); received != 40 || dropped != 10 || [6]int64(got) != [6]int64{0, 1, 2, 3, 6, 7} {
		t.Errorf("read %v, with %d samples received and %d dropped", got, received, dropped)
	}
}

func TestReceivePathDoesNotAllocate(t *testing.T) {
	r, buffer := newRing(2), make([]byte, bufferBytes)
	if n := testing.AllocsPerRun(10, func() { r.put(buffer); r.release((<-r.filled).data) }); n > 0 {
		t.Errorf("%g allocations for a buffer", n)
	}
}

func TestByteCounterIsUnwrapped(t *testing.T) {
	for _, received := range []int64{0, 1<<31 - 100, 1 << 31, 5<<31 + 7} {
		for _, ahead := range []int64{-200, 0, 200} {
			s := Source{ring: &ring{received: received}}
			if got := s.position(m0State{sampled: uint32(2 * (received + ahead))}); got != received+ahead {
				t.Errorf("%d%+d came out as %d", received, ahead, got)
			}
		}
	}
}

func TestTimelineCountsAroundAGap(t *testing.T) {
	start := time.Unix(100, 0)
	line := timeline{start: start, sampleRate: 10, segments: []sdr.Segment{{Time: start}}}
	line.add(70, func(s *sdr.Segment) { s.GainDB = 8 })
	line.add(20, func(s *sdr.Segment) { s.GainDB = 4 }) // inside the gap
	steps := [3]int{line.advance(10)}
	line.seek(50)
	steps[1], steps[2] = line.advance(100), line.advance(100)
	if steps != [3]int{10, 20, 100} {
		t.Errorf("advanced by %v", steps)
	}
	for sample, want := range map[int64]sdr.Segment{
		9:  {Time: start},
		10: {Sample: 10, Lost: 40, GainDB: 4, Time: time.Unix(105, 0)},
		30: {Sample: 30, Lost: 40, GainDB: 8, Time: time.Unix(107, 0)},
	} {
		if got := line.at(sample); got != want {
			t.Errorf("sample %d is in %+v, want %+v", sample, got, want)
		}
	}
	for range 3 * maxSegments {
		line.seek(line.position + 1)
		line.advance(1)
	}
	if len(line.segments) > maxSegments || line.at(line.sample-1).Lost != 40+3*maxSegments {
		t.Errorf("%d segments, the last %+v", len(line.segments), line.at(line.sample-1))
	}
}
