//go:build linux

package hackrf

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/sdr"
)

// pattern returns n samples with no zero byte, and those bytes.
func pattern(n int) ([]complex64, []byte) {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	data, samples := make([]byte, 2*n), make([]complex64, n)
	for i := range data {
		data[i] = byte(1 + random.IntN(255))
	}
	sdr.FromInt8(samples, data)
	return samples, data
}

// The sizes end the stream in each of the library's four first calls, which run
// inside start_tx, on a buffer's edge, and beyond the queue's size.
func TestEverySampleReachesTheAir(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{Record: true})
	d := open(t, radio)
	for _, n := range []int{481, bufferSamples, bufferSamples + 1, 3 * bufferSamples, 4 * bufferSamples, 5*bufferSamples - 1, queueBytes/2 + 3} {
		samples, want := pattern(n)
		before := len(radio.State().Sent)
		send(t, d, TxConfig{Config: channel36}, samples)
		state := radio.State()
		if got := bytes.TrimRight(state.Sent[before:], "\x00"); !bytes.Equal(got, want) || state.Mode != hackrfrig.Off {
			t.Errorf("wrote %d samples: %d were sent, and the mode is %d", n, len(got)/2, state.Mode)
		}
	}
}

func TestSlowWriterGetsZerosOnlyBetweenWrites(t *testing.T) {
	rig := hackrfrig.New(t)
	radio := rig.Plug(hackrfrig.Options{Record: true})
	s := transmit(t, open(t, radio), TxConfig{Config: channel36})
	var want []byte
	for _, n := range []int{100_001, 200_003, 481, 300_007} {
		samples, data := pattern(n)
		_, err := s.Write(samples)
		check(t, err)
		want = append(append(want, data...), 0)
		rig.Await("the radio to run dry", func() bool {
			sent := radio.State().Sent
			return bytes.HasSuffix(bytes.TrimRight(sent, "\x00"), data[len(data)-20:]) && sent[len(sent)-1] == 0
		})
	}
	check(t, s.Close())
	oneZero := slices.CompactFunc(slices.Clone(radio.State().Sent), func(a, b byte) bool { return a == 0 && b == 0 })
	if !bytes.Equal(oneZero, want) {
		t.Errorf("the air has %d pieces, want 4", bytes.Count(oneZero, []byte{0}))
	}
}

func TestTransmitterStaysOffWithNothingToSend(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
	d := open(t, radio)
	s := transmit(t, d, TxConfig{Config: channel36})
	time.Sleep(4 * tick)
	check(t, s.Close())
	transmit(t, d, TxConfig{Config: channel36}).Abort()
	if starts := radio.State().Starts; len(starts) > 0 {
		t.Errorf("started with %+v", starts)
	}
}

func TestUnderrunIsAnError(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
	s := transmit(t, open(t, radio), TxConfig{Config: channel36})
	_, err := s.Write([]complex64{1})
	check(t, err)
	radio.AwaitMode(hackrfrig.Transmitting)
	radio.Shortfall(100)
	if err := s.Close(); !errors.Is(err, ErrUnderrun) {
		t.Errorf("Close = %v", err)
	}
}

func TestTransmitterStopsOnAnyEnd(t *testing.T) {
	for name, c := range map[string]struct {
		end     func(*hackrfrig.Radio, *Sink)
		want    error
		closing bool // the end comes during the flush, and not during a Write
	}{
		"abort":               {func(_ *hackrfrig.Radio, s *Sink) { s.Abort() }, errClosed, false},
		"abort while closing": {func(_ *hackrfrig.Radio, s *Sink) { s.Abort() }, errClosed, true},
		"unplug":              {func(r *hackrfrig.Radio, _ *Sink) { r.Unplug() }, ErrDisconnected, false},
		"unplug in the flush": {func(r *hackrfrig.Radio, _ *Sink) { r.Unplug() }, ErrDisconnected, true},
		"flush never ends":    {func(_ *hackrfrig.Radio, s *Sink) { s.stream.device.stallTicks.Store(4) }, ErrDisconnected, true},
	} {
		t.Run(name, func(t *testing.T) {
			radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
			s := transmit(t, open(t, radio), TxConfig{Config: channel36})
			radio.Stall()
			result := make(chan error)
			go func() {
				samples := make([]complex64, 1000)
				_, err := s.Write(samples)
				for err == nil && !c.closing {
					_, err = s.Write(samples)
				}
				result <- errors.Join(err, s.Close())
			}()
			radio.AwaitMode(hackrfrig.Transmitting)
			c.end(radio, s)
			if err := <-result; !errors.Is(err, c.want) || radio.State().Mode != hackrfrig.Off {
				t.Errorf("error %v, mode %d", err, radio.State().Mode)
			}
		})
	}
}
