package cli

import "context"

// Interruptible returns what work does, or ctx's error as soon as it has one. It is
// for work at any point of which the process may exit: a wait for input, or
// computing in memory and then replacing files whole.
func Interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
