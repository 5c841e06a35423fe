// Package sdrtest is the contract that every sdr.Source and sdr.Sink must meet.
package sdrtest

import (
	"errors"
	"io"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/sdr"
)

// Link is a sink and the source that hears it.
type Link struct {
	Sink sdr.Sink
	// Source returns the source. It is called once: after the sink is closed if
	// Stored is set, and otherwise before the first Write.
	Source func() sdr.Source
	Stored bool
	// Endless is set where the source goes on after the sink is closed.
	Endless bool
}

// Run tests links made by open. A link may add delay, gain and a little noise,
// but no frequency or clock offset.
func Run(t *testing.T, open func(t *testing.T) Link) {
	t.Run("samples arrive whole and in order", func(t *testing.T) { carry(t, open(t)) })
	t.Run("close ends a read", func(t *testing.T) { closeEndsRead(t, open(t)) })
	t.Run("abort ends the sink", func(t *testing.T) {
		sink := open(t).Sink
		sink.Abort()
		if _, err := sink.Write(burst(10)); err == nil {
			t.Error("Write after Abort returned no error")
		}
	})
}

// burst returns random QPSK with each value held for four samples, which any
// filter passes.
func burst(n int) []complex64 {
	random := rand.New(rand.NewPCG(1, 2))
	var x []complex64
	for len(x) < n {
		v := complex(float32(random.IntN(2))-0.5, float32(random.IntN(2))-0.5) / 2
		x = append(x, v, v, v, v)
	}
	return x[:n]
}

func send(t *testing.T, sink sdr.Sink, x []complex64) {
	for _, block := range [][]complex64{nil, slices.Clone(x)} {
		if n, err := sink.Write(block); n != len(block) || err != nil {
			t.Errorf("Write of %d samples = %d, %v", len(block), n, err)
		}
		clear(block)
	}
	for range 2 {
		if err := sink.Close(); err != nil {
			t.Errorf("closing the sink: %v", err)
		}
	}
	sink.Abort()
	if _, err := sink.Write(x); err == nil {
		t.Error("Write after Close returned no error")
	}
}

func carry(t *testing.T, link Link) {
	const slack, patience = 32, 200e6 // samples
	sent := burst(5001)
	if link.Stored {
		send(t, link.Sink, sent)
	}
	source := link.Source()
	if !link.Stored {
		done := make(chan struct{})
		go func() {
			defer close(done)
			send(t, link.Sink, sent)
		}()
		defer func() { <-done }()
	}
	defer source.Close()
	if n, err := source.Read(nil); n != 0 || err != nil {
		t.Errorf("Read of nothing = %d, %v", n, err)
	}
	// got starts at the first loud sample.
	var got []complex64
	var position int64
	buf := make([]complex64, 4096)
	for i := 0; !link.Endless || len(got) < len(sent)+slack; i++ {
		block := buf[:[]int{1, 7, 4096, 1000}[i%4]]
		n, err := source.Read(block)
		if n == 0 && errors.Is(err, io.EOF) && !link.Endless {
			break
		}
		if n == 0 || n > len(block) || err != nil || position > patience {
			t.Fatalf("Read at sample %d = %d, %v, with %d of the burst", position, n, err, len(got))
		}
		if s := source.SegmentAt(position + int64(n) - 1); s.Sample > position {
			t.Fatalf("a Read from sample %d runs into the segment at %d", position, s.Sample)
		}
		position += int64(n)
		for _, v := range block[:n] {
			if len(got) > 0 || real(v)*real(v)+imag(v)*imag(v) > 0.01 {
				got = append(got, v)
			}
		}
	}
	best := 0.0
	for lag := range slack {
		best = max(best, likeness(sent, got[min(lag, len(got)):]), likeness(sent[lag:], got))
	}
	if best < 0.9 || !link.Endless && len(got) != len(sent) {
		t.Errorf("sent %d samples and got %d, which correlate by %.3f", len(sent), len(got), best)
	}
}

// likeness is the normalised correlation of a and b, the shorter b padded with zeros.
func likeness(a, b []complex64) float64 {
	var cross, aa, bb complex128
	for i, x := range a {
		aa += complex128(x) * cmplx.Conj(complex128(x))
		if i < len(b) {
			cross += complex128(x) * cmplx.Conj(complex128(b[i]))
			bb += complex128(b[i]) * cmplx.Conj(complex128(b[i]))
		}
	}
	return cmplx.Abs(cross / cmplx.Sqrt(aa*bb+1e-30))
}

func closeEndsRead(t *testing.T, link Link) {
	defer link.Sink.Abort()
	if link.Stored {
		send(t, link.Sink, burst(1000))
	}
	source := link.Source()
	started, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		close(started)
		for buf := make([]complex64, 64); ; {
			if _, err := source.Read(buf); err != nil {
				return
			}
		}
	}()
	<-started
	for range 2 {
		if err := source.Close(); err != nil {
			t.Errorf("closing the source: %v", err)
		}
	}
	<-ended
	if n, err := source.Read(make([]complex64, 64)); n != 0 || err == nil {
		t.Errorf("Read after Close = %d, %v", n, err)
	}
}
