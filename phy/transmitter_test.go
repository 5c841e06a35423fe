package phy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/phy/coding"
)

// writerFunc is a SampleWriter.
type writerFunc func([]complex64) (int, error)

func (w writerFunc) Write(samples []complex64) (int, error) { return w(samples) }

// mixedPackets returns packets of random rates, lengths and contents.
func mixedPackets(n int) []Packet {
	source := rand.NewChaCha8([32]byte{2})
	r, packets := rand.New(source), make([]Packet, n)
	for i := range packets {
		packets[i] = Packet{Rate: Rates()[r.IntN(8)], PSDU: make([]byte, 1+r.IntN(MaxLength>>r.IntN(8)))}
		_, _ = source.Read(packets[i].PSDU)
	}
	return packets
}

func queued(packets []Packet) chan Packet {
	c := make(chan Packet, len(packets))
	for _, p := range packets {
		c <- p
	}
	close(c)
	return c
}

func appendAll(t *testing.T, c TxConfig, packets []Packet) (samples []complex64) {
	t.Helper()
	tx, err := NewTransmitter(c)
	for i := 0; i < len(packets) && err == nil; i++ {
		samples, err = tx.Append(samples, packets[i])
	}
	if err != nil {
		t.Fatal(err)
	}
	return tx.Flush(samples)
}

func TestStreamIsTheSumOfItsFrames(t *testing.T) {
	packets := mixedPackets(10)
	for i := range packets {
		packets[i].ScramblerSeed = uint8(1 + i)
	}
	for _, gap := range []int{0, 1, 2, 320} {
		var want []complex64
		start := 0
		for _, p := range packets {
			frame, err := Encode(nil, p)
			if err != nil || len(frame) != p.Rate.Samples(len(p.PSDU))+1 {
				t.Fatalf("Encode: %d samples, %v", len(frame), err)
			}
			want = append(want, make([]complex64, start+len(frame)-1+max(gap, 1)-len(want))...)
			for n, x := range frame {
				want[start+n] += x
			}
			start += len(frame) - 1 + gap
		}
		requireNear(t, fmt.Sprint("gap ", gap), appendAll(t, TxConfig{Gap: gap}, packets), want, 0)
	}
}

func TestRunWritesWhatAppendGives(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for _, c := range []struct{ gap, packets int }{{0, 0}, {0, 200}, {1, 5}, {320, 50}, {3*txBlock + 5, 3}} {
		config, packets := TxConfig{Gap: c.gap, Seed: 9}, mixedPackets(c.packets)
		var got []complex64
		var cuts []int
		err := newTransmitter(config).Run(t.Context(), queued(packets), writerFunc(func(s []complex64) (int, error) {
			got = append(got, s...)
			cuts = append(cuts, len(got))
			return len(s), nil
		}))
		if err != nil || len(packets) == 0 && len(got) > 0 || len(packets) > 0 && !slices.Equal(got, appendAll(t, config, packets)) {
			t.Fatalf("%+v: Run gave other samples, and error %v", c, err)
		}
		start := 0
		for i, p := range packets {
			end := start + p.Rate.Samples(len(p.PSDU))
			if slices.ContainsFunc(cuts, func(cut int) bool { return start < cut && cut < end }) {
				t.Errorf("%+v: frame %d is split over two writes", c, i)
			}
			start = end + c.gap
		}
	}
}

func TestRunSendsAFrameWithoutWaitingForTheNext(t *testing.T) {
	packets := make(chan Packet, 1)
	packets <- mixedPackets(1)[0]
	err := newTransmitter(TxConfig{}).Run(t.Context(), packets, writerFunc(func([]complex64) (int, error) { return 0, io.EOF }))
	if !errors.Is(err, io.EOF) {
		t.Errorf("Run = %v, want the sink's error", err)
	}
}

func TestRunStops(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	tx := newTransmitter(TxConfig{Gap: 10})

	ctx, cancel := context.WithCancel(t.Context())
	backlog := queued(slices.Repeat([]Packet{{Rate: Rate6, PSDU: make([]byte, 1000)}}, 1000))
	err := tx.Run(ctx, backlog, writerFunc(func(s []complex64) (int, error) { cancel(); return len(s), nil }))
	if !errors.Is(err, context.Canceled) || len(backlog) < 950 {
		t.Errorf("cancelled while busy: error %v, having read %d packets", err, 1000-len(backlog))
	}
	if err := tx.Run(ctx, make(chan Packet), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled while idle: %v", err)
	}
	err = tx.Run(t.Context(), backlog, writerFunc(func(s []complex64) (int, error) { return len(s) - 1, nil }))
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("short write: %v", err)
	}

	written := 0
	err = tx.Run(t.Context(), queued([]Packet{{Rate: Rate6, PSDU: []byte{1}}, {Rate: Rate6}}),
		writerFunc(func(s []complex64) (int, error) { written += len(s); return len(s), nil }))
	if want := Rate6.Samples(1) + 10; err == nil || written != want {
		t.Errorf("invalid second packet: error %v after %d samples, want %d", err, written, want)
	}
}

func TestTransmitterRefusesBadInput(t *testing.T) {
	for want, p := range map[string]Packet{
		"0 bytes":    {Rate: Rate6},
		"4096 bytes": {Rate: Rate6, PSDU: make([]byte, 4096)},
		"rate 11":    {Rate: 11, PSDU: []byte{1}},
		"seed 128":   {Rate: Rate6, PSDU: []byte{1}, ScramblerSeed: 128},
	} {
		if dst, err := Encode([]complex64{1}, p); err == nil || !strings.Contains(err.Error(), want) || len(dst) != 1 {
			t.Errorf("%s: error %v, and %d samples", want, err, len(dst))
		}
	}
	for _, c := range []TxConfig{{Gap: -1}, {Gap: maxGap + 1}, {LevelDBFS: 1}, {LevelDBFS: math.NaN()}, {LevelDBFS: math.Inf(-1)}} {
		if _, err := NewTransmitter(c); err == nil {
			t.Errorf("%+v: no error", c)
		}
	}
}

func TestSeedChangesWithEveryFrame(t *testing.T) {
	c := newTransmitter(TxConfig{}).coder
	seen, last := map[uint8]bool{}, uint8(0)
	for range 2000 {
		c.encode(nil, Packet{Rate: Rate54, PSDU: []byte{1}})
		seed := coding.SeedOf(c.data[0])
		if seed == 0 || seed == last {
			t.Fatalf("seed %d after %d", seed, last)
		}
		seen[seed], last = true, seed
	}
	if len(seen) != 127 {
		t.Errorf("%d seeds used, want 127", len(seen))
	}
}

func TestAppendDoesNotAllocate(t *testing.T) {
	tx, p := newTransmitter(TxConfig{Gap: 320}), Packet{Rate: Rate54, PSDU: make([]byte, 1000)}
	var samples []complex64
	if n := testing.AllocsPerRun(10, func() { samples, _ = tx.Append(samples[:0], p) }); n != 0 {
		t.Errorf("%g allocations a frame", n)
	}
}

func BenchmarkTransmit(b *testing.B) {
	for _, r := range []Rate{Rate6, Rate54} {
		b.Run(fmt.Sprint(r), func(b *testing.B) {
			tx, p := newTransmitter(TxConfig{Gap: 320}), Packet{Rate: r, PSDU: make([]byte, 1000)}
			var samples []complex64
			for b.Loop() {
				samples, _ = tx.Append(samples[:0], p)
			}
			b.ReportMetric(float64(b.N*len(samples))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
