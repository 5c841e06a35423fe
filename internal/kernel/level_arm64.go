//go:build !purego

package kernel

// Supported returns the levels that this machine runs, slowest first.
func Supported() []Level { return []Level{Portable, NEON} }
