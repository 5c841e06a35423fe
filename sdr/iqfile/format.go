// Package iqfile reads and writes recordings: raw I, Q pairs, SigMF as a pair
// of files or as an archive, and two-channel WAV.
package iqfile

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
)

// Config says what a recording's name and metadata do not. When reading, a field
// that is set overrides the metadata.
type Config struct {
	// Format is cf32, cs16, cs8, cu8, any complex SigMF datatype, sigmf or wav.
	// Empty means by the name's extension, and cf32 for "-". With a SigMF or WAV
	// name, a sample type is that of the samples inside.
	Format     string
	SampleRate float64 // Hz
	Frequency  float64 // centre, Hz

	// Hardware names the radio, in SigMF that is written.
	Hardware string
	// Stream is for writing what cannot be made again: the samples so far stay on
	// the disk if the process is killed or the disk fills. Without it, and for an
	// archive, the recording appears only at Close.
	Stream bool
}

// ErrUnknownFormat is returned when neither Config.Format nor the name says what
// a file holds.
var ErrUnknownFormat = errors.New("unknown format")

type container uint8

const (
	raw container = iota
	sigmfPair
	sigmfArchive
	wav
)

const (
	metaExt = ".sigmf-meta"
	dataExt = ".sigmf-data"
	formats = "cf32 (GNU Radio), cs16 (UHD, bladeRF), cs8 (hackrf_transfer), cu8 (rtl_sdr), sigmf or wav"
)

// layout is how a recording is stored. A zero sample type is left to the
// container.
type layout struct {
	container container
	sample    sampleType
}

func (c Config) layout(name string) (layout, error) {
	if !(c.SampleRate >= 0) || math.IsInf(c.SampleRate, 0) || !(c.Frequency >= 0) || math.IsInf(c.Frequency, 0) {
		return layout{}, fmt.Errorf("sample rate %g Hz, frequency %g Hz: they must be finite and not negative", c.SampleRate, c.Frequency)
	}
	var l layout
	lower := strings.ToLower(name)
	ext := filepath.Ext(lower)
	switch {
	case ext == metaExt || ext == dataExt:
		l.container = sigmfPair
	case ext == ".sigmf" || strings.HasSuffix(lower, ".sigmf.gz"):
		l.container = sigmfArchive
	case ext == ".wav":
		l.container = wav
	}
	var err error
	switch format := strings.ToLower(c.Format); {
	case format == "wav":
		l.container = wav
	case format == "sigmf":
		if l.container != sigmfArchive {
			l.container = sigmfPair
		}
		if name == "-" {
			return l, fmt.Errorf("%w for a pipe: SigMF needs files, so use cf32, cs16, cs8, cu8 or wav", ErrUnknownFormat)
		}
	case format != "":
		if l.sample, err = parseSampleType(format); err != nil {
			return l, fmt.Errorf("%w %q: pass --format %s", ErrUnknownFormat, c.Format, formats)
		}
	case l.container != raw:
	case name == "-" || ext == "" && filepath.Dir(name) == "/dev" || strings.HasPrefix(name, "/dev/fd/"):
		l.sample = cf32
	case strings.HasSuffix(lower, ".sigmf.xz") || strings.HasSuffix(lower, ".sigmf.zip"):
		return l, fmt.Errorf("%s: %w: unpack it, and pass the %s file", name, ErrUnknownFormat, metaExt)
	default:
		if l.sample, err = parseSampleType(strings.TrimPrefix(ext, ".")); err != nil {
			return l, fmt.Errorf("%s: %w: the name does not say what the samples are, so pass --format %s", name, ErrUnknownFormat, formats)
		}
	}
	return l, nil
}

// pairNames returns the two files of a SigMF recording, given either one or
// their common stem.
func pairNames(name string) (meta, data string) {
	switch ext := filepath.Ext(name); {
	case ext == strings.ToUpper(metaExt) || ext == strings.ToUpper(dataExt):
		name = strings.TrimSuffix(name, ext)
		return name + strings.ToUpper(metaExt), name + strings.ToUpper(dataExt)
	case strings.EqualFold(ext, metaExt):
		return name, strings.TrimSuffix(name, ext) + dataExt
	case strings.EqualFold(ext, dataExt):
		return strings.TrimSuffix(name, ext) + metaExt, name
	}
	return name + metaExt, name + dataExt
}

// Files returns the names of the files that Create would write.
func Files(name string, c Config) ([]string, error) {
	l, err := c.layout(name)
	if err != nil {
		return nil, err
	}
	if l.container == sigmfPair {
		meta, data := pairNames(name)
		return []string{meta, data}, nil
	}
	return []string{name}, nil
}
