package main

import (
	"github.com/dot11a/dot11a/internal/app/linktest"
)

type linkCmd struct{ linktest.Options }

func (linkCmd) Help() string {
	return `This transmits. Join the radios by a cable with an attenuator of 30 dB or more: over -5 dBm at its port can destroy a HackRF. The gain stops rising once the receiver clips.

Examples:

  bench link --tx hackrf:a1 --rx hackrf:b2 --wifi-channel 36 --tx-gain 0:30:2 --rates 6,54 --plot link.png

On two hosts, start the receiver first:

  bench link --rx hackrf --wifi-channel 36 --seed 7 -o link.csv
  bench link --tx hackrf --wifi-channel 36 --seed 7 --tx-gain 0,10,20`
}
