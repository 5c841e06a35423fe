package iqfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The WAV format tags.
const (
	wavPCM        = 1
	wavFloat      = 3
	wavExtensible = 0xfffe
)

// openWAV reads the chunks up to the samples. It never seeks, so a pipe works.
func (r *Reader) openWAV(name string) error {
	if err := r.openFile(name); err != nil {
		return err
	}
	order := binary.LittleEndian
	var head [12]byte
	_, err := io.ReadFull(r.data, head[:])
	if magic := string(head[:4]); err != nil || string(head[8:]) != "WAVE" || magic != "RIFF" && magic != "RF64" && magic != "BW64" {
		return errors.New("it has no WAV header: if it is raw samples, rename it to .cf32, .cs16, .cs8 or .cu8")
	}
	var longSize uint64
	for haveFormat := false; ; {
		if _, err := io.ReadFull(r.data, head[:8]); err != nil {
			return errors.New("the WAV file ends before its data chunk")
		}
		id, size := string(head[:4]), int64(order.Uint32(head[4:]))
		if id == "data" {
			if !haveFormat {
				return errors.New("the WAV file has no fmt chunk before its data")
			}
			if hz := frequencyInName(name); hz > 0 {
				r.captures[0].Frequency = hz
			}
			r.limitWAV(size, longSize)
			return nil
		}
		// The fields of a short chunk read as zero.
		var body [40]byte
		n, err := io.ReadFull(r.data, body[:min(size, int64(len(body)))])
		if err == nil {
			_, err = io.CopyN(io.Discard, r.data, size+size&1-int64(n))
		}
		if err != nil {
			return fmt.Errorf("the WAV file ends inside its %q chunk", id)
		}
		switch id {
		case "fmt ":
			if err := r.adoptWAVFormat(body[:]); err != nil {
				return err
			}
			haveFormat = true
		case "ds64":
			longSize = order.Uint64(body[8:])
		case "auxi":
			r.adoptAuxi(body[:])
		}
	}
}

func (r *Reader) adoptWAVFormat(body []byte) error {
	order := binary.LittleEndian
	tag, channels, bits := order.Uint16(body), order.Uint16(body[2:]), int(order.Uint16(body[14:]))
	if tag == wavExtensible {
		tag = order.Uint16(body[24:])
	}
	r.info.SampleRate = float64(order.Uint32(body[4:]))
	switch size := (bits + 7) / 8; {
	case channels == 1:
		return errors.New("the WAV file has one channel, so it is real-valued: pass a two-channel baseband (IQ) recording, not audio")
	case channels != 2:
		return fmt.Errorf("the WAV file has %d channels: pass one with two, I and Q", channels)
	case r.sample != sampleType{}:
	case tag == wavPCM && size == 1:
		r.sample = cu8
	case tag == wavPCM && size >= 2 && size <= 4:
		r.sample = sampleType{kind: 'i', bytes: size}
	case tag == wavFloat && (bits == 32 || bits == 64):
		r.sample = sampleType{kind: 'f', bytes: size}
	default:
		return fmt.Errorf("the WAV file has format %#x with %d bits: pass one with PCM or floating-point samples", tag, bits)
	}
	return nil
}

// adoptAuxi reads the chunk of SpectraVue, HDSDR and SDRuno: two Windows
// SYSTEMTIMEs and the centre frequency. SDR Console puts XML there instead.
func (r *Reader) adoptAuxi(body []byte) {
	field := func(i int) int { return int(binary.LittleEndian.Uint16(body[2*i:])) }
	if year := field(0); year >= 1990 && year < 2200 {
		r.captures[0].Time = time.Date(year, time.Month(field(1)), field(3), field(4), field(5), field(6), field(7)*1e6, time.UTC)
		r.captures[0].Frequency = float64(binary.LittleEndian.Uint32(body[32:]))
	}
}

var hertzInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_(\d{6,11})(k?)hz[_.]`) })

// frequencyInName finds the centre that SDR programs put in a file's name, such
// as baseband_5180000000Hz_12-00-00.wav. The auxi chunk cannot hold 5 GHz.
func frequencyInName(name string) float64 {
	m := hertzInName().FindStringSubmatch(strings.ToLower(filepath.Base(name)))
	if m == nil {
		return 0
	}
	hz, _ := strconv.ParseFloat(m[1], 64)
	if m[2] == "k" {
		hz *= 1e3
	}
	return hz
}

// limitWAV ends the samples where the data chunk does. A recorder that was
// killed, wrote to a pipe or passed 4 GB leaves a size that means nothing.
func (r *Reader) limitWAV(size int64, longSize uint64) {
	if size == math.MaxUint32 && longSize > 0 && longSize < math.MaxInt64 {
		r.data = io.LimitReader(r.data, int64(longSize))
		return
	}
	info, err := r.file.Stat()
	regular := err == nil && info.Mode().IsRegular()
	const soxUnknown = 0x7ffff000
	if size == 0 || size == math.MaxUint32 || regular && info.Size() > math.MaxUint32 || !regular && size >= soxUnknown {
		return
	}
	if regular && size > info.Size() {
		r.notes = append(r.notes, fmt.Sprintf("the WAV file is cut short: its header promises %d bytes of samples", size))
	}
	r.data = io.LimitReader(r.data, size)
}

// wavHeader returns the header for size bytes of samples. A size that it cannot
// hold is written as the largest, which readers take as "to the end".
func wavHeader(t sampleType, sampleRate float64, size int64) ([]byte, error) {
	tag := uint16(wavPCM)
	if t.kind == 'f' {
		tag = wavFloat
	}
	if t.bigEndian || (t.kind == 'u') != (t.bytes == 1) {
		return nil, fmt.Errorf("WAV cannot hold %v: pass --format cs16, cf32 or cu8", t)
	}
	if sampleRate < 1 || sampleRate*float64(t.size()) > math.MaxUint32 {
		return nil, fmt.Errorf("WAV cannot hold a sample rate of %g Hz", sampleRate)
	}
	order, rate := binary.LittleEndian, uint32(math.Round(sampleRate))
	h := order.AppendUint32([]byte("RIFF"), uint32(min(size+36, math.MaxUint32)))
	h = order.AppendUint32(append(h, "WAVEfmt "...), 16)
	h = order.AppendUint16(order.AppendUint16(h, tag), 2)
	h = order.AppendUint32(order.AppendUint32(h, rate), rate*uint32(t.size()))
	h = order.AppendUint16(order.AppendUint16(h, uint16(t.size())), uint16(8*t.bytes))
	return order.AppendUint32(append(h, "data"...), uint32(min(size, math.MaxUint32))), nil
}
