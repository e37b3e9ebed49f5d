package output

import (
	"html"
	"strings"
)

// A reference is a use of a label that may be defined elsewhere: ![alt][label], [label][] or [label].
type reference struct {
	start, end int
	label      string
	image      bool
	// nested says that the label holds a bracket, which only the text before a label may.
	nested bool
}

// longestLabel is CommonMark's limit.
const longestLabel = 999

func (p *linkParser) closeBracket(at int) {
	s, open := p.s, at
	if n := len(p.brackets); n > 0 {
		open, p.brackets = p.brackets[n-1], p.brackets[:n-1]
	}
	start, image := open, open > 0 && s[open-1] == '!'
	if image {
		start--
	}
	rest := s[at+1:]
	if strings.HasPrefix(rest, "(") {
		address, end := destination(s, skipBlanks(s, at+2))
		// With no opening bracket in sight, a code span may have hidden that of an image: ![`]`](address).
		if closed := closeParenthesis(s, end); closed > 0 && p.add(start, closed, address, image || open == at) {
			p.claimed = max(p.claimed, end)
			return
		}
	}
	if open == at || at-open > longestLabel {
		return
	}
	label, end := s[open+1:at], at+1
	nested := open != p.lastOpened
	if strings.HasPrefix(rest, ":") && !nested && startsLine(s, open) {
		p.define(open, label, skipBlanks(s, at+2))
		return
	}
	if n := len(p.references); n > 0 && p.references[n-1].end == open {
		first := &p.references[n-1]
		if label == "" {
			first.end = end
			return
		}
		start, image = first.start, first.image || image
	}
	p.references = append(p.references, reference{start, end, label, image, nested})
}

// startsLine reports whether only indentation, and the marks of quotes and lists, come before s[at] on its line.
func startsLine(s string, at int) bool {
	before := strings.TrimRight(s[:at], " \t>-*+.)0123456789")
	return before == "" || before[len(before)-1] == '\n' || before[len(before)-1] == '\r'
}

func (p *linkParser) define(start int, label string, at int) {
	if address, end := destination(p.s, at); p.add(start, end, address, false) {
		if p.definitions == nil {
			p.definitions = map[string][]int{}
		}
		label = foldLabel(label)
		p.definitions[label], p.claimed = append(p.definitions[label], len(p.links)-1), max(p.claimed, end)
	}
}

func foldLabel(label string) string { return strings.ToLower(strings.Join(strings.Fields(label), " ")) }

func (p *linkParser) resolveReferences() {
	if p.definitions == nil {
		return
	}
	for _, r := range p.references {
		if r.nested {
			continue
		}
		defined := p.definitions[foldLabel(r.label)]
		if defined == nil {
			continue
		}
		first := p.links[defined[0]]
		p.links = append(p.links, Link{r.start, r.end, first.URL, first.Host, r.image})
		// Renderers differ on which of several definitions wins.
		for i := 0; r.image && !first.Image && i < len(defined); i++ {
			p.links[defined[i]].Image = true
		}
	}
}

// destination reads the address that starts at s[at], plain or in angle brackets.
func destination(s string, at int) (address string, end int) {
	const deepest = 32 // CommonMark allows a limit, and without one "[](" repeated takes quadratic time
	if strings.HasPrefix(s[at:], "<") {
		if size := strings.IndexAny(s[at+1:], "<>\n"); size >= 0 && s[at+1+size] == '>' {
			return unescapeMarkdown(s[at+1 : at+1+size]), at + size + 2
		}
	}
	depth := 0
	for end = at; end < len(s) && !isBlank(s[end]); end++ {
		switch s[end] {
		case '\\':
			if end+1 < len(s) && !isBlank(s[end+1]) {
				end++
			}
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 || depth > deepest {
			break
		}
	}
	return unescapeMarkdown(s[at:end]), end
}

// closeParenthesis returns the end of an inline link whose address ends at s[at], past any title, or zero.
func closeParenthesis(s string, at int) int {
	if at = skipBlanks(s, at); at < len(s) {
		if i := strings.IndexByte(`"'(`, s[at]); i >= 0 {
			stops := [...]string{`"`, `'`, `()`}[i]
			for at++; at < len(s) && strings.IndexByte(stops, s[at]) < 0; at++ {
				if s[at] == '\\' {
					at++
				}
			}
			at = skipBlanks(s, at+1)
		}
	}
	if at < len(s) && s[at] == ')' {
		return at + 1
	}
	return 0
}

func unescapeMarkdown(s string) string {
	if strings.Contains(s, `\`) {
		plain := make([]byte, 0, len(s))
		for i := 0; i < len(s); i++ {
			if s[i] == '\\' && i+1 < len(s) && strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", s[i+1]) >= 0 {
				i++
			}
			plain = append(plain, s[i])
		}
		s = string(plain)
	}
	return html.UnescapeString(s)
}
