package iqfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/dot11a/dot11a/internal/kernel"
)

// sampleType is how one of I and Q is stored. Integers have 2^(bits-1) as full
// scale.
type sampleType struct {
	kind      byte // 'f', 'i' or 'u'
	bytes     int
	bigEndian bool
}

var (
	cf32 = sampleType{kind: 'f', bytes: 4}
	cs16 = sampleType{kind: 'i', bytes: 2}
	cs8  = sampleType{kind: 'i', bytes: 1}
	cu8  = sampleType{kind: 'u', bytes: 1}

	aliases = map[string]sampleType{"cfile": cf32, "fc32": cf32, "sc16": cs16, "sc8": cs8}

	datatype = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([cr])(f32|f64|[isu](?:8|16|32))(_le|_be)?$`)
	})
)

// parseSampleType reads a SigMF datatype, or a raw format's name.
func parseSampleType(name string) (sampleType, error) {
	name = strings.ToLower(name)
	if t, ok := aliases[name]; ok {
		return t, nil
	}
	m := datatype().FindStringSubmatch(name)
	if m == nil {
		return sampleType{}, fmt.Errorf("%q is not a datatype such as cf32_le, ci16_le or ci8", name)
	}
	if m[1] == "r" {
		return sampleType{}, fmt.Errorf("%s is real-valued, and 802.11a needs I and Q: pass a complex recording, or --format c%s if this one is mislabelled", name, name[1:])
	}
	bits, _ := strconv.Atoi(m[2][1:])
	t := sampleType{kind: m[2][0], bytes: bits / 8, bigEndian: m[3] == "_be" && bits > 8}
	if t.kind == 's' {
		t.kind = 'i'
	}
	return t, nil
}

// String returns the SigMF datatype.
func (t sampleType) String() string {
	name := fmt.Sprintf("c%c%d", t.kind, 8*t.bytes)
	switch {
	case t.bytes == 1:
		return name
	case t.bigEndian:
		return name + "_be"
	}
	return name + "_le"
}

// size is the length of a sample in bytes.
func (t sampleType) size() int { return 2 * t.bytes }

// native reports whether the stored bytes are a []complex64 as they are.
func (t sampleType) native() bool {
	return t == cf32 && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}

func asBytes(x []complex64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}

// toggle turns big-endian into little-endian and unsigned into signed when
// decoding, and the reverse when not.
func (t sampleType) toggle(b []byte, decoding bool) {
	if t.kind == 'u' {
		top := t.bytes - 1
		if t.bigEndian && decoding {
			top = 0
		}
		for i := top; i < len(b); i += t.bytes {
			b[i] ^= 0x80
		}
	}
	if t.bigEndian {
		for i := 0; i < len(b); i += t.bytes {
			slices.Reverse(b[i : i+t.bytes])
		}
	}
}

// zero is the byte that stands for 0 in an 8-bit type.
func (t sampleType) zero() byte {
	if t.kind == 'u' {
		return 128
	}
	return 0
}

// decode fills dst from src, which it may change.
func (t sampleType) decode(dst []complex64, src []byte) {
	if t.bytes == 1 {
		kernel.FromInt8(dst, src, t.zero())
		return
	}
	t.toggle(src, true)
	out, order := kernel.Rails(dst), binary.LittleEndian
	switch {
	case t.bytes == 2:
		kernel.FromInt16(dst, src)
	case t.bytes == 3:
		for i := range out {
			out[i] = float32(int32(int8(src[3*i+2]))<<16|int32(order.Uint16(src[3*i:]))) / (1 << 23)
		}
	case t.bytes == 8:
		for i := range out {
			out[i] = float32(math.Float64frombits(order.Uint64(src[8*i:])))
		}
	case t.kind == 'f':
		for i := range out {
			out[i] = math.Float32frombits(order.Uint32(src[4*i:]))
		}
	default:
		for i := range out {
			out[i] = float32(int32(order.Uint32(src[4*i:]))) / (1 << 31)
		}
	}
}

// encode undoes decode, for the types that parseSampleType gives. Integers clip.
func (t sampleType) encode(dst []byte, src []complex64) {
	in, order := kernel.Rails(src), binary.LittleEndian
	switch {
	case t.bytes == 1:
		kernel.ToInt8(dst, src, t.zero())
		return
	case t.bytes == 2:
		kernel.ToInt16(dst, src)
	case t.bytes == 8:
		for i, x := range in {
			order.PutUint64(dst[8*i:], math.Float64bits(float64(x)))
		}
	case t.kind == 'f':
		for i, x := range in {
			order.PutUint32(dst[4*i:], math.Float32bits(x))
		}
	default:
		for i, x := range in {
			order.PutUint32(dst[4*i:], uint32(int32(min(max(math.Round(float64(x)*(1<<31)), math.MinInt32), math.MaxInt32))))
		}
	}
	t.toggle(dst, false)
}
