package main

import (
	"github.com/dot11a/dot11a/internal/app/sweep"
)

type sweepCmd struct{ sweep.Options }

func (sweepCmd) Help() string {
	return `SNR is the mean frame power over the noise power in the whole channel width. After Ctrl-C or a kill, the same command resumes.

Examples:

  bench sweep
  bench sweep --rates 6,54 --snr 0:36:2 --channel tgn-d -o tgn-d.csv --plot tgn-d.png
  bench sweep --rates 24 --snr 22 --channel exp-50 --front-end hackrf --frames 2000`
}
