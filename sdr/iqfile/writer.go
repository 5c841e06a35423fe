package iqfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/dot11a/dot11a/internal/atomicfile"
	"github.com/dot11a/dot11a/sdr"
)

// Writer writes a recording. It is an sdr.Sink. An earlier recording of the same
// name stays until Close.
type Writer struct {
	name   string
	config Config
	layout
	data *atomicfile.File
	// earlyMeta lets a SigMF pair open even if the process is killed.
	earlyMeta *atomicfile.File

	written int64 // samples
	scratch []byte
	err     error
	closed  bool

	segments    []sdr.Segment
	annotations annotationSpool
}

// Create starts a recording. The name "-" is standard output. Unless the Config
// says otherwise, SigMF holds cf32 and WAV holds cs16.
func Create(name string, c Config) (*Writer, error) {
	l, err := c.layout(name)
	if err != nil {
		return nil, err
	}
	if l.container == wav {
		l.sample = cmp.Or(l.sample, cs16)
	}
	l.sample = cmp.Or(l.sample, cf32)
	w := &Writer{name: name, config: c, layout: l, segments: []sdr.Segment{{Frequency: c.Frequency}}}
	w.annotations.dir = filepath.Dir(name)
	if err := w.start(); err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

func (w *Writer) start() error {
	header, err := w.header(math.MaxUint32)
	if err != nil {
		return fmt.Errorf("%s: %w", w.name, err)
	}
	create, dataName := atomicfile.Create, w.name
	if w.config.Stream && w.container != sigmfArchive {
		create = atomicfile.CreateStream
	}
	if w.container == sigmfPair {
		var metaName string
		metaName, dataName = pairNames(w.name)
		if w.earlyMeta, err = create(metaName); err != nil {
			return err
		}
		if err := w.writeMetadata(w.earlyMeta); err != nil {
			return err
		}
	}
	if w.data, err = create(dataName); err != nil {
		return err
	}
	if w.container == sigmfArchive && (w.data.Direct() || strings.EqualFold(filepath.Ext(w.name), ".gz")) {
		return fmt.Errorf("%s: a SigMF archive is written as a plain file whose name ends in .sigmf", w.name)
	}
	if len(header) > 0 {
		_, err = w.data.Write(header)
	}
	return err
}

// header returns what comes before size bytes of samples.
func (w *Writer) header(size int64) ([]byte, error) {
	switch w.container {
	case wav:
		return wavHeader(w.sample, w.config.SampleRate, size)
	case sigmfArchive:
		return archiveHeader(w.name, dataExt, size)
	}
	return nil, nil
}

// SigMF reports whether the recording keeps segments and annotations.
func (w *Writer) SigMF() bool { return w.container == sigmfPair || w.container == sigmfArchive }

// StartSegment starts a SigMF capture segment at the next sample, whatever
// s.Sample says.
func (w *Writer) StartSegment(s sdr.Segment) {
	s.Sample = w.written
	if last := len(w.segments) - 1; w.segments[last].Sample == s.Sample || !w.SigMF() {
		w.segments = w.segments[:last]
	}
	w.segments = append(w.segments, s)
}

// Annotate adds a SigMF annotation. It is safe during a Write. Annotations that
// come in order of sample take no memory. Close reports a failure to keep them.
func (w *Writer) Annotate(a Annotation) {
	if w.SigMF() {
		w.annotations.add(a)
	}
}

// Write writes samples, with no buffering. Integer formats clip at full scale.
func (w *Writer) Write(src []complex64) (int, error) {
	if w.closed {
		return 0, fmt.Errorf("writing %s: %w", w.name, fs.ErrClosed)
	}
	done := 0
	for done < len(src) && w.err == nil {
		block, encoded := src[done:], asBytes(src[done:])
		if !w.sample.native() {
			if w.scratch == nil {
				w.scratch = make([]byte, 4*blockLen*w.sample.size())
			}
			block = block[:min(len(block), 4*blockLen)]
			encoded = w.scratch[:len(block)*w.sample.size()]
			w.sample.encode(encoded, block)
		}
		if _, w.err = w.data.Write(encoded); w.err == nil {
			done += len(block)
		}
	}
	w.written += int64(done)
	return done, w.err
}

// StepAside is for a recording that was cut short. If Close would replace an
// earlier one, it uses another name instead, which StepAside returns.
func (w *Writer) StepAside() (name string, moved bool) {
	if !w.data.Replaces() && (w.earlyMeta == nil || !w.earlyMeta.Replaces()) {
		return w.name, false
	}
	w.data.StepAside()
	if w.earlyMeta != nil {
		w.earlyMeta.StepAside()
	}
	return w.data.Name(), true
}

// Datatype returns the samples' type as SigMF names it, such as "ci16_le".
func (w *Writer) Datatype() string { return w.sample.String() }

// Close completes the recording and gives it its name.
func (w *Writer) Close() error {
	if w.closed {
		return nil
	}
	defer w.Abort()
	if w.err != nil {
		return w.err
	}
	size := w.written * int64(w.sample.size())
	if header, err := w.header(size); err != nil {
		return err
	} else if len(header) > 0 && !w.data.Direct() {
		if _, err := w.data.WriteAt(header, 0); err != nil {
			return err
		}
	}
	switch w.container {
	case sigmfPair:
		return w.commitPair()
	case sigmfArchive:
		meta, metaLen, err := w.metadata()
		if err != nil {
			return err
		}
		tail, err := archiveTail(w.name, size, meta, metaLen)
		if err != nil {
			return err
		}
		if _, err := io.Copy(w.data, tail); err != nil {
			return err
		}
	}
	return w.data.Commit()
}

// metadata returns the text of the SigMF metadata, and its length.
func (w *Writer) metadata() (io.Reader, int64, error) {
	start, err := metadataStart(w.config, w.sample, w.segments)
	annotations, spoolErr := w.annotations.items()
	if err := cmp.Or(err, spoolErr); err != nil {
		return nil, 0, fmt.Errorf("writing the metadata of %s: %w", w.name, err)
	}
	text := io.MultiReader(bytes.NewReader(start), annotations, strings.NewReader(metadataEnd))
	return text, int64(len(start)+len(metadataEnd)) + annotations.Size(), nil
}

func (w *Writer) writeMetadata(f *atomicfile.File) error {
	text, _, err := w.metadata()
	if err == nil {
		_, err = io.Copy(f, text)
	}
	return err
}

// commitPair does all the writing before the first rename.
func (w *Writer) commitPair() error {
	meta, err := atomicfile.Create(w.earlyMeta.Name())
	if err == nil {
		defer meta.Close()
		err = w.writeMetadata(meta)
	}
	if err != nil {
		w.err = err
		return err
	}
	for _, f := range []*atomicfile.File{w.data, w.earlyMeta, meta} {
		if err := f.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Abort discards the recording. A Stream that failed in mid-write is left where
// it was growing.
func (w *Writer) Abort() {
	w.closed = true
	w.annotations.discard()
	for _, f := range []*atomicfile.File{w.data, w.earlyMeta} {
		switch {
		case f == nil:
		case w.err != nil && w.written > 0:
			f.Abandon()
		default:
			f.Close()
		}
	}
}
