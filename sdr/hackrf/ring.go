package hackrf

import "sync"

// ringBuffers is the ring's size: 3.4 s at 20 MS/s. The 128 MiB are address
// space, and only the part that a backlog has needed is ever touched.
const ringBuffers = 512

// A slot is one USB transfer in the ring.
type slot struct {
	data     []byte
	position int64 // of its first sample, among all that the radio delivered
}

// ring carries received buffers from the library's callback to the reader.
type ring struct {
	filled chan slot

	mu       sync.Mutex
	free     [][]byte // a stack, so that a reader who keeps up stays in cache
	dropping bool
	received int64 // samples, dropped ones included
	dropped  int64
}

func newRing(buffers int) *ring {
	r := &ring{filled: make(chan slot, buffers)}
	memory := make([]byte, buffers*bufferBytes)
	for i := range buffers {
		r.free = append(r.free, memory[i*bufferBytes:][:0:bufferBytes])
	}
	return r
}

// put copies a buffer in, or drops it. It never waits for the reader. Once full,
// the ring drops until half is free: one long gap cuts fewer frames than many.
func (r *ring) put(buffer []byte) {
	samples := int64(len(buffer) / 2)
	r.mu.Lock()
	position := r.received
	r.received += samples
	r.dropping = len(r.free) == 0 || r.dropping && len(r.free) < cap(r.filled)/2
	if r.dropping {
		r.dropped += samples
		r.mu.Unlock()
		return
	}
	data := r.free[len(r.free)-1]
	r.free = r.free[:len(r.free)-1]
	r.mu.Unlock()
	r.filled <- slot{append(data, buffer...), position}
}

// release gives back the memory of a slot that has been read.
func (r *ring) release(data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free = append(r.free, data[:0])
}

// counts returns the samples that have arrived, and those of them dropped.
func (r *ring) counts() (received, dropped int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.received, r.dropped
}

// rings keeps a ring's memory from one Source to the next.
var rings = sync.Pool{New: func() any { return newRing(ringBuffers) }}

// recycle hands r's memory on. Its stream has ended, and its reader holds no
// slot. Its counts stay as they are.
func (r *ring) recycle() {
	for len(r.filled) > 0 {
		r.release((<-r.filled).data)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rings.Put(&ring{filled: make(chan slot, cap(r.filled)), free: r.free})
	r.free = nil
}
