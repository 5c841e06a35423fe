//go:build nohackrf

package hackrf

import "errors"

// Without purego, a Linux program is static, and can load no library.
func openShared(string) (func(string) (uintptr, error), error) {
	return nil, errors.ErrUnsupported
}

func importFunction[F any](*F, uintptr) {}
func exportFunction[F any](F) uintptr   { return 0 }
