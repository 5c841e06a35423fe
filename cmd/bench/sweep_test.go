package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dot11a/dot11a/channel/link"
)

func TestSweepScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/sweep", Setup: func(e *testscript.Env) error {
		e.Setenv("XDG_CACHE_HOME", filepath.Join(e.WorkDir, "cache"))
		return nil
	}})
}

func TestKilledSweepResumes(t *testing.T) {
	output := filepath.Join(t.TempDir(), "long.csv")
	// killed runs the sweep until its checkpoint holds more than some frames.
	killed := func(past int64) (frames int64, log string) {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "bench", "sweep", "--rates=54", "--snr=16", "--frames=1e9", "--workers=1", "--shard=0/1", "-o", output)
		cmd.Stderr = &stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); frames <= past && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if r, err := link.ReadFile(output + ".checkpoint"); err == nil && len(r.Points) > 0 {
				frames = r.Points[0].Frames
			}
		}
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return frames, stderr.String()
	}
	first, _ := killed(0)
	if second, log := killed(first); second <= first || !strings.Contains(log, "resuming") {
		t.Errorf("%d frames, and then %d: %s", first, second, log)
	}
	if _, err := os.Stat(output); err == nil {
		t.Error("an unfinished sweep wrote its output")
	}
}
