package sweep

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// release names this program. Builds from edited sources share a version, and
// may differ in their receiver, so they are told apart by their bytes.
var release = sync.OnceValue(func() string {
	version := cli.Version()
	if version != "(devel)" && !strings.HasSuffix(version, "+dirty") {
		return version
	}
	name, _ := os.Executable()
	f, err := os.Open(name)
	if err != nil {
		return version
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	_, _ = io.Copy(sum, f)
	return fmt.Sprintf("%s.%08x", version, sum.Sum32())
})

// isFile reports whether an output is, or will be, a file that can be read back.
func isFile(name string) bool {
	if name == "" || name == "-" || strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/") {
		return false
	}
	info, err := os.Stat(name)
	return err != nil || info.Mode().IsRegular() || info.IsDir()
}

// checkpointName returns where a run keeps its counts: beside its output or,
// with none, in the user's cache under a digest of what it is. It is empty if
// there is no such place.
func checkpointName(output string, h link.Header) string {
	if isFile(output) {
		return output + ".checkpoint"
	}
	dir, err := os.UserCacheDir()
	dir = filepath.Join(dir, "dot11a")
	if err != nil || os.MkdirAll(dir, 0o755) != nil {
		return ""
	}
	h.Kernels = nil
	data, _ := json.Marshal(h)
	return filepath.Join(dir, fmt.Sprintf("sweep-%.8x.checkpoint", sha256.Sum256(data)))
}

// earlier returns the result in a file, or nil if the file is absent or empty.
// It is an error for the file to hold anything but the sweep that h describes.
func earlier(name string, h link.Header) (*link.Result, error) {
	if !isFile(name) {
		return nil, nil
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory", name)
	case info.Size() == 0:
		return nil, nil
	}
	r, err := link.ReadFile(name)
	switch {
	case err != nil:
	case r.Version == 0:
		err = fmt.Errorf("%s holds a table without its settings", name)
	case r.Settings.Difference(h.Settings) != "":
		err = fmt.Errorf("%s holds a sweep whose settings differ from this one's in %s", name, r.Settings.Difference(h.Settings))
	case r.Shard != h.Shard:
		err = fmt.Errorf("%s holds shard %v, and this is %v", name, r.Shard, h.Shard)
	case r.Release != h.Release:
		err = fmt.Errorf("%s is from release %s, and this is %s", name, r.Release, h.Release)
	default:
		return r, nil
	}
	return nil, fmt.Errorf("%w\nchoose another name, or pass --force to replace it", err)
}

// save writes a result as JSON if the name ends in .json, and else as CSV.
func save(name string, r *link.Result) error {
	switch {
	case name == "":
		return nil
	case strings.EqualFold(filepath.Ext(name), ".json"):
		return atomicfile.Write(name, r.WriteJSON)
	}
	return atomicfile.Write(name, r.WriteCSV)
}
