package hackrf_test

import (
	"fmt"
	"log"

	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// This reads samples from Wi-Fi channel 36. A Source also plugs into
// phy.Receiver.Run.
func Example() {
	device, err := hackrf.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	source, err := device.Receive(hackrf.RxConfig{Config: hackrf.Config{Tuning: sdr.Tuning{Frequency: 5180e6}}})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()

	samples := make([]complex64, 4096)
	n, err := source.Read(samples)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(n, "samples at a gain of", source.SegmentAt(0).GainDB, "dB")
}

func ExampleRxConfig_Validate() {
	config := hackrf.RxConfig{Gains: &hackrf.Gains{LNA: 20, VGA: 20}}
	config.Frequency = 5180e6
	fmt.Println(config.Validate())
	// Output: LNA gain 20 dB: it runs from 0 to 40 in steps of 8
}
