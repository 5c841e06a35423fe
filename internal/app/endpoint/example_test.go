package endpoint_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/app/tuning"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

func Example() {
	dir, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(dir)
	ctx, name, band := context.Background(), filepath.Join(dir, "a.cs16"), tuning.Flags{Width: 20, SampleRate: 40e6}

	out, _ := endpoint.OutputFlags{Output: name, Flags: band}.Open(ctx, nil, false)
	sink := sdr.Filtered(out, out.Resampler)
	samples, _ := phy.Encode(make([]complex64, 1000), phy.Packet{Rate: phy.Rate6, PSDU: mac.DataFrame(0, nil)})
	_, _ = sink.Write(samples)
	_ = sink.Close()

	in, _ := endpoint.InputFlags{Endpoint: name, Flags: band}.Open(ctx)
	defer in.Close()
	_, err := in.Receive(ctx, endpoint.Listener{Frame: func(h *endpoint.Heard) error {
		fmt.Println(h.Start, h.Elapsed, h.Header.Type)
		return nil
	}})
	fmt.Println(err)
	// Output:
	// 2000 50µs data
	// <nil>
}
