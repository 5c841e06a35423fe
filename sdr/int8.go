package sdr

import "github.com/dot11a/dot11a/internal/kernel"

// FromInt8 fills dst from 2·len(dst) bytes of signed 8-bit I, Q pairs, with 128
// as full scale.
func FromInt8(dst []complex64, src []byte) { kernel.FromInt8(dst, src, 0) }

// ToInt8 writes src as 2·len(src) bytes of signed 8-bit I, Q pairs. It rounds to
// the nearest value and clips, and undoes FromInt8 exactly.
func ToInt8(dst []byte, src []complex64) { kernel.ToInt8(dst, src, 0) }
