package phy_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/dot11a/dot11a/phy"
)

func ExampleDecode() {
	samples, err := phy.Encode(nil, phy.Packet{Rate: phy.Rate36, PSDU: phy.AppendFCS([]byte("hello"))})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range phy.Decode(samples) {
		fmt.Printf("%v at %d Mb/s: %q\n", f.Status, f.Rate, f.PSDU[:f.Length-4])
	}
	// Output: ok at 36 Mb/s: "hello"
}

// recording is a phy.SampleReader over samples in memory.
type recording []complex64

func (r *recording) Read(dst []complex64) (int, error) {
	if len(*r) == 0 {
		return 0, io.EOF
	}
	n := copy(dst, *r)
	*r = (*r)[n:]
	return n, nil
}

func ExampleReceiver_Run() {
	var source recording
	for _, rate := range []phy.Rate{phy.Rate6, phy.Rate54} {
		var err error
		if source, err = phy.Encode(source, phy.Packet{Rate: rate, PSDU: phy.AppendFCS(make([]byte, 96))}); err != nil {
			log.Fatal(err)
		}
	}

	receiver, err := phy.NewReceiver(phy.RxConfig{})
	if err != nil {
		log.Fatal(err)
	}
	frames, done := make(chan phy.Frame), make(chan error)
	go func() { done <- receiver.Run(context.Background(), &source, frames) }()
	for f := range frames {
		fmt.Printf("sample %d: %v, %d bytes at %d Mb/s\n", f.Sample, f.Status, f.Length, f.Rate)
	}
	if err := <-done; err != nil {
		log.Fatal(err)
	}
	// Output:
	// sample 0: ok, 100 bytes at 6 Mb/s
	// sample 3201: ok, 100 bytes at 54 Mb/s
}
