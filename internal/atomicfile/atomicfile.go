// Package atomicfile writes a file so that a failure, Ctrl-C or a kill never
// leaves half of it in place of a good one: it writes beside the file, and
// renames at the end.
//
// The name "-" is standard output. Devices, FIFOs and names such as /dev/stdout
// are written directly. A symbolic link stays, and its target is replaced.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is an unbuffered output. Commit keeps it; Close without Commit discards
// it.
type File struct {
	file             *os.File
	name             string // as the user gave it
	target           string // the name that Commit gives it; empty for a direct output
	stream, replaces bool
	size             int64
	closed           bool
}

// Create starts a file that appears under its name only at Commit.
func Create(name string) (*File, error) { return create(name, false) }

// CreateStream starts a file whose beginning is of use without its end, such as
// a recording. A new file grows under its own name. One that replaces another
// grows as NAME.partial-N.EXT, and that is what a kill leaves.
func CreateStream(name string) (*File, error) { return create(name, true) }

func create(name string, stream bool) (*File, error) {
	f := &File{name: name, stream: stream}
	if name == "-" || name == "/dev/stdout" {
		f.file, f.name = os.Stdout, "standard output"
		return f, nil
	}
	info, err := os.Stat(name)
	switch {
	case err == nil:
		// Opening also refuses a directory and a write-protected file.
		if f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return nil, f.describe(err)
		}
		if !info.Mode().IsRegular() || isDescriptor(name) {
			return f, nil
		}
		f.file.Close()
	case name == "" || !errors.Is(err, fs.ErrNotExist):
		return nil, f.describe(err)
	}
	f.target, f.replaces = Resolve(name), info != nil
	if stream && info == nil {
		f.file, err = createNew(f.target, 0o666)
	} else {
		f.file, err = createBeside(f.target, info, stream)
	}
	if err != nil {
		return nil, f.describe(err)
	}
	return f, nil
}

// Check returns the error that Create would, and leaves nothing behind. It is for
// an output that is written only after long work. It passes an empty name, and
// opens no FIFO or device.
func Check(name string) error {
	if info, err := os.Stat(name); name == "" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	f, err := Create(name)
	if err != nil {
		return err
	}
	return f.Close()
}

func isDescriptor(name string) bool {
	return name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/")
}

func createNew(name string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// createBeside makes a file in target's directory, with its extension and with
// the permissions of the earlier file, if there is one.
func createBeside(target string, earlier fs.FileInfo, visible bool) (*os.File, error) {
	prefix := "."
	if visible {
		prefix = ""
	}
	mode := fs.FileMode(0o666)
	if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	for n := os.Getpid(); ; n++ {
		file, err := createNew(partialName(target, prefix, n), mode)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil && earlier != nil {
			_ = file.Chmod(mode) // undoes the umask, where the file system has modes
		}
		return file, err
	}
}

func partialName(target, prefix string, n int) string {
	const longestStem = 200 // leaves room for the suffix in a name of 255 bytes
	dir, base := filepath.Split(target)
	ext := filepath.Ext(base)
	stem := strings.TrimSuffix(base, ext)
	stem = strings.ToValidUTF8(stem[:min(len(stem), longestStem)], "")
	return fmt.Sprintf("%s%s%s.partial-%d%s", dir, prefix, stem, n, ext)
}

// Resolve follows symbolic links to the name of a file, which need not exist.
func Resolve(name string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(name)
			target = dir + target
		}
		name = target
	}
	return name
}

// describe names the user's file in err, in place of the temporary one.
func (f *File) describe(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("writing %s: %w", f.name, err)
}

// Direct reports whether the output is a pipe, a device or standard output,
// where what is written cannot be taken back.
func (f *File) Direct() bool { return f.target == "" }

// Write appends p. If it fails, a file holds none of p, so a stream written in
// whole records still opens.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if err != nil && !f.Direct() && f.file.Truncate(f.size) == nil {
		n = 0
	}
	f.size += int64(n)
	return n, f.describe(err)
}

// WriteAt overwrites earlier bytes. The output must not be Direct.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.describe(err)
}

// Name returns the name that Commit gives the file.
func (f *File) Name() string { return f.name }

// Replaces reports whether Commit would replace an earlier file.
func (f *File) Replaces() bool { return f.replaces }

// StepAside makes Commit use the name NAME.partial-N.EXT, and so leave an earlier
// file as it is. It is for a stream that was cut short.
func (f *File) StepAside() {
	if f.Direct() {
		return
	}
	for n := os.Getpid(); ; n++ {
		name := partialName(f.target, "", n)
		if _, err := os.Lstat(name); err != nil || name == f.file.Name() {
			f.name, f.target, f.replaces = name, name, false
			return
		}
	}
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	if f.closed {
		return fmt.Errorf("writing %s: %w", f.name, fs.ErrClosed)
	}
	f.closed = true
	if f.file == os.Stdout {
		return nil
	}
	err := f.file.Close()
	if f.Direct() {
		return f.describe(err)
	}
	if err == nil && f.file.Name() != f.target {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err != nil {
		os.Remove(f.file.Name())
	}
	return f.describe(err)
}

// Close discards the file. After Commit it does nothing, so it can be deferred.
func (f *File) Close() error {
	if f.closed || f.file == os.Stdout {
		f.closed = true
		return nil
	}
	f.closed = true
	err := f.file.Close()
	if !f.Direct() {
		err = os.Remove(f.file.Name())
	}
	return f.describe(err)
}

// Abandon is Close, except that a stream with anything in it is left where it
// was growing, as a kill would leave it.
func (f *File) Abandon() {
	if f.stream && f.size > 0 && !f.Direct() && !f.closed {
		f.closed = true
		f.file.Close()
	}
	f.Close()
}

// Write makes the file from what write produces, through a buffer, and flushes
// it to the disk. If write fails, an earlier file stays as it was.
func Write(name string, write func(io.Writer) error) error {
	f, err := Create(name)
	if err != nil {
		return err
	}
	defer f.Close()
	w := bufio.NewWriterSize(f, 64<<10)
	if err := write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if !f.Direct() {
		if err := f.file.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return f.describe(err)
		}
	}
	return f.Commit()
}

// WriteFile is Write for bytes already in memory.
func WriteFile(name string, data []byte) error {
	return Write(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
