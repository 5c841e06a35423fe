// Command bench sweeps, models and times 802.11a links.
package main

import "github.com/dot11a/dot11a/internal/app/cli"

type commands struct {
	Sweep    sweepCmd    `cmd:"" help:"Measure PER and BER over rates and SNRs, with 95% intervals."`
	Link     linkCmd     `cmd:"" help:"Measure PER, BER, SNR and EVM between two HackRFs, over rates and TX gains."`
	Merge    mergeCmd    `cmd:"" help:"Join the shards of a sweep."`
	Plot     plotCmd     `cmd:"" help:"Plot the results of sweeps together."`
	Replay   replayCmd   `cmd:"" help:"Write one frame of a sweep, such as a failed one, as a recording."`
	Speed    speedCmd    `cmd:"" help:"Time the transmitter and the receiver, and say whether this machine keeps up with a radio."`
	Channels channelsCmd `cmd:"" help:"List the built-in channel models, or print one as a model file."`
	Model    modelCmd    `cmd:"" help:"Turn measured channels into statistics, paths and models."`

	Adapt     adaptCmd     `cmd:"" help:"Compare rate controllers: Q-learning, Minstrel, ARF, the best fixed rate and an oracle."`
	Predict   predictCmd   `cmd:"" help:"Predict the SNR that each rate needs, from CSI or a model, by effective SNR."`
	Calibrate calibrateCmd `cmd:"" help:"Calibrate that prediction against the receiver."`
}

func main() {
	cli.Main("bench", "Sweep, model and time 802.11a links.\n\nExample:\n\n  bench sweep --rates 6,54 --channel tgn-d --plot per.png", new(commands))
}
