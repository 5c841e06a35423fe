//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/scan"
	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// A process is a program that runs against the rig.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	stdout *bufio.Scanner
	stderr bytes.Buffer
}

func launch(t testing.TB, words ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	args := strings.Fields(strings.Join(words, " "))
	p := &process{t: t, cmd: exec.CommandContext(ctx, args[0], args[1:]...)}
	p.cmd.Stderr = &p.stderr
	out, err := p.cmd.StdoutPipe()
	noError(t, err)
	noError(t, p.cmd.Start())
	p.stdout = bufio.NewScanner(out)
	t.Cleanup(func() {
		cancel()
		_ = p.cmd.Wait()
	})
	return p
}

// finish waits for an exit status, and returns the lines not yet read.
func (p *process) finish(status int) (lines []string) {
	p.t.Helper()
	for p.stdout.Scan() {
		lines = append(lines, p.stdout.Text())
	}
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != status {
		p.t.Fatalf("%s: %v, want status %d\n%s", p.cmd, err, status, &p.stderr)
	}
	return lines
}

func (p *process) says(want string) {
	p.t.Helper()
	if !strings.Contains(p.stderr.String(), want) {
		p.t.Errorf("%s does not say %q:\n%s", p.cmd, want, &p.stderr)
	}
}

type heardFrame struct {
	Sample       int64
	Status, PSDU string
	GainDB       *float64 `json:"gain_db"`
}

func (p *process) nextFrame() heardFrame {
	p.t.Helper()
	if !p.stdout.Scan() {
		p.finish(0)
		p.t.Fatalf("%s has ended:\n%s", p.cmd, &p.stderr)
	}
	return decodeLines[heardFrame](p.t, []string{p.stdout.Text()})[0]
}

