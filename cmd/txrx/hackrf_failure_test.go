//go:build linux

package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/gopacket/gopacket/pcapgo"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/sdr"
)

func TestHackRFThatCannotBeOpenedIsExplained(t *testing.T) {
	rig, gone, busy := radioPair(t)
	gone.Unplug()
	launch(t, "txrx rx", on36, busy.Endpoint())
	busy.AwaitMode(hackrfrig.Receiving)
	refused := func(radio *hackrfrig.Radio, advice string) {
		t.Helper()
		for _, command := range []string{"txrx rx --pcap p.pcap", "txrx tx --frames 1 -o"} {
			start := time.Now()
			p := launch(t, command, radio.Endpoint(), on36)
			p.finish(1)
			p.says(advice)
			t.Logf("%q after %v", advice, time.Since(start))
		}
	}
	refused(gone, "name one of")
	refused(busy, "close the program that holds it")
	refused(rig.Plug(hackrfrig.Options{OldFirmware: true}), "hackrf_spiflash")
	refused(rig.Plug(hackrfrig.Options{Forbidden: true}), "udev rule")
	t.Setenv("DOT11A_LIBHACKRF", "./absent.so")
	refused(gone, "cannot load libhackrf")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("%v is left behind", files)
	}
}

func TestHackRFWrongCallTouchesNoRadio(t *testing.T) {
	_, a, _ := radioPair(t)
	for flags, advice := range map[string]string{
		"":                          "needs a frequency",
		"--freq 7e9":                "tunes from",
		on36 + " --tx-gain 48":      "0 to 47",
		on36 + " --sample-rate 40M": "runs at",
	} {
		p := launch(t, "txrx tx --frames 1", flags, "-o", a.Endpoint())
		p.finish(2)
		p.says(advice)
	}
	if requests := a.State().Requests; len(requests) > 0 {
		t.Errorf("the radio got the requests %v", requests)
	}
}

func TestHackRFStopsOnASignal(t *testing.T) {
	_, a, _ := radioPair(t)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		for mode, command := range map[hackrfrig.Mode]string{
			hackrfrig.Transmitting: "txrx tx --beacon x --repeat 0 --amp --bias-tee -o",
			hackrfrig.Receiving:    "txrx rx --amp --bias-tee",
		} {
			p := launch(t, command, a.Endpoint(), on36)
			a.AwaitMode(mode)
			noError(t, p.cmd.Process.Signal(signal))
			p.finish(0)
			if s := a.State(); s.Mode != hackrfrig.Off || s.Amp || s.BiasTee {
				t.Errorf("%s, after %v: %+v", command, signal, s.Settings)
			}
		}
	}
}

func TestHackRFStopsWhenAnOutputFails(t *testing.T) {
	_, a, _ := radioPair(t)
	noError(t, os.Symlink("/dev/full", "full.cs8"))
	p := launch(t, "txrx rx --record full.cs8", on36, a.Endpoint())
	p.finish(1)
	p.says("no space")
	if s := a.State(); s.Mode != hackrfrig.Off || len(s.Starts) != 1 {
		t.Errorf("the radio is left as %+v", s)
	}
}

func TestHackRFLostInMidStreamKeepsWhatArrived(t *testing.T) {
	for name, lose := range map[string]func(*hackrfrig.Radio){
		"unplugged": (*hackrfrig.Radio).Unplug,
		// libhackrf then waits for ever, even in stop and close.
		"frozen": (*hackrfrig.Radio).Freeze,
	} {
		t.Run(name, func(t *testing.T) {
			rig, _, _ := radioPair(t)
			loop := make([]byte, 2*50_001)
			sdr.ToInt8(loop, beaconEvery(t, 50_001, "x"))
			radio := rig.Plug(hackrfrig.Options{Replay: loop})
			rx := launch(t, "txrx rx --json --lna-gain 16 --record r.sigmf-meta --pcap p.pcap", on36, radio.Endpoint())
			rx.nextFrame()
			start := time.Now()
			lose(radio)
			frames := 1 + len(rx.finish(1))
			t.Log("exit after", time.Since(start))
			rx.says("check its USB cable")

			recorded, err := os.ReadFile("r.sigmf-data")
			noError(t, err)
			if own := slices.Repeat(loop, len(recorded)/len(loop)+1); len(recorded) == 0 || !bytes.HasPrefix(own, recorded) {
				t.Errorf("the %d bytes recorded are not the radio's own", len(recorded))
			}
			if again := launch(t, "txrx rx --json r.sigmf-meta").finish(0); len(again) != frames {
				t.Errorf("%d frames live, and %d in the recording", frames, len(again))
			}
			if packets := countPackets(t, "p.pcap"); packets < frames-1 || packets > frames {
				t.Errorf("%d frames, the last perhaps cut, and %d packets", frames, packets)
			}
		})
	}
}

func countPackets(t *testing.T, name string) (n int) {
	data, err := os.ReadFile(name)
	noError(t, err)
	packets, err := pcapgo.NewReader(bytes.NewReader(data))
	for ; err == nil; n++ {
		_, _, err = packets.ReadPacketData()
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return n - 1
}
