//go:build !windows && !nohackrf

package hackrf

import "github.com/ebitengine/purego"

// openShared loads a shared library for the life of the process.
func openShared(name string) (lookup func(symbol string) (uintptr, error), err error) {
	h, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	return func(symbol string) (uintptr, error) { return purego.Dlsym(h, symbol) }, nil
}
