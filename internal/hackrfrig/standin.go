//go:build linux

package hackrfrig

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
)

//go:embed standin/libusb.c
var standInSource []byte

const standInName = "libusb-1.0.so.0"

var errMissing = errors.New("the HackRF rig needs the Debian packages gcc, libusb-1.0-0-dev and hackrf")

// standIn is the stand-in for libusb, as built and as loaded into this process.
type standIn struct {
	file        []byte
	liveObjects func() int32
}

// loadStandIn builds the stand-in and loads it ahead of libhackrf, which then
// finds its libusb already there.
var loadStandIn = sync.OnceValues(func() (*standIn, error) {
	dir, err := os.MkdirTemp("", "rig")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, standInName)
	cc := exec.Command("cc", "-shared", "-fPIC", "-pthread", "-Wl,-soname,"+standInName, "-o", path, "-x", "c", "-")
	cc.Stdin = bytes.NewReader(standInSource)
	if out, err := cc.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: cc: %w\n%s", errMissing, err, out)
	}
	s := new(standIn)
	if s.file, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	usb, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errMissing, err)
	}
	hackrf, err := purego.Dlopen("libhackrf.so.0", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errMissing, err)
	}
	ours, _ := purego.Dlsym(usb, "libusb_open")
	if theirs, _ := purego.Dlsym(hackrf, "libusb_open"); ours == 0 || theirs != ours {
		return nil, errors.New("libhackrf is bound to the real libusb")
	}
	purego.RegisterLibFunc(&s.liveObjects, usb, "standin_live_objects")
	return s, nil
})

// installStandIn puts the stand-in under libhackrf, in this process and in those
// that the test starts. The test goes no further unless that is so.
func installStandIn(t testing.TB, dir string) *standIn {
	t.Helper()
	s, err := loadStandIn()
	tool, errTool := exec.LookPath("hackrf_transfer")
	if err == nil && errTool != nil {
		err = fmt.Errorf("%w: %w", errMissing, errTool)
	}
	if errors.Is(err, errMissing) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	path := filepath.Join(dir, standInName)
	if err == nil {
		err = os.WriteFile(path, s.file, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_LIBRARY_PATH", strings.TrimSuffix(dir+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
	t.Setenv("DOT11A_LIBHACKRF", "")

	// With this variable the loader lists the libraries, and runs nothing.
	trace := exec.Command(tool, "-h")
	trace.Env = append(os.Environ(), "LD_TRACE_LOADED_OBJECTS=1")
	if out, err := trace.Output(); err != nil || !bytes.Contains(out, []byte(path)) {
		t.Fatalf("other programs would not load the libusb stand-in (%v):\n%s", err, out)
	}
	return s
}
