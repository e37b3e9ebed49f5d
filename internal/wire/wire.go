// Package wire is the binary form of what Weir stores: session rows in Postgres and audit rows in Kafka.
//
// A type describes itself once, in a method that both writes and reads, so the two cannot drift apart. Each field
// has a tag, tags ascend, and zero values are left out; a later release adds fields under new tags and still reads
// every old value. Never reuse or renumber a tag.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"sync"
)

// ErrCorrupt reports bytes that are cut short, or that hold a field that this release does not know.
var ErrCorrupt = errors.New("stored value is damaged, or was written by a newer release")

// A Codec writes or reads one value.
type Codec struct {
	out     []byte
	in      string
	reading bool
	failed  bool
}

// A Value can describe itself.
type Value interface{ Fields(c *Codec) }

var codecs = sync.Pool{New: func() any { return new(Codec) }}

// Append appends the encoding of v.
func Append(dst []byte, v Value) []byte {
	c := codecs.Get().(*Codec)
	c.out = dst
	c.value(v)
	dst, c.out = c.out, nil
	codecs.Put(c)
	return dst
}

// Read fills v from the start of src and returns the rest. The strings in v point into src.
func Read(src string, v Value) (rest string, err error) {
	c := Codec{in: src, reading: true}
	if c.value(v); c.failed {
		return "", ErrCorrupt
	}
	return c.in, nil
}

func (c *Codec) value(v Value) {
	v.Fields(c)
	if !c.field(0, true) {
		c.failed = true
	}
}

// field writes the tag if the field is present, or takes it if it comes next, and reports whether it did.
func (c *Codec) field(tag byte, present bool) bool {
	if !c.reading {
		if present {
			c.out = append(c.out, tag)
		}
		return present
	}
	if c.failed || c.in == "" || c.in[0] != tag {
		return false
	}
	c.in = c.in[1:]
	return true
}

func (c *Codec) number(n uint64) uint64 {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, n)
		return n
	}
	n, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if size <= 0 {
		c.failed = true
		return 0
	}
	c.in = c.in[size:]
	return n
}

// length is number for a count of things that each take a byte or more.
func (c *Codec) length(n int) int {
	length := c.number(uint64(n))
	if c.reading && length > uint64(len(c.in)) {
		c.failed = true
		return 0
	}
	return int(length)
}

func (c *Codec) text(s string) string {
	n := c.length(len(s))
	if c.reading {
		s, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, s...)
	}
	return s
}

// set stores only when reading, so that a value can be written while others read it.
func set[T any](c *Codec, field *T, value T) {
	if c.reading {
		*field = value
	}
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int describes a whole number.
func Int[T integer](c *Codec, tag byte, v *T) {
	if c.field(tag, *v != 0) {
		set(c, v, T(c.number(uint64(*v))))
	}
}

// Float describes a fraction.
func Float(c *Codec, tag byte, v *float32) {
	if c.field(tag, *v != 0) {
		set(c, v, math.Float32frombits(uint32(c.number(uint64(math.Float32bits(*v))))))
	}
}

// Bool describes a flag.
func Bool(c *Codec, tag byte, v *bool) { set(c, v, c.field(tag, *v)) }

// String describes a string of any bytes.
func String[T ~string](c *Codec, tag byte, v *T) {
	if c.field(tag, *v != "") {
		set(c, v, T(c.text(string(*v))))
	}
}

// items starts a list, and returns its items, which are new when reading.
func items[T any](c *Codec, tag byte, v *[]T) []T {
	if !c.field(tag, len(*v) > 0) {
		return nil
	}
	if n := c.length(len(*v)); c.reading {
		*v = make([]T, n)
	}
	return *v
}

// Ints describes a list of whole numbers.
func Ints[T integer](c *Codec, tag byte, v *[]T) {
	for i, n := range items(c, tag, v) {
		set(c, &(*v)[i], T(c.number(uint64(n))))
	}
}

// Strings describes a list of strings.
func Strings(c *Codec, tag byte, v *[]string) {
	for i, s := range items(c, tag, v) {
		set(c, &(*v)[i], c.text(s))
	}
}

type pointer[T any] interface {
	*T
	Value
}

// List describes a list of values.
func List[T any, P pointer[T]](c *Codec, tag byte, v *[]T) {
	for i := range items(c, tag, v) {
		c.value(P(&(*v)[i]))
	}
}

// Optional describes a value that may be nil.
func Optional[T any, P pointer[T]](c *Codec, tag byte, v **T) {
	if !c.field(tag, *v != nil) {
		return
	}
	if c.reading {
		*v = new(T)
	}
	c.value(P(*v))
}
