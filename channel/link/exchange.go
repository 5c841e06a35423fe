package link

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/random"
	"github.com/dot11a/dot11a/phy"
)

const (
	ackRate, ackLength = phy.Rate6, 14
	// snrErrorDB is the standard deviation of an SNR measured on an acknowledgement.
	snrErrorDB = 0.5
	// The sizes of Performance.Goodputs and Performance.Trace.
	goodputParts, traceFrames = 40, 2000
)

// airtime is the time from one frame to the next, lost or not: DIFS, the mean
// backoff of a first attempt, the frame, SIFS and the acknowledgement (17.4.4).
func airtime(rate phy.Rate, length int, w phy.Width) float64 {
	sample := 1 / w.SampleRate()
	sifs, slot := 320*sample, 5e-6+80*sample
	return 2*sifs + (2+7.5)*slot + float64(rate.Samples(length)+ackRate.Samples(ackLength))*sample
}

// tickOf returns how long, in seconds, the channel may be taken to stand still.
func tickOf(m *channel.Model) float64 {
	tick := 1e-3
	for _, t := range m.Taps {
		tick = min(tick, 0.005/max(math.Abs(t.DopplerHz)+math.Abs(t.ShiftHz), math.Abs(t.DirectDopplerHz)))
	}
	if m.Markov != nil {
		for _, state := range m.Markov.States {
			tick = min(tick, m.Markov.StepS, tickOf(state.Model))
		}
	}
	return max(tick, 100e-6)
}

// entry is a contender, or the oracle if New is nil.
type entry struct {
	Contender
	trains bool
}

type player struct {
	Performance
	controller Controller
	next       float64 // when it sends again
	rng        *rand.Rand
}

// forecast is the channel during one tick.
type forecast struct {
	*AdaptSettings
	gains, scratch []float64
	snr            float64 // per subcarrier, at gain 1
	nowDB          float64
	pers           [8]float64 // NaN until asked for
	airtimes       [8]float64
}

func (f *forecast) update(response [52]complex128) {
	f.gains = powerGains(f.gains[:0], response[:])
	f.nowDB = f.SNRdB + decibel.Of(floats.Sum(f.gains)/float64(len(f.gains)))
	for i := range f.pers {
		f.pers[i] = math.NaN()
	}
}

func (f *forecast) per(step int) float64 {
	if math.IsNaN(f.pers[step]) {
		w := f.Predictor.Waterfalls[step]
		f.pers[step] = w.per(w.effective(f.scratch, f.gains, f.snr), f.Length)
	}
	return f.pers[step]
}

// best is the oracle's choice.
func (f *forecast) best() (step int) {
	var most float64
	for i := len(rates) - 1; i >= 0 && most < 1/f.airtimes[i]; i-- {
		if frames := (1 - f.per(i)) / f.airtimes[i]; frames > most {
			step, most = i, frames
		}
	}
	return step
}

// play runs the entries side by side, so that they share each tick's forecast.
func play(ctx context.Context, s AdaptSettings, entries []entry, real bool) ([]Performance, error) {
	fading, err := channel.NewFading(s.Model, s.Width, s.Seed)
	if err != nil {
		return nil, err
	}
	var air *realLink
	if real {
		if air, err = newRealLink(s); err != nil {
			return nil, err
		}
	}
	f := &forecast{AdaptSettings: &s, scratch: make([]float64, 52), snr: subcarrierSNR(addInterference(s.SNRdB, lateEchoes(s.Model, s.Width)))}
	for i, rate := range rates {
		f.airtimes[i] = airtime(rate, s.Length, s.Width)
	}
	players := make([]player, len(entries))
	for i, e := range entries {
		p := &players[i]
		p.Controller, p.Goodputs, p.rng = e.Name, make([]float64, goodputParts), new(random.Source).Start(s.Seed, streamLosses, 0)
		if e.New != nil {
			p.controller = e.New()
		}
		if !e.trains {
			p.next = s.TrainS
		}
	}
	end, tick := s.TrainS+s.TestS, tickOf(s.Model)
	for n := 0.0; n*tick < end; n++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		fresh := false
		for i := range players {
			for p := &players[i]; p.next < min((n+1)*tick, end); {
				if !fresh {
					f.update(fading.Response((n + 0.5) * tick))
					fresh = true
				}
				if err := p.send(f, air); err != nil {
					return nil, err
				}
			}
		}
	}
	all := make([]Performance, len(players))
	for i, p := range players {
		all[i] = p.Performance
		all[i].PER /= float64(max(p.Frames, 1))
	}
	return all, nil
}

// send makes one exchange. Until the end of play, PER is a count.
func (p *player) send(f *forecast, air *realLink) error {
	var step int
	if p.controller == nil {
		step = f.best()
	} else if step = slices.Index(rates, p.controller.Rate()); step < 0 {
		return fmt.Errorf("controller %s chose a rate that does not exist", p.Controller)
	}
	start, scored := p.next, p.next >= f.TrainS
	p.next += f.airtimes[step]
	feedback := Feedback{TimeS: p.next}
	if scored && air != nil {
		feedback.Acked, feedback.SNRdB = air.exchange(rates[step], start)
	} else if p.rng.Float64() >= f.per(step) {
		feedback.Acked, feedback.SNRdB = true, f.nowDB+snrErrorDB*p.rng.NormFloat64()
	}
	if p.controller != nil {
		p.controller.Learn(feedback)
	}

	var megabits float64
	if feedback.Acked {
		megabits = 8 * float64(f.Length) / 1e6
	}
	part := (f.TrainS + f.TestS) / goodputParts
	p.Goodputs[min(int(start/part), goodputParts-1)] += megabits / part
	if !scored {
		return nil
	}
	p.Frames, p.GoodputMbps = p.Frames+1, p.GoodputMbps+megabits/f.TestS
	if p.Uses[step]++; !feedback.Acked {
		p.PER++
	}
	if len(p.Trace) < traceFrames {
		p.Trace = append(p.Trace, Attempt{start - f.TrainS, rates[step].Mbps(f.Width), f.nowDB, feedback.Acked})
	}
	return nil
}

// realLink sends frames one way and acknowledgements back, over one channel.
type realLink struct {
	settings  AdaptSettings
	data, ack *Trial
}

func newRealLink(s AdaptSettings) (*realLink, error) {
	short := s.link()
	short.Length = ackLength
	data, dataErr := NewTrial(s.link())
	ack, ackErr := NewTrial(short)
	return &realLink{s, data, ack}, cmp.Or(dataErr, ackErr)
}

// exchange returns the SNR that the receiver measured on the acknowledgement.
func (l *realLink) exchange(rate phy.Rate, start float64) (acked bool, snrDB float64) {
	s := &l.settings
	if l.data.Run(rate, s.SNRdB, int64(start*1e6)).Failed() {
		return false, 0
	}
	const sifs = 320 // samples
	reply := start + float64(rate.Samples(s.Length)+sifs)/s.Width.SampleRate()
	packet, samples, _ := l.ack.Send(ackRate, s.SNRdB, int64(reply*1e6))
	for _, frame := range l.ack.real.Decode(samples) {
		if !Score(packet, &frame).Failed() {
			return true, frame.SNRdB
		}
	}
	return false, 0
}
