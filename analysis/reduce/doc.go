// Package reduce finds small descriptions of large things. For data it has
// principal components and other factorisations; for linear systems it has
// Gramians, balanced truncation and moment matching.
//
// Mismatched shapes are the caller's bug and panic. Data that is not finite, or
// that cannot determine the answer, returns an error.
package reduce
