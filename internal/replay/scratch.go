package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"weir/internal/keys"
	"weir/internal/session"
	"weir/internal/wire"
)

// A scratch keeps rows in memory, and past a limit in a file that has no name. They hold personal data, so they are
// sealed under a key that ends with the process.
//
// A session's chunks form a chain from its last, so it takes one extent of memory however long it is.
type scratch struct {
	key     keys.Key
	limit   int
	last    map[session.ID]extent
	file    *os.File
	written int64
	tail    []byte // what follows the file's bytes
}

type extent struct{ At, Size int64 }

func newScratch(limit int) *scratch {
	return &scratch{key: keys.NewKey(keys.Secret()), limit: limit, last: map[session.ID]extent{}}
}

func (s *scratch) append(id session.ID, rows []*session.Row) (err error) {
	plain, _ := binary.Append(nil, binary.BigEndian, s.last[id]) // it fails only for a type with no fixed size
	for _, row := range rows {
		plain = wire.Append(plain, row)
	}
	start := len(s.tail)
	s.tail = s.key.Seal(slices.Grow(s.tail, len(plain)+64), plain, nil)
	if s.last[id] = (extent{s.written + int64(start), int64(len(s.tail) - start)}); len(s.tail) < s.limit {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "weir-replay-"); err == nil {
			err = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.file.Write(s.tail)
	}
	if err != nil {
		return fmt.Errorf("a range this long needs a scratch file; set TMPDIR to a folder with room: %w", err)
	}
	s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	return nil
}

func (s *scratch) load(id session.ID) ([]*session.Row, error) {
	var chunks [][]*session.Row
	for e := s.last[id]; e.Size > 0; {
		sealed := make([]byte, e.Size)
		if e.At >= s.written {
			copy(sealed, s.tail[e.At-s.written:])
		} else if _, err := s.file.ReadAt(sealed, e.At); err != nil {
			return nil, fmt.Errorf("read the scratch file: %w", err)
		}
		plain, openErr := s.key.Open(sealed, nil)
		n, err := binary.Decode(plain, binary.BigEndian, &e)
		var rows []*session.Row
		for rest := string(plain[n:]); rest != "" && err == nil; {
			rows = append(rows, new(session.Row))
			rest, err = wire.Read(rest, rows[len(rows)-1])
		}
		if err = errors.Join(openErr, err); err != nil {
			return nil, fmt.Errorf("read the scratch file: %w", err)
		}
		chunks = append(chunks, rows)
	}
	slices.Reverse(chunks)
	return slices.Concat(chunks...), nil
}

func (s *scratch) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed again
	}
}
