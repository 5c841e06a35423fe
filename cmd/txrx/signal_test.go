//go:build linux

package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// piped is txrx with its three standard streams open.
type piped struct {
	*exec.Cmd
	in       io.WriteCloser
	out, log *bufio.Reader
}

func startPiped(t testing.TB, args string) piped {
	cmd := exec.CommandContext(t.Context(), "txrx", strings.Fields(args)...)
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	log, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return piped{cmd, in, bufio.NewReader(out), bufio.NewReader(log)}
}

// exchange writes samples, and waits for a frame's line while the pipe stays open.
func (p piped) exchange(t testing.TB, samples []byte) {
	_, err := p.in.Write(samples)
	check(t, err)
	_, err = p.out.ReadSlice('\n')
	check(t, err)
}

// stop sends a signal, once or twice as timeout(1) does, and returns the exit status.
func (p piped) stop(t *testing.T, signal os.Signal, twice bool) int {
	check(t, p.Process.Signal(signal))
	if twice {
		time.Sleep(200 * time.Microsecond)
		_ = p.Process.Signal(signal)
	}
	_, _ = io.Copy(io.Discard, p.out)
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func TestInterruptedOutputsOpenAndSpareTheEarlierOnes(t *testing.T) {
	frame := output(t, "txrx", "tx", "--beacon", "lab", "-o", "-")
	earlier := []string{"a.pcap", "a.csv", "a.sigmf-meta", "a.sigmf-data", "a.svg", "a.txt"}
	for signal, status := range map[os.Signal]int{os.Interrupt: 1, syscall.SIGTERM: 1, os.Kill: -1} {
		t.Chdir(t.TempDir())
		for _, name := range earlier {
			check(t, os.WriteFile(name, []byte("earlier"), 0o644))
		}
		rx := startPiped(t, "rx - --pcap a.pcap --csi a.csv --record a --plot a.svg --data a.txt")
		// The second line shows that every output has had the first frame.
		rx.exchange(t, frame)
		rx.exchange(t, frame)
		if got := rx.stop(t, signal, signal == syscall.SIGTERM); got != status {
			t.Errorf("%v: the status is %d", signal, got)
		}
		for _, name := range earlier {
			if content, _ := os.ReadFile(name); string(content) != "earlier" {
				t.Errorf("%v replaced %s", signal, name)
			}
		}
		partial, _ := filepath.Glob("a.partial-*")
		if len(partial) != 4 {
			t.Fatalf("%v left %v", signal, partial)
		}
		rows, _ := os.ReadFile(partial[0])
		capture, _ := os.ReadFile(partial[1])
		if bytes.Count(rows, []byte("\n")) < 2 || !bytes.Contains(capture, []byte("lab")) || len(rxLines(t, partial[3])) != 2 {
			t.Errorf("%v: frames are missing from %v", signal, partial)
		}
	}
}

func TestInterruptedTransmitterLeavesTheEarlierFile(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("a.cs8", []byte("earlier"), 0o644))
	tx := startPiped(t, "tx --frames 1000000 --snr 10 --sample-rate 21M -o a.cs8")
	for entries := []os.DirEntry{}; len(entries) < 2; time.Sleep(time.Millisecond) {
		entries, _ = os.ReadDir(".")
	}
	status := tx.stop(t, os.Interrupt, false)
	entries, _ := os.ReadDir(".")
	if content, _ := os.ReadFile("a.cs8"); status != 1 || len(entries) != 1 || string(content) != "earlier" {
		t.Errorf("status %d, files %v, and %d bytes", status, entries, len(content))
	}
}

func TestOneSignalEndsAWaitForInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, start := range map[string]string{"tx --data - -o a.cs8": "", "rx - --format wav": "RIFFsizeWAVEJUNK\xff\xff\xff\x7f"} {
		p := startPiped(t, args)
		// More than a pipe holds, so the program is reading by the time it is written.
		_, err := p.in.Write(append([]byte(start), make([]byte, 2<<20)...))
		check(t, err)
		stuck := time.AfterFunc(20*time.Second, func() { _ = p.Process.Kill() })
		if status := p.stop(t, os.Interrupt, false); !stuck.Stop() || status != 1 {
			t.Errorf("%s: status %d", args, status)
		}
	}
}

func TestLivePageOutlastsTheStream(t *testing.T) {
	t.Chdir(t.TempDir())
	output(t, "txrx", "tx", "--beacon", "lab", "-o", "a.cs8")
	for args, want := range map[string]string{"rx a.cs8": `SSID \"lab\"`, "loopback --frames 3": "data 02:00:00:80:21:1a"} {
		p := startPiped(t, args+" --http 127.0.0.1:0")
		var url string
		for text := ""; !strings.Contains(text, "until Ctrl-C"); {
			var err error
			text, err = p.log.ReadString('\n')
			check(t, err)
			if address, ok := strings.CutPrefix(text, "live page at "); ok {
				url = strings.TrimSpace(address)
			}
		}
		response, err := http.Get(url + "state.json")
		check(t, err)
		state, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if status := p.stop(t, os.Interrupt, false); status != 0 || !bytes.Contains(state, []byte(want)) {
			t.Errorf("%s: status %d, and no %s on the page", args, status, want)
		}
	}
}

// BenchmarkPipeLatency times a frame from the write of its last block of 4096
// samples to the read of its line.
func BenchmarkPipeLatency(b *testing.B) {
	block := output(b, "txrx", "tx", "--rate", "54", "--frames", "1", "--gap", "328", "--snr", "30", "-o", "-")
	block = append(block, make([]byte, 8*4096)...)[:8*4096]
	rx := startPiped(b, "rx - --json")
	defer rx.in.Close()
	rx.exchange(b, block)
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		rx.exchange(b, block)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, "p99-ms")
}
