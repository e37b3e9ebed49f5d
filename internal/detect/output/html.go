package output

import (
	"html"
	"strings"
)

type attribute struct{ name, value string }

// tag reports the addresses in the HTML tag that starts at s[start], if one does.
func (p *linkParser) tag(start int) {
	s := p.s
	if start+1 == len(s) || !isLetter(s[start+1]) {
		return
	}
	nameEnd := until(s, start+1, "/<>")
	name := strings.ToLower(s[start+1 : nameEnd])
	attributes, tagEnd := readAttributes(p.attributes[:0], s, nameEnd)
	p.attributes = attributes
	end, before := tagEnd, len(p.links)
	if name == "a" && len(attributes) > 0 {
		end = anchorEnd(s, tagEnd)
	}
	for _, a := range attributes {
		switch value := html.UnescapeString(a.value); strings.ToLower(a.name) {
		case "href", "xlink:href":
			p.add(start, end, value, name != "a" && name != "area")
		case "action", "formaction", "ping":
			p.add(start, end, value, false)
		case "src", "poster", "data", "background":
			p.add(start, end, value, true)
		case "srcset":
			for candidate := range strings.FieldsSeq(strings.ReplaceAll(value, ",", ", ")) {
				p.add(start, end, strings.TrimSuffix(candidate, ","), true)
			}
		case "style":
			for _, rest := range strings.Split(strings.ReplaceAll(value, "URL(", "url("), "url(")[1:] {
				address, _, _ := strings.Cut(rest, ")")
				p.add(start, end, strings.Trim(address, `"' `), true)
			}
		case "content": // of a meta refresh
			if _, address, ok := strings.Cut(value, "="); ok && name == "meta" {
				p.add(start, end, strings.Trim(address, `"' `), true)
			}
		}
	}
	if len(p.links) > before && s[tagEnd-1] == '>' {
		p.claimed = max(p.claimed, tagEnd)
	}
}

// readAttributes reads to the end of a tag, as leniently as a browser.
func readAttributes(attributes []attribute, s string, at int) (_ []attribute, end int) {
	const most = 64 // tags can start inside one another's quotes, so without a limit the time is quadratic
	for range most {
		for at < len(s) && (isBlank(s[at]) || s[at] == '/') {
			at++
		}
		if at == len(s) || s[at] == '<' {
			break
		}
		if s[at] == '>' {
			return attributes, at + 1
		}
		nameEnd := until(s, at+1, "/<>=")
		name := s[at:nameEnd]
		if at = skipBlanks(s, nameEnd); at == len(s) || s[at] != '=' {
			continue
		}
		from := skipBlanks(s, at+1)
		at = until(s, from, "<>")
		value := s[from:at]
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			if size := strings.IndexByte(s[from+1:], value[0]); size >= 0 {
				value, at = s[from+1:from+1+size], from+size+2
			}
		}
		attributes = append(attributes, attribute{name, value})
	}
	return attributes, at
}

// until returns the offset of the first blank or stop from s[at] on.
func until(s string, at int, stops string) int {
	for at < len(s) && !isBlank(s[at]) && strings.IndexByte(stops, s[at]) < 0 {
		at++
	}
	return at
}

// anchorEnd returns the end of the </a> that closes the tag ending at s[from], or from when another opens first.
func anchorEnd(s string, from int) int {
	for at := from; at+3 < len(s); at++ {
		if s[at] != '<' {
			continue
		}
		if strings.EqualFold(s[at:at+4], "</a>") {
			return at + 4
		}
		if s[at+1]|0x20 == 'a' && !isLetter(s[at+2]) {
			break
		}
	}
	return from
}
