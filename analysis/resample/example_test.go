package resample_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/dot11a/dot11a/analysis/resample"
)

// A carrier 5 MHz above the centre of a 40 MS/s recording comes out at 0 Hz.
func Example() {
	recording := make([]complex64, 1000)
	for n := range recording {
		recording[n] = complex64(cmplx.Rect(0.5, 2*math.Pi*5e6*float64(n)/40e6))
	}
	r, err := resample.New(resample.Config{InRate: 40e6, OutRate: 20e6, Shift: -5e6})
	if err != nil {
		log.Fatal(err)
	}
	channel := r.Flush(r.Process(nil, recording))
	fmt.Printf("%d samples: %.2f %.2f\n", len(channel), real(channel[100]), real(channel[101]))
	// Output: 500 samples: 0.50 0.50
}

func ExampleDelay() {
	// Half a sample's delay draws equally on the two samples beside it.
	taps := resample.Delay(0.5)
	fmt.Printf("%.1f\n", taps[resample.DelayTaps/2-2:][:4])
	// Output: [-0.2 0.6 0.6 -0.2]
}
