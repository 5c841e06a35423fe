package coding

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

// floatViterbi decodes a terminated block from unrounded soft values.
func floatViterbi(soft []float64) []byte {
	n := len(soft) / 2
	var score, next, signA, signB [64]float64
	for s := range score {
		a, b := registerOutputs(s)
		score[s], signA[s], signB[s] = -1e9*float64(s), float64(a), float64(b)
	}
	fromHigh := make([]uint64, n)
	for t := range n {
		for s := range next {
			m := signA[s]*soft[2*t] + signB[s]*soft[2*t+1]
			low, high := score[s>>1]+m, score[s>>1+32]-m
			next[s] = max(low, high)
			fromHigh[t] |= math.Float64bits(low-high) >> 63 << s
		}
		score = next
	}
	data := make([]byte, (n+7)/8)
	for t, s := n-1, uint64(0); t >= 0; t-- {
		data[t/8] |= byte(s&1) << (t % 8)
		s = s>>1 | fromHigh[t]>>s&1<<5
	}
	return data
}

// BenchmarkRoundingLoss counts the blocks that Decode loses, and that a
// floating-point decoder loses with the same noise and with 0.03 dB more.
func BenchmarkRoundingLoss(b *testing.B) {
	const n, perNat = 8022, 6
	for _, c := range []struct {
		name   string
		rate   CodeRate
		snrDB  float64 // of a coded bit
		fading bool
	}{{"flat", Half, 3.6, false}, {"fading", ThreeQuarters, 12, true}} {
		b.Run(c.name, func(b *testing.B) {
			rng, sent := rand.New(rand.NewPCG(7, 7)), c.rate.Pattern()
			exact, noisier, soft := make([]float64, 2*n), make([]float64, 2*n), make([]Soft, 2*n)
			var d Decoder
			lost := map[string]float64{}
			for b.Loop() {
				var snr [17]float64
				for i := range snr {
					if snr[i] = math.Pow(10, c.snrDB/10); c.fading {
						snr[i] *= rng.ExpFloat64()
					}
				}
				data := randomBits(rng, n, true)
				for i, bit := range codeword(data, n) {
					if sent[i%len(sent)] {
						signal, noise := 2*snr[i%len(snr)]*float64(bit), 2*math.Sqrt(snr[i%len(snr)])*rng.NormFloat64()
						exact[i], noisier[i] = signal+noise, signal+noise*math.Pow(10, 0.03/20)
						soft[i] = saturate(perNat * exact[i])
					}
				}
				for name, got := range map[string][]byte{
					"lost": d.Decode(nil, soft, true), "float-lost": floatViterbi(exact), "noisier-float-lost": floatViterbi(noisier),
				} {
					if !bytes.Equal(got, data) {
						lost[name]++
					}
				}
			}
			for name, count := range lost {
				b.ReportMetric(count, name)
			}
		})
	}
}
