package iqfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// pipeReader returns a reader of f that stops waiting once closed is set. A
// plain read of standard input cannot be interrupted.
func pipeReader(f *os.File, closed *atomic.Bool) io.Reader {
	conn, err := f.SyscallConn()
	if err != nil {
		return f
	}
	p := &pipe{file: f, closed: closed}
	_ = conn.Control(func(fd uintptr) {
		p.poll[0] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
		// A larger pipe means fewer switches between its ends. Any size works.
		_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20)
	})
	return p
}

type pipe struct {
	file   *os.File
	poll   [1]unix.PollFd
	closed *atomic.Bool
}

func (p *pipe) Read(b []byte) (int, error) {
	const waitMilliseconds = 50
	for !p.closed.Load() {
		if n, err := unix.Poll(p.poll[:], waitMilliseconds); n > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return p.file.Read(b)
		}
	}
	return 0, fs.ErrClosed
}
