// Package channel simulates what happens between two radios: multipath fading,
// noise, and the faults of real front ends.
//
// A [Model] describes the fading. [Load] finds one by name or reads its file.
// [Fading] is a seeded realisation of a model, and gives its frequency response
// at any time. A [Simulator] passes samples through one, and adds the noise and
// the faults of a [FrontEnd].
//
// SNR is the mean frame power over the noise power in the whole channel width.
// Every model is scaled to a mean power gain of 1 over the 52 subcarriers, so
// under fading the SNR is the mean over all draws.
package channel
