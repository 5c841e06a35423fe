package phy

// SampleReader is a stream of baseband samples with full scale 1. Read follows
// the contract of io.Reader, and counts samples.
type SampleReader interface {
	Read(dst []complex64) (int, error)
}

// SampleWriter takes a stream of baseband samples with full scale 1. Write
// follows the contract of io.Writer, and counts samples.
type SampleWriter interface {
	Write(src []complex64) (int, error)
}
