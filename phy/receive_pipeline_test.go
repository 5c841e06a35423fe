package phy_test

import (
	"context"
	"errors"
	"io"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"weak"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/phy"
)

// traffic returns frames of all rates and many levels, some too weak, some
// overlapping, some with a false length, and the last cut off.
func traffic(tb testing.TB, frames int) []complex64 {
	r := seeded(20)
	var samples []complex64
	for range frames {
		frame := waveform(tb, randomPacket(r, phy.Rates()[r.IntN(8)], 1+r.IntN(400)))
		if r.IntN(8) == 0 {
			frame = frame[:400+r.IntN(80)]
		}
		samples = mix(samples, max(len(samples)+r.IntN(900)-300, 0), frame, -22*r.Float64())
	}
	return air{model: "exp-50", snrDB: 22, frontEnd: crystal20}.pass(tb, samples[:len(samples)-50])
}

func TestRunDependsOnTheSamplesAlone(t *testing.T) {
	defer goleak.VerifyNone(t)
	samples := traffic(t, scaled(200))
	want := newReceiver(t, phy.RxConfig{Detail: true}).Decode(samples)
	seen := map[phy.Status]int{}
	for _, f := range want {
		seen[f.Status]++
	}
	if seen[phy.OK] < 5 || seen[phy.BadFCS] < 5 || seen[phy.Truncated] == 0 {
		t.Fatalf("the stream is too tame: %v", seen)
	}
	r := seeded(21)
	for i, size := range []int{1, 7, 64, 4096, 1 << 20, 0, 0} {
		receiver := newReceiver(t, phy.RxConfig{Detail: true, Workers: 1 + i%5})
		got, err := runAll(t.Context(), receiver, blocks(samples, func() int {
			if size == 0 {
				return r.IntN(1 << r.IntN(15))
			}
			return size
		}))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("blocks of %d: error %v and %d frames, which differ from Decode's %d", size, err, len(got), len(want))
		}
		if n := receiver.Stats().Samples; n != int64(len(samples)) {
			t.Errorf("blocks of %d: counted %d samples of %d", size, n, len(samples))
		}
	}
}

// endless repeats samples for ever, and counts those read.
func endless(samples []complex64, read *atomic.Int64) readerFunc {
	return func(dst []complex64) (int, error) {
		n := copy(dst, samples[read.Load()%int64(len(samples)):])
		read.Add(int64(n))
		return n, nil
	}
}

func TestSlowConsumerStopsTheSourceAndCancelStopsAll(t *testing.T) {
	samples := waveform(t, randomPacket(seeded(22), phy.Rate54, 1000))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var read atomic.Int64
		frames, done := make(chan phy.Frame), make(chan error)
		go func() { done <- newReceiver(t, phy.RxConfig{Workers: 3}).Run(ctx, endless(samples, &read), frames) }()
		<-frames
		synctest.Wait()                  // returns only once every goroutine is blocked
		if n := read.Load(); n > 4<<17 { // four buffers
			t.Errorf("read %d samples ahead of the consumer", n)
		}
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("Run returned %v", err)
		}
		if _, open := <-frames; open {
			t.Error("frames is still open")
		}
	})
}

