package hackrf

import (
	"errors"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/dot11a/dot11a/sdr"
)

// The offsets are those of hackrf.h on a 64-bit machine.
func TestStructLayouts(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("not a 64-bit machine")
	}
	var (
		x transfer
		l deviceList
		m m0State
	)
	got := [...]uintptr{
		unsafe.Offsetof(x.buffer), unsafe.Offsetof(x.length), unsafe.Offsetof(x.validLength),
		unsafe.Offsetof(x.rxContext), unsafe.Offsetof(x.txContext), unsafe.Sizeof(x), unsafe.Offsetof(l.count),
		unsafe.Offsetof(m.activeMode), unsafe.Offsetof(m.sampled), unsafe.Offsetof(m.shortfalls), unsafe.Offsetof(m.longest), unsafe.Sizeof(m),
	}
	if want := [...]uintptr{8, 16, 20, 24, 32, 40, 24, 4, 8, 16, 20, 40}; got != want {
		t.Errorf("offsets %v, want %v", got, want)
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		serials []string
		want    string
		index   int
		problem string
	}{
		{nil, "", 0, "plug one in"},
		{[]string{"00ab"}, "", 0, ""},
		{[]string{"00ab", "11cd"}, "CD", 1, ""},
		{[]string{"00ab", "11cd"}, "", 0, "2 HackRFs match"},
		{[]string{"00ab", "11ab"}, "ab", 0, "among 00ab, 11ab"},
		{[]string{"00ab"}, "00", 0, "name one of 00ab"},
		{[]string{"00ab", ""}, "cd", 1, ""},
		{[]string{"", "00ab"}, "ab", 1, ""},
	} {
		i, err := choose(c.serials, c.want)
		if i != c.index || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("choose(%q, %q) = %d, %v", c.serials, c.want, i, err)
		}
	}
}

func TestValidate(t *testing.T) {
	at := func(hz, rate float64) Config { return Config{Tuning: sdr.Tuning{Frequency: hz, SampleRate: rate}} }
	good := at(5180e6, 0)
	for want, err := range map[string]error{
		"no frequency":          TxConfig{}.Validate(),
		"frequency 5180 Hz":     at(5180, 0).Validate(),
		"frequency 7e+09":       at(7e9, 0).Validate(),
		"frequency NaN":         at(math.NaN(), 0).Validate(),
		"sample rate 4e+07":     at(5180e6, 40e6).Validate(),
		"under the channel's":   at(5180e6, 10e6).Validate(),
		"width 40":              Config{Tuning: sdr.Tuning{Frequency: 5180e6, Width: 40}}.Validate(),
		"crystal error 500 ppm": Config{Tuning: good.Tuning, PPM: 500}.Validate(),
		"TX gain 48":            TxConfig{good, 48}.Validate(),
		"TX gain -1":            TxConfig{good, -1}.Validate(),
		"LNA gain 48":           RxConfig{Config: good, Gains: &Gains{48, 0}}.Validate(),
		"VGA gain 15":           RxConfig{Config: good, Gains: &Gains{8, 15}}.Validate(),
		"VGA gain 64":           RxConfig{Config: good, Gains: &Gains{8, 64}}.Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if err := errors.Join(TxConfig{good, 47}.Validate(), RxConfig{Config: good, Gains: &Gains{40, 62}}.Validate()); err != nil {
		t.Error(err)
	}
}
