package phy

// Status says how far a frame was decoded.
type Status uint8

// The statuses.
const (
	// OK is a frame whose FCS is valid.
	OK Status = iota
	// BadFCS is a whole frame whose FCS is wrong, or that is too short for one.
	BadFCS
	// Truncated is a frame that the end of the input cut off.
	Truncated
	// NotLegacy is an 802.11n, ac or ax burst. Its rate and length are those of
	// its legacy SIGNAL field; a greenfield burst has none, and gets Rate6 and 0.
	NotLegacy
)

// String returns "ok", "bad_fcs", "truncated" or "not_legacy".
func (s Status) String() string {
	return [...]string{"ok", "bad_fcs", "truncated", "not_legacy"}[s]
}

// Frame is a received frame. It owns its slices, and its numbers are finite.
type Frame struct {
	Sample int64 // index in the stream of the preamble's first sample
	Status Status
	Rate   Rate
	Length int // bytes, as SIGNAL gives them
	// PSDU includes the FCS. It is the likeliest one for BadFCS, the bytes that
	// arrived for Truncated, and empty for NotLegacy.
	PSDU          []byte
	ScramblerSeed uint8
	Repaired      bool // the first pass failed the FCS, and the second passed it

	SNRdB     float64 // frame power over noise power in the whole channel width
	CFOHz     float64 // carrier offset
	ClockPPM  float64 // positive when the transmitter's sample clock is the faster
	EVMdB     float64 // error of the equalised points against the nearest ones
	PowerDBFS float64 // mean power, against a sample of magnitude 1

	// Channel is the channel estimate on subcarriers -26..-1 and 1..26, at the
	// received level: its mean squared magnitude is the frame's power.
	Channel [52]complex64

	// Waveform and Points are set when RxConfig.Detail is. Waveform is the
	// frame's samples as received, from Sample on. Points is the equalised data
	// subcarriers, 48 for each DATA symbol, on a constellation of mean power 1.
	Waveform []complex64
	Points   []complex64
}
