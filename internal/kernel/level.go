// Package kernel holds the vector loops that the rest of the module spends its
// time in.
//
// Each kernel is one plain Go function, nameGo, which is both the reference and
// the portable path, and one generator in the gen module, which emits it for
// AVX2 and AVX-512. The level is chosen at start-up from the CPU;
// DOT11A_KERNEL=portable|avx2|avx512|neon forces one, and the build tag purego
// leaves the assembly out. Integer kernels are bit-exact at every level. Float
// kernels differ in rounding.
package kernel

//go:generate go run -C gen . ..

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Level names an instruction set.
type Level uint8

// The levels. AVX2 includes FMA and BMI2; AVX512 is F, BW, DQ, VL and VBMI.
const (
	Portable Level = iota
	AVX2
	AVX512
	NEON
)

// String returns the level's name as DOT11A_KERNEL spells it.
func (l Level) String() string {
	return [...]string{"portable", "avx2", "avx512", "neon"}[l]
}

var active, errForced = choose(os.Getenv("DOT11A_KERNEL"))

func choose(name string) (Level, error) {
	levels := Supported()
	best := levels[len(levels)-1]
	if name == "" {
		return best, nil
	}
	i := slices.IndexFunc(levels, func(l Level) bool { return strings.EqualFold(l.String(), name) })
	if i < 0 {
		return best, fmt.Errorf("DOT11A_KERNEL=%q: this machine runs %v", name, levels)
	}
	return levels[i], nil
}

// Active returns the level in use.
func Active() Level { return active }

// Err reports a DOT11A_KERNEL that this machine cannot run. The best supported
// level is then in use.
func Err() error { return errForced }

// Use switches to a supported level and returns a function that switches back.
// It is for tests and benchmarks: no kernel may be running.
func Use(l Level) (restore func()) {
	previous := active
	active = l
	return func() { active = previous }
}
