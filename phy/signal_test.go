package phy

import "testing"

func TestSignalRoundTrip(t *testing.T) {
	for _, r := range Rates() {
		for length := 1; length <= MaxLength; length++ {
			if gotRate, gotLength, ok := parseSignal(signalField(r, length)); !ok || gotRate != r || gotLength != length {
				t.Fatalf("rate %d, length %d came back as %d, %d, %v", r, length, gotRate, gotLength, ok)
			}
		}
	}
}

// With the round trip, the count shows that nothing else is accepted.
func TestParseSignalRefusesTheRest(t *testing.T) {
	accepted := 0
	for word := range 1 << 18 {
		if _, _, ok := parseSignal([3]byte{byte(word), byte(word >> 8), byte(word >> 16)}); ok {
			accepted++
		}
	}
	if accepted != 8*MaxLength {
		t.Errorf("accepted %d fields, want %d", accepted, 8*MaxLength)
	}
}

func FuzzParseSignal(f *testing.F) {
	f.Add(byte(0x8d), byte(0x0c), byte(0x00))
	f.Add(byte(0xff), byte(0xff), byte(0xff))
	f.Fuzz(func(t *testing.T, a, b, c byte) {
		if r, length, ok := parseSignal([3]byte{a, b, c}); ok && signalField(r, length) != [3]byte{a, b, c & 3} {
			t.Errorf("%02x%02x%02x parsed as rate %d, length %d", a, b, c, r, length)
		}
	})
}
