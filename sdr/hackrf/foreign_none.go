//go:build nohackrf

package hackrf

import "errors"

// Without purego, a Linux program is static, and can load no library.
func openShared(string) (func(string) (uintptr, error), error) {
	return nil, errors.New("this program was built with -tags nohackrf, and needs building without")
}

func importFunction[F any](*F, uintptr) {}
func exportFunction[F any](F) uintptr   { return 0 }
