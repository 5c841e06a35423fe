package equalize_test

import (
	"fmt"
	"log"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/equalize"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// The SIGNAL field of the standard's worked example, 100 bytes at 36 Mb/s,
// comes out as the start of its Table G.9.
func ExampleEqualizer() {
	samples, err := phy.Encode(nil, phy.Packet{Rate: phy.Rate36, PSDU: make([]byte, 100)})
	if err != nil {
		log.Fatal(err)
	}
	stream := acquire.Stream{Samples: samples, Ended: true}
	var detector acquire.Detector
	preamble, _ := detector.Next(stream)

	var equalizer equalize.Equalizer
	var training equalize.Training
	var soft coding.SoftSymbol
	if equalizer.Train(&training, stream, preamble, equalize.Adaptive) {
		equalizer.Signal(&soft)
	}
	for _, bin := range ofdm.DataBins[:16] {
		fmt.Print(min(max(soft[0][bin], 0), 1))
	}
	// Output: 1001010011010000
}
