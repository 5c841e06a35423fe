package link_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/link"
)

func Example() {
	home, err := channel.Load("tgn-b")
	if err != nil {
		log.Fatal(err)
	}
	result, err := link.Run(context.Background(), link.Settings{
		RatesMbps: []float64{24}, SNRs: []float64{-20, 45}, Length: 100, Model: home, Frames: 100, Seed: 1,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range result.Points {
		fmt.Printf("%g dB: PER %g, from %.3f to %.3f\n", p.SNRdB, p.PER, p.PERLow, p.PERHigh)
	}
	// Output:
	// -20 dB: PER 1, from 0.964 to 1.000
	// 45 dB: PER 0, from 0.000 to 0.036
}
