// Package decibel converts between ratios and decibels.
package decibel

import "math"

// Of returns a ratio of powers in dB. That of 0 is -Inf.
func Of(power float64) float64 { return 10 * math.Log10(power) }

// Power returns the ratio of powers that is this many dB.
func Power(dB float64) float64 { return math.Pow(10, dB/10) }

// Amplitude returns the ratio of amplitudes that is this many dB.
func Amplitude(dB float64) float64 { return math.Pow(10, dB/20) }
