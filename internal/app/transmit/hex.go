package transmit

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/dot11a/dot11a/internal/textfile"
	"github.com/dot11a/dot11a/phy"
)

// maxHexBytes is the most that the PSDUs of one file may hold together.
const maxHexBytes = 1 << 30

// readHex reads one PSDU a line. It skips blank lines and whatever follows a #.
func readHex(r io.Reader) ([][]byte, error) {
	var psdus [][]byte
	lines := textfile.NewScanner(r)
	number, total := 0, 0
	for lines.Scan() {
		number++
		text, _, _ := strings.Cut(lines.Text(), "#")
		psdu, err := parseHex(text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if total += len(psdu); total > maxHexBytes {
			return nil, fmt.Errorf("line %d: the PSDUs pass the limit of %d MB", number, maxHexBytes>>20)
		}
		if len(psdu) > 0 {
			psdus = append(psdus, psdu)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is too long: a PSDU has at most %d bytes", number+1, phy.MaxLength)
	case err != nil:
		return nil, err
	case len(psdus) == 0:
		return nil, errors.New("it holds no PSDU: write one a line, in hex")
	}
	return psdus, nil
}

// parseHex reads digits in groups of one size, such as "8842", "88:42" or
// "0x88, 0x42".
func parseHex(line string) ([]byte, error) {
	psdu, err := hex.DecodeString(line)
	if err != nil {
		if psdu, err = parseGroups(line); err != nil {
			return nil, err
		}
	}
	if len(psdu) > phy.MaxLength {
		return nil, fmt.Errorf("the PSDU has %d bytes, and the lengths are 1 to %d", len(psdu), phy.MaxLength)
	}
	return psdu, nil
}

func parseGroups(line string) (psdu []byte, err error) {
	groups := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`:,;-"'`, r) })
	size := 0
	for i, group := range groups {
		digits, prefixed := strings.CutPrefix(strings.ToLower(group), "0x")
		if prefixed && len(digits) == 1 {
			digits = "0" + digits
		}
		if i == 0 {
			size = len(digits)
		}
		switch psdu, err = hex.AppendDecode(psdu, []byte(digits)); {
		case errors.Is(err, hex.ErrLength):
			return nil, fmt.Errorf("%.24q has an odd number of hex digits", group)
		case err != nil || digits == "":
			return nil, fmt.Errorf("%.24q is not hex; start a comment or a title with #", group)
		case len(digits) > size || len(digits) < size && (i < len(groups)-1 || prefixed):
			return nil, fmt.Errorf("the groups %.24q and %.24q differ in length: remove any column of offsets or numbers", groups[0], group)
		}
	}
	return psdu, nil
}
