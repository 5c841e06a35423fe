// Package fit turns measured channel state information into statistics, discrete
// paths and models that the simulator runs, and makes such models smaller.
//
// Every packet arrives with a phase and a timing offset of its own. Package csi
// aligns the rows, which shows the shape of the channel, but with a bias. Figures
// are therefore taken from statistics of |H|², which no phase or delay changes.
package fit
