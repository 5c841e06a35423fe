package cli

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dot11a/dot11a/internal/atomicfile"
)

// Distinct returns a usage error if an output is the same file as an input or
// as another output, under any name. An empty name is skipped, and "-" is
// standard input or standard output.
func Distinct(inputs, outputs []string) error {
	var read, written []place
	for _, name := range inputs {
		if name != "" {
			read = append(read, locate(name, os.Stdin))
		}
	}
	for _, name := range outputs {
		if name == "" {
			continue
		}
		out := locate(name, os.Stdout)
		for _, in := range read {
			// A terminal or a socket can be both read and written.
			if in.info != nil && in.info.Mode().IsRegular() && out.same(in) {
				return Usagef("the output %s would overwrite the input %s: choose another name", out.name, in.name)
			}
		}
		for _, other := range written {
			if out.same(other) {
				return Usagef("two outputs go to the same place, %s and %s: give each its own", other.name, out.name)
			}
		}
		written = append(written, out)
	}
	return nil
}

// A place is a file, or the name in a directory that a new file would take.
type place struct {
	name string
	info fs.FileInfo
	dir  fs.FileInfo
	base string
}

func locate(name string, standard *os.File) place {
	if name == "-" {
		info, _ := standard.Stat()
		if standard == os.Stdin {
			return place{name: "standard input", info: info}
		}
		return place{name: "standard output", info: info}
	}
	if info, err := os.Stat(name); err == nil {
		return place{name: name, info: info}
	}
	dir, base := filepath.Split(atomicfile.Resolve(name))
	info, _ := os.Stat(dir + ".")
	return place{name: name, dir: info, base: base}
}

func (p place) same(q place) bool {
	if p.info != nil && q.info != nil {
		// Any number of outputs may go to /dev/null or to a terminal.
		return p.info.Mode()&fs.ModeCharDevice == 0 && os.SameFile(p.info, q.info)
	}
	return p.dir != nil && q.dir != nil && p.base == q.base && os.SameFile(p.dir, q.dir)
}
