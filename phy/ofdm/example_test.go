package ofdm_test

import (
	"fmt"

	"github.com/dot11a/dot11a/phy/ofdm"
)

func ExampleMap() {
	var labels ofdm.Labels
	labels[ofdm.Centre+1] = 0b1101 // b0..b3 = 1011

	var spectrum ofdm.Bins
	ofdm.Map(&spectrum, &labels, 4, 1)
	fmt.Printf("point %.3f, pilot %.0f\n", spectrum.At(ofdm.Centre+1), spectrum.Re[ofdm.Centre+21])
	// Output: point (0.949+0.316i), pilot -1
}

func ExampleModulator() {
	m := ofdm.NewModulator(52.0 / 4096) // the standard's scale
	samples := m.Preamble(nil)
	samples = m.Symbols(samples, make([]ofdm.Labels, 2), 1, 0)
	samples = append(samples, m.Tail())
	fmt.Printf("%d samples from %.3f\n", len(samples), samples[0])
	// Output: 481 samples from (0.023+0.023i)
}
