package acquire_test

import (
	"fmt"
	"log"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/ofdm"
)

func ExampleDetector() {
	samples, err := phy.Encode(make([]complex64, 1234), phy.Packet{Rate: phy.Rate6, PSDU: []byte("hello")})
	if err != nil {
		log.Fatal(err)
	}
	for n := range samples {
		samples[n] = samples[n]*ofdm.Phasor(float64(n)*-451e3/20e6) + 0.5
	}
	var detector acquire.Detector
	p, found := detector.Next(acquire.Stream{Samples: samples, Ended: true})
	fmt.Printf("%v: sample %d, %.0f kHz, DC %.2f\n", found, p.Start, p.Frequency*20e3, real(p.DC))
	// Output: true: sample 1234, -451 kHz, DC 0.50
}
