package channel_test

import (
	"fmt"
	"log"
	"math/cmplx"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

// A frame crosses an office, between two HackRFs.
func Example() {
	office, err := channel.Load("tgn-d")
	if err != nil {
		log.Fatal(err)
	}
	air, err := channel.New(channel.Config{Model: office, SNRdB: new(25.0), FrontEnd: channel.HackRF(), Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	sent, err := phy.Encode(make([]complex64, 400), phy.Packet{Rate: phy.Rate12, PSDU: phy.AppendFCS([]byte("hello"))})
	if err != nil {
		log.Fatal(err)
	}
	heard := air.Process(nil, sent)
	heard = air.Process(heard, make([]complex64, 400))
	for _, frame := range phy.Decode(air.Flush(heard)) {
		fmt.Printf("%v %q\n", frame.Status, frame.PSDU[:5])
	}
	// Output: ok "hello"
}

// Two equal paths 200 ns apart cancel 2.5 MHz from the centre.
func ExampleFading_ResponseAt() {
	twoPaths := &channel.Model{Taps: []channel.Tap{
		{Fixed: true, PhaseDeg: new(0.0)},
		{Fixed: true, PhaseDeg: new(0.0), DelayNs: 200},
	}}
	fading, err := channel.NewFading(twoPaths, 20, 1)
	if err != nil {
		log.Fatal(err)
	}
	h := fading.ResponseAt(nil, 0, []float64{0, 2.5e6})
	fmt.Printf("spread %.0f ns, gains %.1f and %.1f\n", twoPaths.RMSDelayNs(), cmplx.Abs(h[0]), cmplx.Abs(h[1]))
	// Output: spread 100 ns, gains 1.5 and 0.0
}
