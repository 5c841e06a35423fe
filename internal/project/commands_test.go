package project

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/corpus"
)

// prelude stands before each script. Through it, both programs first parse a
// command exactly as it is shown, and then run as much of it as a test can afford.
// The go command and the project's scripts are left to the other tests and to CI.
const prelude = `
set -eo pipefail
exec >/dev/null
go() { if [[ $1 == run && $2 == ./cmd/* ]]; then "${2#./cmd/}" "${@:3}"; fi; }
.ci/avx512() { :; }
wireshark() { :; }
sbatch() { # An array of two tasks, each of which is short.
	local script=$ROOT/$2 i
	printf '#!/usr/bin/env bash\nexec "$BIN/bench" "$@" --frames 4 --rates 54\n' >brief && chmod +x brief
	for i in 0 1; do
		BENCH=./brief SLURM_ARRAY_TASK_ID=$i SLURM_ARRAY_TASK_COUNT=2 bash "$script" "${@:3}"
	done
}
txrx() { program txrx "$@"; }
bench() { program bench "$@"; }
program() {
	# A program refuses an unknown kernel level after parsing, and before any work.
	local said
	if said=$(DOT11A_KERNEL=none "$BIN/$1" "${@:2}" 2>&1 </dev/null) || [[ $said != "$1: DOT11A_KERNEL="* ]]; then
		echo "$*: $said" >&2
		return 1
	fi
	local less=()
	case "$*" in
	*" --front-end hackrf"*" --frames "*) ;;
	*" hackrf"* | *" --http "* | "txrx devices"* | "bench calibrate"* | "bench speed"*) return ;;
	esac
	case "$*" in
	"bench sweep"*--rates*) less=(--frames 25 --no-ideal) ;;
	"bench sweep"*) less=(--frames 2 --no-ideal) ;;
	"bench merge"* | "bench plot"*) less=(--no-ideal) ;;
	"bench adapt"*) less=(--train 1s --duration 50ms) ;;
	"bench predict"*--check*) less=(--frames 10) ;;
	"bench predict"*) less=(--frames 100) ;;
	esac
	[[ $PARSE_ONLY ]] || "$BIN/$1" "${@:2}" "${less[@]}"
}
`

// programs is a directory that holds txrx and bench.
type programs string

func build(t *testing.T) programs {
	t.Helper()
	// go test reuses a result unless a file that the test itself looked at has changed.
	sources := tree(t)
	check(t, fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".git" && entry.IsDir():
			return fs.SkipDir
		case filepath.Ext(name) == ".go":
			_, err = fs.Stat(sources, name)
		}
		return err
	}))
	dir := t.TempDir()
	run(t, corpus.Root(t), nil, "go", "build", "-buildvcs=false", "-o", dir, "./cmd/...")
	return programs(dir)
}

// run returns all that a command prints. The command must succeed.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.ReplaceAll(cmd.String(), prelude, ""), err, out)
	}
	return string(out)
}

func (p programs) shell(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	run(t, dir, append(env, "BIN="+string(p), "ROOT="+corpus.Root(t), "HOME="+dir, "XDG_CACHE_HOME="+dir,
		"SLURM_ARRAY_TASK_ID=", "DOT11A_LIBHACKRF="+filepath.Join(dir, "absent")),
		corpus.Program(t, "bash"), "-c", prelude+script)
}

// helps returns the --help of a command and of all those under it, by command.
func (p programs) helps(t *testing.T, command string, all map[string]string) {
	t.Helper()
	words := strings.Fields(command)
	help := run(t, "", nil, filepath.Join(string(p), words[0]), append(words[1:], "--help")...)
	all[command] = help
	_, listed, _ := strings.Cut(help, "\nCommands:\n")
	for _, sub := range captures(`(?m)^  (\w+(?: \w+)?)  `, listed) {
		// A nested command is listed with its parent's name.
		for parts := strings.Fields(sub); len(parts) > 0; parts = parts[:len(parts)-1] {
			if name := words[0] + " " + strings.Join(parts, " "); all[name] == "" {
				p.helps(t, name, all)
			}
		}
	}
}

