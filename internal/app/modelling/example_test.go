package modelling_test

import (
	"fmt"
	"log"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/modelling"
)

func ExampleFrozen() {
	for _, name := range []string{"awgn", "exp-50", "tgn-d"} {
		model, err := channel.Load(name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name, modelling.Frozen(model))
	}
	// Output:
	// awgn false
	// exp-50 true
	// tgn-d false
}
