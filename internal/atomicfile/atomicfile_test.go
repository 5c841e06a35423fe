package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/atomicfile"
)

func Example() {
	err := atomicfile.Write("-", func(w io.Writer) error {
		_, err := fmt.Fprintln(w, "whole or not at all")
		return err
	})
	fmt.Println(err)
	// Output:
	// whole or not at all
	// <nil>
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks the working directory, given as "name=content" with any process
// number left out.
func expect(t *testing.T, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	var got []string
	for _, e := range entries {
		content, _ := os.ReadFile(e.Name())
		got = append(got, strings.Replace(e.Name(), fmt.Sprint("-", os.Getpid()), "", 1)+"="+string(content))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the directory holds %q, want %q", got, want)
	}
}

func TestFailureKeepsTheEarlierFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, atomicfile.WriteFile("a.csv", []byte("old")))
	failure := errors.New("failure")
	err := atomicfile.Write("a.csv", func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(t, "a.csv=old")
	must(t, atomicfile.WriteFile("a.csv", []byte("new")))
	expect(t, "a.csv=new")
}

func TestStreams(t *testing.T) {
	t.Chdir(t.TempDir())
	start := func(content string) *atomicfile.File {
		f, err := atomicfile.CreateStream("a.csv")
		must(t, err)
		_, err = io.WriteString(f, content)
		must(t, err)
		return f
	}
	f := start("first")
	expect(t, "a.csv=first")
	must(t, f.Commit())

	f = start("second")
	expect(t, "a.csv=first", "a.partial.csv=second")
	must(t, f.Close())
	expect(t, "a.csv=first")

	f = start("third")
	f.StepAside()
	must(t, f.Commit())
	must(t, f.Close())
	expect(t, "a.csv=first", "a.partial.csv=third")
	must(t, os.Remove(f.Name()))

	start("fourth").Abandon()
	expect(t, "a.csv=first", "a.partial.csv=fourth")
}

func TestLinksAndModesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	t.Chdir(t.TempDir())
	must(t, os.Symlink("target", "link"))
	must(t, atomicfile.WriteFile("link", []byte("one")))
	must(t, os.Chmod("target", 0o600))
	must(t, atomicfile.WriteFile("link", []byte("two")))
	expect(t, "link=two", "target=two")
	if info, err := os.Stat("target"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the target is %v, %v", info, err)
	}
}

func TestPipeIsWrittenDirectly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /dev/fd")
	}
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	must(t, atomicfile.WriteFile(fmt.Sprint("/dev/fd/", w.Fd()), []byte("through")))
	w.Close()
	if got, _ := io.ReadAll(r); string(got) != "through" {
		t.Errorf("got %q", got)
	}
}

func TestErrorsNameTheUsersFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{dir, filepath.Join(dir, "absent", "a.csv"), ""} {
		if err := atomicfile.WriteFile(name, nil); err == nil || !strings.HasPrefix(err.Error(), "writing "+name+": ") || strings.Contains(err.Error(), "partial") {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestCheckFindsABadNameAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, good := range map[string]bool{"": true, "-": true, "new": true, os.DevNull: true, ".": false, "no/such": false} {
		if err := atomicfile.Check(name); (err == nil) != good {
			t.Errorf("%q: %v", name, err)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
}
