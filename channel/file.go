package channel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/dot11a/dot11a/internal/textfile"
)

const (
	formatVersion = 1
	maxFileBytes  = 16 << 20
)

type modelFile struct {
	Version float64 `json:"version"`
	*Model
}

// nullNumber matches what MATLAB and pandas write for NaN and the infinities, in a
// field where encoding/json would take it as 0. A tap with no power would become
// one of 0 dB.
var nullNumber = regexp.MustCompile(`(?i)"(delay_ns|power_db|gain_db)"\s*:\s*null`)

// Read reads and validates a model file.
func Read(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("a model file is at most %d MB", maxFileBytes>>20)
	}
	// The version comes first: a later one may have fields that this does not.
	var head struct {
		Version float64 `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, textfile.ExplainJSON(data, err)
	}
	switch {
	case head.Version == 0:
		return nil, fmt.Errorf(`version: missing; a model file holds "version": %d`, formatVersion)
	case head.Version != formatVersion:
		return nil, fmt.Errorf("version: %g, and this release reads version %d", head.Version, formatVersion)
	}
	file := modelFile{Model: new(Model)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return nil, textfile.ExplainJSON(data, err)
	}
	if at := nullNumber.FindSubmatchIndex(data); at != nil {
		return nil, fmt.Errorf("line %d: %s: found null, which may stand for NaN or an infinity, where a number belongs; leave out what has no power",
			textfile.LineAt(data, int64(at[0])), data[at[2]:at[3]])
	}
	if err := file.Validate(); err != nil {
		return nil, err
	}
	return file.Model, nil
}

// innermost matches an indented list or object that holds no other. A string
// cannot hold a raw newline, so no match starts inside one.
var (
	innermost = regexp.MustCompile(`[\[{]\n[^\[\]{}]*\n *[\]}]`)
	lineBreak = regexp.MustCompile(`\n *`)
)

// Write writes m as a model file, unless it is not valid.
func (m *Model) Write(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(modelFile{formatVersion, m}, "", "  ")
	if err != nil {
		return err
	}
	data = innermost.ReplaceAllFunc(data, func(b []byte) []byte { return lineBreak.ReplaceAll(b, []byte(" ")) })
	_, err = w.Write(append(data, '\n'))
	return err
}
