//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/hackrfrig"
)

func TestLinkBetweenEmulatedRadios(t *testing.T) {
	rig := hackrfrig.New(t)
	rig.SetLoss(50)
	tx, rx := rig.Plug(hackrfrig.Options{CrystalPPM: 12}), rig.Plug(hackrfrig.Options{})
	t.Chdir(t.TempDir())
	run := func(flags string, status int, says string) {
		t.Helper()
		args := "link --wifi-channel 36 --tx " + tx.Endpoint() + " --rx " + rx.Endpoint() + " " + flags
		cmd := exec.CommandContext(t.Context(), "bench", strings.Fields(args)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), says) {
			t.Fatalf("bench %s: want status %d and %q, got %v:\n%s", args, status, says, cmd.ProcessState, out)
		}
	}
	run("--tx-gain 0,48", 2, "0 to 47")
	run("-o absent/link.csv", 1, "absent")
	if starts := tx.State().Starts; len(starts) > 0 {
		t.Fatalf("a wrong call transmitted: %+v", starts)
	}

	run("--tx-gain 14,0 --rates 54,6 --frames 20 --length 200 --rx-amp --lna-gain 8 --vga-gain 12 -o link.csv --plot link.svg", 0, "EVM dB")
	r, err := link.ReadFile("link.csv")
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Points) != 4 || r.Points[0].PER != 0 || r.Points[2].PER != 1 || r.Points[3].PER != 0 {
		t.Errorf("points %+v", r.Points)
	}
	if first := tx.State().Starts[0]; first.TxGain != 0 || first.Amp || !rx.State().Starts[0].Amp {
		t.Errorf("the sender began with %+v", first)
	}
	if plot, _ := os.ReadFile("link.svg"); !strings.Contains(string(plot), "TX gain (dB)") {
		t.Error("the plot has no panel against TX gain")
	}
}
