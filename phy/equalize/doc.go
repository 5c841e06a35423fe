// Package equalize estimates and tracks the channel of an 802.11a frame, and
// turns its symbols into soft bits (802.11a-1999, 17.3.3 and 17.3.5.7-9).
//
// The long training field gives a first estimate, smoothed by the Wiener filter
// that best explains it. Kalman filters then follow the carrier's phase and the
// sample clock from symbol to symbol, on the pilots and on the decided data,
// and the same decisions refine the channel and the noise on each subcarrier.
package equalize
