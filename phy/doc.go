// Package phy is the IEEE 802.11a physical layer (802.11a-1999, clause 17).
//
// Encode makes the samples of one frame, and Decode finds the frames in a slice
// of samples. Transmitter.Run and Receiver.Run do the same for streams, as
// pipelines of goroutines. Samples are complex baseband with full scale 1, at
// one sample per hertz of channel width: 20 MS/s for 802.11a.
package phy
