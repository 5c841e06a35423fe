// Package learn finds groups, classes and policies in data: k-means, Gaussian
// mixtures, Markov chains behind them, graph methods, support vector machines
// and Q-learning.
//
// Data are gonum matrices with an observation in each row, and labels are
// numbers from 0. Distances are Euclidean, so put features on one scale first.
// Every routine runs on the caller's goroutine, gives the same answer for the
// same seed, and needs memory in proportion to the number of rows.
package learn
