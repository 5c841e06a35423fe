package cli

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestInterruptibleDoesNotWaitForTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if err := Interruptible(ctx, func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("finished work gives %v", err)
	}
	err := Interruptible(ctx, func() error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted work gives %v", err)
	}
}
