package receive

import (
	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// stream is an output that takes a record for each frame. It reaches its file only
// in whole records, so whatever ends the program, the file opens.
type stream struct {
	file    *atomicfile.File
	pending []byte
	// record adds a frame to pending.
	record func(*endpoint.Heard) error
	failed bool
}

func newStream(name string) (*stream, error) {
	file, err := atomicfile.CreateStream(name)
	return &stream{file: file}, err
}

// Write is for the encoder behind record.
func (s *stream) Write(p []byte) (int, error) {
	s.pending = append(s.pending, p...)
	return len(p), nil
}

func (s *stream) add(h *endpoint.Heard) error {
	const bufferSize = 64 << 10
	if err := s.record(h); err != nil || len(s.pending) < bufferSize {
		return err
	}
	return s.flush()
}

func (s *stream) flush() error {
	if len(s.pending) == 0 || s.failed {
		return nil
	}
	_, err := s.file.Write(s.pending)
	s.pending, s.failed = s.pending[:0], err != nil
	return err
}
