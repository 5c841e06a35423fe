package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/live"
)

// ServePage starts the live page for --http, and writes its address to log.
func ServePage(addr string, config live.Config, log io.Writer) (*live.Server, error) {
	page, err := live.Listen(addr, config)
	switch {
	case errors.As(err, new(*net.OpError)):
		return nil, err
	case err != nil:
		return nil, cli.Usagef("--http: %w", err)
	}
	fmt.Fprintln(log, "live page at", page.URL())
	return page, nil
}

// Linger waits for Ctrl-C, so that a live page stays up after its stream ends.
func Linger(ctx context.Context, log io.Writer) {
	if ctx.Err() == nil {
		fmt.Fprintln(log, "the live page stays up until Ctrl-C")
		<-ctx.Done()
	}
}
