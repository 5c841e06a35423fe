package iqfile

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

func (r *Reader) openPair(name string) error {
	metaName, dataName := pairNames(name)
	file, err := os.Open(metaName)
	switch {
	case err == nil:
		defer file.Close()
	case name == metaName || !exists(dataName):
		return errors.Unwrap(err)
	case r.sample != sampleType{}:
		r.raw = true
		return r.openFile(dataName)
	default:
		return fmt.Errorf("its metadata %s: %w: put it beside the data, or pass --format and --sample-rate", metaName, errors.Unwrap(err))
	}
	r.files = append(r.files, metaName)
	m, err := parseMetadata(file)
	if err != nil {
		return err
	}
	if m.global.Dataset != "" {
		dir, _ := filepath.Split(metaName)
		dataName = dir + filepath.Base(m.global.Dataset)
	}
	if err := r.adopt(m); err != nil {
		return err
	}
	if err := r.openFile(filepath.Clean(dataName)); err != nil {
		return fmt.Errorf("its data file %s: %w: pass a recording with both files in one directory", dataName, err)
	}
	if info, err := r.file.Stat(); err == nil && m.global.TrailingBytes > 0 {
		return r.dropTrailer(m, info.Size())
	}
	return nil
}

// dropTrailer ends the samples before the trailing bytes of a data file.
func (r *Reader) dropTrailer(m metadata, size int64) error {
	trailer := int64(m.global.TrailingBytes)
	if trailer > size {
		return fmt.Errorf("core:trailing_bytes is %d, and the data has only %d bytes", trailer, size)
	}
	r.data = io.LimitReader(r.data, size-trailer)
	return nil
}

// adopt takes on what the metadata says, but for a sample type that the Config gave.
func (r *Reader) adopt(m metadata) (err error) {
	r.info.SampleRate, r.info.Hardware = m.global.SampleRate, m.global.Hardware
	r.captures = m.segments()
	if r.sample != (sampleType{}) {
		return nil
	}
	if m.global.Datatype == "" {
		return errors.New("the SigMF metadata has no core:datatype: pass --format cf32, cs16, cs8 or cu8")
	}
	if r.sample, err = parseSampleType(m.global.Datatype); err != nil {
		return fmt.Errorf("core:datatype %w", err)
	}
	return nil
}

// openArchive reads the archive twice, since the metadata may follow the data.
func (r *Reader) openArchive(name string) error {
	if err := r.openFile(name); err != nil {
		return err
	}
	var m metadata
	var recordings []string
	err := r.walkArchive(func(h *tar.Header, content io.Reader) (done bool, err error) {
		// macOS adds a "._" twin of each file.
		if strings.EqualFold(path.Ext(h.Name), metaExt) && !strings.HasPrefix(path.Base(h.Name), "._") {
			if recordings = append(recordings, h.Name); len(recordings) == 1 {
				m, err = parseMetadata(content)
			}
		}
		return len(recordings) > 1, err
	})
	switch {
	case err != nil:
		return err
	case len(recordings) == 0:
		return fmt.Errorf("the archive has no %s file: unpack it, and pass the samples with --format", metaExt)
	case len(recordings) > 1:
		return fmt.Errorf("the archive holds several recordings: unpack it with tar, and pass one, such as %s or %s", recordings[0], recordings[1])
	}
	if err := r.adopt(m); err != nil {
		return err
	}
	_, dataName := pairNames(recordings[0])
	if m.global.Dataset != "" {
		dataName = path.Join(path.Dir(dataName), path.Base(m.global.Dataset))
	}
	r.data = nil
	err = r.walkArchive(func(h *tar.Header, content io.Reader) (bool, error) {
		if path.Clean(h.Name) != path.Clean(dataName) {
			return false, nil
		}
		r.data = content
		return true, r.dropTrailer(m, h.Size)
	})
	if err == nil && r.data == nil {
		return fmt.Errorf("the archive lacks the data file %s: pass a recording with both files", dataName)
	}
	return err
}

// walkArchive visits each file of the archive, from its start, until visit is done.
func (r *Reader) walkArchive(visit func(*tar.Header, io.Reader) (done bool, err error)) error {
	if _, err := r.file.Seek(0, io.SeekStart); err != nil {
		return errors.New("a SigMF archive cannot be read from a pipe: save it, and pass the file")
	}
	archive := tar.NewReader(r.file)
	if strings.EqualFold(filepath.Ext(r.name), ".gz") {
		unpacked, err := gzip.NewReader(r.file)
		if err != nil {
			return fmt.Errorf("not a whole SigMF archive: %w", err)
		}
		archive = tar.NewReader(unpacked)
	}
	for {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("not a whole SigMF archive, which is a tar file: %w", err)
		}
		if done, err := visit(h, archive); done || err != nil {
			return err
		}
	}
}

// archiveHeader returns the pax header of a member of the named archive. Its
// length does not depend on size, so it can be written again once that is known.
func archiveHeader(archive, ext string, size int64) ([]byte, error) {
	stem := strings.TrimSuffix(filepath.Base(archive), filepath.Ext(archive))
	if len(stem) > 100 || strings.Trim(stem, ".") == "" {
		stem = "recording"
	}
	var b strings.Builder
	err := tar.NewWriter(&b).WriteHeader(&tar.Header{
		Name: stem + "/" + stem + ext, Size: size, Mode: 0o644, ModTime: time.Unix(0, 0),
		Format: tar.FormatPAX, PAXRecords: map[string]string{"comment": "SigMF"},
	})
	return []byte(b.String()), err
}

// archiveTail returns what follows dataLen bytes of samples in an archive.
func archiveTail(archive string, dataLen int64, meta io.Reader, metaLen int64) (io.Reader, error) {
	const block = 512
	header, err := archiveHeader(archive, metaExt, metaLen)
	before, after := append(make([]byte, -dataLen&(block-1)), header...), make([]byte, -metaLen&(block-1)+2*block)
	return io.MultiReader(bytes.NewReader(before), meta, bytes.NewReader(after)), err
}
