package transfer

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/app/mac"
)

func Example() {
	sender, _ := NewSender(strings.NewReader(strings.Repeat("radio ", 1000)), 1000)
	var receiver Receiver
	for _, i := range []int{6, 0, 2, 2, 5} {
		receiver.Add(sender.Frame(i))
	}
	fmt.Println(receiver.Err())
	// Output: missing 3 of 7 pieces, numbered from 0: 1, 3-4; send with --repeat or a lower --rate
}

func sender(t testing.TB, size, length int) *Sender {
	s, err := NewSender(io.LimitReader(rand.NewChaCha8([32]byte{byte(size)}), int64(size)), length)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnyOrderWithRepeatsAndStrays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	stray := sender(t, 5000, 100)
	for _, size := range []int{0, 1, 112, 113, 114, 226, 3000} {
		s := sender(t, size, 200)
		var r Receiver
		r.Add(stray.Frame(0))
		r.Add(stray.Frame(1))
		completions := 0
		for _, i := range random.Perm(2 * s.Frames()) {
			frame := s.Frame(i / 2)
			if len(frame) != s.Length(i/2) || len(frame) > 200 {
				t.Fatalf("frame %d has %d bytes", i/2, len(frame))
			}
			if r.Add(frame) {
				completions++
			}
		}
		var got bytes.Buffer
		if err := r.Save(&got); err != nil || !bytes.Equal(got.Bytes(), s.file) || completions != 1 || !r.Others() {
			t.Errorf("%d bytes: got %d, %v, completed %d times", size, got.Len(), err, completions)
		}
	}
}

func TestWrongPieceIsCaughtAndMended(t *testing.T) {
	s := sender(t, 200, 200)
	wrong := s.Frame(1)
	wrong[len(wrong)-5] ^= 1
	var r Receiver
	if r.Add(s.Frame(0)) || r.Add(wrong) || !strings.Contains(r.Save(io.Discard).Error(), "digest") {
		t.Errorf("a wrong piece gives %v", r.Err())
	}
	if !r.Add(s.Frame(1)) {
		t.Errorf("its repeat gives %v", r.Err())
	}
}

// TestVersion1 holds the format that recordings already made are in.
func TestVersion1(t *testing.T) {
	const digest = "\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22\x23\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00\x15\xad"
	const header = "d11f\x01" + digest + "\x03\x00\x00\x00\x00\x00\x00\x00\x02\x00"
	var r Receiver
	r.Add(mac.DataFrame(0, []byte(header+"\x00\x00\x00\x00ab")))
	r.Add(mac.DataFrame(1, []byte(header+"\x01\x00\x00\x00c")))
	var got strings.Builder
	if err := r.Save(&got); err != nil || got.String() != "abc" {
		t.Errorf("got %q, %v", &got, err)
	}
}

func FuzzReceiver(f *testing.F) {
	const sizeAt = mac.DataOverhead - 4 + len(magic) + 32
	s := sender(f, 3, overhead+1)
	for _, size := range []uint64{3, 0, MaxSize, MaxSize + 1, 1<<64 - 1} {
		frame := s.Frame(1)
		binary.LittleEndian.PutUint64(frame[sizeAt:], size)
		f.Add(frame, s.Frame(0))
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var r Receiver
		r.Add(a)
		r.Add(b)
		if err := r.Save(io.Discard); r.held > len(a)+len(b) || err != nil && len(err.Error()) > 300 {
			t.Errorf("holds %d bytes, and says %v", r.held, err)
		}
	})
}
