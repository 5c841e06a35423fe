package iqfile_test

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/dot11a/dot11a/internal/sdrtest"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

func Example() {
	dir, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "tone.sigmf-meta")

	w, _ := iqfile.Create(name, iqfile.Config{Format: "cs16", SampleRate: 20e6, Frequency: 5180e6})
	_, _ = w.Write([]complex64{0.5, 0.5i, -0.5})
	_ = w.Close()

	r, _ := iqfile.Open(name, iqfile.Config{})
	defer r.Close()
	samples := make([]complex64, 8)
	n, _ := r.Read(samples)
	fmt.Println(r.Datatype(), r.Info().SampleRate, r.SegmentAt(0).Frequency, samples[:n])
	// Output: ci16_le 2e+07 5.18e+09 [(0.5+0i) (0+0.5i) (-0.5+0i)]
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func create(t *testing.T, name string, c iqfile.Config, samples []complex64) *iqfile.Writer {
	t.Helper()
	w, err := iqfile.Create(name, c)
	must(t, err)
	t.Cleanup(w.Abort)
	_, err = w.Write(samples)
	must(t, err)
	return w
}

func TestFilesMeetTheContract(t *testing.T) {
	for _, name := range []string{"a.cf32", "a.CS16", "a.cs8", "a.cu8", "a.wav", "a.sigmf-data", "a.sigmf"} {
		t.Run(name, func(t *testing.T) {
			sdrtest.Run(t, func(t *testing.T) sdrtest.Link {
				path := filepath.Join(t.TempDir(), name)
				return sdrtest.Link{Sink: create(t, path, iqfile.Config{SampleRate: 20e6}, nil), Stored: true, Source: func() sdr.Source {
					r, err := iqfile.Open(path, iqfile.Config{})
					must(t, err)
					return r
				}}
			})
		})
	}
}

func TestSegmentsAndAnnotations(t *testing.T) {
	t.Chdir(t.TempDir())
	segments := []sdr.Segment{
		{Frequency: 5180e6, Time: time.Date(2025, 1, 2, 3, 4, 5, 6, time.UTC), GainDB: 0, HasGain: true},
		{Sample: 3, Lost: 100, Frequency: 5180e6, GainDB: 32, HasGain: true},
	}
	w := create(t, "a.sigmf", iqfile.Config{SampleRate: 20e6}, nil)
	for _, s := range segments {
		w.StartSegment(s)
		_, err := w.Write(known[:3])
		must(t, err)
		w.Annotate(iqfile.Annotation{Sample: 4 - s.Sample, Count: 1})
	}
	must(t, w.Close())
	if _, r := read(t, "a.sigmf", iqfile.Config{}); r.SegmentAt(2) != segments[0] || r.SegmentAt(3) != segments[1] {
		t.Errorf("read %+v and %+v", r.SegmentAt(2), r.SegmentAt(3))
	}

	// The standard library finds a whole archive, with sorted annotations.
	file, err := os.Open("a.sigmf")
	must(t, err)
	defer file.Close()
	var names []string
	var meta struct {
		Global                map[string]json.RawMessage
		Captures, Annotations []map[string]json.RawMessage
	}
	for archive := tar.NewReader(file); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		if names = append(names, h.Name); len(names) == 2 {
			must(t, json.NewDecoder(archive).Decode(&meta))
		}
	}
	got := fmt.Sprintf("%s %s %s %t", names, meta.Captures[1]["core:global_index"], meta.Annotations[0]["core:sample_start"], meta.Global["core:extensions"] != nil)
	if want := "[a/a.sigmf-data a/a.sigmf-meta] 103 1 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnnotationsTakeNoMemory(t *testing.T) {
	t.Chdir(t.TempDir())
	const count = 20_000
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	w := create(t, "a.sigmf-meta", iqfile.Config{SampleRate: 20e6}, known)
	before := heap()
	for i := range int64(count) {
		w.Annotate(iqfile.Annotation{Sample: i, Label: fmt.Sprint(i)})
	}
	if grown := heap() - before; grown > 16*count {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	must(t, w.Close())
	text, err := os.ReadFile("a.sigmf-meta")
	must(t, err)
	var meta struct{ Annotations []iqfile.Annotation }
	must(t, json.Unmarshal(text, &meta))
	if entries, _ := os.ReadDir("."); len(entries) != 2 || len(meta.Annotations) != count || meta.Annotations[count-1].Label != "19999" {
		t.Errorf("%d annotations, and the files %v", len(meta.Annotations), entries)
	}
}

func TestUnfinishedRecordingsOpenAndSpareTheEarlierOne(t *testing.T) {
	for _, ext := range []string{".cs8", ".wav", ".sigmf-meta"} {
		t.Chdir(t.TempDir())
		config := iqfile.Config{SampleRate: 20e6, Stream: true}
		holds := func(name string, want []complex64) {
			t.Helper()
			if got, _ := read(t, name, iqfile.Config{}); !slices.Equal(got, want) {
				t.Errorf("%s holds %v, want %v", name, got, want)
			}
		}
		first := create(t, "a"+ext, config, known)
		holds("a"+ext, known)
		must(t, first.Close())

		create(t, "a"+ext, config, known[:1]).Abort()
		second := create(t, "a"+ext, config, known[:2])
		partial, _ := filepath.Glob("a.partial-*" + ext)
		if len(partial) != 1 {
			t.Fatalf("the partial recordings are %v", partial)
		}
		holds(partial[0], known[:2])
		aside, _ := second.StepAside()
		must(t, second.Close())
		holds(aside, known[:2])
		holds("a"+ext, known)
	}
}
