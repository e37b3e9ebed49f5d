package tokens

import (
	"sync"
	"unicode"
)

// class is a set of the character kinds that the encodings tell apart.
type class uint8

const (
	symbol   class = 1 << iota // none of the below
	upper                      // \p{Lu}, \p{Lt}
	lower                      // \p{Ll}
	caseless                   // \p{Lm}, \p{Lo}
	mark                       // \p{M}
	number                     // \p{N}
	newline                    // \r, \n
	blank                      // the rest of \s

	letter = upper | lower | caseless
)

// classTable ends after the last plane with anything but symbols in it.
type classTable [0xF0000]class

var classes = sync.OnceValue(func() *classTable {
	t := new(classTable)
	t[0] = symbol
	for n := 1; n < len(t); n *= 2 {
		copy(t[n:], t[:n])
	}
	t.set(upper, unicode.Lu, unicode.Lt)
	t.set(lower, unicode.Ll)
	t.set(caseless, unicode.Lm, unicode.Lo)
	t.set(mark, unicode.M)
	t.set(number, unicode.N)
	t.set(blank, unicode.White_Space)
	t['\r'], t['\n'] = newline, newline
	return t
})

func (t *classTable) set(c class, tables ...*unicode.RangeTable) {
	for _, table := range tables {
		for _, span := range table.R16 {
			for r := int(span.Lo); r <= int(span.Hi); r += int(span.Stride) {
				t[r] = c
			}
		}
		for _, span := range table.R32 {
			for r := span.Lo; r <= span.Hi; r += span.Stride {
				t[r] = c
			}
		}
	}
}
