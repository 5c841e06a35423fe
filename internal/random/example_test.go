package random_test

import (
	"fmt"

	"github.com/dot11a/dot11a/internal/random"
)

func ExampleSource_Start() {
	var s random.Source
	frame7 := s.Start(1, 0, 7).Uint64()
	frame8 := s.Start(1, 0, 8).Uint64()
	fmt.Println(frame7 == frame8, frame7 == s.Start(1, 0, 7).Uint64())
	// Output: false true
}
