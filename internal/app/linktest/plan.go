// Package linktest measures a link between two radios with numbered, seeded
// frames.
//
// The sender works through its TX gains, lowest first, and through the rates at
// each. Between these points it sends notices at the lowest rate, which hold the
// whole plan. So the receiver needs only the seed, and may be on another host.
package linktest

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

const (
	minLength = 64
	maxFrames = 10_000_000
	maxGain   = 47
	// numberCopies is how often a frame's number is spread through its payload, so
	// that a damaged frame can still be told.
	numberCopies = 4
)

// The purposes of the random streams.
const (
	streamPayload = 200 + iota
	streamKey
)

// Plan is what the sender sends.
type Plan struct {
	Rates  []phy.Rate // rising
	Gains  []int      // dB, rising
	Frames int        // at each rate and gain
	Length int        // bytes, with the FCS
}

// NewPlan checks a plan, and puts it in order. With no rates it has them all.
func NewPlan(ratesMbps, gains []float64, frames, length int, width phy.Width) (Plan, error) {
	p := Plan{Frames: frames, Length: length}
	for _, mbps := range ratesMbps {
		rate, err := phy.ParseRate(mbps, width)
		if err != nil {
			return Plan{}, err
		}
		p.Rates = append(p.Rates, rate)
	}
	if p.Rates == nil {
		p.Rates = phy.Rates()
	}
	for _, dB := range gains {
		if dB < 0 || dB > maxGain || dB != float64(int(dB)) {
			return Plan{}, fmt.Errorf("TX gain %g dB: it runs from 0 to %d in steps of 1", dB, maxGain)
		}
		p.Gains = append(p.Gains, int(dB))
	}
	slices.Sort(p.Rates)
	slices.Sort(p.Gains)
	p.Rates, p.Gains = slices.Compact(p.Rates), slices.Compact(p.Gains)
	return p, p.validate()
}

func (p Plan) validate() error {
	switch {
	case len(p.Rates) == 0 || len(p.Gains) == 0:
		return fmt.Errorf("%d rates and %d TX gains: a test needs one of each", len(p.Rates), len(p.Gains))
	case p.Frames < 1 || p.Frames > maxFrames:
		return fmt.Errorf("%d frames at a point: the range is 1 to %d", p.Frames, maxFrames)
	case p.Length < minLength || p.Length > phy.MaxLength:
		return fmt.Errorf("length %d: a numbered frame has %d to %d bytes", p.Length, minLength, phy.MaxLength)
	}
	return nil
}

func (p Plan) points() int             { return len(p.Rates) * len(p.Gains) }
func (p Plan) rate(point int) phy.Rate { return p.Rates[point%len(p.Rates)] }
func (p Plan) gain(point int) int      { return p.Gains[point/len(p.Rates)] }

// key marks what belongs to the test with this seed.
func key(seed uint64) uint32 { return new(random.Source).Start(seed, streamKey, 0).Uint32() }

// script makes the frames of a plan, which are numbered from 0 through all its
// points.
type script struct {
	Plan
	seed    uint64
	key     uint32
	random  random.Source
	payload []byte
}

func newScript(p Plan, seed uint64) *script {
	return &script{Plan: p, seed: seed, key: key(seed), payload: make([]byte, p.Length-mac.DataOverhead)}
}

// numberAt returns the offset in the payload of a copy of the number.
func (s *script) numberAt(copy int) int { return copy * (len(s.payload) / numberCopies) }

func (s *script) packet(number int64) phy.Packet {
	s.random.Start(s.seed, streamPayload, uint64(number))
	s.random.Fill(s.payload)
	for i := range numberCopies {
		binary.LittleEndian.PutUint32(s.payload[s.numberAt(i):], uint32(number)^s.key)
	}
	return phy.Packet{Rate: s.rate(int(number / int64(s.Frames))), PSDU: mac.DataFrame(int(number%4096), s.payload)}
}

// payloadOf returns the payload of a PSDU of the plan's length, whatever has
// become of its header.
func (s *script) payloadOf(psdu []byte) []byte {
	const fcs = 4
	return psdu[mac.DataOverhead-fcs : len(psdu)-fcs]
}

// claimed returns one copy of the number in a PSDU of the plan's length.
func (s *script) claimed(psdu []byte, copy int) int64 {
	return int64(binary.LittleEndian.Uint32(s.payloadOf(psdu)[s.numberAt(copy):]) ^ s.key)
}
