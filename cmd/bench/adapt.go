package main

import (
	"github.com/dot11a/dot11a/internal/app/modelling"
)

type adaptCmd struct{ modelling.AdaptOptions }

func (adaptCmd) Help() string {
	return "Examples:\n\n  bench adapt --channel tgn-d --snr 18 --plot adapt.png\n  bench adapt --channel room.json --duration 3s --real"
}

type predictCmd struct{ modelling.PredictOptions }

func (predictCmd) Help() string {
	return "Examples:\n\n  bench predict room.csv --plot per.png\n  bench predict tgn-c --check"
}

type calibrateCmd struct{ modelling.CalibrateOptions }

func (calibrateCmd) Help() string {
	return "Example:\n\n  bench calibrate --no-repair -o plain.json\n  bench adapt --calibration plain.json"
}
