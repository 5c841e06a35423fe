package hackrf

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// ErrDisconnected means that a radio stopped answering or sending.
var ErrDisconnected = errors.New("lost the HackRF")

var (
	errClosed = errors.New("the HackRF stream is closed")
	errHung   = disconnected(errNoAnswer)
)

func disconnected(cause error) error {
	if cause == nil || errors.Is(cause, ErrDisconnected) {
		return cause
	}
	return fmt.Errorf("%w (%w): check its USB cable, and plug it straight into the computer", ErrDisconnected, cause)
}

// Time limits are counted in ticks, so that they stand still while the process
// is suspended or starved.
const (
	tick       = 25 * time.Millisecond
	stallTicks = 60  // without a buffer
	callTicks  = 120 // for one call of the library
)

// patiently runs f, and gives up on it if it hangs: libhackrf waits for ever on
// a radio that does not answer. After errHung, f may still be running.
func patiently(f func() error) error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for range callTicks {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
	}
	return errHung
}

// Device is an open radio. Its methods are safe for concurrent use.
type Device struct {
	info       Info
	stallTicks atomic.Int32

	mu     sync.Mutex // guards active and closed
	active *stream
	closed bool

	calls  sync.Mutex // one call of the library at a time
	handle handle
	gone   error // why handle may no longer be used
}

// Open claims the radio whose serial ends in the given hex digits. An empty
// serial means the only radio there is. Several matches are an error.
func Open(serial string) (*Device, error) {
	d := new(Device)
	d.stallTicks.Store(stallTicks)
	err := withList(func(list *deviceList, serials []string) error {
		i, err := choose(serials, serial)
		if err != nil {
			return err
		}
		if d.handle, d.info, err = openListed(list, i, serials[i]); err != nil {
			return err
		}
		if !matchesSerial(serials[i], serial) {
			lib.close(d.handle)
			return fmt.Errorf("%w with a serial that ends in %q: the one present has no serial", ErrNotFound, serial)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Info describes the radio.
func (d *Device) Info() Info { return d.info }

// Close stops any stream at once and releases the radio. A second Close does
// nothing.
func (d *Device) Close() error {
	d.mu.Lock()
	active, closed := d.active, d.closed
	d.closed = true
	d.mu.Unlock()
	if closed {
		return nil
	}
	if active != nil {
		active.abort()
	}
	return d.release(errClosed)
}

// release turns the radio off and frees the handle. Later calls fail with why.
func (d *Device) release(why error) error {
	return d.call(func(h handle) error {
		globals.Lock()
		defer globals.Unlock()
		// The handle is freed whatever close returns.
		err := lib.close(h).err()
		lib.exit()
		return err
	}, why)
}

// do runs f with the radio's handle. Any failure means that the radio is lost,
// because every argument has been checked.
func (d *Device) do(f func(handle) error) error { return d.call(f, nil) }

// call is do, and refuses later calls with gone if that is not nil.
func (d *Device) call(f func(handle) error, gone error) error {
	d.calls.Lock()
	defer d.calls.Unlock()
	if d.gone != nil {
		return d.gone
	}
	err := patiently(func() error { return f(d.handle) })
	d.gone = gone
	if errors.Is(err, errHung) {
		d.gone = err
	}
	return disconnected(err)
}

// counters reads the radio's own counts of samples and losses.
func (d *Device) counters() (m0State, error) {
	state := new(m0State)
	if err := d.do(func(h handle) (err error) { *state, err = readM0(h); return err }); err != nil {
		return m0State{}, err
	}
	return *state, nil
}

// claim makes a new stream the active one. libhackrf must never be asked to
// start a second: it refuses, but only after it has switched the radio over.
func (d *Device) claim() (*stream, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		return nil, errClosed
	case d.active != nil:
		return nil, fmt.Errorf("%w: it is half duplex, so close its Source or Sink first", ErrBusy)
	}
	d.active = &stream{device: d, quit: make(chan struct{}), done: make(chan struct{})}
	return d.active, nil
}
