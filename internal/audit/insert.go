package audit

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// insert writes rows as one insert. columns must give every row the same columns, in the same order.
func insert[T any](ctx context.Context, db *DB, table string, columns func(*block, *T), rows iter.Seq[*T]) error {
	const blockRows = 8192 // the server joins the blocks again
	b := block{ctx: withSettings(ctx), conn: db.conn, table: table}
	defer b.close()
	for row := range rows {
		columns(&b, row)
		if b.next, b.rows = 0, b.rows+1; b.rows == blockRows {
			if err := b.flush(); err != nil {
				return fmt.Errorf("insert into %s: %w", table, err)
			}
		}
	}
	err := b.flush()
	if err == nil && b.batch != nil {
		err = b.batch.Send()
	}
	if err != nil {
		return fmt.Errorf("insert into %s: %w", table, err)
	}
	return nil
}

// A block holds some rows as columns in ClickHouse's Native format, which the driver's columns can read in bulk.
// Their Append boxes every label and array item, and costs several times as much as all the rest of a load.
type block struct {
	ctx   context.Context
	conn  driver.Conn
	table string
	batch driver.Batch

	columns    []*column
	next, rows int

	native []byte
	source bytes.Reader
	reader *proto.Reader
}

type column struct {
	name  string
	ends  []byte // of an array: the running count of items at each row
	items uint64
	data  []byte // the values, or for labels their places in the dictionary

	places     map[string]uint32
	dictionary []byte
	last       string
	lastPlace  uint32
}

func (b *block) column(name string) *column {
	if b.next == len(b.columns) {
		b.columns = append(b.columns, &column{name: name})
	}
	b.next++
	return b.columns[b.next-1]
}

func (b *block) array(name string, items int) *column {
	c := b.column(name)
	c.items += uint64(items)
	c.ends = binary.LittleEndian.AppendUint64(c.ends, c.items)
	return c
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func (c *column) label(label string) {
	if label != c.last || len(c.data) == 0 {
		if c.places == nil {
			c.places = map[string]uint32{}
		}
		place, known := c.places[label]
		if !known {
			place = uint32(len(c.places))
			c.places[label], c.dictionary = place, appendText(c.dictionary, label)
		}
		c.last, c.lastPlace = label, place
	}
	c.data = binary.LittleEndian.AppendUint32(c.data, c.lastPlace)
}

// label is for LowCardinality(String).
func (b *block) label(name, label string) { b.column(name).label(label) }

func (b *block) labels(name string, labels []string) {
	c := b.array(name, len(labels))
	for _, label := range labels {
		c.label(label)
	}
}

func (b *block) text(name, text string) {
	c := b.column(name)
	c.data = appendText(c.data, text)
}

func (b *block) texts(name string, texts []string) {
	c := b.array(name, len(texts))
	for _, text := range texts {
		c.data = appendText(c.data, text)
	}
}

// hash is for FixedString(16).
func (b *block) hash(name, hash string) {
	var padded [16]byte
	copy(padded[:], hash)
	c := b.column(name)
	c.data = append(c.data, padded[:]...)
}

func (b *block) bool(name string, v bool) {
	c := b.column(name)
	if c.data = append(c.data, 0); v {
		c.data[len(c.data)-1] = 1
	}
}

// uint32 is for any type of four bytes, given as its bits.
func (b *block) uint32(name string, v uint32) {
	c := b.column(name)
	c.data = binary.LittleEndian.AppendUint32(c.data, v)
}

func (b *block) uint32s(name string, vs []uint32) {
	c := b.array(name, len(vs))
	for _, v := range vs {
		c.data = binary.LittleEndian.AppendUint32(c.data, v)
	}
}

// uint64 is for any type of eight bytes, given as its bits.
func (b *block) uint64(name string, v uint64) {
	c := b.column(name)
	c.data = binary.LittleEndian.AppendUint64(c.data, v)
}

// take appends the column's Native form, and empties it.
func (c *column) take(dst []byte) []byte {
	dst = append(dst, c.ends...)
	if len(c.places) > 0 {
		const ownDictionaryAnd32BitPlaces = 1<<10 | 1<<9 | 2
		dst = binary.LittleEndian.AppendUint64(dst, ownDictionaryAnd32BitPlaces)
		dst = append(binary.LittleEndian.AppendUint64(dst, uint64(len(c.places))), c.dictionary...)
		dst = binary.LittleEndian.AppendUint64(dst, uint64(len(c.data)/4))
	}
	dst = append(dst, c.data...)
	clear(c.places)
	c.ends, c.items, c.data, c.dictionary = c.ends[:0], 0, c.data[:0], c.dictionary[:0]
	return dst
}

// flush sends the rows so far, and begins the insert if they are its first.
func (b *block) flush() (err error) {
	if err := b.ctx.Err(); err != nil || b.rows == 0 {
		return err
	}
	if b.batch == nil {
		var names []string
		for _, c := range b.columns {
			names = append(names, c.name)
		}
		if b.batch, err = b.conn.PrepareBatch(b.ctx, "INSERT INTO "+b.table+" ("+strings.Join(names, ", ")+")"); err != nil {
			return err
		}
		b.reader = proto.NewReader(&b.source)
	}
	for i, target := range b.batch.Columns() {
		b.native = b.columns[i].take(b.native[:0])
		b.source.Reset(b.native)
		if err := target.Decode(b.reader, b.rows); err != nil {
			return fmt.Errorf("column %s: %w", target.Name(), err)
		}
		if _, err := b.reader.ReadByte(); err == nil {
			return fmt.Errorf("column %s has the unexpected type %s", target.Name(), target.Type())
		}
	}
	b.rows = 0
	return b.batch.Flush()
}

func (b *block) close() {
	if b.batch != nil {
		_ = b.batch.Abort() // does nothing once it is sent
	}
}
