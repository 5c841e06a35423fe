// Package analysis groups the mathematics that knows nothing of radio. It has no
// code of its own: see estimate, reduce, learn and resample.
package analysis
