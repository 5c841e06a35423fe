package phy

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// DefaultLevel is a frame's mean power in dB against a sample of magnitude 1.
// It leaves I and Q 5.6 standard deviations of headroom, and keeps the rounding
// of an 8-bit DAC 38 dB down.
const DefaultLevel = -12.0

// The limits of TxConfig.
const (
	maxGap   = 1 << 28 // 13 s at 20 MS/s
	minLevel = -200
)

// TxConfig sets up a Transmitter. The zero value is ready to use.
type TxConfig struct {
	// Gap is the number of samples from a frame's end to the next frame's start,
	// up to 2^28. The first of them holds the window's tail and the rest are
	// zeros. With no gap, the tail overlaps the next frame.
	Gap int
	// LevelDBFS is the mean frame power, from -200 dBFS to below 0. Zero means
	// DefaultLevel.
	LevelDBFS float64
	// Seed fixes the scrambler seeds of the packets that have none.
	Seed uint64
}

// Transmitter turns packets into one stream of samples (17.3.2.1). The stream
// starts at the first frame's first sample, and a gap follows each frame. Only
// one of its methods may run at a time.
type Transmitter struct {
	coder     frameCoder
	modulator *ofdm.Modulator
	gap       int
	labels    []coding.Labels
}

// NewTransmitter returns a transmitter, or an error for a setting out of range.
func NewTransmitter(c TxConfig) (*Transmitter, error) {
	if c.Gap < 0 || c.Gap > maxGap {
		return nil, fmt.Errorf("gap of %d samples: it must be 0 to %d", c.Gap, maxGap)
	}
	if !(c.LevelDBFS >= minLevel && c.LevelDBFS <= 0) {
		return nil, fmt.Errorf("level %g dBFS: it must be %d to 0", c.LevelDBFS, minLevel)
	}
	return newTransmitter(c), nil
}

func newTransmitter(c TxConfig) *Transmitter {
	if c.LevelDBFS == 0 {
		c.LevelDBFS = DefaultLevel
	}
	return &Transmitter{
		coder:     frameCoder{encoder: coding.NewEncoder(ofdm.DataBins), random: rand.New(rand.NewPCG(c.Seed, 0))},
		modulator: ofdm.NewModulator(decibel.Power(c.LevelDBFS)),
		gap:       c.Gap,
	}
}

var encoders = sync.Pool{New: func() any { return newTransmitter(TxConfig{Gap: 1}) }}

// Encode appends one frame at DefaultLevel to dst: Rate.Samples(len(PSDU))
// samples, and one more for the window's tail. A packet with no scrambler seed
// gets one from its contents. After an error, dst is returned unchanged.
func Encode(dst []complex64, p Packet) ([]complex64, error) {
	if p.ScramblerSeed == 0 {
		// Not the FCS's polynomial, over which all valid frames sum alike.
		p.ScramblerSeed = uint8(1 + crc32.Checksum(p.PSDU, crc32.MakeTable(crc32.Castagnoli))%maxSeed)
	}
	t := encoders.Get().(*Transmitter)
	defer encoders.Put(t)
	return t.Append(dst, p)
}

// Append appends a frame and its gap to dst: Rate.Samples(len(PSDU)) + Gap
// samples. After an error, dst is returned unchanged.
func (t *Transmitter) Append(dst []complex64, p Packet) ([]complex64, error) {
	if err := p.Validate(); err != nil {
		return dst, err
	}
	t.labels = t.coder.encode(t.labels[:0], p)
	return t.modulate(dst, t.labels, p.Rate, t.gap), nil
}

// Flush ends a stream built with Append. With no gap, it appends the last
// frame's tail to dst; otherwise the gap already holds it.
func (t *Transmitter) Flush(dst []complex64) []complex64 {
	if t.gap > 0 {
		return dst
	}
	return append(dst, t.modulator.Tail())
}

// modulate is the second stage: it appends a frame, from the labels of SIGNAL
// and DATA, and gap samples.
func (t *Transmitter) modulate(dst []complex64, labels []coding.Labels, r Rate, gap int) []complex64 {
	dst = slices.Grow(dst, ofdm.PreambleLen+len(labels)*ofdm.SymbolLen+gap)
	dst = t.modulator.Preamble(dst)
	dst = t.modulator.Symbols(dst, labels[:1], Rate6.Scheme().Bits, 0)
	dst = t.modulator.Symbols(dst, labels[1:], r.Scheme().Bits, 1)
	if gap > 0 {
		dst = append(dst, t.modulator.Tail())
		dst = dst[:len(dst)+gap-1]
		clear(dst[len(dst)-gap+1:])
	}
	return dst
}

// frameCoder is the first stage: scrambler, code, puncturing and interleaver.
type frameCoder struct {
	encoder *coding.Encoder
	random  *rand.Rand
	seed    uint8 // the last one picked
	data    []byte
}

// encode appends the labels of a valid packet's SIGNAL and DATA symbols.
func (c *frameCoder) encode(dst []coding.Labels, p Packet) []coding.Labels {
	if p.ScramblerSeed == 0 {
		// Any seed but the last.
		c.seed = uint8(1 + (int(c.seed)+c.random.IntN(maxSeed-1))%maxSeed)
		p.ScramblerSeed = c.seed
	}
	signal := signalField(p.Rate, len(p.PSDU))
	dst = c.encoder.Encode(dst, signal[:], Rate6.Scheme(), 1)
	c.data = dataField(c.data, p)
	return c.encoder.Encode(dst, c.data, p.Rate.Scheme(), p.Rate.Symbols(len(p.PSDU)))
}
