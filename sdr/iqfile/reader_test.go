package iqfile_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dot11a/dot11a/sdr/iqfile"
)

// known is exact in every type.
var known = []complex64{0.5 - 0.25i, -1 + 0.75i, 0, 1.0 / 128}

func scaled[T int8 | uint8 | int16 | uint16 | int32 | uint32 | float32 | float64](order binary.ByteOrder, scale, zero float64) []byte {
	var values []T
	for _, z := range known {
		values = append(values, T(float64(real(z))*scale+zero), T(float64(imag(z))*scale+zero))
	}
	data, _ := binary.Append(nil, order, values)
	return data
}

// stored holds known in each of SigMF's complex datatypes.
var stored = func() map[string][]byte {
	m := map[string][]byte{"ci8": scaled[int8](binary.BigEndian, 1<<7, 0), "cu8": scaled[uint8](binary.BigEndian, 1<<7, 1<<7)}
	for suffix, order := range map[string]binary.ByteOrder{"_le": binary.LittleEndian, "_be": binary.BigEndian} {
		m["cf32"+suffix], m["cf64"+suffix] = scaled[float32](order, 1, 0), scaled[float64](order, 1, 0)
		m["ci16"+suffix], m["cu16"+suffix] = scaled[int16](order, 1<<15, 0), scaled[uint16](order, 1<<15, 1<<15)
		m["ci32"+suffix], m["cu32"+suffix] = scaled[int32](order, 1<<31, 0), scaled[uint32](order, 1<<31, 1<<31)
	}
	return m
}()

func put[T string | []byte](tb testing.TB, name string, content T) {
	tb.Helper()
	must(tb, os.WriteFile(name, []byte(content), 0o644))
}

func readAll(r *iqfile.Reader) (samples []complex64, err error) {
	defer r.Close()
	for buf := make([]complex64, 3); ; {
		n, err := r.Read(buf)
		if samples = append(samples, buf[:n]...); errors.Is(err, io.EOF) {
			return samples, nil
		} else if err != nil {
			return samples, err
		}
	}
}

func read(t *testing.T, name string, c iqfile.Config) ([]complex64, *iqfile.Reader) {
	t.Helper()
	r, err := iqfile.Open(name, c)
	must(t, err)
	samples, err := readAll(r)
	must(t, err)
	return samples, r
}

func readKnown(t *testing.T, name string, c iqfile.Config) *iqfile.Reader {
	t.Helper()
	got, r := read(t, name, c)
	if !slices.Equal(got, known) {
		t.Errorf("%s as %s holds %v, want %v", name, r.Datatype(), got, known)
	}
	return r
}

func meta(datatype, more string) string {
	return fmt.Sprintf(`{"annotations": [{}], "global": {"core:datatype": %q, "core:sample_rate": 4e7%s},
		"captures": [{"core:sample_start": 0.0, "core:frequency": 5.18e9}]}`, datatype, more)
}

func TestEveryDatatype(t *testing.T) {
	t.Chdir(t.TempDir())
	for datatype, data := range stored {
		put(t, "a.sigmf-meta", "\ufeff"+meta(datatype, ""))
		put(t, "a.sigmf-data", data)
		for _, name := range []string{"a.sigmf-meta", "a.sigmf-data", "a"} {
			if r := readKnown(t, name, iqfile.Config{}); r.Info().SampleRate != 40e6 || r.SegmentAt(1).Frequency != 5180e6 || len(r.Files()) != 2 {
				t.Errorf("%s: %+v, %+v, %v", name, r.Info(), r.SegmentAt(1), r.Files())
			}
		}
		must(t, create(t, "b.bin", iqfile.Config{Format: datatype}, known).Close())
		if got, _ := os.ReadFile("b.bin"); !bytes.Equal(got, data) {
			t.Errorf("%s is written as %x, want %x", datatype, got, data)
		}
	}
}

