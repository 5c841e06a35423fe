package coding_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

var everyScheme = []coding.Scheme{
	{Bits: 1, Code: coding.Half}, {Bits: 1, Code: coding.ThreeQuarters},
	{Bits: 2, Code: coding.Half}, {Bits: 2, Code: coding.ThreeQuarters},
	{Bits: 4, Code: coding.Half}, {Bits: 4, Code: coding.ThreeQuarters},
	{Bits: 6, Code: coding.TwoThirds}, {Bits: 6, Code: coding.ThreeQuarters},
}

// certain returns the soft bits of labels that arrived without noise.
func certain(labels []coding.Labels) []coding.SoftSymbol {
	symbols := make([]coding.SoftSymbol, len(labels))
	for i := range labels {
		for bin, label := range labels[i] {
			for bit := range symbols[i] {
				symbols[i][bit][bin] = coding.Soft(label>>bit&1)*100 - 50
			}
		}
	}
	return symbols
}

func TestDeinterleaverUndoesTheEncoder(t *testing.T) {
	const symbols = 10
	encoder := coding.NewEncoder(ofdm.DataBins)
	for _, s := range everyScheme {
		data := make([]byte, symbols*s.DataBits()/8)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		soft := coding.NewDeinterleaver(s, ofdm.DataBins).Apply([]coding.Soft{9}, certain(encoder.Encode(nil, data, s, symbols)))
		if len(soft) != 1+16*len(data) || soft[0] != 9 {
			t.Fatalf("%v: %d values, the first %d", s, len(soft), soft[0])
		}
		coded, sent, k := encoder.Convolve(data, s, symbols), s.Code.Pattern(), 0
		for i, got := range soft[1:] {
			var want coding.Soft
			if sent[i%len(sent)] {
				want = coding.Soft(coded[k/8]>>(k%8)&1)*100 - 50
				k++
			}
			if got != want {
				t.Fatalf("%v: value %d is %d, want %d", s, i, got, want)
			}
		}
		if got := new(coding.Decoder).Decode(nil, soft[1:], false); !bytes.Equal(got, data) {
			t.Errorf("%v: decoded %x, want %x", s, got, data)
		}
	}
}

func BenchmarkDeinterleave(b *testing.B) {
	for _, s := range everyScheme {
		b.Run(fmt.Sprint(s.DataBits()/4, "Mbps"), func(b *testing.B) {
			d, symbols := coding.NewDeinterleaver(s, ofdm.DataBins), make([]coding.SoftSymbol, 38)
			soft := d.Apply(nil, symbols)
			for b.Loop() {
				d.Apply(soft[:0], symbols)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(symbols)), "ns/symbol")
		})
	}
}

func ExampleDecoder() {
	scheme := coding.Scheme{Bits: 2, Code: coding.Half}
	labels := coding.NewEncoder(ofdm.DataBins).Encode(nil, []byte("hello"), scheme, 1)
	symbols := certain(labels)
	for _, bin := range ofdm.DataBins[:4] {
		symbols[0][0][bin] *= -1 // four bit errors
	}

	soft := coding.NewDeinterleaver(scheme, ofdm.DataBins).Apply(nil, symbols)
	var decoder coding.Decoder
	fmt.Printf("%q\n", decoder.Decode(nil, soft, true))
	// Output: "hello\x00"
}
