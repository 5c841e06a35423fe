package channel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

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
		return nil, explainJSON(data, err)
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
		return nil, explainJSON(data, err)
	}
	if err := file.Validate(); err != nil {
		return nil, err
	}
	return file.Model, nil
}

func explainJSON(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", line(e.Offset), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
		wanted := strings.NewReplacer("float64", "number", "slice", "list", "struct", "JSON object").Replace(e.Type.Kind().String())
		return fmt.Errorf("line %d: %s: found a JSON %s where a %s belongs", line(e.Offset), strings.TrimPrefix(e.Field, "Model."), e.Value, wanted)
	}
	return err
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
