package radio

import (
	"context"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
)

// Listen decodes samples, which are those of a radio at the channel's own rate,
// until they end. It shows each frame to the radio's automatic gain, and then to
// each, on the caller's goroutine.
func Listen(ctx context.Context, r sdr.Radio, samples phy.SampleReader, width phy.Width, each func(*phy.Frame)) error {
	receiver, err := phy.NewReceiver(phy.RxConfig{Width: width, Workers: Workers(), Overloaded: r.Overloaded})
	if err != nil {
		return err
	}
	frames, done := make(chan phy.Frame, 16), make(chan error, 1)
	go func() { done <- receiver.Run(ctx, samples, frames) }()
	for f := range frames {
		r.Observe(&f)
		each(&f)
	}
	return <-done
}
