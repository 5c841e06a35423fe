package hackrf

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// bufferSamples is the size of one of libhackrf's four USB transfers: 6.55 ms
// at 20 MS/s.
const (
	bufferSamples = 1 << 17
	bufferBytes   = 2 * bufferSamples
	transfers     = 4
)

// hooks are what libhackrf calls for one stream. They run under the library's
// transfer lock, so they must not wait or call the library.
type hooks struct {
	receive  func(buffer []byte)
	transmit func(buffer []byte) (more bool)
	flushed  func(ok bool)
}

// C cannot hold Go pointers, so a stream is known to the library by a number.
var (
	streams    sync.Map // uintptr to hooks
	lastStream atomic.Uintptr
)

func register(h hooks) uintptr {
	id := lastStream.Add(1)
	streams.Store(id, h)
	return id
}

func hooksOf(id uintptr) (hooks, bool) {
	h, ok := streams.Load(id)
	if !ok {
		return hooks{}, false
	}
	return h.(hooks), true
}

type callbackSet struct{ receive, transmit, flushed uintptr }

// callbacks makes the C function pointers, once: purego never frees one. Each
// returns a uintptr, as Windows requires.
var callbacks = sync.OnceValue(func() callbackSet {
	const goOn, end = 0, 1
	return callbackSet{
		receive: exportFunction(func(t *transfer) uintptr {
			h, ok := hooksOf(t.rxContext)
			if !ok {
				return end
			}
			h.receive(unsafe.Slice(t.buffer, t.validLength&^1))
			return goOn
		}),
		transmit: exportFunction(func(t *transfer) uintptr {
			// Ending discards this buffer, and a short one would shrink the
			// transfer for every later stream.
			h, ok := hooksOf(t.txContext)
			if !ok || !h.transmit(unsafe.Slice(t.buffer, t.length)) {
				return end
			}
			t.validLength = t.length
			return goOn
		}),
		flushed: exportFunction(func(id, ok uintptr) uintptr {
			if h, found := hooksOf(id); found && h.flushed != nil {
				h.flushed(int32(ok) != 0)
			}
			return 0
		}),
	}
})
