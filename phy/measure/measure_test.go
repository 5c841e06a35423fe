package measure_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/measure"
)

func Example() {
	samples, _ := phy.Encode(nil, phy.Packet{Rate: phy.Rate54, PSDU: phy.AppendFCS(make([]byte, 996))})
	receiver, _ := phy.NewReceiver(phy.RxConfig{Detail: true})
	analyzer, spectrum := measure.Analyzer{CarrierHz: 5180e6}, measure.NewSpectrum(20e6, 0)
	spectrum.Add(samples)
	for _, f := range receiver.Decode(samples) {
		analyzer.Add(&f)
	}
	for _, c := range analyzer.Checks(spectrum) {
		fmt.Println(c.Name, c.Verdict)
	}
	// Output:
	// evm pass
	// mask not_measurable
	// flatness pass
	// leakage pass
	// frequency pass
	// clock pass
}

func ExampleMask() {
	fmt.Printf("%.0f %.0f %.0f %.0f %.0f\n", measure.Mask(9e6, 20), measure.Mask(-10e6, 20), measure.Mask(20e6, 20), measure.Mask(50e6, 20), measure.Mask(5.5e6, 10))
	// Output: 0 -10 -28 -40 -20
}

// transmit returns 20 frames of about the given number of symbols.
func transmit(r phy.Rate, symbols int) []complex64 {
	tx, _ := phy.NewTransmitter(phy.TxConfig{Gap: 200})
	random, x := rand.NewChaCha8([32]byte{}), make([]complex64, 200)
	for range 20 {
		body := make([]byte, symbols*r.Scheme().DataBits()/8-7)
		_, _ = random.Read(body)
		x, _ = tx.Append(x, phy.Packet{Rate: r, PSDU: phy.AppendFCS(body)})
	}
	return x
}

func convert(x []complex64, from, to float64) []complex64 {
	r, _ := resample.New(resample.Config{InRate: from, OutRate: to})
	return r.Flush(r.Process(nil, x))
}

func impair(x []complex64, c channel.Config) []complex64 {
	s, _ := channel.New(c)
	return s.Flush(s.Process(nil, x))
}

func checks(t testing.TB, x []complex64, sampleRate float64) map[string]measure.Check {
	receiver, _ := phy.NewReceiver(phy.RxConfig{Detail: true, NoRepair: true})
	analyzer, spectrum := measure.Analyzer{CarrierHz: 5180e6}, measure.NewSpectrum(sampleRate, 0)
	spectrum.Add(x)
	for _, f := range receiver.Decode(convert(x, sampleRate, 20e6)) {
		analyzer.Add(&f)
	}
	if analyzer.Frames() != 20 {
		t.Fatalf("measured %d frames", analyzer.Frames())
	}
	byName := map[string]measure.Check{}
	for _, c := range analyzer.Checks(spectrum) {
		byName[c.Name] = c
	}
	return byName
}

func eightBits(x []complex64) []complex64 {
	raw, y := make([]byte, 2*len(x)), make([]complex64, len(x))
	kernel.ToInt8(raw, x, 0)
	kernel.FromInt8(y, raw, 0)
	return y
}

func TestOurTransmitterPasses(t *testing.T) {
	rates := phy.Rates()
	if testing.Short() {
		rates = rates[7:]
	}
	for _, r := range rates {
		x := transmit(r, 16)
		wide := convert(x, 20e6, 80e6)
		for _, c := range []struct {
			x         []complex64
			rate, evm float64
		}{{x, 20e6, -40}, {eightBits(x), 20e6, -35}, {wide, 80e6, -40}, {eightBits(wide), 80e6, -35}} {
			for name, got := range checks(t, c.x, c.rate) {
				want := measure.Pass
				if name == "mask" && c.rate < 60e6 {
					want = measure.NotMeasurable
				}
				if got.Verdict != want || name == "evm" && *got.Value > c.evm {
					t.Errorf("%d Mb/s at %g S/s: %+v, %v", r, c.rate, got, *got.Value)
				}
			}
		}
	}
}

