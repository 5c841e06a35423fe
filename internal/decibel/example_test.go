package decibel_test

import (
	"fmt"

	"github.com/dot11a/dot11a/internal/decibel"
)

func Example() {
	fmt.Printf("%.2f %.2f %.2f\n", decibel.Of(2), decibel.Power(-20), decibel.Amplitude(-20))
	// Output: 3.01 0.01 0.10
}
