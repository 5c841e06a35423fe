//go:build !linux

package iqfile

import (
	"io"
	"os"
	"sync/atomic"
)

// pipeReader returns f. A read of it ends when the pipe's other end writes or
// closes.
func pipeReader(f *os.File, _ *atomic.Bool) io.Reader { return f }