func TestFrameDoesNotWaitForMoreSamples(t *testing.T) {
	for _, length := range []int{5, 1000} {
		p := randomPacket(seeded(23), phy.Rate54, length)
		for lead := range 16 {
			src := blocks(mix(nil, lead, waveform(t, p), 0), func() int { return 4096 })
			synctest.Test(t, func(t *testing.T) {
				frames, heard := make(chan phy.Frame), make(chan struct{})
				go func() {
					// A deadlock here fails the test.
					if f := <-frames; f.Status != phy.OK {
						t.Errorf("%+v", f)
					}
					close(heard)
				}()
				err := newReceiver(t, phy.RxConfig{}).Run(t.Context(), readerFunc(func(dst []complex64) (int, error) {
					n, err := src(dst)
					if err != nil {
						<-heard
					}
					return n, err
				}), frames)
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestSourceErrorComesAfterItsFrames(t *testing.T) {
	p := randomPacket(seeded(24), phy.Rate12, 100)
	frame, unplugged := waveform(t, p), errors.New("unplugged")
	frames, err := runAll(t.Context(), newReceiver(t, phy.RxConfig{}), readerFunc(func(dst []complex64) (int, error) {
		return copy(dst, mix(frame, len(frame), frame[:900], 0)), unplugged
	}))
	if !errors.Is(err, unplugged) || len(frames) != 2 || !received(frames, p) || frames[1].Status != phy.Truncated {
		t.Errorf("error %v, frames %v", err, statuses(frames))
	}
}

func TestAllocationsDoNotGrowWithSymbols(t *testing.T) {
	receiver := newReceiver(t, phy.RxConfig{})
	for _, snr := range []float64{30, -1.5} {
		samples := air{snrDB: snr}.pass(t, mix(nil, 100, waveform(t, randomPacket(seeded(25), phy.Rate6, phy.MaxLength)), 0))
		// One is the list of frames and one is the PSDU.
		if n := testing.AllocsPerRun(2, func() { receiver.Decode(samples) }); n > 2 {
			t.Errorf("%g allocations for a frame at %g dB", n, snr)
		}
	}
}

func TestReceiverLetsGoOfItsInput(t *testing.T) {
	receiver, samples := newReceiver(t, phy.RxConfig{}), traffic(t, 10)
	input := weak.Make(&samples[0])
	receiver.Decode(samples)
	runtime.GC()
	if input.Value() != nil {
		t.Error("the receiver keeps the samples alive")
	}
	runtime.KeepAlive(receiver)
}

func TestEstimatorNames(t *testing.T) {
	e := phy.Adaptive
	if err := e.UnmarshalText([]byte("LS")); err != nil || e != phy.LeastSquares {
		t.Errorf("LS gives %v, %v", e, err)
	}
	if err := e.UnmarshalText([]byte("mmse")); err == nil || e != phy.LeastSquares {
		t.Errorf("an unknown name gives %v, %v", e, err)
	}
}

func TestBadReceiverSettings(t *testing.T) {
	for _, c := range []phy.RxConfig{{Width: 40}, {Workers: -1}, {Workers: phy.MaxWorkers + 1}, {Estimator: 9}} {
		if _, err := phy.NewReceiver(c); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}

// soak runs total samples of mixed traffic through Run. Each repeat of the
// traffic must give the same frames at exactly the same offsets, with no growth
// of the heap and no goroutine left.
func soak(tb testing.TB, total int64) {
	defer goleak.VerifyNone(tb, goleak.IgnoreCurrent())
	samples := traffic(tb, 40)
	// The gap outlasts any false length, and the period suits the detector's blocks.
	samples = append(samples, silence(120_000-len(samples)%16)...)
	period, want := int64(len(samples)), phy.Decode(samples)
	var read atomic.Int64
	src := endless(samples, &read)
	frames, done := make(chan phy.Frame, 64), make(chan error, 1)
	repeats := total/period + 4
	go func() {
		done <- newReceiver(tb, phy.RxConfig{}).Run(context.Background(), readerFunc(func(dst []complex64) (int, error) {
			if read.Load() == repeats*period {
				return 0, io.EOF
			}
			return src(dst)
		}), frames)
	}()
	var n, wrong int64
	var heap [2]runtime.MemStats
	for f := range frames {
		if w := want[n%int64(len(want))]; f.Sample != w.Sample+n/int64(len(want))*period || f.Status != w.Status {
			wrong++
		}
		n++
		for i, at := range []int64{repeats / 2, repeats - 1} {
			if n == at*int64(len(want)) {
				runtime.GC()
				runtime.ReadMemStats(&heap[i])
			}
		}
	}
	if err := <-done; err != nil || wrong > 0 || n != repeats*int64(len(want)) {
		tb.Errorf("error %v; %d frames of %d, %d of them wrong", err, n, repeats*int64(len(want)), wrong)
	}
	tb.Logf("%d samples, %d frames; heap %d MB half-way and %d MB at the end", read.Load(), n, heap[0].HeapAlloc>>20, heap[1].HeapAlloc>>20)
	if heap[1].HeapAlloc > heap[0].HeapAlloc+16<<20 {
		tb.Error("the heap grew")
	}
}

func TestLongStream(t *testing.T) { soak(t, int64(scaled(20_000_000))) }

func BenchmarkTenBillionSamples(b *testing.B) {
	for b.Loop() {
		soak(b, 1e10)
	}
}

// BenchmarkFalseAlarms counts the frames in 10^9 samples of noise.
func BenchmarkFalseAlarms(b *testing.B) {
	noise, receiver, zeros := air{}.simulator(b), newReceiver(b, phy.RxConfig{}), silence(1e6)
	var samples []complex64
	frames, index := 0, uint64(0)
	for b.Loop() {
		for range 1000 {
			index++
			samples = noise.Burst(samples[:0], zeros, index)
			frames += len(receiver.Decode(samples))
		}
	}
	b.ReportMetric(float64(frames)/float64(b.N), "frames/op")
	b.ReportMetric(float64(receiver.Stats().Preambles)/float64(b.N), "preambles/op")
}
