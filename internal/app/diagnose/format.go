package diagnose

import (
	"encoding/binary"
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
)

// formats maps the datatypes of the raw formats to their names.
var formats = map[string]string{"cf32_le": "cf32", "ci16_le": "cs16", "ci8": "cs8", "cu8": "cu8"}

// sampleSizes holds the formats that are tried. NumPy writes cf64 unless told not to.
var sampleSizes = map[string]int{"cf32": 8, "cs16": 4, "cs8": 2, "cu8": 2, "cf64": 16}

// A version is an excerpt's bytes, read in one format.
type version struct {
	format  string
	samples []complex64
}

// otherVersions returns the bytes that gave x in each other format that makes a
// plausible signal of them.
func otherVersions(x []complex64, used string) (versions []version) {
	// Bytes that are misread as integers fill the whole range.
	const fullRange = 0.3
	raw := encode(x, used)
	for _, format := range []string{"cf32", "cs16", "cs8", "cu8", "cf64"} {
		if format == used {
			continue
		}
		const sampled = 64
		var wild, power float64
		step := max(len(raw)/sampled&^15, 16)
		for i := 0; i+16 <= len(raw); i += step {
			y := decode(raw[i:min(i+1024, len(raw))], format)
			wild, power = wild+wildShare(y)*float64(step)/float64(len(raw)), power+level(y)*float64(step)/float64(len(raw))
		}
		if wild < 0.01 && (format[1] == 'f' || power < fullRange) {
			versions = append(versions, version{format, decode(raw, format)})
		}
	}
	return versions
}

func isWild(v float32) bool {
	size := math.Abs(float64(v))
	return !(size < 1e12) || size != 0 && size < 1e-25
}

// wildShare returns the share of the values that no radio would give.
func wildShare(x []complex64) float64 {
	n := 0
	for _, v := range kernel.Rails(x) {
		if isWild(v) {
			n++
		}
	}
	return float64(n) / float64(2*len(x))
}

func encode(x []complex64, format string) []byte {
	raw := make([]byte, len(x)*sampleSizes[format])
	switch format {
	case "cf32":
		for i, v := range kernel.Rails(x) {
			binary.LittleEndian.PutUint32(raw[4*i:], math.Float32bits(v))
		}
	case "cs16":
		kernel.ToInt16(raw, x)
	case "cs8":
		kernel.ToInt8(raw, x, 0)
	case "cu8":
		kernel.ToInt8(raw, x, 128)
	}
	return raw
}

func decode(raw []byte, format string) []complex64 {
	x := make([]complex64, len(raw)/sampleSizes[format])
	switch values := kernel.Rails(x); format {
	case "cf32":
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case "cf64":
		for i := range values {
			values[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	case "cs16":
		kernel.FromInt16(x, raw)
	case "cs8":
		kernel.FromInt8(x, raw, 0)
	case "cu8":
		kernel.FromInt8(x, raw, 128)
	}
	return x
}
