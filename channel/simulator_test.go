package channel

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
)

// simulate returns a Simulator for signals of power 1.
func simulate(t testing.TB, c Config) *Simulator {
	t.Helper()
	c.SignalDBFS = new(0.0)
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func through(t *testing.T, c Config, x []complex64) []complex64 {
	t.Helper()
	s := simulate(t, c)
	return s.Flush(s.Process(nil, x))
}

// carrier returns a tone of power 1, at 20 MS/s.
func carrier(hz float64, n int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(cmplx.Rect(1, 2*math.Pi*hz*float64(i)/20e6))
	}
	return x
}

// component returns the complex amplitude of a tone in y.
func component(y []complex64, hz float64) (sum complex128) {
	for i, c := range carrier(-hz, len(y)) {
		sum += complex128(y[i] * c)
	}
	return sum / complex(float64(len(y)), 0)
}

func meanPower(y []complex64) (p float64) {
	for _, v := range y {
		p += cmat.Abs2(complex128(v)) / float64(len(y))
	}
	return p
}

func toDB(power float64) float64 { return 10 * math.Log10(power) }

func qpsk(n int) []complex64 {
	r, x := rand.New(rand.NewPCG(1, 2)), make([]complex64, n)
	for i := range x {
		x[i] = complex(float32(2*r.IntN(2)-1)/math.Sqrt2, float32(2*r.IntN(2)-1)/math.Sqrt2)
	}
	return x
}

func TestZeroConfigChangesNothing(t *testing.T) {
	if x := qpsk(1234); !slices.Equal(through(t, Config{}, x), x) {
		t.Error("the samples changed")
	}
}

func TestMeasuredSNROfAFrame(t *testing.T) {
	x, err := phy.Encode(nil, phy.Packet{Rate: phy.Rate6, PSDU: make([]byte, 4000)})
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(Config{SNRdB: new(7.0)})
	if err != nil {
		t.Fatal(err)
	}
	noise := s.Burst(nil, x, 0)
	for i := range noise {
		noise[i] -= x[i]
	}
	near(t, "SNR", toDB(meanPower(x)/meanPower(noise)), 7, 0.05)
	for _, lag := range []int{1, 2, 16, 32, 1024} {
		var sum complex128
		for i, v := range noise[lag:] {
			sum += complex128(v) * cmplx.Conj(complex128(noise[i]))
		}
		near(t, fmt.Sprint("correlation of the noise at lag ", lag), cmplx.Abs(sum)/float64(len(x))/meanPower(noise), 0, 0.01)
	}
}

func TestUncodedBER(t *testing.T) {
	for _, c := range []struct {
		model           string
		snrDB           float64
		bursts, symbols int
	}{{"awgn", 0, 10, 20000}, {"awgn", 10, 100, 20000}, {"tgn-a", 5, 20000, 20}, {"exp-0", 15, 40000, 20}} {
		s, x := simulate(t, Config{Model: load(t, c.model), SNRdB: &c.snrDB}), qpsk(c.symbols)
		var y []complex64
		errors := 0.0
		for burst := range uint64(c.bursts) {
			y = s.Burst(y[:0], x, burst)
			h, _ := s.Impulse(0)
			for i, v := range y {
				v *= complex(real(h[0]), -imag(h[0]))
				for _, agreement := range []float32{real(v) * real(x[i]), imag(v) * imag(x[i])} {
					if agreement < 0 {
						errors++
					}
				}
			}
		}
		perBit := decibel.Power(c.snrDB) / 2
		want := (1 - math.Sqrt(perBit/(1+perBit))) / 2
		if c.model == "awgn" {
			want = math.Erfc(math.Sqrt(perBit)) / 2
		}
		near(t, fmt.Sprint(c), errors/float64(2*c.bursts*c.symbols), want, 0.05*want)
	}
}

// The samples see the response that a separate Fading reports.
func TestSamplesFollowTheResponse(t *testing.T) {
	for name, m := range map[string]*Model{
		"fractional": load(t, "hiperlan-e"), "slow": load(t, "tgn-d"), "spike": load(t, "tgn-f"),
		"vehicular": load(t, "v2v-highway-nlos"), "fastest": load(t, "exp-100").WithDoppler(5000),
		"markov": load(t, "testdata/version1.json"),
	} {
		for _, width := range []phy.Width{20, 5} {
			f, err := NewFading(m, width, 3)
			if err != nil {
				t.Fatal(err)
			}
			for _, k := range []float64{-26, 7, 25} {
				x, rate := carrier(k*20e6/64, 50000), width.SampleRate()
				y, e, count := through(t, Config{Model: m, Width: width, Seed: 3}, x), 0.0, 0.0
				for n := 100; n < len(x)-100; n += 499 {
					if at := float64(n) / rate; f.State(at-256/rate) == f.State(at+256/rate) {
						e += cmat.Abs2(complex128(y[n]) - complex128(x[n])*f.ResponseAt(nil, at, []float64{k * rate / 64})[0])
						count++
					}
				}
				if toDB(e/count) > -46 {
					t.Errorf("%s at %d MHz: an error of %.1f dB on subcarrier %g", name, width, toDB(e/count), k)
				}
			}
		}
	}
}

