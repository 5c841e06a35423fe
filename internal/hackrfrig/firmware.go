//go:build linux

package hackrfrig

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// The vendor requests.
const (
	RequestMode       = 1
	RequestSampleRate = 6
	RequestFilter     = 7
	requestBoardID    = 14
	requestVersion    = 15
	RequestFrequency  = 16
	RequestAmp        = 17
	requestSerial     = 18
	RequestLNA        = 19
	RequestVGA        = 20
	RequestTxGain     = 21
	RequestBiasTee    = 23
	requestOperaCake  = 27
	requestTrigger    = 29
	RequestCounters   = 41
	requestRevision   = 45
	requestPlatforms  = 46
)

var filterSteps = []float64{1.75e6, 2.5e6, 3.5e6, 5e6, 5.5e6, 6e6, 7e6, 8e6, 9e6, 10e6, 12e6, 14e6, 15e6, 20e6, 24e6, 28e6}

// counters is the reply to RequestCounters.
type counters struct {
	_                   [2]uint16
	ActiveMode          uint32
	Sampled, Carried    uint32 // bytes
	Shortfalls, Longest uint32
	_                   [4]uint32
}

func (r *Radio) version() (name string, usbAPI int32) {
	if r.options.OldFirmware {
		return "2021.03.1", 0x0104
	}
	return "2022.09.1", 0x0106
}

// control answers a vendor request, or refuses it.
func (r *Radio) control(m message, data []byte) (reply []byte, ok bool) {
	request := int(m.Request)
	if request != RequestCounters {
		r.state.Requests = append(r.state.Requests, request)
	}
	switch {
	case slices.Contains(r.refused, request):
		return nil, false
	case m.Type == 0x40:
		return nil, r.command(m, data)
	case m.Type == 0xC0:
		reply = r.query(m)
	}
	return reply[:min(len(reply), int(m.Length))], reply != nil
}

// command carries out a request that has no reply.
func (r *Radio) command(m message, data []byte) bool {
	s := &r.state.Settings
	var words [2]uint32
	_, errWords := binary.Decode(data, binary.LittleEndian, &words)
	switch m.Request {
	case RequestMode:
		r.setMode(Mode(m.Value))
	case RequestSampleRate:
		s.SampleRate = float64(words[0]) / float64(words[1])
		return errWords == nil
	case RequestFrequency:
		s.Frequency = float64(words[0])*1e6 + float64(words[1])
		return errWords == nil
	case RequestFilter:
		i, _ := slices.BinarySearch(filterSteps, float64(m.Index<<16|m.Value))
		s.Filter = filterSteps[min(i, len(filterSteps)-1)]
	case RequestAmp:
		s.Amp, r.wroteAmp = m.Value != 0, true
	case RequestBiasTee:
		s.BiasTee, r.wroteBiasTee = m.Value != 0, true
	case requestTrigger:
	default:
		return false
	}
	return true
}

// query returns the reply to a request, or nil.
func (r *Radio) query(m message) []byte {
	s := &r.state.Settings
	setGain := func(gain *int, most int32) []byte {
		if m.Index > most {
			return []byte{0}
		}
		*gain = int(m.Index)
		return []byte{1}
	}
	switch m.Request {
	case RequestLNA:
		return setGain(&s.LNA, 40)
	case RequestVGA:
		return setGain(&s.VGA, 62)
	case RequestTxGain:
		return setGain(&s.TxGain, 47)
	case requestBoardID:
		return []byte{2}
	case requestRevision:
		return []byte{0}
	case requestVersion:
		name, _ := r.version()
		return []byte(name)
	case requestSerial:
		serial, _ := hex.DecodeString(r.Serial)
		for word := range slices.Chunk(serial, 4) {
			slices.Reverse(word)
		}
		return append(make([]byte, 8), serial...)
	case requestOperaCake:
		return slices.Repeat([]byte{0xFF}, 8)
	case requestPlatforms:
		return []byte{0, 0, 0, 2}
	case RequestCounters:
		return r.readCounters()
	}
	return nil
}

func (r *Radio) readCounters() []byte {
	c := r.counters
	c.Sampled = uint32(2 * r.state.Moved)
	c.Carried = c.Sampled
	if r.state.Mode == Off {
		// A transmitter is dry when it is stopped, and takes a moment to come to
		// rest and forget that.
		if c.ActiveMode == 4 {
			c.Shortfalls++
		}
		r.counters.ActiveMode = 0
	}
	reply, _ := binary.Append(nil, binary.LittleEndian, c)
	return reply
}

func (r *Radio) setMode(mode Mode) {
	s := &r.state.Settings
	if r.stream != nil {
		close(r.stream.ended)
		r.stream = nil
	}
	s.Mode = mode
	if mode == Off {
		if !r.options.Remembers {
			s.Amp, s.BiasTee = false, false
		}
		return
	}
	if r.options.Remembers {
		s.Amp, s.BiasTee = s.Amp || !r.wroteAmp, s.BiasTee || !r.wroteBiasTee
	}
	r.state.Starts = append(r.state.Starts, *s)
	r.state.Moved, r.skip, r.counters = 0, 0, counters{ActiveMode: 2 * uint32(mode)}
	r.stream = &stream{radio: r, ended: make(chan struct{}), heard: make(chan emission, 2)}
	if mode == Receiving {
		r.rig.workers.Go(r.stream.receive)
	} else {
		r.rig.workers.Go(r.stream.transmit)
	}
}
