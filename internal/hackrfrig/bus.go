//go:build linux

package hackrfrig

import (
	"encoding/binary"
	"io"
	"net"
	"slices"
	"time"
)

// The operations and the message mirror standin/libusb.c.
const (
	opDescribe = iota
	opOpen
	opClaim
	opRelease
	opControl
	opSubmit
	opCancel
)

type message struct {
	Op, Radio, ID, Result, Type, Request, Value, Index, Length, Size int32
}

// libusb's error codes, and its statuses of a transfer.
const (
	errorAccess   = -3
	errorNoDevice = -4
	errorBusy     = -6
	errorPipe     = -9

	transferCompleted = 0
	transferCancelled = 3
	transferNoDevice  = 5
)

type packet struct {
	message
	data []byte
}

// A client is one of a process's two connections.
type client struct {
	replies chan packet // has room for all that can be outstanding
}

type bulkTransfer struct {
	packet
	client    *client
	submitted time.Time
}

func (t *bulkTransfer) complete(status int32, data []byte) {
	m := t.message
	if m.Result = status; status != transferCompleted {
		m.Length = 0
	}
	t.client.replies <- packet{m, data}
}

func (r *Rig) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		c, gone := &client{replies: make(chan packet, 128)}, make(chan struct{})
		r.workers.Go(func() {
			defer close(gone)
			r.serve(c, conn)
		})
		r.workers.Go(func() {
			defer conn.Close()
			for {
				select {
				case p := <-c.replies:
					// A failure shows in serve.
					p.Size = int32(len(p.data))
					header, _ := binary.Append(nil, binary.NativeEndian, p.message)
					_, _ = (&net.Buffers{header, p.data}).WriteTo(conn)
				case <-gone:
					return
				case <-r.closing:
					return
				}
			}
		})
	}
}

func (r *Rig) serve(c *client, conn net.Conn) {
	defer r.forget(c)
	for {
		var p packet
		if binary.Read(conn, binary.NativeEndian, &p.message) != nil {
			return
		}
		p.data = make([]byte, p.Size)
		if _, err := io.ReadFull(conn, p.data); err != nil {
			return
		}
		r.mu.Lock()
		radios := r.radios
		r.mu.Unlock()
		if int(p.Radio) >= len(radios) {
			c.replies <- packet{message: message{Result: errorNoDevice}}
			continue
		}
		radio := radios[p.Radio]
		radio.change(func() { radio.handle(c, p) })
	}
}

// forget does what the kernel does when a process ends: it frees the interface,
// and leaves the radio in whatever mode it was.
func (r *Rig) forget(c *client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, radio := range r.radios {
		if radio.owner == c {
			radio.owner = nil
		}
		radio.pending = slices.DeleteFunc(radio.pending, func(t *bulkTransfer) bool { return t.client == c })
	}
}

func (r *Radio) handle(c *client, p packet) {
	switch {
	case p.Op == opSubmit:
		t := &bulkTransfer{p, c, time.Now()}
		if !slices.Contains(r.state.Lengths, int(p.Length)) {
			r.state.Lengths = append(r.state.Lengths, int(p.Length))
		}
		if r.unplugged {
			t.complete(transferNoDevice, nil)
		} else {
			r.pending = append(r.pending, t)
		}
	case p.Op == opCancel:
		if i := slices.IndexFunc(r.pending, func(t *bulkTransfer) bool { return t.client == c && t.ID == p.ID }); i >= 0 {
			r.pending[i].complete(transferCancelled, nil)
			r.pending = slices.Delete(r.pending, i, i+1)
		}
	case !r.frozen:
		result, data := r.answer(c, p)
		c.replies <- packet{message{Result: result}, data}
	}
}

func (r *Radio) answer(c *client, p packet) (result int32, data []byte) {
	switch {
	case r.unplugged:
		return errorNoDevice, nil
	case p.Op == opDescribe:
		_, api := r.version()
		return api, []byte(r.Serial)
	case p.Op == opOpen && r.options.Forbidden:
		return errorAccess, nil
	case p.Op == opClaim && r.owner != nil:
		return errorBusy, nil
	case p.Op == opClaim:
		r.owner = c
	case p.Op == opRelease:
		r.owner = nil
	case p.Op == opControl:
		reply, ok := r.control(p.message, p.data)
		if !ok {
			return errorPipe, nil
		}
		return int32(len(reply) + len(p.data)), reply
	}
	return 0, nil
}
