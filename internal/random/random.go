// Package random gives independent random streams that are found by number, so
// that a result does not depend on the order in which work is done.
package random

import (
	"encoding/binary"
	"math/rand/v2"
)

// Source is a reusable generator. The zero value is ready for Start, and must
// not be copied afterwards.
type Source struct {
	chacha rand.ChaCha8
	rand   *rand.Rand
}

// Start moves s to the beginning of the stream that the three numbers name, and
// returns a generator that reads from it.
func (s *Source) Start(seed, purpose, index uint64) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], purpose)
	binary.LittleEndian.PutUint64(key[16:], index)
	s.chacha.Seed(key)
	if s.rand == nil {
		s.rand = rand.New(&s.chacha)
	}
	return s.rand
}

// Fill sets b to the next bytes of the stream.
func (s *Source) Fill(b []byte) {
	var word [8]byte
	for len(b) > 0 {
		binary.LittleEndian.PutUint64(word[:], s.chacha.Uint64())
		b = b[copy(b, word[:]):]
	}
}
