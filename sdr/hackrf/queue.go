package hackrf

import "sync"

// queueBytes is how far a writer may run ahead of the radio: 0.1 s at 20 MS/s.
const queueBytes = 16 * bufferBytes

// queue carries whole writes to the library's callback. A write is queued only
// when all of it is ready, so the callback runs dry only between writes.
type queue struct {
	taken chan struct{} // signalled when there may be room

	mu     sync.Mutex
	writes [][]byte
	offset int // bytes of writes[0] already sent
	bytes  int
	spare  [][]byte
	closed bool // no more writes will come
	ended  bool // fill has said so
}

// buffer returns n bytes to fill and push.
func (q *queue) buffer(n int) []byte {
	var b []byte
	q.mu.Lock()
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
	}
	q.mu.Unlock()
	// A much larger buffer is let go, or many small writes could each hold one.
	if cap(b) < n || cap(b) > 4*n {
		return make([]byte, n)
	}
	return b[:n]
}

func (q *queue) push(b []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.writes = append(q.writes, b)
	q.bytes += len(b)
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}

func (q *queue) state() (bytes int, closed, ended bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes, q.closed, q.ended
}

// fill fills all of dst, with zeros after what is queued. Once the queue is
// closed and empty it returns false instead.
func (q *queue) fill(dst []byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed && q.bytes == 0 {
		q.ended = true
		return false
	}
	for len(dst) > 0 && len(q.writes) > 0 {
		n := copy(dst, q.writes[0][q.offset:])
		dst, q.offset, q.bytes = dst[n:], q.offset+n, q.bytes-n
		if q.offset == len(q.writes[0]) {
			q.spare = append(q.spare, q.writes[0])
			q.writes[0] = nil
			q.writes, q.offset = q.writes[1:], 0
		}
	}
	clear(dst)
	signal(q.taken)
	return true
}

// signal wakes the receiver of c, which has room for one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
