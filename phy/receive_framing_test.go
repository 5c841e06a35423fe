package phy_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Each stream here starts on its frame's first sample and ends on its last.
func TestEveryLengthAtEveryRate(t *testing.T) {
	r := seeded(1)
	for _, rate := range phy.Rates() {
		for n := 1; n <= 101; n++ {
			length := n
			if n == 101 {
				length = phy.MaxLength
			}
			p := randomPacket(r, rate, length)
			want := phy.OK
			if length < 5 {
				want = phy.BadFCS
			}
			frames := phy.Decode(waveform(t, p))
			if len(frames) != 1 {
				t.Fatalf("%d bytes at %d Mb/s: %v", length, rate, statuses(frames))
			}
			if f := frames[0]; f.Status != want || f.Sample != 0 || f.Rate != rate || f.Length != length || f.Repaired || !bytes.Equal(f.PSDU, p.PSDU) {
				t.Fatalf("%d bytes at %d Mb/s: %+v", length, rate, f)
			}
		}
	}
}

func TestEveryScramblerSeed(t *testing.T) {
	p := randomPacket(seeded(2), phy.Rate36, 40)
	for p.ScramblerSeed = 1; p.ScramblerSeed <= 127; p.ScramblerSeed++ {
		if frames := phy.Decode(waveform(t, p)); !received(frames, p) || frames[0].ScramblerSeed != p.ScramblerSeed {
			t.Errorf("seed %d: %+v", p.ScramblerSeed, frames)
		}
	}
}

func TestFramesAtAnySpacingAndLevel(t *testing.T) {
	r := seeded(3)
	for _, noise := range []float64{math.Inf(1), 55} {
		var samples []complex64
		var packets []phy.Packet
		var starts []int64
		for range scaled(1500) {
			p := randomPacket(r, phy.Rates()[r.IntN(8)], 5+r.IntN(60))
			at := len(samples) + []int{0, 0, r.IntN(20), r.IntN(400)}[r.IntN(4)]
			packets, starts = append(packets, p), append(starts, int64(at))
			samples = mix(samples, at, waveform(t, p), -30*r.Float64())
		}
		frames := phy.Decode(air{snrDB: noise}.pass(t, samples))
		for i, p := range packets {
			if i >= len(frames) || frames[i].Sample != starts[i] || !received(frames[i:i+1], p) {
				t.Fatalf("noise %g dB down: frame %d of %d, at sample %d, is lost", noise, i, len(frames), starts[i])
			}
		}
	}
}

func TestLevelDoesNotMatter(t *testing.T) {
	p := randomPacket(seeded(4), phy.Rate54, 100)
	samples := air{snrDB: 25, frontEnd: crystal20}.pass(t, mix(silence(1000), 200, waveform(t, p), 0))
	for _, gain := range []float64{-200, -100, 0, 100, 200} {
		frames := phy.Decode(mix(nil, 0, samples, gain))
		if !received(frames, p) || math.Abs(frames[0].PowerDBFS-gain-phy.DefaultLevel) > 0.3 {
			t.Errorf("gain %g dB: %+v", gain, frames)
		}
	}
}

func TestCutFramesAreTruncated(t *testing.T) {
	r := seeded(5)
	for _, rate := range phy.Rates() {
		p := randomPacket(r, rate, 200)
		whole := waveform(t, p)
		for n := 0; n < len(whole)-ofdm.SymbolLen/2; n += 1 + r.IntN(40) {
			frames := phy.Decode(whole[:n])
			if n < ofdm.PreambleLen+ofdm.SymbolLen && len(frames) == 0 {
				continue
			}
			if len(frames) != 1 || frames[0].Status != phy.Truncated && !received(frames, p) || frames[0].Length != 200 {
				t.Fatalf("%d of %d samples at %d Mb/s: %v", n, len(whole), rate, statuses(frames))
			}
			// A symbol that is partly there may spoil the last bytes.
			got := frames[0].PSDU
			sure := max(len(got)-rate.Scheme().DataBits()/8-2, 0)
			arrived := (n - 400) / ofdm.SymbolLen * rate.Scheme().DataBits() / 8
			if len(got) < arrived-4 || !bytes.HasPrefix(p.PSDU, got[:sure]) {
				t.Fatalf("%d samples at %d Mb/s: PSDU %x, want the first %d bytes of %x", n, rate, got, arrived, p.PSDU)
			}
		}
	}
}

func TestNoFramesWithoutAPreamble(t *testing.T) {
	n := scaled(2_000_000)
	inputs := map[string]air{
		"silence":       {snrDB: math.Inf(1)},
		"noise":         {},
		"DC":            {snrDB: math.Inf(1), frontEnd: channel.FrontEnd{DCdBc: new(0.0)}},
		"DC in noise":   {snrDB: 40, frontEnd: channel.FrontEnd{DCdBc: new(0.0)}},
		"tone":          {snrDB: math.Inf(1), frontEnd: channel.FrontEnd{ToneDBc: new(0.0), ToneHz: 1.25e6}},
		"tone in noise": {frontEnd: channel.FrontEnd{ToneDBc: new(-3.0), ToneHz: 3.3e6}},
		"few counts":    {snrDB: 0, frontEnd: channel.FrontEnd{LevelDBFS: new(-52.0), Bits: 8}},
	}
	for name, a := range inputs {
		if frames := phy.Decode(a.pass(t, silence(n))); len(frames) > 0 {
			t.Errorf("%s: %v", name, statuses(frames))
		}
	}
}