func TestCommands(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it builds both programs, and runs the manual in a shell")
	}
	p, helps := build(t), map[string]string{}
	p.helps(t, "txrx", helps)
	p.helps(t, "bench", helps)
	if helps["txrx rx"] == "" || helps["bench model fit"] == "" {
		t.Fatalf("found only %d commands", len(helps))
	}
	t.Run("help", func(t *testing.T) { checkHelp(t, p, helps) })
	for _, page := range manual(t) {
		t.Run(page.name, func(t *testing.T) {
			t.Parallel()
			checkMentions(t, page, helps)
			runBlocks(t, p, page)
		})
	}
}

// checkHelp checks that each command has an example that parses, and --json.
func checkHelp(t *testing.T, p programs, helps map[string]string) {
	printNoReport := []string{"txrx", "bench", "bench model", "bench plot"}
	for command, help := range helps {
		examples := captures(`(?m)^\s+((?:\w+=\w+ )?(?:txrx|bench) .*)$`, help)
		if !slices.ContainsFunc(examples, func(e string) bool { return strings.Contains(e, command) }) {
			t.Errorf("%s --help has no example of itself", command)
		}
		if !strings.Contains(help, " --json ") && !slices.Contains(printNoReport, command) {
			t.Errorf("%s has no --json", command)
		}
		p.shell(t, t.TempDir(), strings.Join(examples, "\n"), "PARSE_ONLY=1")
	}
}

// runBlocks runs a page's sh blocks, and the lines after a prompt in its console
// blocks, in order and in one empty directory.
func runBlocks(t *testing.T, p programs, page page) {
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "docs", "examples"), os.DirFS(filepath.Join(corpus.Root(t), "docs", "examples"))))
	for _, b := range page.blocks {
		switch b.language {
		case "sh":
			p.shell(t, dir, b.text)
		case "console":
			p.shell(t, dir, strings.Join(captures(`(?m)^\$ (.*)$`, b.text), "\n"))
		}
	}
}

// checkMentions checks the commands and flags that a page names in passing.
func checkMentions(t *testing.T, page page, helps map[string]string) {
	for _, code := range captures("`([^`]+)`", page.prose) {
		words := strings.Fields(code)
		if len(words) == 0 || helps[words[0]] == "" && !strings.HasPrefix(code, "--") {
			continue
		}
		command := ""
		for n := 1; n <= len(words); n++ {
			if name := strings.Join(words[:n], " "); helps[name] != "" {
				command = name
			} else if strings.Contains(helps[command], "\nCommands:\n") && regexp.MustCompile(`^[a-z]+$`).MatchString(words[n-1]) {
				t.Errorf("`%s`: %s has no such command", code, command)
			}
		}
		for _, flag := range captures(`(?:^|\s)(--[a-z][a-z-]*)`, code) {
			listed := regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + `[= ]`)
			found := false
			for name, help := range helps {
				found = found || strings.HasPrefix(name, command) && listed.MatchString(help)
			}
			if !found {
				t.Errorf("`%s`: there is no flag %s", code, flag)
			}
		}
	}
}

// The README's program runs in a module of its own, as its reader's would.
func TestLibraryExample(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	blocks := readPage(t, "README.md").blocks
	i := slices.IndexFunc(blocks, func(b block) bool { return b.language == "go" })
	if i < 0 {
		t.Fatal("the README has no Go")
	}
	dir, ours := t.TempDir(), strings.TrimSuffix(module, "/")
	// Our own requirements stand in for go mod tidy, which may need the network.
	for name, text := range map[string]string{"main.go": blocks[i].text, "go.mod": read(t, "go.mod"), "go.sum": read(t, "go.sum")} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	run(t, dir, nil, "go", "mod", "edit", "-module", "example", "-require", ours+"@v0.0.0", "-replace", ours+"="+corpus.Root(t))
	out := run(t, dir, []string{"GOWORK=off"}, "go", "run", ".")
	// 24 Mb/s loses a tenth of its frames at about 13 dB on this channel, so at 15 dB a few in a hundred.
	if !regexp.MustCompile(`^lost [1-4]?\d of 500 frames: the PER is 0\.0\d+ to 0\.\d+\n$`).MatchString(out) {
		t.Errorf("it printed %q", out)
	}
}
