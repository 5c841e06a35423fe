package project

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/corpus"
)

const module = "github.com/dot11a/dot11a/"

// layers lists the module's trees from the top down. Any other package under
// internal lies beneath them all.
var layers = []string{"cmd", "internal/app", "sdr", "channel", "phy", "analysis"}

// testOnly lists the packages that only tests may import.
var testOnly = []string{"internal/corpus", "internal/hackrfrig", "internal/sdrtest"}

// applicationOnly lists what nothing below internal/app may import.
var applicationOnly = []string{"gonum.org/v1/plot", "github.com/gopacket/gopacket", "net/http", "github.com/alecthomas/kong"}

func treeOf(path string, trees []string) int {
	return slices.IndexFunc(trees, func(tree string) bool { return path == tree || strings.HasPrefix(path, tree+"/") })
}

func depthOf(path string) int {
	if i := treeOf(path, layers); i >= 0 {
		return i
	}
	return len(layers)
}

func TestImportsRunOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{if .Doc}}documented{{else}}undocumented{{end}} {{join .Imports " "}}`, "./...")
	list.Dir = corpus.Root(t)
	out, err := list.Output()
	if err != nil || !strings.Contains(string(out), module+"phy ") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		from := strings.TrimPrefix(fields[0], module)
		if fields[1] != "documented" {
			t.Errorf("%s has no package comment", from)
		}
		public := depthOf(from) > depthOf("internal/app") && depthOf(from) < len(layers)
		if hasCode := len(fields) > 2; public && hasCode && !strings.Contains(testsOf(t, from), "\nfunc Example") {
			t.Errorf("%s has no example", from)
		}
		if treeOf(from, testOnly) >= 0 {
			continue
		}
		for _, path := range fields[2:] {
			to, ours := strings.CutPrefix(path, module)
			switch {
			case ours && treeOf(to, testOnly) >= 0:
				t.Errorf("%s imports %s, which is for tests", from, to)
			case ours && depthOf(to) < depthOf(from):
				t.Errorf("%s imports %s, which lies above it", from, to)
			case treeOf(path, applicationOnly) >= 0 && depthOf(from) > depthOf("internal/app"):
				t.Errorf("%s imports %s, which is for the commands", from, path)
			}
		}
	}
}
