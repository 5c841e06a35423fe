package csi

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const plain = "time_s,re_-2,im_-2,re_1,im_1\n0.5,1.25,-2,3e-05,4\n1.5,5,6,-7.125,8\n"

// saved is plain as people and programs save it.
func saved() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))
	return map[string]string{
		"plain":          plain,
		"CRLF and BOM":   "\ufeff" + replace("\n", "\r\n"),
		"CR":             replace("\n", "\r"),
		"UTF-16":         utf16,
		"decimal commas": "sep=;\n" + replace(",", ";", ".", ","),
		"quoted commas":  `"` + strings.TrimSuffix(replace(",", `","`, "\n", "\"\n\"", ".", ","), `"`),
		"upper case":     strings.ToUpper(plain),
		"title":          "Room 12, north wall,,,\n,,,,\n" + replace("4\n", "4\n,,,,\n\n"),
		"padded":         replace(",", " , ", "\n", ",,\n", "-", "−"),
		"numpy":          "# " + replace(",", " "),
		"joined":         replace("4\n", "4\ntime_s,re_-2,im_-2,re_1,im_1\n"),
		"moved columns":  "note,im_1,re_1,re_-2,Time (s),im_-2\n\"a, b\",4,3e-05,1.25,0.5,-2\n,8,-7.125,5,1.5,6",
	}
}

func TestReadAsPeopleSave(t *testing.T) {
	want := &Set{[]int{-2, 1}, DefaultSpacingHz, []float64{0.5, 1.5}, [][]complex128{{1.25 - 2i, 3e-5 + 4i}, {5 + 6i, -7.125 + 8i}}}
	for name, text := range saved() {
		if got, err := Read(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

// faulty maps a file to what its error must say.
var faulty = map[string]string{
	"":                                    "no header",
	"1,2,3\n":                             "no header",
	"time_s,re_1,im_1\n":                  "no rows",
	"time_s,re_1,im_1,re_2\n0,1,2,3\n":    "column im_2 is missing",
	"time_s,re_1,im_1,re_1\n0,1,2,3\n":    "re_1 appears twice",
	"time_s,re_9999,im_9999\n0,1,2\n":     "limit",
	"time_s,re_1,im_1\n0,1,2\n0,NaN,2\n":  `line 3: column re_1: "NaN" is not a finite`,
	"time_s,re_1,im_1\n0,1e400,2\n":       "not a finite",
	"time_s,re_1,im_1\n0,,2\n":            "re_1: the cell is empty",
	"time_s,re_1,im_1\n12:30,1,2\n":       "time_s",
	"time_s,re_1,im_1\n0,1\n":             "line 2: 2 cells",
	"time_s,re_1,im_1\n0,5,1,5,2,5\n":     "6 cells",
	"time_s;re_1;im_1\n0.5;1,234;2\n":     "decimals or thousands",
	"time_s;re_1;im_1\n0,5;1.234;2\n":     "decimals or thousands",
	"time_s,re_1,im_1\n#DIV/0!,1,2\n":     "not a plain number",
	"time_s;re_1;im_1\n1;1,234;2\n":       "decimals or thousands",
	"time_s;re_1;im_1\n0,5;1.234,5;2\n":   "not a plain number",
	"time_ms,re_1,im_1\n0,1,2\n500,3,4\n": "time_s",
	"timestamp,re_1,im_1\n0,1,2\n5,3,4\n": "time_s",
}

func TestReadNamesTheFault(t *testing.T) {
	for text, want := range faulty {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("x", 2*maxLine))); err == nil || !strings.Contains(err.Error(), "longer than") {
		t.Errorf("an endless line: %v", err)
	}
}

func TestWriteKeepsEveryBit(t *testing.T) {
	var file bytes.Buffer
	w, err := NewWriter(&file, []int{-1, 3})
	if err != nil {
		t.Fatal(err)
	}
	row := []complex64{complex(1.0/3, -2e-20), complex(16777215, 0.1)}
	if err := w.Write(86400.00000005, row); err != nil {
		t.Fatal(err)
	}
	if w.Write(0, row[:1]) == nil {
		t.Error("a short row was written")
	}
	set, err := Read(&file)
	if err != nil || set.Times[0] != 86400.00000005 || complex64(set.Rows[0][0]) != row[0] || complex64(set.Rows[0][1]) != row[1] {
		t.Errorf("read back %+v, %v", set, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range saved() {
		f.Add(text)
	}
	for text := range faulty {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if err := set.Validate(); err != nil {
			t.Fatalf("Read accepted a set that is not valid: %v", err)
		}
		if cleaned, err := Clean(set, CleanOptions{}); err == nil {
			if err := cleaned.Validate(); err != nil {
				t.Fatalf("Clean gave a set that is not valid: %v", err)
			}
		}
	})
}
