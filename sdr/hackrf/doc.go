// Package hackrf receives and transmits with a HackRF.
//
// It loads libhackrf 2022.09.1 or newer at run time, so a program that imports
// it builds without cgo and runs without the library. The environment variable
// DOT11A_LIBHACKRF names the library's file if it is in an unusual place.
//
// [Open] claims a [Device], which is half duplex: it carries one [Source] or one
// [Sink] at a time.
//
// The driver is tested through the real libhackrf against an emulated device. It
// has not been tested against hardware.
package hackrf
