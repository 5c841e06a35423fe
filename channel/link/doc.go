// Package link measures how a link does over a simulated channel.
//
// A [Trial] sends one numbered frame through the transmitter, the channel and
// a receiver: the real one, or an ideal one to compare it with. A [Sweep] runs
// trials over rates and SNRs on all cores, and gives a [Result] whose every PER
// and BER has a 95% interval.
//
// A frame's bytes, fading and noise come from the seed and its index alone. So
// a result is the same at any number of workers, after any interruption, and
// when it is merged from shards.
//
// A [Predictor] gives the PER from a channel's response without sending a frame,
// and [Adapt] uses one to compare rate controllers.
package link
