package hackrf

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dot11a/dot11a/sdr"
)

// noisyBuffer has Gaussian noise, a Gaussian burst in its first half, and DC.
func noisyBuffer(floorDB, burstDB float64) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]complex64, bufferSamples)
	for i := range x {
		dB := floorDB
		if i > 1000 && i < bufferSamples/2 {
			dB = burstDB
		}
		rms := math.Pow(10, dB/20) / math.Sqrt2
		x[i] = complex64(complex(rms*random.NormFloat64()+0.05, rms*random.NormFloat64()-0.03))
	}
	data := make([]byte, bufferBytes)
	sdr.ToInt8(data, x)
	return data
}

func TestMeasureLevel(t *testing.T) {
	l := measureLevel(noisyBuffer(-38, -14))
	if math.Abs(l.peak+14) > 1 || math.Abs(l.floor+38) > 1 || math.Abs(l.tail+38) > 1.5 || l.clipped != 0 {
		t.Errorf("a burst at -14 dBFS over noise at -38 gave %+v", l)
	}
	if l := measureLevel(noisyBuffer(-38, -4)); l.clipped < 100 {
		t.Errorf("a burst at -4 dBFS gave %+v", l)
	}
}

func BenchmarkMeasureLevel(b *testing.B) {
	data := noisyBuffer(-38, -14)
	b.SetBytes(bufferBytes)
	for b.Loop() {
		measureLevel(data)
	}
}

// A scene is what an antenna hears, in dBFS at no gain.
type scene struct {
	frames, noise float64
	every         int  // buffers from one frame to the next; 0 for none
	busy          bool // there is never a lull
	failing       bool
}

// play runs the automatic gain for a time, and counts its steps.
func (s scene) play(t *testing.T, a *agc, seconds float64) (steps int) {
	const period = bufferSamples / 20e6
	for i := range int(seconds / period) {
		noise := 10 * math.Log10(math.Pow(10, (s.noise+float64(a.gain))/10)+1e-5)
		l := level{peak: noise, floor: noise, tail: noise}
		if s.every > 0 && i%s.every == 0 {
			l.peak = min(s.frames+float64(a.gain), 2)
			if l.peak > -7 {
				l.clipped = 10
			}
			if s.busy {
				l.tail = l.peak
			}
			a.frame(l.peak, l.peak-noise, !s.failing)
		}
		if step := a.buffer(l, period, true); step != 0 {
			g := a.move(step)
			if err := (RxConfig{Config: Config{Tuning: sdr.Tuning{Frequency: 1e9}}, Gains: &g}).Validate(); err != nil || g.total() != a.gain {
				t.Fatalf("%d dB became %+v: %v", a.gain, g, err)
			}
			steps++
		}
	}
	return steps
}

func TestGainFindsItsLevelAndStays(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		config    RxConfig
		low, high int
	}{
		"strong beacons":           {scene{frames: -20, noise: -80, every: 16}, RxConfig{}, 2, 10},
		"weak beacons":             {scene{frames: -70, noise: -95, every: 16}, RxConfig{}, 52, 60},
		"frames near the noise":    {scene{frames: -75, noise: -80, every: 4}, RxConfig{}, 46, 50},
		"the same with headroom":   {scene{frames: -75, noise: -80, every: 4}, RxConfig{Headroom: true}, 36, 42},
		"an idle channel":          {scene{noise: -90}, RxConfig{}, 46, 52},
		"a dead input":             {scene{noise: -200}, RxConfig{}, 102, 102},
		"too strong for any gain":  {scene{frames: 0, noise: -80, every: 1}, RxConfig{}, 0, 0},
		"clipping without a lull":  {scene{frames: -30, noise: -80, every: 1, busy: true}, RxConfig{}, 12, 20},
		"good frames, and no lull": {scene{frames: -60, noise: -90, every: 1, busy: true}, RxConfig{}, 32, 32},
		"bad frames, and no lull":  {scene{frames: -60, noise: -90, every: 1, busy: true, failing: true}, RxConfig{}, 42, 50},
		"settling without a lull":  {scene{frames: -60, noise: -90, every: 1, busy: true}, RxConfig{Settling: true}, 42, 50},
	} {
		a := newAGC(c.config)
		c.play(t, a, 2.5)
		if later := c.play(t, a, 5); a.gain < c.low || a.gain > c.high || later > 0 {
			t.Errorf("%s: %d dB with %d late steps, want %d to %d", name, a.gain, later, c.low, c.high)
		}
	}
}

func TestGainReturnsAfterALoudStationLeaves(t *testing.T) {
	a := newAGC(RxConfig{})
	scene{frames: -20, noise: -90, every: 16}.play(t, a, 1)
	weak, low := scene{frames: -60, noise: -90, every: 16}, a.gain
	if weak.play(t, a, 0.4); a.gain != low {
		t.Errorf("the gain rose from %d to %d dB within 0.4 s", low, a.gain)
	}
	if weak.play(t, a, 2); a.gain < 42 || !a.settled() {
		t.Errorf("the gain is %d dB, settled %t", a.gain, a.settled())
	}
}
