package acquire

// Stream is the part of a stream that is at hand.
type Stream struct {
	Samples []complex64
	First   int64 // the index in the stream of Samples[0]
	Ended   bool  // no samples follow
}

// End returns the index that follows the last sample at hand.
func (s Stream) End() int64 { return s.First + int64(len(s.Samples)) }

// Slice returns the samples at hand from index from up to index to.
func (s Stream) Slice(from, to int64) Stream {
	from = min(max(from, s.First), s.End())
	to = min(max(to, from), s.End())
	return Stream{Samples: s.Samples[from-s.First : to-s.First], First: from}
}
