package radio

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

func ExampleRxFlags_Config() {
	config, _ := RxFlags{RxGains: RxGains{LNAGain: new(0)}}.Config(sdr.Tuning{Frequency: 5180e6})
	fmt.Printf("%+v\n", *config.Gains)
	_, err := RxFlags{}.Config(sdr.Tuning{})
	fmt.Println(err)
	// Output:
	// {LNA:0 VGA:16}
	// a radio needs a frequency: pass --wifi-channel N or --freq HZ
}

func TestSerial(t *testing.T) {
	for endpoint, want := range map[string]string{"hackrf": "", "HackRF:A1": "A1"} {
		if got, err := Serial(endpoint); got != want || err != nil {
			t.Errorf("Serial(%q) = %q, %v", endpoint, got, err)
		}
	}
	// An empty serial is an unset shell variable more often than a choice.
	for _, endpoint := range []string{"hackrf:", "hackrf:1x1", "hackrf:" + strings.Repeat("1", 33), "hackrf.cs8", "./hackrf"} {
		if _, err := Serial(endpoint); err == nil {
			t.Errorf("Serial(%q) gave no error", endpoint)
		}
	}
}

// The pipeline keeps its workers and three more goroutines busy.
func TestCallbackHasAProcessorEvenOnOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if workers := reserveProcessors(); runtime.GOMAXPROCS(0) <= workers+3 {
		t.Errorf("%d workers on %d processors", workers, runtime.GOMAXPROCS(0))
	}
}

func TestSummaryShowsEachKindOfLoss(t *testing.T) {
	got := summary(hackrf.Stats{Dropped: 131072, Overruns: 2, Overrun: 5016, Clipped: 512})
	for _, want := range []string{"131072 samples lost", "at least 5016 samples lost in 2 overruns", "512 samples clipped"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}
