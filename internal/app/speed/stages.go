package speed

import (
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/acquire"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/equalize"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Stages is the speed at one rate of each stage alone, and of the whole
// transmitter and receiver. The time that a stage takes is set against the
// samples of the whole stream, so the reciprocals add up.
type Stages struct {
	Rate phy.Rate `json:"rate_mbps"`

	Scramble         Speed `json:"scramble"`
	Encode           Speed `json:"encode"`   // code, puncturing and interleaver
	Modulate         Speed `json:"modulate"` // mapper, pilots, inverse FFT, prefix and window
	Transmit         Speed `json:"transmit"`
	TransmitPipeline Speed `json:"transmit_pipeline"`

	Detect          Speed `json:"detect"`   // preambles, timing and frequency offset
	Equalize        Speed `json:"equalize"` // FFT, channel estimation, tracking and demapper
	Deinterleave    Speed `json:"deinterleave"`
	Viterbi         Speed `json:"viterbi"`
	Descramble      Speed `json:"descramble"` // and the FCS
	Receive         Speed `json:"receive"`
	ReceivePipeline Speed `json:"receive_pipeline"`
}

func (b *bench) stages(rate phy.Rate) Stages {
	s, t := Stages{Rate: rate}, b.traffic(rate, b.Length, 1)
	b.transmitStages(&s, t)
	s.Transmit, s.TransmitPipeline = b.transmit(t), b.transmitPipeline(t)
	s.Receive, s.ReceivePipeline = b.receiveAll(t), b.receivePipeline(cpuTime, t)
	if !b.stopped() {
		b.receiveStages(&s, t)
	}
	return s
}

// eachFrame times a job that is called with the number of each frame in turn.
func (b *bench) eachFrame(t *traffic, job func(i int)) Speed {
	return b.speed(cpuTime, len(t.sent), func() {
		for i := range t.packets {
			job(i)
		}
	})
}

func (b *bench) transmitStages(s *Stages, t *traffic) {
	scheme, symbols := s.Rate.Scheme(), s.Rate.Symbols(b.Length)
	encoder, modulator := coding.NewEncoder(ofdm.DataBins), ofdm.NewModulator(1)
	scrambled := make([]byte, b.Length)
	var labels []coding.Labels
	var samples []complex64

	s.Scramble = b.eachFrame(t, func(i int) { coding.Scramble(scrambled, t.packets[i].PSDU, 1) })
	s.Encode = b.eachFrame(t, func(i int) { labels = encoder.Encode(labels[:0], t.packets[i].PSDU, scheme, 1+symbols) })
	s.Modulate = b.eachFrame(t, func(int) {
		samples = modulator.Symbols(modulator.Preamble(samples[:0]), labels, scheme.Bits, 0)
	})
}

// receiveStages feeds each stage what the one before it gave.
func (b *bench) receiveStages(s *Stages, t *traffic) {
	scheme, symbols, frames := s.Rate.Scheme(), s.Rate.Symbols(b.Length), len(t.packets)
	stream := acquire.Stream{Samples: t.received, Ended: true}

	var detector acquire.Detector
	preambles := make([]acquire.Preamble, frames)
	s.Detect = b.speed(cpuTime, len(t.sent), func() {
		detector.Reset()
		for p, found := detector.Next(stream); found; p, found = detector.Next(stream) {
			if i := (int(p.Start) + ofdm.Guard) / t.period; int(p.Start) < i*t.period+ofdm.Guard && i < frames {
				preambles[i] = p
				detector.Occupy(p, t.period-gap)
			}
		}
	})

	var equalizer equalize.Equalizer
	var training equalize.Training
	demapped := make([]coding.SoftSymbol, frames*symbols)
	s.Equalize = b.eachFrame(t, func(i int) {
		if p := preambles[i]; equalizer.Train(&training, stream.Slice(p.Start, p.Horizon), p, phy.Adaptive) {
			equalizer.Signal(&demapped[i*symbols])
			equalizer.Open(&training, stream, p.Start)
			equalizer.Demap(demapped[i*symbols:][:symbols], scheme.Bits, nil)
			equalizer.Quality()
		}
	})

	deinterleaver, soft := coding.NewDeinterleaver(scheme, ofdm.DataBins), make([][]coding.Soft, frames)
	s.Deinterleave = b.eachFrame(t, func(i int) { soft[i] = deinterleaver.Apply(soft[i][:0], demapped[i*symbols:][:symbols]) })

	var decoder coding.Decoder
	bits := make([][]byte, frames)
	s.Viterbi = b.eachFrame(t, func(i int) { bits[i] = decoder.Decode(bits[i][:0], soft[i][:2*(16+8*b.Length+6)], true) })

	plain, valid := make([]byte, 2+b.Length), make([]bool, frames)
	s.Descramble = b.eachFrame(t, func(i int) {
		coding.Scramble(plain, bits[i][:len(plain)], coding.SeedOf(bits[i][0]))
		valid[i] = phy.ValidFCS(plain[2:])
	})
	b.require(count(valid, func(ok bool) bool { return ok }), t)
}
