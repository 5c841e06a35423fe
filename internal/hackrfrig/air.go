//go:build linux

package hackrfrig

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

const (
	noiseDB = -73 // dBFS at a receiver with no gain
	ampDB   = 11
	// dcOffset is the receiver's, whatever its gain.
	dcOffset = complex(2.0/128, -3.0/128)
	// maxOffset is the furthest apart, as a share of the sample rate, that two
	// radios can be tuned and still hear each other.
	maxOffset = 0.1
)

// An emission is a transmitter's samples on their way to a receiver.
type emission struct {
	from     *stream
	settings Settings
	data     []byte
}

type broadcast struct {
	hz      float64
	samples []complex64
}

// hears reports whether r is listening where tx sends.
func (r *Radio) hears(tx *Radio) bool {
	a, b := &r.state, &tx.state
	return a.Mode == Receiving && r.owner != nil && r.options.Replay == nil && !r.stalled &&
		math.Abs(a.Frequency-b.Frequency) < maxOffset*a.SampleRate && math.Abs(a.SampleRate/b.SampleRate-1) < 1e-3
}

// frontEnd is the air at a receiver's antenna, and its analogue half.
type frontEnd struct {
	stream *stream
	noise  kernel.Gaussian
	clock  int // samples since the start

	sender   *stream // nil in silence
	channel  *channel.Simulator
	txFilter filter
	rxFilter filter

	antenna, in, out []complex64
}

func newFrontEnd(s *stream) *frontEnd {
	f := &frontEnd{stream: s}
	f.noise.Seed(rand.NewPCG(1, 2))
	return f
}

// sample loses skip samples, and returns the bytes for a transfer, or nil at the
// end of the stream.
func (f *frontEnd) sample(skip int, t *bulkTransfer) []byte {
	radio, n := f.stream.radio, int(t.Length/2)
	if !f.listen(skip + n) {
		return nil
	}
	var (
		set        Settings
		lossDB     float64
		broadcasts []broadcast
	)
	radio.change(func() {
		set, lossDB, broadcasts = radio.state.Settings, radio.rig.lossDB, radio.rig.broadcasts
		radio.advance(f.stream, t)
	})
	x := f.antenna[skip : skip+n]
	f.clock += skip
	for _, b := range broadcasts {
		if math.Abs(b.hz-set.Frequency) < maxOffset*set.SampleRate {
			scale, at := complex(float32(decibel.Amplitude(-lossDB)), 0), f.clock%len(b.samples)
			for i := range x {
				x[i] += scale * b.samples[at]
				if at++; at == len(b.samples) {
					at = 0
				}
			}
		}
	}
	f.clock += n

	gainDB := float64(set.LNA+set.VGA) + set.ampDB()
	f.out = f.rxFilter.apply(f.out, x, set, gainDB)
	f.antenna = slices.Delete(f.antenna, 0, skip+n)
	f.noise.Add(f.out, float32(decibel.Amplitude(noiseDB+gainDB)))
	for i := range f.out {
		f.out[i] += dcOffset
	}
	data := make([]byte, 2*n)
	sdr.ToInt8(data, f.out)
	return data
}

// listen waits until the antenna has n samples, or the stream ends.
func (f *frontEnd) listen(n int) bool {
	s := f.stream
	for len(f.antenna) < n {
		pause := silenceTime
		if o := s.radio.options; o.Stepped || o.Paced {
			pause = 0
		}
		select {
		case e := <-s.heard:
			f.hear(e)
		case <-time.After(pause):
			// A transmitter queues its last samples before it stops.
			if !f.anyoneSending() && len(s.heard) == 0 {
				f.endEmission()
				f.antenna = append(f.antenna, make([]complex64, max(0, n-len(f.antenna)))...)
			}
		case <-s.ended:
			return false
		case <-s.radio.rig.closing:
			return false
		}
	}
	return true
}

func (f *frontEnd) anyoneSending() bool {
	radio := f.stream.radio
	radio.rig.mu.Lock()
	defer radio.rig.mu.Unlock()
	return slices.ContainsFunc(radio.rig.radios, func(tx *Radio) bool {
		return tx.stream != nil && tx.stream.sending && tx.owner != nil && !tx.stalled && radio.hears(tx)
	})
}

func (f *frontEnd) hear(e emission) {
	if len(e.data) == 0 {
		return
	}
	rx := f.stream.radio
	rx.rig.mu.Lock()
	set, lossDB, model := rx.state.Settings, rx.rig.lossDB, rx.rig.model
	rx.rig.mu.Unlock()

	if e.from != f.sender {
		f.endEmission()
		txCrystal, rxCrystal := 1+e.from.radio.options.CrystalPPM/1e6, 1+rx.options.CrystalPPM/1e6
		simulator, err := channel.New(channel.Config{
			Model: model, Width: phy.Width(math.Round(set.SampleRate / 1e6)),
			FrontEnd: channel.FrontEnd{
				CFOHz:    e.settings.Frequency*txCrystal - set.Frequency*rxCrystal,
				ClockPPM: (e.settings.SampleRate*txCrystal/(set.SampleRate*rxCrystal) - 1) * 1e6,
			},
		})
		if err != nil {
			rx.rig.t.Errorf("the rig's channel: %v", err)
			return
		}
		f.sender, f.channel, f.txFilter = e.from, simulator, filter{}
	}
	f.in = slices.Grow(f.in[:0], len(e.data)/2)[:len(e.data)/2]
	sdr.FromInt8(f.in, e.data)
	f.out = f.txFilter.apply(f.out, f.in, e.settings, float64(e.settings.TxGain)+e.settings.ampDB()-lossDB)
	f.antenna = f.channel.Process(f.antenna, f.out)
}

func (f *frontEnd) endEmission() {
	if f.sender != nil {
		f.antenna, f.sender = f.channel.Flush(f.antenna), nil
	}
}

func (s Settings) ampDB() float64 {
	if s.Amp {
		return ampDB
	}
	return 0
}

const filterTaps = 7

// filter is a baseband filter with the magnitude of a third-order Butterworth.
// Set to 15 MHz, it takes 4 dB off subcarrier 26.
type filter struct{ window []complex64 }

// apply filters the next samples of a stream into dst's memory, with a gain.
func (f *filter) apply(dst, src []complex64, set Settings, gainDB float64) []complex64 {
	const points = 64
	var taps [filterTaps]complex64
	for i := range taps {
		sum := 0.0
		for k := range points {
			cycles := (float64(k)+0.5)/points - 0.5
			magnitude := 1 / math.Sqrt(1+math.Pow(2*cycles*set.SampleRate/set.Filter, 6))
			sum += magnitude * math.Cos(2*math.Pi*cycles*float64(i-filterTaps/2))
		}
		taps[i] = complex(float32(sum/points*decibel.Amplitude(gainDB)), 0)
	}
	if f.window == nil {
		f.window = make([]complex64, filterTaps-1)
	}
	f.window = append(f.window, src...)
	dst = slices.Grow(dst[:0], len(src))[:len(src)]
	kernel.FIR(dst, f.window, taps[:])
	f.window = append(f.window[:0], f.window[len(src):]...)
	return dst
}
