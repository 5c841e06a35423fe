// Package cli is what both programs share: parsing flags, exit statuses,
// signals, and safe printing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/dot11a/dot11a/internal/kernel"
)

// The exit statuses.
const (
	exitOK = iota
	exitFailure
	exitUsage
)

// version is set by the release build, with -ldflags -X.
var version string

// Version returns the release, or else the module version that Go recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks err as a wrong call, which exits with status 2. It keeps nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef returns an error for a wrong call, which exits with status 2.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// Main parses the command line into grammar, a kong struct, runs the chosen
// command and exits. A command's Run method may take a context.Context, which
// Ctrl-C, SIGTERM and SIGHUP cancel; another signal, a second or more later, ends
// the process at once.
func Main[G any](name, description string, grammar *G, options ...kong.Option) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// One request can come as two signals: timeout(1) also signals its group.
		time.Sleep(time.Second)
		stop()
		time.Sleep(2 * time.Second)
		fmt.Fprintf(os.Stderr, "%s: still finishing; Ctrl-C again quits at once\n", name)
	})
	// With SIGPIPE caught, a write to a closed pipe returns an error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	var common struct {
		Version kong.VersionFlag `help:"Print the version and exit."`
	}
	parser := kong.Must(grammar, append([]kong.Option{
		kong.Name(name),
		kong.Description(description),
		kong.Embed(&common),
		kong.Vars{"version": fmt.Sprintf("%s %s (%s/%s, %s kernels)", name, Version(), runtime.GOOS, runtime.GOARCH, kernel.Active())},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.BindFor(ctx),
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeWhole)),
		kong.KindMapper(reflect.Int64, kong.MapperFunc(decodeWhole)),
		kong.KindMapper(reflect.Uint64, kong.MapperFunc(decodeWhole)),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeTime)),
	}, options...)...)
	os.Exit(report(os.Stderr, name, run(parser, os.Args[1:])))
}

func run(parser *kong.Kong, args []string) error {
	if len(args) == 0 {
		parser.Stdout = os.Stderr
		parser.Exit = func(int) { os.Exit(exitUsage) }
		args = []string{"--help"}
	}
	if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(joinNegatives(args))
	if err != nil {
		return Usagef("%w (see %s --help)", err, commandOf(parser, err))
	}
	if err := kernel.Err(); err != nil {
		return Usage(err)
	}
	if err := command.Run(); err != nil {
		return err
	}
	return stdout.failure()
}

// commandOf returns the command that parsing had reached when it failed.
func commandOf(parser *kong.Kong, err error) string {
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context != nil && failed.Context.Selected() != nil {
		return failed.Context.Selected().FullPath()
	}
	return parser.Model.Name
}

// joinNegatives turns "--snr -2" into "--snr=-2". No flag starts with a digit,
// so a flag whose value was forgotten still does not swallow the next flag.
func joinNegatives(args []string) []string {
	var joined []string
	for i, arg := range args {
		if arg == "--" {
			return append(joined, args[i:]...)
		}
		negative := len(arg) > 1 && arg[0] == '-' && strings.ContainsRune("0123456789.", rune(arg[1]))
		if last := len(joined) - 1; negative && last >= 0 && strings.HasPrefix(joined[last], "--") && !strings.Contains(joined[last], "=") {
			joined[last] += "=" + arg
			continue
		}
		joined = append(joined, arg)
	}
	return joined
}

// report prints err and returns the exit status.
func report(w io.Writer, name string, err error) int {
	if err == nil {
		return exitOK
	}
	message := err.Error()
	switch {
	case errors.Is(err, syscall.EPIPE):
		message += ": the program that was reading the output has closed the pipe"
	case errors.Is(err, context.Canceled):
		message = strings.ReplaceAll(message, context.Canceled.Error(), "interrupted")
	}
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintf(w, "%s: %s\n", name, Text(line))
	}
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}
