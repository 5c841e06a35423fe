package kernel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestConvertRoundTrip(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 7, 31, 32, 33, 64, 95, 1023} {
			src := make([]byte, 4*n)
			_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(src)
			src = guarded(t, src)
			x, back := guarded(t, make([]complex64, n)), make([]byte, 4*n+1)
			check := func(name string, size int, want func(i int) float32) {
				for i, got := range Rails(x) {
					if got != want(i) {
						t.Fatalf("%s, %d samples: value %d is %v, want %v", name, n, i, got, want(i))
					}
				}
				if !bytes.Equal(back[:2*size*n], src[:2*size*n]) || back[2*size*n] != 0 {
					t.Fatalf("%s, %d samples: the bytes did not come back", name, n)
				}
			}
			FromInt8(x, src, 0)
			ToInt8(back, x, 0)
			check("signed", 1, func(i int) float32 { return float32(int8(src[i])) / 128 })
			FromInt8(x, src, 128)
			ToInt8(back, x, 128)
			check("unsigned", 1, func(i int) float32 { return (float32(src[i]) - 128) / 128 })
			FromInt16(x, src)
			ToInt16(back, x)
			check("16 bits", 2, func(i int) float32 { return float32(int16(binary.LittleEndian.Uint16(src[2*i:]))) / 32768 })
		}
	})
}

func TestConvertRoundsAndClips(t *testing.T) {
	inf := float32(math.Inf(1))
	values := []float32{0.5 / 128, 1.5 / 128, -2.5 / 128, 0.7 / 32768, 1, -1, 3, -3, 1e30, -1e30, inf, -inf, inf - inf}
	want8 := []int8{0, 2, -2, 0, 127, -128, 127, -128, 127, -128, 127, -128, -128}
	want16 := []int16{128, 384, -640, 1, 32767, -32768, 32767, -32768, 32767, -32768, 32767, -32768, -32768}
	atEveryLevel(t, func(t *testing.T) {
		x := make([]complex64, 45)
		for i := range Rails(x) {
			Rails(x)[i] = values[i%len(values)]
		}
		narrow, wide := make([]byte, 2*len(x)), make([]byte, 4*len(x))
		ToInt8(narrow, x, 0)
		ToInt16(wide, x)
		for i := range narrow {
			k := i % len(values)
			if a, b := int8(narrow[i]), int16(binary.LittleEndian.Uint16(wide[2*i:])); a != want8[k] || b != want16[k] {
				t.Errorf("%v at %d gives %d and %d, want %d and %d", values[k], i, a, b, want8[k], want16[k])
			}
		}
	})
}

func TestSwapIQ(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 31, 32, 33, 97} {
			x := guarded(t, make([]complex64, n))
			for i := range x {
				x[i] = complex(float32(i), -1)
			}
			SwapIQ(x)
			for i, v := range x {
				if v != complex(-1, float32(i)) {
					t.Fatalf("sample %d of %d is %v", i, n, v)
				}
			}
		}
	})
}

func TestAppendHex(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 31, 32, 33, 64, 300} {
			src := guarded(t, make([]byte, n))
			for i := range src {
				src[i] = byte(i * 7)
			}
			if got, want := string(AppendHex([]byte("x"), src)), fmt.Sprintf("x%x", src); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	x, raw := make([]complex64, 4096), make([]byte, 4*4096)
	for name, convert := range map[string]func(){
		"FromInt8":  func() { FromInt8(x, raw, 0) },
		"FromInt16": func() { FromInt16(x, raw) },
		"ToInt8":    func() { ToInt8(raw, x, 0) },
		"ToInt16":   func() { ToInt16(raw, x) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(x))) // MB/s reads as MS/s
			for b.Loop() {
				convert()
			}
		})
	}
}
