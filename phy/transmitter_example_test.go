package phy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dot11a/dot11a/phy"
)

func ExampleEncode() {
	psdu := phy.AppendFCS([]byte("Joy, bright spark of divinity"))
	samples, err := phy.Encode(nil, phy.Packet{Rate: phy.Rate36, PSDU: psdu})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(psdu), "bytes in", len(samples), "samples")
	// Output: 33 bytes in 561 samples
}

// airTime is a phy.SampleWriter that counts samples.
type airTime int

func (a *airTime) Write(samples []complex64) (int, error) {
	*a += airTime(len(samples))
	return len(samples), nil
}

func ExampleTransmitter_Run() {
	tx, err := phy.NewTransmitter(phy.TxConfig{Gap: 320})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	packets := make(chan phy.Packet, 8)
	go func() {
		defer close(packets)
		for _, rate := range phy.Rates() {
			select {
			case packets <- phy.Packet{Rate: rate, PSDU: phy.AppendFCS(make([]byte, 96))}:
			case <-ctx.Done():
				return
			}
		}
	}()

	var sent airTime
	err = tx.Run(ctx, packets, &sent)
	cancel()
	fmt.Println(sent/20, "µs", err)
	// Output: 736 µs <nil>
}