func TestFalseLengthHidesNothing(t *testing.T) {
	r := seeded(6)
	header := waveform(t, randomPacket(r, phy.Rate6, phy.MaxLength))[:400]
	for _, count := range []int{1, 20} {
		samples := slices.Clone(header)
		var packets []phy.Packet
		for range count {
			packets = append(packets, randomPacket(r, phy.Rate24, 100))
			samples = mix(samples, len(samples)+r.IntN(200), waveform(t, packets[len(packets)-1]), -10*r.Float64())
		}
		frames := phy.Decode(air{snrDB: 25}.pass(t, samples))
		for i, p := range packets {
			if !received(frames, p) {
				t.Errorf("frame %d of %d is hidden: %v", i, count, statuses(frames))
			}
		}
		if f := frames[0]; len(frames) != count+1 || f.Status == phy.OK || f.Status == phy.BadFCS && len(f.PSDU) != f.Length {
			t.Errorf("%v, the first with %d of %d bytes", statuses(frames), len(f.PSDU), f.Length)
		}
	}
}

func requireFinite(t *testing.T, frames []phy.Frame) {
	t.Helper()
	for _, f := range frames {
		sum := f.SNRdB + f.CFOHz + f.ClockPPM + f.EVMdB + f.PowerDBFS
		for _, z := range slices.Concat(f.Channel[:], f.Points) {
			sum += float64(real(z)) + float64(imag(z))
		}
		if math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Fatalf("a number is not finite: %+v", f)
		}
	}
}

func TestNextFrameSurvivesDamage(t *testing.T) {
	r := seeded(7)
	fill := func(x float64) func([]complex64, int) []complex64 {
		return func(samples []complex64, at int) []complex64 {
			for i := at; i < min(at+1+r.IntN(200), len(samples)); i++ {
				samples[i] = complex(float32(x), float32(-x))
			}
			return samples
		}
	}
	damages := map[string]func(samples []complex64, at int) []complex64{
		"NaN": fill(math.NaN()), "infinity": fill(math.Inf(1)), "1e38": fill(1e38), "1e15": fill(1e15), "zeros": fill(0),
		"missing": func(samples []complex64, at int) []complex64 {
			return slices.Delete(samples, at, at+r.IntN(len(samples)-at))
		},
	}
	receiver := newReceiver(t, phy.RxConfig{Detail: true})
	for name, damage := range damages {
		for range scaled(300) {
			first := waveform(t, randomPacket(r, phy.Rates()[r.IntN(8)], 100))
			next := randomPacket(r, phy.Rates()[r.IntN(8)], 50)
			at := r.IntN(len(first))
			samples := damage(first, at)
			frames := receiver.Decode(mix(samples, len(samples)+r.IntN(2)*r.IntN(100), waveform(t, next), 0))
			requireFinite(t, frames)
			if !received(frames, next) {
				t.Errorf("%s at sample %d of %d: %v", name, at, len(samples), statuses(frames))
			}
		}
	}
}

// newerBurst returns a legacy header whose DATA symbol number turned, from 0,
// has its data subcarriers on the Q axis, as HT-SIG and VHT-SIG-A2 have.
func newerBurst(t *testing.T, turned ...int) []complex64 {
	samples := waveform(t, randomPacket(seeded(8), phy.Rate6, 60))
	for _, n := range turned {
		symbol := samples[400+n*ofdm.SymbolLen:][:ofdm.SymbolLen]
		original := slices.Clone(symbol[ofdm.Guard:])
		for _, bin := range ofdm.DataBins {
			k := float64(bin-ofdm.Centre) / ofdm.Size
			var point complex64
			for i, x := range original {
				point += x * ofdm.Phasor(-k*float64(i)) / ofdm.Size
			}
			for i := range symbol {
				symbol[i] += point * (1i - 1) * ofdm.Phasor(k*float64(i-ofdm.Guard))
			}
		}
	}
	return samples
}

func TestNewerStandardsAreNotLegacy(t *testing.T) {
	ax := newerBurst(t)
	copy(ax[400:], ax[320:400])
	for name, burst := range map[string][]complex64{
		"802.11n": newerBurst(t, 0, 1), "802.11ac": newerBurst(t, 1), "802.11ax": ax, "greenfield": newerBurst(t, -1, 0),
	} {
		length, weak := 60, 3.0
		if name == "greenfield" {
			length, weak = 0, 8 // it must be sure, since it has no SIGNAL to fail
		}
		for _, snr := range []float64{weak, 30} {
			for _, n := range []int{len(burst), 700} {
				frames := phy.Decode(air{snrDB: snr, frontEnd: crystal20}.pass(t, burst[:n]))
				if len(frames) != 1 || frames[0].Status != phy.NotLegacy || frames[0].Length != length || len(frames[0].PSDU) > 0 {
					t.Errorf("%s at %g dB, %d samples: %v", name, snr, n, statuses(frames))
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte{}, uint16(0))
	f.Add([]byte{0, 0, 0xc0, 0x7f, 0, 0, 0x80, 0xff}, uint16(330))
	f.Add(bytes.Repeat([]byte{0x7e}, 800), uint16(190))
	f.Add(bytes.Repeat([]byte{1, 0, 0, 0}, 400), uint16(400))
	frame := waveform(f, randomPacket(seeded(9), phy.Rate18, 60))
	receiver := newReceiver(f, phy.RxConfig{Detail: true})
	// The bytes replace part of a frame, since no mutation would find a preamble.
	f.Fuzz(func(t *testing.T, data []byte, at uint16) {
		samples := slices.Clone(frame)
		word := func(b []byte) float32 {
			return math.Float32frombits(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
		}
		for i := int(at) % len(samples); i < len(samples) && len(data) >= 8; i, data = i+1, data[8:] {
			samples[i] = complex(word(data), word(data[4:]))
		}
		requireFinite(t, receiver.Decode(samples))
	})
}
