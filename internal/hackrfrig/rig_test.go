//go:build linux

package hackrfrig_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/sdr"
)

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

func TestHackRFInfoListsTheRadios(t *testing.T) {
	rig := hackrfrig.New(t)
	a, b := rig.Plug(hackrfrig.Options{}), rig.Plug(hackrfrig.Options{})
	out := run(t, "hackrf_info")
	for _, want := range []string{a.Serial, b.Serial, "HackRF One", "2022.09.1 (API:1.06)"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestHackRFTransferSendsEveryByte(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{Record: true})
	name, data := filepath.Join(t.TempDir(), "x.cs8"), bytes.Repeat([]byte{1, 2, 3, 4, 5}, 300_000)
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, "hackrf_transfer", "-d", radio.Serial, "-t", name, "-f", "5180000000", "-s", "20000000", "-x", "7")
	state := radio.State()
	if !bytes.Equal(bytes.TrimRight(state.Sent, "\x00"), data) {
		t.Errorf("sent %d bytes that differ from the file's %d", len(state.Sent), len(data))
	}
	want := hackrfrig.Settings{Mode: hackrfrig.Transmitting, Frequency: 5180e6, SampleRate: 20e6, Filter: 15e6, TxGain: 7}
	if len(state.Starts) != 1 || state.Starts[0] != want || state.Mode != hackrfrig.Off {
		t.Errorf("started with %+v and ended in mode %d", state.Starts, state.Mode)
	}
}

// A tone on subcarrier 26 shows the gains, the loss and the filter.
func TestLevelFollowsGainsAndFilter(t *testing.T) {
	rig := hackrfrig.New(t)
	radio := rig.Plug(hackrfrig.Options{})
	tone := make([]complex64, 64)
	for i := range tone {
		tone[i] = complex64(cmplx.Rect(0.1, 2*math.Pi*26*float64(i)/64))
	}
	rig.Broadcast(5180e6, tone)
	for filter, loss := range map[string]float64{"15000000": 4.2, "20000000": 1.1} {
		name := filepath.Join(t.TempDir(), "x.cs8")
		run(t, "hackrf_transfer", "-d", radio.Serial, "-r", name, "-n", "6400", "-f", "5180000000", "-s", "20000000", "-b", filter, "-l", "24", "-g", "20")
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		x := make([]complex64, len(data)/2)
		sdr.FromInt8(x, data)
		var sum complex128
		for i, v := range x {
			sum += complex128(v) * cmplx.Rect(1/float64(len(x)), -2*math.Pi*26*float64(i)/64)
		}
		got, want := 20*math.Log10(cmplx.Abs(sum)), -20+24+20-hackrfrig.DefaultLossDB-loss
		if !(math.Abs(got-want) < 0.3) {
			t.Errorf("filter %s Hz: the tone is at %.2f dBFS, want %.2f", filter, got, want)
		}
	}
}

func TestRigStaysOutOfTheBinaries(t *testing.T) {
	deps := run(t, "go", "list", "-deps", "../../cmd/...")
	if !strings.Contains(deps, "dot11a/sdr/hackrf\n") || strings.Contains(deps, "hackrfrig") {
		t.Errorf("the programs must import the driver and not the rig:\n%s", deps)
	}
}
