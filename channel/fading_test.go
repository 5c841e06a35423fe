package channel

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/phy/ofdm"
)

func newFading(t *testing.T, m *Model) *Fading {
	t.Helper()
	f, err := NewFading(m, 20, 1)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestDrawsHaveTheProfile(t *testing.T) {
	const draws = 2000
	for _, name := range []string{"exp-50", "hiperlan-d", "tgn-f", "v2v-urban-nlos"} {
		m := load(t, name)
		f, powers, gain := newFading(t, m), make([]float64, len(m.Taps)), 0.0
		for i := range uint64(draws) {
			f.Draw(i)
			for tap, g := range f.Gains(nil, 0) {
				powers[tap] += cmat.Abs2(g) / draws
			}
			gain += cmat.Abs2(f.Response(0)[i%52]) / draws
		}
		delays, _ := m.Profile()
		near(t, name+" delay spread", stat.PopStdDev(delays, powers), delaySpreads[name], 0.03*delaySpreads[name])
		near(t, name+" gain", gain, 1, 0.07)
	}
}

// Kolmogorov and Smirnov's distance from Rice's distribution, which is
// Rayleigh's at K = 0, over fresh draws and along one process.
func TestTapDistribution(t *testing.T) {
	const n = 4000
	for _, k := range []float64{1e-9, 10} {
		density := func(p float64) float64 {
			i0 := quad.Fixed(func(a float64) float64 { return math.Exp(2 * math.Sqrt(k*(k+1)*p) * math.Cos(a)) }, 0, math.Pi, 24, nil, 0) / math.Pi
			return (k + 1) * math.Exp(-k-(k+1)*p) * i0
		}
		for _, fresh := range []bool{true, false} {
			f, powers := newFading(t, &Model{Taps: []Tap{{KdB: new(10 * math.Log10(k)), DopplerHz: 100}}}), make([]float64, n)
			for i := range powers {
				if fresh {
					f.Draw(uint64(i))
				}
				powers[i] = cmat.Abs2(f.Gains(nil, 0.37*float64(i))[0])
			}
			slices.Sort(powers)
			for i := 40; i < n; i += 390 {
				near(t, fmt.Sprintf("K = %g, fresh %v: share under %.3f", k, fresh, powers[i]),
					float64(i)/n, quad.Fixed(density, 0, powers[i], 24, nil, 0), 1.63/math.Sqrt(n))
			}
		}
	}
}

func TestDopplerAutocorrelation(t *testing.T) {
	const fd, n = 100, 3000
	integral := func(f func(float64) float64, from, to float64) float64 { return quad.Fixed(f, from, to, 400, nil, 0) }
	bell := func(f float64) float64 { return 1 / (1 + 9*f*f) }
	// Each is of x = 2π·fd·lag.
	for spectrum, want := range map[Spectrum]func(x float64) complex128{
		Jakes: func(x float64) complex128 { return complex(math.J0(x), 0) },
		Flat:  func(x float64) complex128 { return complex(math.Sin(x)/x, 0) },
		Bell: func(x float64) complex128 {
			return complex(integral(func(f float64) float64 { return bell(f) * math.Cos(x*f) }, 0, 5)/integral(bell, 0, 5), 0)
		},
		HalfBathtub: func(x float64) complex128 { // with a negative fd: J0 and Struve's H0
			return complex(math.J0(x), -2/math.Pi*integral(func(a float64) float64 { return math.Sin(x * math.Cos(a)) }, 0, math.Pi/2))
		},
	} {
		tap := Tap{Spectrum: spectrum, DopplerHz: fd}
		if spectrum == HalfBathtub {
			tap.DopplerHz = -fd
		}
		for _, fresh := range []bool{false, true} {
			f, xs := newFading(t, &Model{Taps: []Tap{tap}}), []float64{0.5, 1.5, 2.405, 4, 7}
			got := make([]complex128, len(xs))
			for i := range uint64(n) {
				at := 0.2137 * float64(i)
				if fresh {
					f.Draw(i)
				}
				g := f.Gains(nil, at)[0]
				for j, x := range xs {
					got[j] += f.Gains(nil, at+x/(2*math.Pi*fd))[0] * cmplx.Conj(g) / n
				}
			}
			for j, x := range xs {
				if cmplx.Abs(got[j]-want(x)) > 0.06 {
					t.Errorf("%s, fresh %v, at %g: %.3f, want %.3f", spectrum, fresh, x, got[j], want(x))
				}
			}
		}
	}
}

func TestStateSpaceHasItsTransferFunction(t *testing.T) {
	m := load(t, "testdata/version1.json").Markov.States[1].Model
	var want [52]complex128
	power := 0.0
	for k, bin := range ofdm.UsedBins {
		want[k] = 1 + 2i/(cmplx.Rect(1, 2*math.Pi*float64(bin-ofdm.Centre)/64)-(0.3+0.4i))
		power += cmat.Abs2(want[k]) / 52
	}
	for k, h := range newFading(t, m).Response(0) {
		near(t, "error", cmplx.Abs(h-want[k]/complex(math.Sqrt(power), 0)), 0, 1e-3)
	}
}

func TestMarkovSwitching(t *testing.T) {
	const n = 20000
	f, states := newFading(t, load(t, "testdata/version1.json")), make([]int, n)
	var steps [2][2]float64
	var power [2]float64
	drawn := 0.0
	for i := range states {
		states[i] = f.State(float64(i) / 1000)
		steps[states[max(i-1, 0)]][states[i]]++
		power[states[i]] += cmat.Abs2(f.Response(float64(i) / 1000)[i%52])
	}
	stays := [2]float64{steps[0][0] + steps[0][1], steps[1][0] + steps[1][1]}
	near(t, "P(0 to 1)", steps[0][1]/stays[0], 0.1, 0.01)
	near(t, "P(1 to 0)", steps[1][0]/stays[1], 0.3, 0.02)
	near(t, "mean gain", (power[0]+power[1])/n, 1, 0.04)
	near(t, "gain of state 1 against 0", power[1]/stays[1]/(power[0]/stays[0]), 0.1, 0.01)
	for i := range 200 {
		if at := i * 7919 % n; f.State((float64(at)+0.5)/1000) != states[at] {
			t.Fatalf("step %d differs when asked for out of order", at)
		}
	}
	for i := range uint64(4000) {
		f.Draw(i)
		drawn += float64(f.State(0)) / 4000
	}
	near(t, "draws in state 1", drawn, 0.25, 0.02)
}
