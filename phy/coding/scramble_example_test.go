package coding_test

import (
	"fmt"

	"github.com/dot11a/dot11a/phy/coding"
)

// A receiver finds the seed in the first seven bits, which were zeros.
func ExampleScramble() {
	field := []byte("\x00\x00joy")
	coding.Scramble(field, field, 93)

	seed := coding.SeedOf(field[0])
	coding.Scramble(field, field, seed)
	fmt.Printf("%d %s\n", seed, field[2:])
	// Output: 93 joy
}
