package cli

import (
	"reflect"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

func checkDecoding[T comparable](t *testing.T, decode kong.MapperFunc, good map[string]T, bad ...string) {
	t.Helper()
	read := func(text string) (value T, err error) {
		scan := kong.ScanFromTokens(kong.Token{Type: kong.FlagValueToken, Value: text})
		err = decode(&kong.DecodeContext{Scan: scan}, reflect.ValueOf(&value).Elem())
		return value, err
	}
	for text, want := range good {
		if got, err := read(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range bad {
		if got, err := read(text); err == nil {
			t.Errorf("%q gives %v; want an error", text, got)
		}
	}
}

func TestValues(t *testing.T) {
	checkDecoding(t, decodeWhole,
		map[string]int64{"010": 10, "08": 8, "1e6": 1e6, "2.5E3": 2500, "-3": -3, "0x5d": 93, "0b1011101": 93, "9007199254740993": 1<<53 + 1},
		"", "1.5", "1e30", "nan", "inf", "ten", "9223372036854775808")
	checkDecoding(t, decodeWhole, map[string]uint64{"0": 0, "18446744073709551615": 1<<64 - 1}, "-1")
	checkDecoding(t, decodeTime,
		map[string]time.Duration{"2": 2 * time.Second, "0.1024": 102400 * time.Microsecond, "1e-3": time.Millisecond, "1m30s": 90 * time.Second},
		"", "nan", "1e30", "soon")
}
