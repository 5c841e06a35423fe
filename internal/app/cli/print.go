package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Stdout is standard output. If a write to it fails, the program exits with
// that error even where the command did not check.
var Stdout io.Writer = &stdout

var stdout checkedStdout

type checkedStdout struct{ first atomic.Pointer[error] }

func (c *checkedStdout) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if err != nil {
		c.first.CompareAndSwap(nil, new(err))
	}
	return n, err
}

func (c *checkedStdout) failure() error {
	if err := c.first.Load(); err != nil {
		return *err
	}
	return nil
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// PrintJSON writes v to standard output as one line of JSON.
func PrintJSON[T any](v T) error { return json.NewEncoder(Stdout).Encode(v) }

// Text returns s with whatever a terminal might act on written as an escape:
// control and formatting characters, and bytes that are not UTF-8.
func Text(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
		s = s[size:]
	}
	return b.String()
}

// Count returns n with a noun, such as "1 frame" or "2 frames".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Seconds returns a length of time in the unit that suits it.
func Seconds(s float64) string {
	switch {
	case s >= 100:
		return fmt.Sprintf("%.0f s", s)
	case s >= 0.9995 || s == 0:
		return fmt.Sprintf("%.3g s", s)
	case s >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", s*1e3)
	}
	return fmt.Sprintf("%.3g µs", s*1e6)
}
