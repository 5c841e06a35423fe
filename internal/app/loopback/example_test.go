package loopback_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/internal/app/loopback"
	"github.com/dot11a/dot11a/internal/app/transmit"
)

func Example() {
	options := loopback.Options{Width: 20, Length: 500, Frames: new(20), SNR: 25}
	_ = options.Run(context.Background(), io.Discard, func(r loopback.Result) error {
		fmt.Printf("%d of %d at %.0f dB\n", r.Received, r.Sent, *r.SNRdB)
		return nil
	})
	// Output: 20 of 20 at 25 dB
}

func TestCancellingLosesNoFrameAndLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(30*time.Millisecond, cancel)
	var got loopback.Result
	options := loopback.Options{Width: 20, Length: 100, Frames: new(transmit.Endless), SNR: 30}
	err := options.Run(ctx, io.Discard, func(r loopback.Result) error {
		got = r
		return nil
	})
	if err != nil || got.Received != got.Sent {
		t.Errorf("got %+v, %v", got, err)
	}
}
