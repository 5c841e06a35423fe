package iqfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/dot11a/dot11a/sdr"
)

// blockLen is the most samples that are converted at once.
const blockLen = 16 << 10

// Reader reads a recording. It is an sdr.Source.
type Reader struct {
	name     string
	files    []string
	info     sdr.Info
	sample   sampleType
	raw      bool
	captures []capture // never empty; the first is at sample 0

	file   *os.File
	data   io.Reader
	closed atomic.Bool

	position int64
	entered  int    // captures whose headers have been skipped
	partial  []byte // the start of a sample whose end has not come
	scratch  []byte
	err      error
	notes    []string
}

type capture struct {
	sdr.Segment
	headerBytes int64
}

// Open opens a recording. The name "-" is standard input, and a SigMF pair goes
// by either file's name or by their stem.
func Open(name string, c Config) (*Reader, error) {
	if _, err := os.Stat(name); err != nil && exists(name+metaExt) {
		name += metaExt
	} else if err != nil && name != "-" && c.Format == "" {
		if l, _ := c.layout(name); l.container != sigmfPair {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
	}
	l, err := c.layout(name)
	if err != nil {
		return nil, err
	}
	r := &Reader{name: name, sample: l.sample, captures: make([]capture, 1)}
	if name == "-" {
		r.name = "standard input"
	}
	switch l.container {
	case raw:
		r.raw, err = true, r.openFile(name)
	case sigmfPair:
		err = r.openPair(name)
	case sigmfArchive:
		err = r.openArchive(name)
	case wav:
		err = r.openWAV(name)
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	if c.SampleRate > 0 {
		r.info.SampleRate = c.SampleRate
	}
	if c.Frequency > 0 {
		for i := range r.captures {
			r.captures[i].Frequency = c.Frequency
		}
	}
	return r, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// openFile opens the file that holds the samples.
func (r *Reader) openFile(name string) (err error) {
	r.files = append(r.files, name)
	if name == "-" {
		r.file = os.Stdin
	} else if r.file, err = os.Open(name); err != nil {
		return errors.Unwrap(err)
	}
	info, err := r.file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("is a directory: pass a recording")
	case info.Mode().IsRegular():
		r.data = r.file
	default:
		r.data = pipeReader(r.file, &r.closed)
	}
	return nil
}

// Info returns the sample rate, if the metadata or the Config gives one.
func (r *Reader) Info() sdr.Info { return r.info }

// Files returns the names of the files that the recording is read from.
func (r *Reader) Files() []string { return slices.Clone(r.files) }

// Datatype returns the samples' type as SigMF names it, such as "ci16_le".
func (r *Reader) Datatype() string { return r.sample.String() }

// Raw reports whether the samples come with no header or metadata.
func (r *Reader) Raw() bool { return r.raw }

// Notes returns what was odd about the recording but did not stop the reading,
// such as a partial sample at its end. Call it after the last Read.
func (r *Reader) Notes() []string { return r.notes }

// SegmentAt returns the SigMF capture segment that holds a sample. Other formats
// have one segment.
func (r *Reader) SegmentAt(sample int64) sdr.Segment {
	after := sort.Search(len(r.captures), func(i int) bool { return r.captures[i].Sample > sample })
	return r.captures[max(after-1, 0)].Segment
}

// Read reads samples. From a pipe it returns those that have arrived.
func (r *Reader) Read(dst []complex64) (int, error) {
	if r.closed.Load() {
		return 0, fmt.Errorf("reading %s: %w", r.name, fs.ErrClosed)
	}
	for ; r.err == nil && r.entered < len(r.captures); r.entered++ {
		next := r.captures[r.entered]
		if next.Sample > r.position {
			dst = dst[:min(int64(len(dst)), next.Sample-r.position)]
			break
		}
		if _, err := io.CopyN(io.Discard, r.data, next.headerBytes); err != nil {
			r.notes = append(r.notes, fmt.Sprintf("the data ends inside a header of %d bytes (core:header_bytes)", next.headerBytes))
			r.stop(err)
		}
	}
	if r.err != nil || len(dst) == 0 {
		return 0, r.err
	}
	size, buf := r.sample.size(), asBytes(dst)
	if !r.sample.native() {
		if r.scratch == nil {
			r.scratch = make([]byte, blockLen*size)
		}
		buf = r.scratch[:min(len(dst), blockLen)*size]
	}
	have := copy(buf, r.partial)
	var err error
	for have < size && err == nil {
		var n int
		n, err = r.data.Read(buf[have:])
		have += n
	}
	n := have / size
	r.partial = append(r.partial[:0], buf[n*size:have]...)
	if !r.sample.native() {
		r.sample.decode(dst[:n], buf[:n*size])
	}
	r.position += int64(n)
	if err != nil {
		r.stop(err)
	}
	if n == 0 {
		return 0, r.err
	}
	return n, nil
}

// stop records why no more samples will come.
func (r *Reader) stop(err error) {
	if !errors.Is(err, io.EOF) {
		r.err = fmt.Errorf("reading %s: %w", r.name, err)
		return
	}
	r.err = io.EOF
	if len(r.partial) > 0 {
		r.notes = append(r.notes, fmt.Sprintf("ignored a partial sample at the end: %d of %d bytes", len(r.partial), r.sample.size()))
	}
}

// Close ends the reading. It leaves standard input open.
func (r *Reader) Close() error {
	if r.closed.Swap(true) || r.file == nil || r.file == os.Stdin {
		return nil
	}
	return r.file.Close()
}
