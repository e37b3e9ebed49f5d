package pipeline

import (
	"slices"
	"strings"

	"weir/internal/detect"
)

// safeCut returns how much of the window can go: all but holdBack, less anything that the rest is still a part of.
// A full window must move on, so it waits only for what is short, and an image that has not ended loses its start.
func (r *Reply) safeCut(l *leaf, held int, full bool) int {
	text := l.Text
	cut := runeEnd(text, len(text)-holdBack)
	open := -1
	if r.profile.has[stageOutput] {
		open = openMarkup(text[held:], cut-held)
	}
	switch {
	case open > 0 || open == 0 && !full:
		cut = held + open
	case open == 0 && !strings.Contains(text[held:held+holdBack], "](data:"):
		r.links.flag(l, held, cut)
	}
	if at := strings.LastIndex(text[:cut], "-----BEGIN"); (at > held || at == held && !full) && !strings.Contains(text[at:cut], "-----END") {
		cut = at
	}
	findings := slices.DeleteFunc(slices.Concat(l.personal, l.flags), func(f detect.Finding) bool { return f.Shadow })
	for before := -1; cut != before && cut > held; {
		before = cut
		for !full && cut > held && unbroken(text[cut]) && unbroken(text[cut-1]) { // a key, an address or a placeholder
			cut--
		}
		cut = held + placeholderStart(text[held:], cut-held)
		for _, f := range findings {
			if f.Start < cut && cut < f.End {
				cut = f.Start
			}
		}
		if full && cut <= held {
			return before
		}
	}
	return cut
}

func unbroken(c byte) bool { return ' ' < c && c < 0x7F }

// placeholderStart moves a cut that is inside a placeholder to its start.
func placeholderStart(text string, cut int) int {
	from := max(0, cut-holdBack)
	near := text[from:min(len(text), cut+holdBack)]
	if strings.Contains(near, "_") {
		for _, at := range placeholderPattern.FindAllStringIndex(near, -1) {
			if from+at[0] < cut && cut < from+at[1] {
				return from + at[0]
			}
		}
	}
	return cut
}

// openMarkup returns where the first Markdown image or HTML tag starts that has not ended by the cut, or -1. Whether
// it fetches anything cannot be told before its end, and neither reaches past a blank line.
func openMarkup(text string, cut int) int {
	for at := 0; at < cut; at++ {
		size := 0
		if text[at] == '!' && text[at+1] == '[' {
			size = imageSize(text[at:])
		} else if text[at] == '<' && (text[at+1]|0x20)-'a' < 26 {
			size = tagSize(text[at:])
		}
		if at+size > cut {
			return at
		}
		at += max(0, size-1)
	}
	return -1
}

// imageSize returns the length of the ![…] or ![…](…) that text starts with, or of all the text if that has no end.
func imageSize(text string) int {
	open, closing, depth := byte('['), byte(']'), 0
	for at := 1; at < len(text)-1; at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == '\n' && text[at+1] == '\n':
			return at
		case c == open:
			depth++
		case c == closing:
			if depth--; depth == 0 && (c == ')' || text[at+1] != '(') {
				return at + 1
			} else if depth == 0 {
				open, closing = '(', ')'
			}
		}
	}
	return len(text)
}

// tagSize is imageSize for an HTML tag.
func tagSize(text string) int {
	var quote byte
	for at := 1; at < len(text)-1; at++ {
		switch c := text[at]; {
		case c == '\n' && text[at+1] == '\n', c == '>' && quote == 0:
			return at + 1
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'') && text[at-1] == '=':
			quote = c
		}
	}
	return len(text)
}
