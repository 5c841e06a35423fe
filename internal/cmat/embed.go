package cmat

import "gonum.org/v1/gonum/mat"

// Embed returns the real embedding of a, which does to [Re x; Im x] what a does
// to x.
func Embed(a mat.CMatrix) (*mat.Dense, error) { return embed(a) }
