package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func ExampleText() {
	fmt.Println(Text("café \x1b[2J\u202e\xff\n"))
	// Output: café \x1b[2J\u202e\xff\n
}

func ExampleSeconds() {
	fmt.Println(Seconds(68e-6), Seconds(0.0009999), Seconds(0.25), Seconds(1234.5))
	// Output: 68 µs 1 ms 250 ms 1234 s
}

func TestJoinNegatives(t *testing.T) {
	for args, want := range map[string]string{
		"--snr -2:10:0.5 --offset -5e6 --x -.5": "--snr=-2:10:0.5 --offset=-5e6 --x=-.5",
		"--pcap --json - -o -":                  "--pcap --json - -o -",
		"--snr=1 -2 -- --a -3":                  "--snr=1 -2 -- --a -3",
	} {
		if got := strings.Join(joinNegatives(strings.Fields(args)), " "); got != want {
			t.Errorf("%s gives %s, want %s", args, got, want)
		}
	}
}

func TestReport(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
		text   string
	}{
		{nil, 0, ""},
		{errors.New("a\x1b\nb"), 1, "p: a\\x1b\np: b\n"},
		{fmt.Errorf("x: %w", Usagef("y")), 2, "p: x: y\n"},
		{context.Canceled, 1, "p: interrupted\n"},
		{syscall.EPIPE, 1, "p: broken pipe: the program that was reading the output has closed the pipe\n"},
	} {
		var b strings.Builder
		if status := report(&b, "p", c.err); status != c.status || b.String() != c.text {
			t.Errorf("%v gives %d, %q; want %d, %q", c.err, status, &b, c.status, c.text)
		}
	}
}

func TestDistinct(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("in", nil, 0o644), os.Link("in", "hard"), os.Mkdir("sub", 0o755)); err != nil {
		t.Fatal(err)
	}
	refused := map[string]bool{"a b sub/a": false, "./in": true, "hard": true, "a sub/../a": true}
	if os.Symlink("in", "soft") == nil && os.Symlink("new", "dangling") == nil {
		refused["soft"], refused["new dangling"] = true, true
	}
	for outputs, want := range refused {
		if err := Distinct([]string{"in", ""}, strings.Fields(outputs)); errors.As(err, new(usageError)) != want {
			t.Errorf("outputs %s: got %v", outputs, err)
		}
	}
}