func TestRawNamesAndPartialSample(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, datatype := range map[string]string{"a.cf32": "cf32_le", "a.CFILE": "cf32_le", "a.fc32": "cf32_le", "a.cs16": "ci16_le", "a.Sc16": "ci16_le", "a.cs8": "ci8", "a.cu8": "cu8"} {
		put(t, name, string(stored[datatype])+"x")
		if notes := readKnown(t, name, iqfile.Config{}).Notes(); len(notes) != 1 || !strings.Contains(notes[0], "partial sample") {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

const foreignMeta = `{"global": {"core:datatype": "ci8", "core:dataset": "../x/b.dat", "core:trailing_bytes": 3, "core:offset": 1000},
	"captures": [{"core:sample_start": 1001, "core:header_bytes": 1, "core:global_index": 58}, {"core:sample_start": 1000, "core:header_bytes": 4, "core:global_index": 50}]}`

func TestDatasetWithHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "a.sigmf-meta", foreignMeta)
	put(t, "b.dat", fmt.Sprintf("head%sH%send", stored["ci8"][:2], stored["ci8"][2:]))
	if s := readKnown(t, "a.sigmf-meta", iqfile.Config{}).SegmentAt(3); s.Sample != 1 || s.Lost != 7 {
		t.Errorf("the second segment is %+v", s)
	}
}

func TestImpossibleSizesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "b.dat", stored["ci8"])
	cases := map[string]string{
		"core:trailing_bytes": strings.Replace(foreignMeta, `_bytes": 3`, `_bytes": 4e18`, 1),
		"core:header_bytes":   strings.Replace(foreignMeta, `_bytes": 4`, `_bytes": 4e18`, 1),
		"core:frequency":      strings.Replace(foreignMeta, `"core:global_index": 50`, `"core:frequency": 1e308`, 1),
		"not a JSON array":    `{"captures": {}}`,
	}
	if !testing.Short() {
		cases["more than 2097152 captures"] = `{"captures": [{}` + strings.Repeat(",{}", 1<<21) + "]}"
	}
	for want, text := range cases {
		put(t, "a.sigmf-meta", text)
		r, err := iqfile.Open("a.sigmf-meta", iqfile.Config{})
		got := fmt.Sprint(err)
		if err == nil {
			_, _ = readAll(r)
			got = fmt.Sprint(r.Notes())
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

// archive returns a tar file of names and contents.
func archive(members ...string) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for m := range slices.Chunk(members, 2) {
		_ = w.WriteHeader(&tar.Header{Name: m[0], Size: int64(len(m[1]))})
		_, _ = io.WriteString(w, m[1])
	}
	w.Close()
	return b.Bytes()
}

var goodArchive = archive("README", "hello", "d/._r.sigmf-meta", "\x00", "./d/r.sigmf-data", string(stored["ci8"]), "d/r.sigmf-meta", meta("ci8", ""))

func TestArchives(t *testing.T) {
	t.Chdir(t.TempDir())
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(goodArchive)
	z.Close()
	for name, content := range map[string][]byte{"a.sigmf": goodArchive, "a.sigmf.gz": packed.Bytes()} {
		put(t, name, content)
		readKnown(t, name, iqfile.Config{})
	}
}

func little[T uint16 | uint32 | uint64](values ...T) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(data)
}

func chunk(id, body string) string {
	return id + little(uint32(len(body))) + body + "\x00"[:len(body)&1]
}

func format(tag, channels, bits uint16) string {
	return little(tag, channels) + little[uint32](25e6, 0) + little(channels*bits/8, bits)
}

const riff = "RIFF\x00\x00\x00\x00WAVE"

var wavs = func() map[string]string {
	pcm16, data16 := chunk("fmt ", format(1, 2, 16)), string(stored["ci16_le"])
	var data24 []byte
	for value := range slices.Chunk(stored["ci32_le"], 4) {
		data24 = append(data24, value[1:]...)
	}
	auxi := little[uint16](2024, 5, 0, 6, 7, 8, 9, 10) + strings.Repeat("\x00", 16) + little[uint32](2437e6, 0, 0)
	return map[string]string{
		"8.wav":                      riff + chunk("fmt ", format(1, 2, 8)) + chunk("data", string(stored["cu8"])),
		"24.WAV":                     riff + chunk("JUNK", "odd") + chunk("fmt ", format(1, 2, 24)) + chunk("data", string(data24)),
		"32.wav":                     riff + chunk("fmt ", format(1, 2, 32)) + chunk("data", string(stored["ci32_le"])),
		"float.wav":                  riff + chunk("fmt ", format(0xfffe, 2, 32)+little[uint16](22, 32, 3, 0, 3, 0, 0, 0, 0, 0, 0, 0)) + chunk("data", string(stored["cf32_le"])),
		"auxi.wav":                   riff + pcm16 + chunk("auxi", auxi) + chunk("data", data16) + chunk("LIST", "trailer"),
		"SDR_5180000kHz_RF.wav":      riff + pcm16 + chunk("auxi", auxi) + chunk("data", data16),
		"killed.wav":                 riff + pcm16 + chunk("data", "") + data16,
		"baseband_5500000000Hz_.wav": "RF64\xff\xff\xff\xffWAVE" + chunk("ds64", little[uint64](0, 16, 4)) + pcm16 + "data\xff\xff\xff\xff" + data16 + "more",
	}
}()

