// Package textfile reads text as editors and spreadsheets save it.
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8. A byte-order mark selects UTF-8 or UTF-16, and
// is dropped.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// NewScanner returns a scanner of the lines of NewReader(r), which end in LF, CRLF
// or a lone CR.
func NewScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(NewReader(r))
	lines.Split(func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		head, _, _ := bytes.Cut(data, []byte{'\n'})
		if cr := bytes.IndexByte(head, '\r'); cr >= 0 && cr+1 < len(head) {
			return cr + 1, data[:cr], nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}
