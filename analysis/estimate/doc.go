// Package estimate finds parameters from noisy data, real or complex: least
// squares (plain, regularised, non-negative and recursive), sparse recovery,
// sums of exponentials, and confidence bounds.
//
// Mismatched shapes are the caller's bug and panic. Data that is not finite, or
// that cannot determine the answer, returns an error.
package estimate
