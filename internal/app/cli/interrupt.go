package modelling

import "context"

// Interruptible returns what work does, or ctx's error as soon as it has one. It is
// for a command that computes in memory and then replaces its files whole, so that
// the process may exit at any point of it.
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
