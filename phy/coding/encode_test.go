package coding

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScrambleFollowsTheShiftRegister(t *testing.T) {
	src := make([]byte, 4200)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src[1:])
	for seed := range uint8(128) {
		want, state := slices.Clone(src), seed
		for i := range 8 * len(want) {
			x7, x4 := state>>6&1, state>>3&1
			state = state<<1 | (x7 ^ x4)
			want[i/8] ^= (x7 ^ x4) << (i % 8)
		}
		got := slices.Clone(src)
		if Scramble(got, got, seed); !bytes.Equal(got, want) {
			t.Fatalf("seed %d: wrong sequence", seed)
		}
		if a, b := SeedOf(got[0]), SeedOf(got[0]^0x80); a != seed || b != seed {
			t.Errorf("SeedOf = %d and %d, want %d", a, b, seed)
		}
	}
}

// encodeBitByBit follows Figures 114 and 115 and equations 15 and 16.
func encodeBitByBit(data []byte, s Scheme, symbols int) []Labels {
	d := func(i int) byte {
		if i < 0 || i/8 >= len(data) {
			return 0
		}
		return data[i/8] >> (i % 8) & 1
	}
	var coded []byte
	for i := range symbols * s.DataBits() {
		if s.Code != ThreeQuarters || i%3 != 2 {
			coded = append(coded, d(i)^d(i-2)^d(i-3)^d(i-5)^d(i-6))
		}
		if s.Code == Half || i%(int(s.Code)+1) != 1 {
			coded = append(coded, d(i)^d(i-1)^d(i-2)^d(i-3)^d(i-6))
		}
	}
	labels := make([]Labels, symbols)
	for k, bit := range coded {
		j := s.Interleave(k % s.CodedBits())
		labels[k/s.CodedBits()][63-j/s.Bits] |= bit << (j % s.Bits)
	}
	return labels
}

func TestEncodeBitByBit(t *testing.T) {
	var bins [48]int
	for d := range bins {
		bins[d] = 63 - d
	}
	e, random := NewEncoder(bins), rand.NewChaCha8([32]byte{1})
	for _, bits := range []int{6, 4, 2, 1} {
		for _, code := range []CodeRate{Half, TwoThirds, ThreeQuarters} {
			s := Scheme{bits, code}
			for symbols := range 11 {
				// Too few bytes, and too many.
				for _, extra := range []int{-3, 20} {
					data := make([]byte, max(symbols*s.DataBits()/8+extra, 0))
					_, _ = random.Read(data)
					got := e.Encode([]Labels{{7}}, data, s, symbols)
					if got[0][0] != 7 || !slices.Equal(got[1:], encodeBitByBit(data, s, symbols)) {
						t.Fatalf("%+v, %d symbols from %d bytes: wrong labels", s, symbols, len(data))
					}
				}
			}
		}
	}
}
