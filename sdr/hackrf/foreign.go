//go:build !nohackrf

package hackrf

import "github.com/ebitengine/purego"

// importFunction makes *function call the C function at an address.
func importFunction[F any](function *F, address uintptr) { purego.RegisterFunc(function, address) }

// exportFunction returns a C pointer to a function. It is never freed.
func exportFunction[F any](function F) uintptr { return purego.NewCallback(function) }
