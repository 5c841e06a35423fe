package iqfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/dot11a/dot11a/internal/textfile"
	"github.com/dot11a/dot11a/sdr"
)

// Limits on the metadata that is read.
const (
	metaLimit    = 256 << 20 // bytes, in search of the global object and the captures
	captureLimit = 1 << 21
	highestHz    = 1e13 // of a capture's centre
)

// metadata is the part of a SigMF 1.2 metadata file that says how to read the
// samples.
type metadata struct {
	global   metaGlobal
	captures []metaCapture
}

type metaGlobal struct {
	Datatype      string          `json:"core:datatype"`
	Version       string          `json:"core:version"`
	SampleRate    float64         `json:"core:sample_rate,omitempty"`
	Channels      count           `json:"core:num_channels,omitempty"`
	Offset        count           `json:"core:offset,omitempty"`
	Hardware      string          `json:"core:hw,omitempty"`
	Recorder      string          `json:"core:recorder,omitempty"`
	Dataset       string          `json:"core:dataset,omitempty"`
	TrailingBytes count           `json:"core:trailing_bytes,omitempty"`
	Extensions    json.RawMessage `json:"core:extensions,omitempty"`
}

type metaCapture struct {
	Start       count    `json:"core:sample_start"`
	GlobalIndex *count   `json:"core:global_index,omitempty"`
	Frequency   float64  `json:"core:frequency,omitempty"`
	Datetime    string   `json:"core:datetime,omitempty"`
	HeaderBytes count    `json:"core:header_bytes,omitempty"`
	GainDB      *float64 `json:"dot11a:gain_db,omitempty"`
}

// count is a whole number, which some programs write as 1.0 or 1e6.
type count int64

func (c *count) UnmarshalJSON(text []byte) error {
	var x float64
	if err := json.Unmarshal(text, &x); err != nil || x < 0 || x >= 1<<62 || x != math.Trunc(x) {
		return fmt.Errorf("%.30s stands where a count of samples, bytes or channels belongs", text)
	}
	*c = count(x)
	return nil
}

// parseMetadata stops before the annotations, if they come last.
func parseMetadata(r io.Reader) (metadata, error) {
	var m metadata
	limited := &io.LimitedReader{R: textfile.NewReader(r), N: metaLimit}
	d := json.NewDecoder(limited)
	token, err := d.Token()
	if err == nil && token != json.Delim('{') {
		err = errors.New("it is not a JSON object")
	}
	for err == nil && d.More() && (m.global.Datatype == "" || m.captures == nil) {
		if token, err = d.Token(); err != nil {
			break
		}
		switch token {
		case "global":
			err = d.Decode(&m.global)
		case "captures":
			m.captures, err = decodeCaptures(d)
		default:
			err = d.Decode(new(ignored))
		}
	}
	var wrongType *json.UnmarshalTypeError
	switch {
	case limited.N == 0:
		return m, fmt.Errorf("the SigMF metadata is over %d MB: remove its annotations", metaLimit>>20)
	case errors.As(err, &wrongType):
		return m, fmt.Errorf("bad SigMF metadata: %s cannot be a JSON %s", cmp.Or(wrongType.Field, fmt.Sprint(token)), wrongType.Value)
	case errors.Is(err, io.EOF):
		return m, errors.New("bad SigMF metadata: it ends early")
	case err != nil:
		return m, fmt.Errorf("bad SigMF metadata: %w", err)
	case m.global.SampleRate < 0:
		return m, fmt.Errorf("bad SigMF metadata: core:sample_rate is %g", m.global.SampleRate)
	case m.global.Channels > 1:
		return m, fmt.Errorf("the recording interleaves %d channels (core:num_channels): pass a recording of one", m.global.Channels)
	}
	return m, nil
}

// decodeCaptures reads the array an item at a time, so that it can stop at the limit.
func decodeCaptures(d *json.Decoder) ([]metaCapture, error) {
	captures := []metaCapture{}
	switch token, err := d.Token(); {
	case err != nil || token == nil:
		return captures, err
	case token != json.Delim('['):
		return nil, errors.New("captures is not a JSON array")
	}
	for d.More() {
		var c metaCapture
		switch err := d.Decode(&c); {
		case err != nil:
			return nil, err
		case c.Frequency > highestHz:
			return nil, fmt.Errorf("core:frequency is %g Hz", c.Frequency)
		case len(captures) == captureLimit:
			return nil, fmt.Errorf("it has more than %d captures", captureLimit)
		}
		captures = append(captures, c)
	}
	_, err := d.Token()
	return captures, err
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// segments returns the captures, counted from the data file's first sample.
func (m metadata) segments() []capture {
	slices.SortStableFunc(m.captures, func(a, b metaCapture) int { return cmp.Compare(a.Start, b.Start) })
	list := make([]capture, 1, 1+len(m.captures))
	var origin, lost int64
	for i, c := range m.captures {
		if i == 0 && c.Start >= m.global.Offset {
			origin = int64(m.global.Offset)
		}
		if first := m.captures[0]; c.GlobalIndex != nil {
			lost = max(lost, int64(*c.GlobalIndex-c.Start-(*cmp.Or(first.GlobalIndex, &first.Start)-first.Start)))
		}
		s := sdr.Segment{Sample: int64(c.Start) - origin, Lost: lost, Frequency: max(c.Frequency, 0)}
		s.Time, _ = time.Parse(time.RFC3339, c.Datetime)
		if c.GainDB != nil && math.Abs(*c.GainDB) < 200 {
			s.GainDB, s.HasGain = *c.GainDB, true
		}
		list = append(list, capture{s, int64(c.HeaderBytes)})
	}
	return list
}

// metadataEnd follows the last annotation.
const metadataEnd = "\n  ]\n}\n"

// metadataStart returns all that comes before the first annotation.
func metadataStart(c Config, t sampleType, segments []sdr.Segment) ([]byte, error) {
	global := metaGlobal{Datatype: t.String(), Version: "1.2.5", SampleRate: c.SampleRate, Hardware: c.Hardware, Recorder: "dot11a"}
	captures := make([]metaCapture, len(segments))
	for i, s := range segments {
		captures[i] = metaCapture{Start: count(s.Sample), Frequency: s.Frequency}
		if s.Lost > 0 {
			captures[i].GlobalIndex = new(count(s.Sample + s.Lost))
		}
		if !s.Time.IsZero() {
			captures[i].Datetime = s.Time.UTC().Format(time.RFC3339Nano)
		}
		if s.HasGain {
			captures[i].GainDB = new(s.GainDB)
			global.Extensions = json.RawMessage(`[{"name":"dot11a","version":"1.0.0","optional":true}]`)
		}
	}
	text, err := json.MarshalIndent(global, "  ", "  ")
	if err != nil {
		return nil, err
	}
	text = append([]byte("{\n  \"global\": "), text...)
	text = append(text, ",\n  \"captures\": ["...)
	for i, c := range captures {
		if text, err = appendItem(text, c, i == 0); err != nil {
			return nil, err
		}
	}
	return append(text, "\n  ],\n  \"annotations\": ["...), nil
}

// appendItem appends an item of an array, on a line of its own.
func appendItem[T metaCapture | Annotation](text []byte, item T, first bool) ([]byte, error) {
	line, err := json.Marshal(item)
	if !first {
		text = append(text, ',')
	}
	return append(append(text, "\n    "...), line...), err
}
