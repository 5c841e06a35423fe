//go:build linux

package hackrf

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/sdr"
)

// readFull reads n samples.
func readFull(t testing.TB, s *Source, n int) []complex64 {
	t.Helper()
	x := make([]complex64, n)
	for rest := x; len(rest) > 0; {
		n, err := s.Read(rest)
		check(t, err)
		rest = rest[n:]
	}
	return x
}

// replaying returns a source whose radio repeats a pattern, a buffer at a time.
func replaying(t *testing.T) (*hackrfrig.Rig, *hackrfrig.Radio, *Source, []byte) {
	_, loop := pattern(1_000_003)
	rig := hackrfrig.New(t)
	radio := rig.Plug(hackrfrig.Options{Replay: loop, Stepped: true})
	return rig, radio, receive(t, open(t, radio), fixedGain), slices.Repeat(loop, 2)
}

func requireBuffer(t *testing.T, s *Source, loop []byte, position int) {
	t.Helper()
	got := make([]byte, bufferBytes)
	sdr.ToInt8(got, readFull(t, s, bufferSamples))
	if !bytes.Equal(got, loop[2*position%(len(loop)/2):][:bufferBytes]) {
		t.Fatalf("the samples are not the radio's own from %d on", position)
	}
}

func TestSlowReaderIsToldAndLossIsCounted(t *testing.T) {
	if testing.Short() {
		t.Skip("fills 128 MiB")
	}
	const extra = 3
	rig, radio, s, loop := replaying(t)
	arrive := func(buffers int) {
		want := s.Stats().Received + int64(buffers)*bufferSamples
		radio.Step(buffers)
		rig.Await("samples", func() bool { return s.Stats().Received == want })
	}
	if arrive(overloadBuffers - 1); s.Overloaded() {
		t.Error("overloaded by a short backlog")
	}
	if arrive(1); !s.Overloaded() || s.Lost() != 0 {
		t.Errorf("overloaded %t with %d lost: work must be shed before samples are", s.Overloaded(), s.Lost())
	}
	arrive(ringBuffers - overloadBuffers + extra)
	requireBuffer(t, s, loop, 0)
	scratch := make([]complex64, bufferSamples)
	for range ringBuffers - 1 {
		_, err := s.Read(scratch)
		check(t, err)
	}
	arrive(1)
	requireBuffer(t, s, loop, (ringBuffers+extra)*bufferSamples)
	after := s.SegmentAt(ringBuffers * bufferSamples)
	if s.Lost() != extra*bufferSamples || after.Lost != s.Lost() || after.Sample != ringBuffers*bufferSamples || s.Overloaded() {
		t.Errorf("lost %d, and went on with %+v", s.Lost(), after)
	}
}

func TestOverrunsInTheRadioAreCounted(t *testing.T) {
	rig, radio, s, loop := replaying(t)
	position := 0
	for i, c := range []struct{ lose, known int }{{5000, 5000}, {8000, 13000}, {3000, 13000 + leastShortfall}} {
		radio.Shortfall(c.lose)
		rig.Await("the overrun to be noticed", func() bool { return s.Stats().Overruns == int64(i+1) })
		radio.Step(1)
		requireBuffer(t, s, loop, position+c.lose)
		position += c.lose + bufferSamples
		if seg := s.SegmentAt(int64(i) * bufferSamples); s.Lost() != int64(c.known) || seg.Lost != s.Lost() {
			t.Errorf("overrun %d: lost %d, segment %+v, want %d", i, s.Lost(), seg, c.known)
		}
	}
}

func TestLostRadioEndsReadAfterWhatArrived(t *testing.T) {
	for name, fault := range map[string]func(*hackrfrig.Radio){
		"unplugged": (*hackrfrig.Radio).Unplug,
		"stalled":   (*hackrfrig.Radio).Stall,
		// libhackrf reports success for this, and leaves the counters unwritten.
		"counters unreadable": func(r *hackrfrig.Radio) { r.Refuse(hackrfrig.RequestCounters) },
	} {
		t.Run(name, func(t *testing.T) {
			rig, radio, s, loop := replaying(t)
			radio.Step(2)
			rig.Await("samples", func() bool { return s.Stats().Received == 2*bufferSamples })
			if fault(radio); name == "stalled" {
				s.stream.device.stallTicks.Store(stallTicks)
			}
			<-s.stream.done
			requireBuffer(t, s, loop, 0)
			requireBuffer(t, s, loop, bufferSamples)
			_, err := s.Read(make([]complex64, 1))
			if !errors.Is(err, ErrDisconnected) || radio.State().Mode != hackrfrig.Off || s.Lost() != 0 {
				t.Errorf("error %v, mode %d, lost %d", err, radio.State().Mode, s.Lost())
			}
			if byWatchdog := s.stream.stalled >= stallTicks; byWatchdog != (name == "stalled") {
				t.Errorf("found by the watchdog: %t", byWatchdog)
			}
		})
	}
}
