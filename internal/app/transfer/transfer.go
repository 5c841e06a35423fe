// Package transfer carries a file one way, in numbered data frames.
//
// A frame's payload is a header, in little-endian order, and a piece of the file:
//
//	"d11f", version 1 (1 byte), the file's SHA-256 (32), its size (8),
//	the length of a whole piece (2), this piece's number from 0 (4)
package transfer

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/phy"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 1 << 30

const (
	magic     = "d11f\x01"
	headerLen = len(magic) + sha256.Size + 8 + 2 + 4
	overhead  = mac.DataOverhead + headerLen
)

// identity tells one transfer from another.
type identity struct {
	digest   [sha256.Size]byte
	size     uint64
	pieceLen uint16
}

// pieces returns the number of pieces. An empty file has one.
func (id identity) pieces() int {
	return max(int((id.size+uint64(id.pieceLen)-1)/uint64(id.pieceLen)), 1)
}

// bounds returns where piece i lies in the file.
func (id identity) bounds(i int) (start, end int) {
	start = i * int(id.pieceLen)
	return start, min(start+int(id.pieceLen), int(id.size))
}

// Sender cuts a file into frames.
type Sender struct {
	id   identity
	file []byte
}

// CheckLength returns an error unless frames of this length can carry a file.
func CheckLength(length int) error {
	if length <= overhead || length > phy.MaxLength {
		return fmt.Errorf("a frame that carries a file is %d to %d bytes long, not %d", overhead+1, phy.MaxLength, length)
	}
	return nil
}

// NewSender reads a file, and returns a Sender of frames of up to length bytes.
func NewSender(r io.Reader, length int) (*Sender, error) {
	if err := CheckLength(length); err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("the file is over the limit of %d MB", MaxSize>>20)
	var buf bytes.Buffer
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil {
			if info.Size() > MaxSize {
				return nil, tooLarge
			}
			buf.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	if _, err := buf.ReadFrom(io.LimitReader(r, MaxSize+1)); err != nil {
		return nil, err
	}
	file := buf.Bytes()
	if len(file) > MaxSize {
		return nil, tooLarge
	}
	return &Sender{identity{sha256.Sum256(file), uint64(len(file)), uint16(length - overhead)}, file}, nil
}

// Frames returns the number of frames.
func (s *Sender) Frames() int { return s.id.pieces() }

// Length returns the length of frame i.
func (s *Sender) Length(i int) int {
	start, end := s.id.bounds(i)
	return overhead + end - start
}

// Frame returns frame i, with its FCS.
func (s *Sender) Frame(i int) []byte {
	order := binary.LittleEndian
	start, end := s.id.bounds(i)
	payload := append(append(make([]byte, 0, headerLen+end-start), magic...), s.id.digest[:]...)
	payload = order.AppendUint32(order.AppendUint16(order.AppendUint64(payload, s.id.size), s.id.pieceLen), uint32(i))
	return mac.DataFrame(i, append(payload, s.file[start:end]...))
}

// parse reports false for any frame that Frame could not have made.
func parse(psdu []byte) (id identity, index int, piece []byte, ok bool) {
	payload, ok := mac.Payload(psdu)
	if !ok || len(payload) < headerLen || string(payload[:len(magic)]) != magic {
		return id, 0, nil, false
	}
	order := binary.LittleEndian
	fields := payload[len(magic)+copy(id.digest[:], payload[len(magic):]):]
	id.size, id.pieceLen = order.Uint64(fields), order.Uint16(fields[8:])
	number := order.Uint32(fields[10:])
	if id.size > MaxSize || id.pieceLen == 0 || number >= uint32(id.pieces()) {
		return id, 0, nil, false
	}
	start, end := id.bounds(int(number))
	return id, int(number), payload[headerLen:], len(payload)-headerLen == end-start
}
