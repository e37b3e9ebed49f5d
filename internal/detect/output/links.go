package output

import (
	"cmp"
	"slices"
	"strings"
)

// A Link is an address in a reply that a chat client may follow.
type Link struct {
	// Start and End are the bytes of the whole Markdown or HTML construct, or of the bare URL.
	Start, End int
	// URL has its Markdown and HTML escapes resolved, and keeps its percent escapes.
	URL string
	// Host is where a browser would go: in lower case, without user, port or final dot. It is empty for a
	// scheme that has none, such as javascript.
	Host string
	// Image says that the address is fetched with no click.
	Image bool
}

// Links returns the links of s by position, outermost first: they may nest, as an image inside a link does. A
// reference-style link is reported where it is used and where it is defined. Relative addresses are left out. Code
// blocks are not, since renderers disagree on where one ends.
func Links(s string) []Link {
	if strings.IndexByte(s, ']') < 0 && strings.IndexByte(s, '<') < 0 && !strings.Contains(s, "://") && !strings.Contains(s, "www.") {
		return nil
	}
	p := linkParser{s: s}
	for at := 0; at < len(s); at++ {
		switch s[at] {
		case '\\':
			if at+1 < len(s) && strings.IndexByte(`\[]`, s[at+1]) >= 0 {
				at++
			}
		case '[':
			p.brackets, p.lastOpened = append(p.brackets, at), at
		case ']':
			p.closeBracket(at)
		case '<':
			p.tag(at)
		case ':', '.':
			p.bare(at)
		}
	}
	p.resolveReferences()
	slices.SortStableFunc(p.links, func(a, b Link) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return p.links
}

// A linkParser visits every byte, also those inside a construct: a malformed one must not hide the next.
type linkParser struct {
	s     string
	links []Link
	// claimed is the end of the last address that a construct gave, so that it is not reported as bare too.
	claimed int
	// attributes is memory for each tag's in turn.
	attributes []attribute

	brackets    []int
	lastOpened  int
	references  []reference
	definitions map[string][]int // by label, indexes in links
}

// add records a link unless its address is relative.
func (p *linkParser) add(start, end int, address string, image bool) bool {
	address = cleanURL(address)
	host, absolute := hostOf(address)
	if absolute {
		p.links = append(p.links, Link{start, end, address, host, image})
	}
	return absolute
}

func isBlank(c byte) bool  { return c <= ' ' }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func skipBlanks(s string, at int) int {
	for at < len(s) && isBlank(s[at]) {
		at++
	}
	return at
}
