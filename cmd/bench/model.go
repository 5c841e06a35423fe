package main

import (
	"github.com/dot11a/dot11a/internal/app/modelling"
)

type modelCmd struct {
	Fit    fitCmd    `cmd:"" help:"Measure a channel from its CSI, and write a model that the simulator runs."`
	Paths  pathsCmd  `cmd:"" help:"Resolve the discrete paths in CSI, more finely than one sample."`
	Reduce reduceCmd `cmd:"" help:"Make a measured response or a model smaller."`

	States   statesCmd   `cmd:"" help:"Find the states that a channel moves between, and write a Markov-switching model."`
	Separate separateCmd `cmd:"" help:"Separate a channel into clusters of scatterers and independent movers."`
	Classify classifyCmd `cmd:"" help:"Tell from single rows of CSI which room or condition they came from."`
}

func (modelCmd) Help() string {
	return "Example:\n\n  txrx rx room.sigmf --csi room.csv\n  bench model fit room.csv -o room.json --plot room.png\n  bench sweep --channel room.json"
}

type fitCmd struct{ modelling.FitOptions }

func (fitCmd) Help() string {
	return "Reports the power delay profile, delay spread, K-factor, coherence bandwidth, Doppler, coherence time and rank, " +
		"and how well the model matches held-out rows.\n\nExample:\n\n  bench model fit room.csv -o room.json --plot room.png"
}

type pathsCmd struct{ modelling.PathsOptions }

func (pathsCmd) Help() string {
	return "Examples:\n\n  bench model paths room.csv --plot paths.png\n  bench model paths room.csv --row 10 --method pencil\n  bench model paths road.csv --doppler"
}

type reduceCmd struct{ modelling.ReduceOptions }

func (reduceCmd) Help() string {
	return "A measured response, or a model that does not fade, becomes a state-space model; its error is the H-infinity norm over the peak gain. " +
		"A fading model gets fewer taps; its error is in the correlation of power between subcarriers.\n\n" +
		"Examples:\n\n  bench model reduce cable.csv --error 0.02 -o cable.json\n  bench model reduce hiperlan-e --order 8 -o small.json"
}

type statesCmd struct{ modelling.StatesOptions }

func (statesCmd) Help() string {
	return "Example:\n\n  bench model states room.csv -o room.json --plot states.png\n  bench adapt --channel room.json"
}

type separateCmd struct{ modelling.SeparateOptions }

func (separateCmd) Help() string {
	return "Clusters come from NMF of the rows' delay profiles, and movers from ICA of what changes about the channel's still part.\n\n" +
		"Example:\n\n  bench model separate room.csv --plot parts.png"
}

type classifyCmd struct{ modelling.ClassifyOptions }

func (classifyCmd) Help() string {
	return "Examples:\n\n  bench model classify --train hall=hall.csv --train office=office.csv unknown.csv\n" +
		"  bench model classify --train hall=hall.csv --train office=office.csv -o rooms.json\n" +
		"  bench model classify --classifier rooms.json unknown.csv --json"
}
