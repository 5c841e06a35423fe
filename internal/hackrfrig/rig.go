//go:build linux

// Package hackrfrig emulates HackRFs underneath the real libhackrf, for tests.
//
// A stand-in for libusb forwards to a model of the firmware in the test's own
// process. The test and every program that it starts see the rig's radios, and
// no others.
//
// Unless a radio is paced, time is elastic: a transmitter waits for its
// listeners and they for it, so that the rig loses nothing on a busy machine.
// Silence passes slowly, to leave the processor to the programs under test.
package hackrfrig

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/dot11a/dot11a/channel"
)

// DefaultLossDB brings a frame of phy.DefaultLevel, sent at a TX gain of 0, to
// about -14 dBFS and 26 dB of SNR in a receiver with 32 dB of gain.
const DefaultLossDB = 34

// Rig is a USB bus of radios, and the air between them.
type Rig struct {
	t       testing.TB
	standIn *standIn
	workers sync.WaitGroup
	closing chan struct{}

	mu         sync.Mutex // guards these, and all the radios
	radios     []*Radio
	lossDB     float64
	model      *channel.Model
	broadcasts []broadcast
}

// New starts a rig with no radios, for the rest of the test, which cannot be
// parallel. Without libhackrf and its tools, it skips the test, or fails it if
// CI=true.
func New(t testing.TB) *Rig {
	t.Helper()
	dir, err := os.MkdirTemp("", "rig") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	r := &Rig{t: t, standIn: installStandIn(t, dir), closing: make(chan struct{}), lossDB: DefaultLossDB}
	socket := filepath.Join(dir, "bus")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOT11A_RIG", socket)
	r.workers.Go(func() { r.accept(listener) })
	t.Cleanup(func() {
		close(r.closing)
		_ = listener.Close()
		r.workers.Wait()
	})
	return r
}

// Plug adds a radio. The first has a serial that ends in "a1", the next "a2".
func (r *Rig) Plug(options Options) *Radio {
	r.mu.Lock()
	defer r.mu.Unlock()
	radio := &Radio{
		Serial:  fmt.Sprintf("0000000000000000d0711a7e570000a%d", len(r.radios)+1),
		rig:     r,
		options: options,
		changed: make(chan struct{}, 1),
	}
	r.radios = append(r.radios, radio)
	return radio
}

// SetLoss sets the loss between any two radios. A level in dBFS at a receiver is
// that at the transmitter, plus the gains of both, less this.
func (r *Rig) SetLoss(dB float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lossDB = dB
}

// SetModel sets the multipath between any two radios, for later transmissions.
func (r *Rig) SetModel(m *channel.Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.model = m
}

// Broadcast adds a station that repeats samples for ever on a frequency. It is
// heard like a radio with a TX gain of 0.
func (r *Rig) Broadcast(hz float64, samples []complex64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.broadcasts = append(r.broadcasts, broadcast{hz, samples})
}

// LiveObjects returns how many of libusb's objects this process has not freed.
func (r *Rig) LiveObjects() int { return int(r.standIn.liveObjects()) }

// Await waits until done returns true, and fails the test after a minute.
func (r *Rig) Await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}