func TestWAV(t *testing.T) {
	t.Chdir(t.TempDir())
	frequencies := map[string]float64{"auxi.wav": 2437e6, "SDR_5180000kHz_RF.wav": 5180e6, "baseband_5500000000Hz_.wav": 5500e6}
	for name, content := range wavs {
		put(t, name, content)
		r := readKnown(t, name, iqfile.Config{})
		s := r.SegmentAt(0)
		if r.Info().SampleRate != 25e6 || s.Frequency != frequencies[name] || name == "auxi.wav" && !s.Time.Equal(time.Date(2024, 5, 6, 7, 8, 9, 10e6, time.UTC)) {
			t.Errorf("%s: %+v, %+v", name, r.Info(), s)
		}
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][3]string{
		{"a.bin", "", "pass --format cf32"},
		{"real.sigmf-meta", meta("rf32_le", ""), "real-valued"},
		{"odd.sigmf-meta", meta("cq7", ""), `"cq7" is not a datatype`},
		{"alone.sigmf-meta", meta("ci8", ""), "its data file alone.sigmf-data"},
		{"bare.sigmf-data", "", "its metadata bare.sigmf-meta"},
		{"two.sigmf-meta", meta("ci8", `, "core:num_channels": 2`), "2 channels"},
		{"text.sigmf-meta", `{"global": {"core:sample_rate": "20M"}}`, "core:sample_rate cannot be a JSON string"},
		{"cut.sigmf-meta", meta("ci8", "")[:50], "bad SigMF metadata"},
		{"empty.sigmf-meta", "", "ends early"},
		{"nodata.sigmf", string(archive("r.sigmf-meta", meta("ci8", ""))), "lacks the data file"},
		{"several.sigmf", string(archive("a.sigmf-meta", "{}", "b.sigmf-meta", "{}")), "several recordings"},
		{"cut.sigmf", string(goodArchive[:2565]), "not a whole SigMF archive"},
		{"mono.wav", riff + chunk("fmt ", format(1, 1, 16)), "real-valued"},
		{"mp3.wav", riff + chunk("fmt ", format(0x55, 2, 0)), "PCM or floating-point"},
		{"raw.wav", "0123456789abcdef", "no WAV header"},
		{"huge.wav", riff + "JUNK\xff\xff\xff\xff", "ends inside"},
	} {
		put(t, c[0], c[1])
		if _, err := iqfile.Open(c[0], iqfile.Config{}); err == nil || !strings.Contains(err.Error(), c[2]) || !strings.HasPrefix(err.Error(), c[0]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestPipeGivesWhatHasArrived(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux interrupts a read of a pipe")
	}
	out, in, err := os.Pipe()
	must(t, err)
	defer out.Close()
	defer in.Close()
	r, err := iqfile.Open(fmt.Sprint("/dev/fd/", out.Fd()), iqfile.Config{})
	must(t, err)
	data, buf := stored["cf32_le"], make([]complex64, 100)
	for i, part := range [][]byte{data[:11], data[11:19], data[19:24]} {
		_, _ = in.Write(part)
		if n, err := r.Read(buf); n != 1 || err != nil || buf[0] != known[i] {
			t.Fatalf("read %v, %v; want %v", buf[:n], err, known[i])
		}
	}
	time.AfterFunc(10*time.Millisecond, func() { r.Close() })
	if n, err := r.Read(buf); n != 0 || err == nil {
		t.Errorf("a read at Close gives %d, %v", n, err)
	}
}

// fuzzFile checks that a file gives an error, or no more samples than its bytes hold.
func fuzzFile(f *testing.F, name string) {
	dir := f.TempDir()
	put(f, filepath.Join(dir, "a.sigmf-data"), stored["cf64_le"])
	f.Fuzz(func(t *testing.T, content string) {
		put(t, filepath.Join(dir, name), content)
		defer os.Remove(filepath.Join(dir, name))
		r, err := iqfile.Open(filepath.Join(dir, name), iqfile.Config{})
		if err != nil {
			return
		}
		if samples, _ := readAll(r); 2*len(samples) > len(content)+len(stored["cf64_le"]) || r.SegmentAt(0).Sample != 0 {
			t.Errorf("%d samples, from %+v", len(samples), r.SegmentAt(0))
		}
	})
}

func FuzzWAV(f *testing.F) {
	for _, content := range wavs {
		f.Add(content)
	}
	fuzzFile(f, "a.wav")
}

func FuzzMetadata(f *testing.F) {
	f.Add(meta("cu16_be", `, "core:trailing_bytes": 1e18`))
	f.Add(strings.Replace(foreignMeta, "b.dat", "a.sigmf-data", 1))
	fuzzFile(f, "a.sigmf-meta")
}

func FuzzArchive(f *testing.F) {
	f.Add(string(goodArchive))
	fuzzFile(f, "a.sigmf")
}
