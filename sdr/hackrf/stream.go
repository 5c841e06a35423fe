package hackrf

import (
	"errors"
	"sync"
	"sync/atomic"
)

// A stream is one use of a Device, from claim to finish. One goroutine
// supervises it, and that goroutine alone stops the radio.
type stream struct {
	device *Device
	id     uintptr
	stop   func(handle) result // set while the radio is on

	buffers atomic.Int64 // callbacks so far
	seen    int64        // buffers at the last tick
	stalled int          // ticks since that changed

	quitOnce sync.Once
	quit     chan struct{} // closed to ask for the end
	done     chan struct{} // closed once the radio has stopped
	err      error         // why it stopped; valid after done
	halted   bool          // it stopped cleanly; valid after done
}

// checkProgress is called at each tick. When a radio is unplugged or wedged,
// its callbacks simply cease.
func (s *stream) checkProgress() error {
	if n := s.buffers.Load(); n != s.seen {
		s.seen, s.stalled = n, 0
	} else if s.stalled++; s.stalled >= int(s.device.stallTicks.Load()) {
		return disconnected(errors.New("no samples are moving"))
	}
	return nil
}

// checkRunning asks the library whether its transfers have failed.
func (s *stream) checkRunning() error {
	return s.device.do(func(h handle) error {
		if lib.isStreaming(h) != streaming {
			return errors.New("its stream broke off")
		}
		return nil
	})
}

// halt turns the radio off. It is needed even after a callback has ended the
// transfers, and an error if nothing was started.
func (s *stream) halt() error {
	stop := s.stop
	if stop == nil {
		return nil
	}
	s.stop = nil
	return s.device.do(func(h handle) error { return stop(h).err() })
}

// start runs a call that starts the radio. If that fails, the radio may be on
// with no transfers to stop, and only closing the device turns it off.
func (s *stream) start(start func(handle) error, stop func(handle) result) error {
	if err := s.device.do(start); err != nil {
		_ = s.device.release(err)
		return err
	}
	s.stop = stop
	return nil
}

// finish stops the radio and frees the device for another stream.
func (s *stream) finish(err error) {
	s.halted = s.halt() == nil
	streams.Delete(s.id)
	s.err = err
	s.device.mu.Lock()
	s.device.active = nil
	s.device.mu.Unlock()
	close(s.done)
}

// abort ends the stream and waits until the radio has stopped.
func (s *stream) abort() {
	s.quitOnce.Do(func() { close(s.quit) })
	<-s.done
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
