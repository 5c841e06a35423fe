//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// Supported returns the levels that this machine runs, slowest first.
func Supported() []Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return []Level{Portable}
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI:
		return []Level{Portable, AVX2, AVX512}
	}
	return []Level{Portable, AVX2}
}
