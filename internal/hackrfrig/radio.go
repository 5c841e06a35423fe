//go:build linux

package hackrfrig

import "slices"

// Options describes a radio. The zero value is a sound HackRF One with firmware
// 2022.09.1.
type Options struct {
	CrystalPPM  float64
	OldFirmware bool // 2021.03.1
	Forbidden   bool // the user has no permission
	// Remembers makes the amplifier and bias tee outlast a stop, as firmware
	// 2026.01.3 does, and starts with both left on by another program.
	Remembers bool

	// Replay, unless nil, is the bytes that the receiver delivers, over and over.
	Replay []byte
	// Paced runs the receiver in real time, and lets it overrun.
	Paced bool
	// Stepped makes the receiver deliver only what Step allows.
	Stepped bool
	// Record keeps what is transmitted, for State.Sent.
	Record bool
}

// A Mode is what a radio is doing.
type Mode int32

// The modes, as the vendor request numbers them.
const (
	Off Mode = iota
	Receiving
	Transmitting
)

// Settings is what the host has set.
type Settings struct {
	Mode             Mode
	Frequency        float64
	SampleRate       float64
	Filter           float64
	LNA, VGA, TxGain int
	Amp, BiasTee     bool
}

// State is a radio now, and its history.
type State struct {
	Settings
	Claimed  bool
	Starts   []Settings // as they were at each start
	Requests []int      // the number of each vendor request, except for counters
	Lengths  []int      // each different length of a bulk transfer
	Sent     []byte     // what reached the antenna, with Options.Record
	Moved    int64      // samples in this stream, or in the last
}

// Radio is an emulated HackRF One.
type Radio struct {
	Serial string

	rig     *Rig
	options Options
	changed chan struct{} // signalled when the stream's goroutine may have work

	state    State
	owner    *client
	pending  []*bulkTransfer
	stream   *stream // nil when off
	counters counters
	steps    int
	skip     int // bytes that the receiver is about to lose

	unplugged, stalled, frozen bool
	refused                    []int
	wroteAmp, wroteBiasTee     bool
}

// Endpoint returns the radio's name on a command line.
func (r *Radio) Endpoint() string { return "hackrf:" + r.Serial }

// change runs f under the rig's lock.
func (r *Radio) change(f func()) {
	r.rig.mu.Lock()
	defer r.rig.mu.Unlock()
	f()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// State returns the radio's state. The caller must not change its slices.
func (r *Radio) State() State {
	r.rig.mu.Lock()
	defer r.rig.mu.Unlock()
	s := r.state
	s.Claimed = r.owner != nil
	return s
}

// AwaitMode waits until the radio is in a mode.
func (r *Radio) AwaitMode(mode Mode) {
	r.rig.t.Helper()
	r.rig.Await("a radio's mode", func() bool { return r.State().Mode == mode })
}

// Step lets a stepped receiver deliver n more transfers.
func (r *Radio) Step(n int) { r.change(func() { r.steps += n }) }

// Shortfall makes the receiver lose samples before its next transfer, or the
// transmitter count an underrun.
func (r *Radio) Shortfall(samples int) { r.change(func() { r.shortfall(2 * samples) }) }

func (r *Radio) shortfall(bytes int) {
	r.skip += bytes
	r.counters.Shortfalls++
	r.counters.Longest = max(r.counters.Longest, uint32(bytes))
}

// Unplug takes the radio off the bus.
func (r *Radio) Unplug() {
	r.change(func() {
		r.unplugged = true
		r.setMode(Off)
		for _, t := range r.pending {
			t.complete(transferNoDevice, nil)
		}
		r.pending = nil
	})
}

// Stall ends the flow of samples. The radio still answers requests.
func (r *Radio) Stall() { r.change(func() { r.stalled = true }) }

// Freeze stalls the radio, and leaves every request without an answer.
func (r *Radio) Freeze() { r.change(func() { r.stalled, r.frozen = true, true }) }

// Refuse makes the radio refuse these vendor requests, and no others.
func (r *Radio) Refuse(requests ...int) { r.change(func() { r.refused = slices.Clone(requests) }) }
