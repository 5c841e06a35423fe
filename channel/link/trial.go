package link

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// A frame has at least minLead samples of noise before it, up to leadSpread
// more, and trail after it.
const minLead, leadSpread, trail = 160, 256, 160

// The purposes of this package's random streams, apart from package channel's.
const (
	streamFrame = 100 + iota
	streamBootstrap
	streamCalibration
	streamLosses
	streamSampling
)

// Outcome is what became of one frame. The zero value is a frame received whole.
type Outcome struct {
	Missed    bool // not found, or found with a wrong rate or length
	BitErrors int  // in the PSDU of a frame that was not missed
	// Undetected is a frame with bit errors that the receiver reported as good.
	Undetected bool
}

// Failed reports whether the outcome is a frame error.
func (o Outcome) Failed() bool { return o.Missed || o.BitErrors > 0 }

// Score compares a received frame, or nil for none, with the packet it should be.
//
// Bit errors are those of the decoder. Where it has got the scrambler seed wrong,
// which inverts half of the PSDU, the PSDU is descrambled with the true seed, and
// the seed counts as one more error. A few such frames would otherwise outweigh
// all the others, and no interval could be trusted.
func Score(sent phy.Packet, got *phy.Frame) Outcome {
	if got == nil || got.Rate != sent.Rate || len(got.PSDU) != len(sent.PSDU) {
		return Outcome{Missed: true}
	}
	n := bitErrors(sent.PSDU, got.PSDU)
	if n > 0 && sent.ScramblerSeed != 0 && got.ScramblerSeed != sent.ScramblerSeed {
		data := append(make([]byte, serviceBytes), got.PSDU...)
		coding.Scramble(data, data, got.ScramblerSeed^sent.ScramblerSeed) // the sequences add as their seeds do
		n = min(1+bitErrors(sent.PSDU, data[serviceBytes:]), 8*len(sent.PSDU))
	}
	return Outcome{BitErrors: n, Undetected: n > 0 && got.Status == phy.OK}
}

func bitErrors(sent, got []byte) (n int) {
	if !bytes.Equal(sent, got) {
		for i, b := range sent {
			n += bits.OnesCount8(b ^ got[i])
		}
	}
	return n
}

// Trial sends single frames over a link. It owns scratch space, so each
// goroutine needs its own.
type Trial struct {
	settings Settings
	tx       *phy.Transmitter
	air      *channel.Simulator
	real     *phy.Receiver
	ideal    ideal
	rng      random.Source

	psdu, neighbour []byte
	sent, received  []complex64
}

// NewTrial returns the link that s describes. It takes no notice of the rates,
// the SNRs and the stopping rules.
func NewTrial(s Settings) (*Trial, error) {
	if err := s.validateFrame(); err != nil {
		return nil, err
	}
	t := &Trial{settings: s}
	air := channel.Config{Model: s.Model, Width: s.Width, FrontEnd: s.FrontEnd, Seed: s.Seed}
	var tx phy.TxConfig
	rx := phy.RxConfig{Width: s.Width, NoRepair: s.NoRepair}
	if s.LeastSquares {
		rx.Estimator = phy.LeastSquares
	}
	if s.Ideal {
		air.FrontEnd = channel.FrontEnd{}
	}
	if s.Gap != nil {
		tx.Gap = *s.Gap
	}
	var err error
	if t.air, err = channel.New(air); err != nil {
		return nil, err
	}
	if t.tx, err = phy.NewTransmitter(tx); err != nil {
		return nil, err
	}
	if !s.Ideal {
		if t.real, err = phy.NewReceiver(rx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Send returns frame number index, all that a receiver hears of it, and where in
// those samples it starts. The slices are valid until the next call. The rate
// must be valid. An index has the same bytes, fading and noise at every rate and
// SNR, with the noise scaled.
func (t *Trial) Send(rate phy.Rate, snrDB float64, index int64) (p phy.Packet, samples []complex64, start int) {
	s, r := &t.settings, t.rng.Start(t.settings.Seed, streamFrame, uint64(index))
	silence := func(n int) { t.sent = append(t.sent, make([]complex64, n)...) }
	frame := func(psdu *[]byte) phy.Packet {
		body := slices.Grow((*psdu)[:0], s.Length)[:s.Length-4]
		t.rng.Fill(body)
		*psdu = phy.AppendFCS(body)
		p := phy.Packet{Rate: rate, PSDU: *psdu, ScramblerSeed: uint8(1 + r.IntN(127))}
		var err error
		if t.sent, err = t.tx.Append(t.sent, p); err != nil {
			panic(err) // only the rate can be wrong
		}
		return p
	}
	t.sent = t.sent[:0]
	silence(minLead + r.IntN(leadSpread))
	if s.Gap != nil {
		frame(&t.neighbour)
	}
	start = len(t.sent)
	p = frame(&t.psdu)
	if s.Gap != nil {
		frame(&t.neighbour)
	}
	t.sent = t.tx.Flush(t.sent)
	silence(trail)

	t.air.SetSNR(snrDB)
	if s.IntervalS > 0 {
		at := float64(index)*s.IntervalS - float64(start)/s.Width.SampleRate()
		t.received = t.air.BurstAt(t.received[:0], t.sent, uint64(index), at)
	} else {
		t.received = t.air.Burst(t.received[:0], t.sent, uint64(index))
	}
	return p, t.received, int(float64(start) / (1 + t.air.Offsets().ClockPPM/1e6))
}

// Run sends frame number index and receives it.
func (t *Trial) Run(rate phy.Rate, snrDB float64, index int64) Outcome {
	p, samples, start := t.Send(rate, snrDB, index)
	if t.settings.Ideal {
		return Outcome{BitErrors: bitErrors(p.PSDU, t.ideal.decode(samples, start, p, t.air))}
	}
	best := Outcome{Missed: true}
	frames := t.real.Decode(samples)
	for i := range frames {
		o, off := Score(p, &frames[i]), int(frames[i].Sample)-start
		// The right bytes count wherever a long delay has put them.
		if !o.Failed() || best.Missed && max(off, -off) <= 2*ofdm.SymbolLen {
			best = o
		}
	}
	return best
}

// Simulator returns the channel, from which to read the truth about the last frame.
func (t *Trial) Simulator() *channel.Simulator { return t.air }
