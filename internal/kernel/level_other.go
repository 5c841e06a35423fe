//go:build purego || !(amd64 || arm64)

package kernel

// Supported returns the levels that this machine runs, slowest first.
func Supported() []Level { return []Level{Portable} }
