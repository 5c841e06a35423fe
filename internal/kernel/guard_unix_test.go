//go:build unix

package kernel

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guarded returns a copy of values that ends at an unreadable page, so that a
// kernel which reads or writes past its end faults. T must hold no pointers.
func guarded[T any](t *testing.T, values []T) []T {
	t.Helper()
	page := os.Getpagesize()
	size := len(values) * int(unsafe.Sizeof(*new(T)))
	end := (size + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(memory[end:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	dst := unsafe.Slice((*T)(unsafe.Pointer(&memory[end-size])), len(values))
	copy(dst, values)
	return dst
}

func TestGuardedFaults(t *testing.T) {
	values := guarded(t, []byte{1, 2, 3})
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	t.Errorf("read %d past the end without a fault", *(*byte)(unsafe.Add(unsafe.Pointer(&values[2]), 1)))
}
