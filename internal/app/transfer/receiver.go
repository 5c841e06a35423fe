package transfer

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Receiver puts a file together from frames that come in any order, any number
// of times. If several files are on the air, it takes the first to be whole. Its
// memory grows with what arrives, not with what a frame declares. The zero value
// is ready to use.
type Receiver struct {
	files  map[identity]*assembly
	held   int // bytes
	best   *assembly
	whole  bool
	others bool
}

type assembly struct {
	id     identity
	pieces map[int][]byte
}

// Add takes a frame whose FCS is good, and reports whether it completes the file.
func (r *Receiver) Add(psdu []byte) bool {
	const (
		mostHeld = 3 * MaxSize / 2
		perPiece = 64
	)
	id, index, piece, ok := parse(psdu)
	if !ok {
		return false
	}
	r.others = r.others || r.best != nil && id.digest != r.best.id.digest
	if r.whole || int64(r.held) > mostHeld {
		return false
	}
	a := r.files[id]
	if a == nil {
		if r.files == nil {
			r.files = map[identity]*assembly{}
		}
		a = &assembly{id, map[int][]byte{}}
		r.files[id] = a
	}
	earlier, repeated := a.pieces[index]
	if repeated && bytes.Equal(earlier, piece) {
		return false
	}
	// A repeat that differs may mend a piece that passed its FCS by chance.
	a.pieces[index] = bytes.Clone(piece)
	if !repeated {
		r.held += len(piece) + perPiece
	}
	if len(a.pieces) == id.pieces() {
		hash := sha256.New()
		_ = a.write(hash)
		r.whole = bytes.Equal(hash.Sum(nil), id.digest[:])
	}
	if r.whole || r.best == nil || len(a.pieces) > len(r.best.pieces) {
		r.best = a
	}
	return r.whole
}

func (a *assembly) write(w io.Writer) error {
	for i := range len(a.pieces) {
		if _, err := w.Write(a.pieces[i]); err != nil {
			return err
		}
	}
	return nil
}

// Others reports whether pieces of another file came too.
func (r *Receiver) Others() bool { return r.others }

// Size returns the size of the file, once Err is nil.
func (r *Receiver) Size() int { return int(r.best.id.size) }

// Save writes the file, or returns Err.
func (r *Receiver) Save(w io.Writer) error {
	if err := r.Err(); err != nil {
		return err
	}
	return r.best.write(w)
}

// Err returns nil if the file is whole, and otherwise says what is missing.
func (r *Receiver) Err() error {
	if r.whole {
		return nil
	}
	if r.best == nil {
		return errors.New("every piece is missing: no frame from txrx tx --data was received")
	}
	total := r.best.id.pieces()
	if len(r.best.pieces) == total {
		return fmt.Errorf("all %d pieces came, but their SHA-256 digest is wrong: send the file again", total)
	}
	const mostNamed = 100
	var runs []string
	next := 0
	for _, i := range append(slices.Sorted(maps.Keys(r.best.pieces)), total) {
		switch {
		case i == next+1:
			runs = append(runs, fmt.Sprint(next))
		case i > next:
			runs = append(runs, fmt.Sprintf("%d-%d", next, i-1))
		}
		next = i + 1
	}
	if len(runs) > mostNamed {
		runs = append(runs[:mostNamed], fmt.Sprintf("and %d more runs", len(runs)-mostNamed))
	}
	return fmt.Errorf("missing %d of %d pieces, numbered from 0: %s; send with --repeat or a lower --rate",
		total-len(r.best.pieces), total, strings.Join(runs, ", "))
}
