package csi

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dot11a/dot11a/internal/textfile"
)

const (
	maxLine      = 1 << 20 // bytes
	maxTitleRows = 1000
)

var errNoHeader = errors.New("no header: a CSI file has a line such as time_s,re_-26,im_-26,... above its rows")

// ReadFile reads the CSI file at path.
func ReadFile(path string) (*Set, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	set, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// Read reads a CSI file, also as a spreadsheet saves it: with another separator,
// decimal commas, a byte-order mark, any line ending or letter case, a title,
// empty rows, or columns added or moved. The file does not record the subcarrier
// spacing, so SpacingHz is DefaultSpacingHz.
func Read(r io.Reader) (*Set, error) {
	lines := textfile.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	var (
		t      *table
		err    error
		set    = &Set{SpacingHz: DefaultSpacingHz}
		number int
	)
	for lines.Scan() {
		number++
		switch line := lines.Text(); {
		case t != nil:
			err = t.addRow(set, line)
		case number > maxTitleRows:
			return nil, errNoHeader
		case !strings.HasPrefix(line, "#") || strings.Count(line, "_") > 4:
			t, err = parseHeader(strings.TrimPrefix(line, "#")) // NumPy's savetxt marks its header so
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is longer than %d bytes: this is not a CSI file", number+1, maxLine)
	case err != nil:
		return nil, err
	case t == nil:
		return nil, errNoHeader
	case len(set.Rows) == 0:
		return nil, errors.New("the file has a header and no rows")
	}
	set.Subcarriers = t.subcarriers
	if err := t.numbers.check(); err != nil {
		return nil, err
	}
	return set, nil
}
