package conformance_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dot11a/dot11a/internal/app/conformance"
	"github.com/dot11a/dot11a/internal/app/transmit"
	"github.com/dot11a/dot11a/internal/app/tuning"
)

func Example() {
	dir, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(dir)

	tx := transmit.Options{Frames: new(20), Length: new(100), Gap: 320}
	tx.Output, tx.Width, tx.Air.CFO = filepath.Join(dir, "a.cs16"), 20, new(tuning.Hz(150e3))
	_, _ = tx.Run(context.Background())

	var options conformance.Options
	options.Endpoint, options.Width = tx.Output, 20
	result, _ := options.Run(context.Background(), io.Discard)
	fmt.Println(result.Frames, result.Err())
	// Output: 20 the transmitter fails on frequency
}
