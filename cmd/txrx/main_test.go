package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as txrx.
func TestMain(m *testing.M) {
	// The race detector otherwise waits a second at each exit.
	os.Setenv("GORACE", strings.TrimSpace(os.Getenv("GORACE")+" atexit_sleep_ms=0"))
	testscript.Main(m, map[string]func(){"txrx": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "script"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
		Setup: func(env *testscript.Env) error {
			env.Setenv("DOT11A_KERNEL", os.Getenv("DOT11A_KERNEL"))
			return nil
		},
	})
}

// status is the script command "status CODE PATTERN COMMAND...". The command must
// exit with the code, and its standard error must match the pattern.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[2], args[3:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] || !regexp.MustCompile("(?m)"+args[1]).MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("the status is %d; want %s, and %q on standard error", code, args[0], args[1])
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output runs a program that must succeed, and returns its standard output.
func output(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &log)
	}
	return out
}

// line is a line of rx --json.
type line struct {
	Sample                int64
	Seconds               float64 `json:"time_s"`
	Status, PSDU          string
	Rate                  float64  `json:"rate_mbps"`
	Power                 float64  `json:"power_dbfs"`
	Gain                  *float64 `json:"gain_db"`
	Receiver, Transmitter string
}

func rxLines(t testing.TB, args ...string) (lines []line) {
	t.Helper()
	for text := range bytes.Lines(output(t, "txrx", append([]string{"rx", "--json"}, args...)...)) {
		var l line
		check(t, json.Unmarshal(text, &l))
		lines = append(lines, l)
	}
	return lines
}
