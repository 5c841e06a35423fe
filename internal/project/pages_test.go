package project

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/corpus"
)

// A page is one Markdown file of the manual.
type page struct {
	name   string // from the module's root
	prose  string // what lies outside its blocks
	blocks []block
}

type block struct{ language, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func tree(t *testing.T) fs.FS { return os.DirFS(corpus.Root(t)) }

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(tree(t), name)
	check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	text := read(t, name)
	p := page{name: name, prose: fenced.ReplaceAllString(text, "")}
	for _, m := range fenced.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{m[1], m[2]})
	}
	return p
}

// manual returns the README, and then the other pages.
func manual(t *testing.T) (pages []page) {
	t.Helper()
	docs, err := fs.Glob(tree(t), "docs/*.md")
	check(t, err)
	for _, name := range append([]string{"README.md", "testvectors/README.md"}, docs...) {
		pages = append(pages, readPage(t, name))
	}
	return pages
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// captures returns the first group of each match.
func captures(pattern, text string) (groups []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, m[1])
	}
	return groups
}

// anchors returns the fragments that lead to a page's headings.
func (p page) anchors() []string {
	headings := captures(`(?m)^#+ (.*)$`, p.prose)
	for i, h := range headings {
		headings[i] = strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(h), ""), " ", "-")
	}
	return headings
}

func TestLinksResolve(t *testing.T) {
	linked := map[string]string{} // to, and first from
	pages := manual(t)
	for _, p := range pages {
		for _, link := range captures(`\]\(([^)\s]+)\)`, p.prose) {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			to := p.name
			if file != "" {
				to = path.Join(path.Dir(p.name), file)
			}
			if _, err := fs.Stat(tree(t), to); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if anchor != "" && !slices.Contains(readPage(t, to).anchors(), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.name, to, anchor)
			}
			if linked[to] == "" {
				linked[to] = p.name
			}
		}
	}
	for _, p := range pages[1:] {
		if linked[p.name] != "README.md" {
			t.Errorf("the README does not list %s", p.name)
		}
	}
	images, err := fs.Glob(tree(t), "docs/img/*")
	check(t, err)
	for _, image := range images {
		if linked[image] == "" {
			t.Errorf("no page shows %s", image)
		}
	}
}

// testsOf returns the text of all of a package's tests.
func testsOf(t *testing.T, dir string) string {
	t.Helper()
	files, err := fs.Glob(tree(t), dir+"/*_test.go")
	check(t, err)
	var source strings.Builder
	for _, file := range files {
		source.WriteString(read(t, file))
	}
	return source.String()
}

// A "go test" whose pattern matches nothing passes, so a figure's command could
// outlive its test unnoticed.
func TestNamedTestsExist(t *testing.T) {
	kinds := map[string]string{"run": "Test", "bench": "Benchmark", "fuzz": "Fuzz"}
	for _, p := range manual(t) {
		for _, command := range captures("go test ([^`\n]*)", read(t, p.name)) {
			dirs := captures(`(?:^| )\./([\w/]+)`, command)
			if len(dirs) == 0 {
				continue
			}
			source := testsOf(t, dirs[0])
			if source == "" {
				t.Errorf("%s: go test %s: the package has no tests", p.name, command)
			}
			for flag, kind := range kinds {
				for _, patterns := range captures(`-`+flag+` '?(\w[\w|]*)`, command) {
					for pattern := range strings.SplitSeq(patterns, "|") {
						if !regexp.MustCompile(`func ` + kind + `\w*` + strings.TrimPrefix(pattern, kind)).MatchString(source) {
							t.Errorf("%s: go test %s: no %s matches %s", p.name, command, kind, pattern)
						}
					}
				}
			}
		}
	}
}