// addTone adds a carrier, at a level against the frames and a share of the sample rate.
func addTone(x []complex64, dBc, turns float64) []complex64 {
	x = slices.Clone(x)
	for i := range x {
		x[i] += complex64(cmplx.Rect(math.Pow(10, (phy.DefaultLevel+dBc)/20), 2*math.Pi*turns*float64(i)))
	}
	return x
}

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	x := transmit(phy.Rate54, 30)
	fault := func(f channel.FrontEnd) []complex64 { return impair(x, channel.Config{FrontEnd: f}) }

	// An echo one sample late has the response |1 + a·exp(-jω)|².
	const a = 0.45
	echoed := slices.Clone(x)
	for i := 1; i < len(x); i++ {
		echoed[i] += a * x[i-1]
	}
	gain := func(k float64) float64 { return 1 + a*a + 2*a*math.Cos(2*math.Pi*k/64) }
	var inner float64
	for k := range 16 {
		inner += gain(float64(k+1)) / 16
	}
	// Noise reaches the EVM three ways: in the symbol, in a channel estimate from two
	// symbols, and in a phase from four pilots. SNR per subcarrier is 0.9 dB higher.
	noisy := -(24 + 0.9) + 10*math.Log10(1.5*(1+1.0/8))

	for _, c := range []struct {
		fails       string
		x           []complex64
		rate        float64
		want, error float64
	}{
		{"evm", impair(x, channel.Config{SNRdB: new(24.0)}), 20e6, noisy, 0.4},
		{"flatness", echoed, 20e6, 10 * math.Log10(gain(26)/inner), 0.1},
		{"leakage", impair(addTone(x, -10, 0), channel.Config{FrontEnd: channel.FrontEnd{CFOHz: 60e3}}), 20e6, -10.41, 0.1},
		{"frequency", fault(channel.FrontEnd{CFOHz: -30 * 5180}), 20e6, -30, 0.05},
		{"clock", fault(channel.FrontEnd{ClockPPM: 35}), 20e6, 35, 0.3},
		{"clock", fault(channel.FrontEnd{ClockPPM: -100}), 20e6, -100, 0.5},
		// The frames' power lies in 16.25 MHz, and their peak is about 2 dB over their mean.
		{"mask", addTone(convert(x, 20e6, 80e6), -35, 25.0/80), 80e6, -35 + 10*math.Log10(162.5) - 2, 1.5},
		{"mask", addTone(convert(x, 20e6, 40e6), -35, -15.0/40), 40e6, -35 + 10*math.Log10(162.5) - 2, 1.5},
	} {
		for name, got := range checks(t, c.x, c.rate) {
			if (got.Verdict == measure.Fail) != (name == c.fails) || name == c.fails && math.Abs(*got.Value-c.want) > c.error {
				t.Errorf("%s should be %.2f, and alone fail: %+v, %v", c.fails, c.want, got, *got.Value)
			}
		}
	}
}

func TestTheReceiversDCIsNotTheTransmittersFault(t *testing.T) {
	got := checks(t, impair(transmit(phy.Rate54, 30), channel.Config{FrontEnd: channel.FrontEnd{CrystalPPM: 15, DCdBc: new(-5.0)}}), 20e6)
	if *got["evm"].Value > -40 || *got["leakage"].Value > -40 || !strings.HasSuffix(got["leakage"].Note, "-5.0 dB") {
		t.Errorf("EVM is %.1f dB and leakage %.1f dB", *got["evm"].Value, *got["leakage"].Value)
	}
}

func TestSymbolsThatWereNotSentAreLeftOut(t *testing.T) {
	x := transmit(phy.Rate6, 30)
	for end := len(x) - 200; end > 200; end -= (len(x) - 200) / 20 {
		clear(x[end-350 : end+1])
	}
	got := checks(t, impair(x, channel.Config{SNRdB: new(40.0), FrontEnd: channel.FrontEnd{CFOHz: 518}}), 20e6)
	if *got["evm"].Value > -38 || math.Abs(*got["frequency"].Value-0.1) > 0.005 {
		t.Errorf("EVM is %.1f dB, and the frequency error %.3f ppm", *got["evm"].Value, *got["frequency"].Value)
	}
}

func TestWhatCannotBeSeenIsNotJudged(t *testing.T) {
	x := convert(impair(transmit(phy.Rate12, 2), channel.Config{SNRdB: new(15.0)}), 20e6, 40e6)
	got := checks(t, x, 40e6)
	if got["mask"].Verdict != measure.NotMeasurable || got["clock"].Verdict != measure.NotMeasurable {
		t.Errorf("got %+v and %+v", got["mask"], got["clock"])
	}
}

func TestSpectrumOfBurstsOfNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := measure.NewSpectrum(20e6, 0)
	for _, sigma := range []float64{0.1, 0.001, math.NaN()} {
		x := make([]complex64, 300_000)
		for i := range x {
			x[i] = complex64(complex(random.NormFloat64()*sigma, random.NormFloat64()*sigma))
		}
		s.Add(x[:777])
		s.Add(x[777:])
	}
	// A power of 0.02 spread over 200 resolution bandwidths, all or half of the time.
	for level, want := range map[float64]float64{-30: -40, math.Inf(-1): -43} {
		var mean float64
		d := s.Density(level)
		for _, dB := range d.DB {
			mean += dB / float64(len(d.DB))
		}
		if math.Abs(mean-want) > 0.1 {
			t.Errorf("above %g dBFS the density is %.2f dB, want %g", level, mean, want)
		}
	}
}

func BenchmarkAnalyzer(b *testing.B) {
	x := transmit(phy.Rate54, 38)
	receiver, _ := phy.NewReceiver(phy.RxConfig{Detail: true})
	frames := receiver.Decode(x)
	var analyzer measure.Analyzer
	b.SetBytes(int64(len(x))) // MB/s reads as MS/s
	for b.Loop() {
		for i := range frames {
			analyzer.Add(&frames[i])
		}
	}
}
