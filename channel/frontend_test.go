package channel

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

func TestOffsetsMoveATone(t *testing.T) {
	const hz = 8e6
	for _, c := range []struct {
		faults   FrontEnd
		cfo, ppm float64
	}{
		{FrontEnd{CrystalPPM: 20}, 103600, 20},
		{FrontEnd{CrystalPPM: -40, CarrierHz: 5.825e9}, -233000, -40},
		{FrontEnd{CFOHz: -600e3}, -600e3, 0},
		{FrontEnd{CFOHz: 451e3, ClockPPM: -100}, 451e3, -100},
	} {
		y := through(t, Config{FrontEnd: c.faults}, carrier(hz, 50000))
		near(t, fmt.Sprintf("%+v: length", c.faults), float64(len(y)), 50000/(1+c.ppm/1e6), 2)
		y = y[20 : len(y)-20]
		rest := meanPower(y) - cmat.Abs2(component(y, hz*(1+c.ppm/1e6)+c.cfo))
		if toDB(rest) > -48 {
			t.Errorf("%+v: %.1f dB is not at the right frequency", c.faults, toDB(rest))
		}
	}
}

func TestSignsAndPhasesAreDrawn(t *testing.T) {
	const n = 1000
	s := simulate(t, Config{FrontEnd: FrontEnd{CrystalPPM: 20, RandomSign: true}})
	var ppm, delay float64
	var phase complex128
	for i := range uint64(n) {
		phase += complex128(s.Burst(nil, carrier(0, 40), i)[20]) / n
		o := s.Offsets()
		near(t, "carrier over clock offset", o.CFOHz/o.ClockPPM, 5180, 1e-6)
		ppm, delay = ppm+o.ClockPPM/n, delay+o.Delay/n
	}
	near(t, "mean ppm", ppm, 0, 2)
	near(t, "mean sampling phase", delay, 0.5, 0.03)
	near(t, "mean carrier", cmplx.Abs(phase), 0, 0.1)
}

func TestPhaseNoiseIsARandomWalk(t *testing.T) {
	y := through(t, Config{FrontEnd: FrontEnd{LinewidthHz: 100}}, carrier(0, 400000))
	for _, lag := range []int{1, 80} {
		variance := 0.0
		for i := lag; i < len(y); i += lag {
			variance += math.Pow(cmplx.Phase(complex128(y[i]/y[i-lag])), 2) * float64(lag) / float64(len(y))
		}
		near(t, fmt.Sprint("variance against theory at lag ", lag), variance/(2*math.Pi*100*float64(lag)/20e6), 1, 0.06)
	}
}

func TestDCToneAndImage(t *testing.T) {
	x := carrier(1e6, 2000)
	level := func(f FrontEnd, hz float64) float64 {
		y := through(t, Config{FrontEnd: f}, x)
		return toDB(cmat.Abs2(component(y, hz) / component(y, 1e6)))
	}
	near(t, "DC", level(FrontEnd{DCdBc: new(-5.0), LevelDBFS: new(-20.0)}, 0), -5, 0.01)
	near(t, "tone", level(FrontEnd{ToneDBc: new(-3.0), ToneHz: 3.3e6}, 3.3e6), -3, 0.01)
	g, cos := math.Pow(10, 0.5/20), math.Cos(3*math.Pi/180)
	near(t, "image", level(FrontEnd{IQGainDB: 0.5, IQPhaseDeg: 3}, -1e6), toDB((1-2*g*cos+g*g)/(1+2*g*cos+g*g)), 0.01)
}

func gaussianSignal(n int) []complex64 {
	r, x := rand.New(rand.NewPCG(1, 2)), make([]complex64, n)
	for i := range x {
		x[i] = complex(float32(r.NormFloat64()/math.Sqrt2), float32(r.NormFloat64()/math.Sqrt2))
	}
	return x
}

func TestRappAmplifier(t *testing.T) {
	for _, p := range []float64{1, 3} {
		x := append([]complex64{1e-4, 100i}, gaussianSignal(50000)...)
		y := through(t, Config{FrontEnd: FrontEnd{BackoffDB: new(3.0), Smoothness: p}}, x)
		near(t, "power kept", meanPower(y[2:]), 1, 0.02)
		for i, v := range x[:200] {
			want := complex128(v*y[0]/x[0]) * complex(math.Pow(1+math.Pow(cmat.Abs2(complex128(v))/decibel.Power(3), p), -1/(2*p)), 0)
			near(t, "error", cmplx.Abs(complex128(y[i])-want), 0, 5e-4)
		}
	}
}

func TestConverter(t *testing.T) {
	x := gaussianSignal(50000)
	y := through(t, Config{FrontEnd: FrontEnd{LevelDBFS: new(-20.0), Bits: 8}}, x)
	near(t, "level", toDB(meanPower(y)), -20, 0.05)
	for i, v := range y {
		if code := float64(128 * real(v)); code != math.Round(code) {
			t.Fatalf("sample %v is not on the grid", v)
		}
		y[i] -= x[i] / 10
	}
	near(t, "rounding noise", toDB(meanPower(y)), toDB(2.0/12/128/128), 0.1)

	y = through(t, Config{FrontEnd: FrontEnd{Bits: 8}}, []complex64{3 - 3i})
	z := through(t, Config{FrontEnd: FrontEnd{LevelDBFS: new(0.0)}}, []complex64{3 - 0.3i})
	if y[0] != 127.0/128-1i || z[0] != 1-0.3i {
		t.Errorf("clipped to %v and %v", y, z)
	}
}
