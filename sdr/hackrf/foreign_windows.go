//go:build !nohackrf

package hackrf

import (
	"fmt"
	"syscall"
)

// openShared loads a shared library for the life of the process.
func openShared(name string) (lookup func(symbol string) (uintptr, error), err error) {
	h, err := syscall.LoadLibrary(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return func(symbol string) (uintptr, error) { return syscall.GetProcAddress(h, symbol) }, nil
}