func everyFault() FrontEnd {
	f := HackRF()
	f.BackoffDB, f.ToneDBc, f.ToneHz, f.CFOHz, f.ClockPPM, f.Bits = new(6.0), new(-3.0), 3.3e6, 1e5, 70, 0
	return f
}

func TestBlocksDoNotMatter(t *testing.T) {
	x := qpsk(9000)
	for _, name := range []string{"awgn", "exp-2000", "v2v-highway-los", "testdata/version1.json"} {
		run := func(block int, seed uint64) (y []complex64) {
			s := simulate(t, Config{Model: load(t, name), SNRdB: new(20.0), FrontEnd: everyFault(), Seed: seed})
			for _, frame := range [][]complex64{x[:5000], x[5000:5003], nil, x[5003:]} {
				for part := range slices.Chunk(frame, block) {
					y = s.Process(y, part)
				}
				s.Redraw()
			}
			return s.Flush(y)
		}
		want := run(len(x), 1)
		for _, block := range []int{1, 37, 256, 1025} {
			if !slices.Equal(run(block, 1), want) {
				t.Errorf("%s: blocks of %d change the output", name, block)
			}
		}
		if slices.Equal(run(len(x), 2)[:100], want[:100]) {
			t.Errorf("%s: the seed changes nothing", name)
		}
	}
}

// Frames that touch each keep their own draw, echoes included.
func TestRedrawAddsTheFrames(t *testing.T) {
	c, x := Config{Model: load(t, "hiperlan-e")}, qpsk(700)
	stream, want := simulate(t, c), make([]complex64, len(x)+36)
	var got []complex64
	for i, cut := range [][2]int{{0, 300}, {300, 310}, {310, 700}} {
		stream.Redraw()
		got = stream.Process(got, x[cut[0]:cut[1]])
		alone := make([]complex64, len(x))
		copy(alone[cut[0]:], x[cut[0]:cut[1]])
		for n, v := range simulate(t, c).Burst(nil, alone, uint64(i)) {
			want[n] += v
		}
	}
	if got = stream.Flush(got); len(got) != len(want) {
		t.Fatalf("%d samples, want %d", len(got), len(want))
	}
	for n := range want {
		near(t, fmt.Sprint("error at sample ", n), cmplx.Abs(complex128(got[n]-want[n])), 0, 1e-5)
	}
}

func TestBurstsDoNotDependOnOrder(t *testing.T) {
	c, x := Config{Model: load(t, "testdata/version1.json"), SNRdB: new(20.0), FrontEnd: everyFault()}, qpsk(1000)
	used := simulate(t, c)
	used.Process(nil, x)
	for _, i := range []uint64{5, 2, 9} {
		if !slices.Equal(used.Burst(nil, x, i), simulate(t, c).Burst(nil, x, i)) ||
			!slices.Equal(used.BurstAt(nil, x, i, float64(i)), simulate(t, c).BurstAt(nil, x, i, float64(i))) {
			t.Errorf("burst %d depends on those before it", i)
		}
	}
}

func TestBadConfig(t *testing.T) {
	for field, c := range map[string]Config{
		"snr_db": {SNRdB: new(math.NaN())}, "width": {Width: 40}, "bits": {FrontEnd: FrontEnd{Bits: 33}},
		"cfo_hz": {FrontEnd: FrontEnd{CFOHz: 11e6}}, "clock_ppm": {FrontEnd: FrontEnd{ClockPPM: math.Inf(1)}},
		"doppler_hz": {Model: load(t, "exp-50").WithDoppler(30e3)},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("error %v, want one that names %s", err, field)
		}
	}
}

func BenchmarkSimulator(b *testing.B) {
	x := qpsk(1 << 14)
	for _, c := range []struct {
		name, model string
		faults      FrontEnd
	}{
		{"awgn", "awgn", FrontEnd{}}, {"tgn-d", "tgn-d", FrontEnd{}}, {"v2v-highway-nlos", "v2v-highway-nlos", FrontEnd{}},
		{"exp-50+hackrf", "exp-50", HackRF()}, {"exp-50+every_fault", "exp-50", everyFault()},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := simulate(b, Config{Model: load(b, c.model), SNRdB: new(20.0), FrontEnd: c.faults})
			var y []complex64
			for b.Loop() {
				y = s.Process(y[:0], x)
			}
			b.ReportMetric(float64(b.N*len(x))/b.Elapsed().Seconds()/1e6, "MS/s")
		})
	}
}
