//go:build !unix

package kernel

import (
	"slices"
	"testing"
)

// guarded returns a copy of values. Only on Unix does it end at a guard page.
func guarded[T any](_ *testing.T, values []T) []T { return slices.Clip(slices.Clone(values)) }
