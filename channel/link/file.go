package link

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dot11a/dot11a/internal/textfile"
)

const maxFileBytes = 256 << 20

// WriteJSON writes the result as one line of JSON.
func (r *Result) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// ReadFile reads the result at path.
func ReadFile(path string) (*Result, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Read reads a result as JSON or as CSV. A CSV file may have been through a
// spreadsheet, and needs only the Columns up to ber_high.
func Read(in io.Reader) (*Result, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(in), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("a result is at most %d MB", maxFileBytes>>20)
	}
	r := new(Result)
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) || bytes.Contains(data, []byte(`"rate_mbps":`)) {
		err = r.decodeJSON(data)
	} else {
		err = r.decodeCSV(string(data))
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return nil, err
	}
	r.cross()
	return r, nil
}

func (r *Result) decodeJSON(data []byte) error {
	err := json.Unmarshal(data, r)
	switch {
	case r.Version != 0 && r.Version != formatVersion:
		return fmt.Errorf("version: %d, and this release reads version %d", r.Version, formatVersion)
	case err != nil:
		return fmt.Errorf("not the result of a sweep: %w", textfile.ExplainJSON(data, err))
	case r.Settings.Frames == 0 && len(r.Points) == 0:
		return errors.New("not the result of a sweep: it has no settings and no points")
	}
	return nil
}