func decodeLines[T any](t testing.TB, lines []string) []T {
	t.Helper()
	values := make([]T, len(lines))
	for i, line := range lines {
		noError(t, json.Unmarshal([]byte(line), &values[i]))
	}
	return values
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// radioPair returns two radios with crystals 21 ppm apart, and moves the test to
// an empty directory.
func radioPair(t testing.TB) (rig *hackrfrig.Rig, a, b *hackrfrig.Radio) {
	rig = hackrfrig.New(t)
	t.Setenv("GORACE", "atexit_sleep_ms=0") // or each process lingers for a second
	t.Chdir(t.TempDir())
	return rig, rig.Plug(hackrfrig.Options{CrystalPPM: 12}), rig.Plug(hackrfrig.Options{CrystalPPM: -9})
}

// beaconEvery returns a beacon in a period of silence.
func beaconEvery(t testing.TB, period int, ssid string) []complex64 {
	x, err := phy.Encode(make([]complex64, 1000), phy.Packet{Rate: phy.Rate6, PSDU: mac.Beacon{SSID: ssid}.Frame(0)})
	noError(t, err)
	return append(x, make([]complex64, period-len(x))...)
}

const (
	on36        = "--wifi-channel 36"
	transferTo  = "-f 5180000000 -s 20000000 -d"
	testPackets = "--rate 24 --frames 50 --length 500 --seed 5"
)

func TestHackRFTransferAndTxrxHearEachOther(t *testing.T) {
	rig, a, b := radioPair(t)
	launch(t, "txrx tx", testPackets, "-o sent.cs8").finish(0)
	want := decodeLines[heardFrame](t, launch(t, "txrx rx sent.cs8 --json").finish(0))
	check := func(way string, lines []string) {
		got := decodeLines[heardFrame](t, lines)
		if len(want) != 50 || !slices.EqualFunc(got, want, func(g, w heardFrame) bool { return g.Status == "ok" && g.PSDU == w.PSDU }) {
			t.Errorf("%s: %d frames, which are not the %d sent", way, len(got), len(want))
		}
	}

	rx := launch(t, "txrx rx --json --frames 50", on36, b.Endpoint())
	b.AwaitMode(hackrfrig.Receiving)
	launch(t, "hackrf_transfer -t sent.cs8", transferTo, a.Serial).finish(0)
	check("from hackrf_transfer", rx.finish(0))

	rx = launch(t, "hackrf_transfer -r heard.cs8 -l 16 -g 16", transferTo, b.Serial)
	b.AwaitMode(hackrfrig.Receiving)
	launch(t, "txrx tx", testPackets, on36, "-o", a.Endpoint()).finish(0)
	enough := b.State().Moved + 12<<17
	rig.Await("the samples in flight", func() bool { return b.State().Moved > enough })
	noError(t, rx.cmd.Process.Signal(os.Interrupt))
	rx.finish(0)
	check("to hackrf_transfer", launch(t, "txrx rx heard.cs8 --json").finish(0))
}

func TestHackRFCarriesAFile(t *testing.T) {
	data := make([]byte, 1<<20)
	if testing.Short() {
		data = data[:30_000]
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, rate := range []string{"6", "54"} {
		t.Run(rate, func(t *testing.T) {
			_, a, b := radioPair(t)
			noError(t, os.WriteFile("sent", data, 0o600))
			rx := launch(t, "txrx rx -q --data copy", on36, b.Endpoint())
			b.AwaitMode(hackrfrig.Receiving)
			launch(t, "txrx tx --data sent --rate", rate, on36, "-o", a.Endpoint()).finish(0)
			rx.finish(0)
			rx.says("lost no samples")
			if got, err := os.ReadFile("copy"); !bytes.Equal(got, data) {
				t.Errorf("the copy has %d bytes and differs: %v", len(got), err)
			}
		})
	}
}

func TestHackRFSendsOneShortFrameSafely(t *testing.T) {
	_, a, b := radioPair(t)
	noError(t, os.WriteFile("ack.hex", []byte("d40000000200000000010bd1c9c7\n"), 0o600))
	rx := launch(t, "txrx rx --json --frames 1", on36, b.Endpoint())
	b.AwaitMode(hackrfrig.Receiving)
	launch(t, "txrx tx --rate 54 --psdu ack.hex", on36, "-o", a.Endpoint()).finish(0)
	if got := decodeLines[heardFrame](t, rx.finish(0)); len(got) != 1 || got[0].PSDU != "d40000000200000000010bd1c9c7" {
		t.Errorf("heard %+v", got)
	}
	safe := hackrfrig.Settings{Mode: hackrfrig.Transmitting, Frequency: 5180e6, SampleRate: 20e6, Filter: 20e6}
	if got := a.State().Starts; len(got) != 1 || got[0] != safe {
		t.Errorf("started with %+v", got)
	}
}

func TestHackRFGainStepsDoNotPassForFading(t *testing.T) {
	rig, a, _ := radioPair(t)
	rig.SetLoss(26) // -6 dBFS at first, which clips a little
	rig.Broadcast(5180e6, beaconEvery(t, 30_011, "steady"))
	rx := launch(t, "txrx rx --json --csi csi.csv --record r.sigmf-meta", on36, a.Endpoint())
	first := rx.nextFrame()
	var last heardFrame
	for later := 0; later < 10; {
		if last = rx.nextFrame(); last.GainDB != nil && *last.GainDB < 32 {
			later++
		}
	}
	noError(t, rx.cmd.Process.Signal(os.Interrupt))
	rx.finish(0)

	recording, err := iqfile.Open("r.sigmf-meta", iqfile.Config{})
	noError(t, err)
	defer recording.Close()
	for _, f := range []heardFrame{first, last} {
		if s := recording.SegmentAt(f.Sample); !s.HasGain || s.GainDB != *f.GainDB || recording.Datatype() != "ci8" {
			t.Errorf("a frame at %g dB is in the capture %+v of a %s recording", *f.GainDB, s, recording.Datatype())
		}
	}
	estimates, err := csi.ReadFile("csi.csv")
	noError(t, err)
	for i, row := range estimates.Rows {
		power := 0.0
		for _, h := range row {
			power += (real(h)*real(h) + imag(h)*imag(h)) / float64(len(row))
		}
		if got, want := 10*math.Log10(power), phy.DefaultLevel-26.0; math.Abs(got-want) > 0.7 {
			t.Errorf("CSI row %d is at %.1f dB, want %.1f", i, got, want)
		}
	}
}

func TestHackRFScanAndDevices(t *testing.T) {
	rig, a, b := radioPair(t)
	rig.SetLoss(44)
	rig.Broadcast(5200e6, beaconEvery(t, 100_000, "lab"))
	lines := launch(t, "txrx scan --json --wifi-channel 36,40 --duration 20ms --lna-gain 24", a.Endpoint()).finish(0)
	got := decodeLines[scan.Channel](t, lines)
	if len(got) != 2 || got[0].Frames != 0 || got[0].LevelDB != nil || got[1].Frames != 4 || len(got[1].Networks) != 1 ||
		got[1].Networks[0].SSID != "lab" || math.Abs(*got[1].LevelDB-(phy.DefaultLevel-44)) > 0.7 {
		t.Errorf("scanned %s", lines)
	}
	if slices.ContainsFunc(a.State().Starts, func(s hackrfrig.Settings) bool { return s.Mode != hackrfrig.Receiving }) {
		t.Error("a scan transmitted")
	}

	devices := decodeLines[struct{ Endpoint, Serial string }](t, launch(t, "txrx devices --json").finish(0))
	if len(devices) != 2 || devices[1].Serial != b.Serial {
		t.Fatalf("devices %+v", devices)
	}
	launch(t, "txrx rx --duration 1ms", on36, devices[1].Endpoint).finish(0)
}

func TestHackRFMeasureSettlesTheGain(t *testing.T) {
	rig, a, _ := radioPair(t)
	rig.SetLoss(18)
	rig.Broadcast(5180e6, beaconEvery(t, 20_000, "loud"))
	measure := launch(t, "txrx measure --json --frames 20", on36, a.Endpoint())
	report := strings.Join(measure.finish(0), "")
	state := a.State()
	if level := phy.DefaultLevel - 18 + state.LNA + state.VGA; level < -19 || level > -9 {
		t.Errorf("measured at %d dBFS:\n%s", level, report)
	}
}
