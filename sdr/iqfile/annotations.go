package iqfile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

// Annotation marks a stretch of a SigMF recording.
type Annotation struct {
	Sample  int64   `json:"core:sample_start"`
	Count   int64   `json:"core:sample_count"`
	Low     float64 `json:"core:freq_lower_edge"` // Hz
	High    float64 `json:"core:freq_upper_edge"`
	Label   string  `json:"core:label,omitempty"`
	Comment string  `json:"core:comment,omitempty"`
}

// annotationSpool keeps the items of the annotations array in a scratch file, so
// that memory does not grow with a recording's length.
type annotationSpool struct {
	dir string // of the recording: the system's temporary one may be in memory

	mu        sync.Mutex
	file      *os.File
	buffer    *bufio.Writer
	size      int64
	last      int64 // the latest annotation's sample
	unordered bool
	err       error
}

func (s *annotationSpool) add(a Annotation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil && s.err == nil {
		if s.file, s.err = os.CreateTemp(s.dir, ".annotations-"); s.err == nil {
			s.buffer = bufio.NewWriterSize(s.file, 64<<10)
			_ = os.Remove(s.file.Name()) // where an open file can go, a kill leaves nothing
		}
	}
	s.unordered, s.last = s.unordered || a.Sample < s.last, a.Sample
	s.write(a)
}

func (s *annotationSpool) write(a Annotation) {
	if s.err != nil {
		return
	}
	var item []byte
	if item, s.err = appendItem(s.buffer.AvailableBuffer(), a, s.size == 0); s.err == nil {
		s.size += int64(len(item))
		_, s.err = s.buffer.Write(item)
	}
}

// items returns what stands between the array's brackets, in order of sample.
func (s *annotationSpool) items() (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil || s.err != nil {
		return io.NewSectionReader(strings.NewReader(""), 0, 0), s.err
	}
	if s.err = s.buffer.Flush(); s.err == nil && s.unordered {
		s.sort()
	}
	return io.NewSectionReader(s.file, 0, s.size), s.err
}

// sort writes the scratch file again, from memory.
func (s *annotationSpool) sort() {
	var all []Annotation
	array := io.MultiReader(strings.NewReader("["), io.NewSectionReader(s.file, 0, s.size), strings.NewReader("]"))
	s.err = json.NewDecoder(array).Decode(&all)
	slices.SortStableFunc(all, func(a, b Annotation) int { return cmp.Compare(a.Sample, b.Sample) })
	s.size = 0
	s.buffer.Reset(io.NewOffsetWriter(s.file, 0))
	for _, a := range all {
		s.write(a)
	}
	s.err = cmp.Or(s.err, s.buffer.Flush())
}

// discard removes the scratch file. No annotation is taken after it.
func (s *annotationSpool) discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	s.file, s.err = nil, os.ErrClosed
}
