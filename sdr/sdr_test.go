package sdr_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/sdrtest"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

func ExampleSimulate() {
	air, _ := channel.New(channel.Config{SNRdB: new(25.0), FrontEnd: channel.FrontEnd{CrystalPPM: 20}})
	sink, source := sdr.Simulate(air, 20e6)
	defer source.Close()
	go func() {
		defer sink.Close()
		samples, _ := phy.Encode(nil, phy.Packet{Rate: phy.Rate24, PSDU: phy.AppendFCS([]byte("hello"))})
		_, _ = sink.Write(samples)
	}()

	receiver, _ := phy.NewReceiver(phy.RxConfig{})
	frames := make(chan phy.Frame)
	go func() { _ = receiver.Run(context.Background(), source, frames) }()
	for f := range frames {
		fmt.Printf("%v %s\n", f.Status, f.PSDU[:5])
	}
	// Output: ok hello
}

func ExampleWiFiFrequency() {
	for _, n := range []int{1, 14, 36, 178, 20} {
		hz, err := sdr.WiFiFrequency(n)
		fmt.Println(hz/1e6, err != nil)
	}
	// Output:
	// 2412 false
	// 2484 false
	// 5180 false
	// 5890 false
	// 0 true
}

func simulate(t *testing.T, c channel.Config) (sdr.Sink, sdr.Source) {
	air, err := channel.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return sdr.Simulate(air, 20e6)
}

func TestSimulatedRadioMeetsTheContract(t *testing.T) {
	sdrtest.Run(t, func(t *testing.T) sdrtest.Link {
		sink, source := simulate(t, channel.Config{SNRdB: new(40.0)})
		return sdrtest.Link{Sink: sink, Source: func() sdr.Source { return source }}
	})
}

func TestSimulatedSinkWaitsForTheReader(t *testing.T) {
	sink, source := simulate(t, channel.Config{})
	sent := make([]complex64, 1<<20)
	for i := range sent {
		sent[i] = complex(float32(i), 0)
	}
	result := make(chan error)
	go func() {
		_, err := sink.Write(sent)
		result <- err
	}()
	buf := make([]complex64, 9973)
	for position := 0; position < len(sent)/2; {
		n, err := source.Read(buf)
		if err != nil || buf[0] != sent[position] || buf[n-1] != sent[position+n-1] {
			t.Fatalf("at %d: read %v, %v", position, buf[0], err)
		}
		position += n
	}
	source.Close()
	if <-result == nil {
		t.Error("the write outlived its reader")
	}
}
