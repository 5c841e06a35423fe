package hackrf

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dot11a/dot11a/sdr"
)

// ErrUnderrun means that USB did not keep the radio supplied, so that it sent
// zeros at places of its own choosing.
var ErrUnderrun = errors.New("the HackRF ran out of samples")

// Sink is a HackRF that is transmitting. It is an [sdr.Sink].
type Sink struct {
	stream  *stream
	queue   queue
	written chan struct{} // signalled by Write and Close
	flushed chan bool

	writing sync.Mutex // held through a Write or Close; guards closed
	closed  bool
}

var _ sdr.Sink = (*Sink)(nil)

// Transmit sets up the transmitter, which stays off until the first Write.
func (d *Device) Transmit(c TxConfig) (*Sink, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	st, err := d.claim()
	if err != nil {
		return nil, err
	}
	s := &Sink{stream: st, written: make(chan struct{}, 1), flushed: make(chan bool, 1)}
	s.queue.taken = make(chan struct{}, 1)
	st.id = register(hooks{
		transmit: func(buffer []byte) bool {
			st.buffers.Add(1)
			return s.queue.fill(buffer)
		},
		flushed: func(ok bool) {
			select {
			case s.flushed <- ok:
			default:
			}
		},
	})
	setGain := func(h handle) error { return gainError(lib.setTxVGAGain(h, uint32(c.Gain))) }
	if err := d.do(func(h handle) error { return c.apply(h, setGain) }); err != nil {
		st.finish(err)
		return nil, err
	}
	go func() { st.finish(s.supervise()) }()
	return s, nil
}

// supervise starts the radio and watches it until all has been sent.
func (s *Sink) supervise() error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	if ready, err := s.awaitSamples(ticker.C); !ready {
		return err
	}
	err := s.stream.start(func(h handle) error {
		// The firmware holds back its last 32 KiB until more comes.
		if err := lib.enableTxFlush(h, callbacks().flushed, s.stream.id).err(); err != nil {
			return err
		}
		return lib.startTx(h, callbacks().transmit, s.stream.id).err()
	}, lib.stopTx)
	for err == nil {
		select {
		case <-s.stream.quit:
			s.interrupt()
			return errClosed
		case ok := <-s.flushed:
			if !ok {
				return disconnected(errors.New("the last samples were not sent"))
			}
			return s.conclude()
		case <-ticker.C:
			// The library also calls a stream stopped that has ended well.
			err = s.stream.checkRunning()
			if _, _, ended := s.queue.state(); ended || err == nil {
				err = s.stream.checkProgress()
			}
		}
	}
	return err
}

// awaitSamples waits for the first write, and then briefly for enough to fill
// the library's transfers, so that a quick writer's stream has no zeros added.
func (s *Sink) awaitSamples(ticks <-chan time.Time) (ready bool, err error) {
	for waited := 0; ; {
		bytes, closed, _ := s.queue.state()
		if closed || bytes >= 2*transfers*bufferBytes || waited == 2 {
			return bytes > 0, nil
		}
		select {
		case <-s.stream.quit:
			return false, errClosed
		case <-s.written:
		case <-ticks:
			if bytes > 0 {
				waited++
			}
		}
	}
}

// interrupt stops the radio in mid-stream. The library does not wait for a
// cancelled flush, and must not be closed while that is in flight.
func (s *Sink) interrupt() {
	if _, _, ended := s.queue.state(); s.stream.halt() == nil && ended {
		select {
		case <-s.flushed:
		case <-time.After(4 * tick):
		}
	}
}

// conclude stops the radio after a flush, and asks whether it ever ran dry.
func (s *Sink) conclude() error {
	if err := s.stream.halt(); err != nil {
		return err
	}
	// The radio is dry now. It takes that off its count when it comes to rest.
	state, err := s.stream.device.counters()
	for tries := 0; err == nil && state.activeMode != 0 && tries < 100; tries++ {
		time.Sleep(time.Millisecond)
		state, err = s.stream.device.counters()
	}
	if err == nil && state.shortfalls > 0 {
		return fmt.Errorf("%w (%d underruns), so frames may have been cut: give it a USB bus of its own and a less busy computer", ErrUnderrun, state.shortfalls)
	}
	return err
}

// Write queues src, which goes on the air in one piece whatever its size. It
// waits while the radio is 0.1 s behind. Values beyond ±1 are clipped.
func (s *Sink) Write(src []complex64) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	for {
		if isClosed(s.stream.done) {
			if s.stream.err != nil {
				return 0, s.stream.err
			}
			return 0, errClosed
		}
		if bytes, _, _ := s.queue.state(); bytes < queueBytes {
			break
		}
		select {
		case <-s.queue.taken:
		case <-s.stream.done:
		}
	}
	if len(src) > 0 {
		b := s.queue.buffer(2 * len(src))
		sdr.ToInt8(b, src)
		s.queue.push(b)
		signal(s.written)
	}
	return len(src), nil
}

// Close waits until all that was written has left the radio, and then turns the
// transmitter off. It leaves the Device open. An error means that not all may
// have been sent.
func (s *Sink) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.queue.close()
	signal(s.written)
	<-s.stream.done
	return s.stream.err
}

// Abort turns the transmitter off at once. It may be called during a Write or a
// Close, which then fail.
func (s *Sink) Abort() { s.stream.abort() }
