//go:build linux

package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/phy"
)

var pacedTime = flag.Duration("paced", time.Minute, "how long BenchmarkHackRFPaced receives")

// BenchmarkHackRFPaced runs txrx rx on a radio that delivers 20 MS/s in real time,
// full of 54 Mb/s frames, and does not wait. It fails on any loss, or on a whole
// core of processor time.
func BenchmarkHackRFPaced(b *testing.B) {
	const gap = 320
	rig, _, _ := radioPair(b)
	launch(b, "txrx tx --rate 54 --frames 1000 --length 1000 --gap 320 --snr 26 --crystal-ppm 20 --level -15 -o loop.cs8").finish(0)
	loop, err := os.ReadFile("loop.cs8")
	noError(b, err)
	radio := rig.Plug(hackrfrig.Options{Replay: loop, Paced: true})

	for b.Loop() {
		lines, err := os.Create("lines.txt")
		noError(b, err)
		var summary bytes.Buffer
		rx := exec.CommandContext(b.Context(), "txrx", "rx", radio.Endpoint(), "--wifi-channel", "36", "--duration", pacedTime.String())
		rx.Stdout, rx.Stderr = lines, &summary
		start := time.Now()
		noError(b, rx.Run())
		took := time.Since(start)
		noError(b, lines.Close())
		text, err := os.ReadFile("lines.txt")
		noError(b, err)

		good := float64(bytes.Count(text, []byte(" ok ")))
		sent := pacedTime.Seconds() * 20e6 / float64(phy.Rate54.Samples(1000)+gap)
		cores := (rx.ProcessState.UserTime() + rx.ProcessState.SystemTime()).Seconds() / pacedTime.Seconds()
		b.ReportMetric(cores, "cores")
		b.ReportMetric(float64(rx.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MiB")
		b.ReportMetric(good, "frames")
		b.Logf("in %v: %s", took.Round(time.Millisecond), &summary)
		if !bytes.Contains(summary.Bytes(), []byte("lost no samples")) || good < 0.999*sent || cores >= 1 {
			b.Errorf("%.0f good frames of about %.0f, on %.2f cores", good, sent, cores)
		}
	}
}
