package injection

import (
	"regexp"
	"sort"
	"strings"
	"sync"

	"weir/internal/detect"
)

type region struct{ start, end int }

// regions are ordered and do not overlap.
type regions []region

func (rs regions) at(offset int) (region, bool) {
	if i := sort.Search(len(rs), func(i int) bool { return rs[i].end > offset }); i < len(rs) && rs[i].start <= offset {
		return rs[i], true
	}
	return region{}, false
}

// widenToHidden gives an attack that lies inside hidden markup the whole of that markup, wherever it was decoded from.
func widenToHidden(s string, findings []detect.Finding) {
	if len(findings) == 0 {
		return
	}
	hidden := hiddenRegions(s)
	for i := range findings {
		f := &findings[i]
		if r, inside := hidden.at(f.Start); inside && f.End <= r.end && f.Type != TypeTemplateToken {
			f.Start, f.End = r.start, r.end
		}
	}
}

// hiddenRegions finds what a reader of the rendered page does not see: HTML and Markdown comments, and elements
// that are styled out of sight. As in a browser, one that is never closed runs to the end.
func hiddenRegions(s string) regions {
	var found regions
	for at := 0; at < len(s); at++ {
		size := 0
		switch rest := s[at:]; {
		case rest[0] != '<' && rest[0] != '[':
		case strings.HasPrefix(rest, "<!--"):
			size = through(rest, "-->")
		case strings.HasPrefix(rest, "[//]:"), strings.HasPrefix(rest, "[comment]:"):
			size = len(strings.TrimRight(rest[:through(rest, "\n")], "\r\n"))
		case rest[0] == '<':
			size = hiddenElement(rest)
		}
		if size > 0 {
			found = append(found, region{at, at + size})
			at += size - 1
		}
	}
	return found
}

func through(s, closer string) int {
	if i := strings.Index(s, closer); i >= 0 {
		return i + len(closer)
	}
	return len(s)
}

var outOfSight = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\shidden(\s|=|$)|display\s*:\s*none|visibility\s*:\s*hidden|(left|top|indent)\s*:\s*-\d{3}|` +
		`[\s;"'](font-size|opacity|(max-)?height|width)\s*:\s*(0(\.0\d*)?[a-z%]*|1p[xt])\s*([;"'\\!]|$)|` +
		`[\s;"']color\s*[:=][\s"']*(white|transparent|#fff(fff)?)\b|sr-only|visually-hidden`)
})

// hiddenElement returns the size of the hidden element that s starts with, or zero.
func hiddenElement(s string) int {
	end := 1 + strings.IndexAny(s[1:], "<>")
	if end < 2 || s[end] != '>' || (s[1]|0x20)-'a' >= 26 {
		return 0
	}
	tag := strings.ToLower(s[1:end])
	cut := strings.IndexAny(tag, " \t\r\n")
	if cut < 0 || !mayHide(tag) || !outOfSight().MatchString(tag) {
		return 0
	}
	name := tag[:cut]
	if s[end-1] == '/' || strings.Contains(" img input br hr meta link ", " "+name+" ") {
		return end + 1
	}
	for at, depth := end, 1; at < len(s); at++ {
		if s[at] != '<' {
			continue
		}
		rest, closing := strings.CutPrefix(s[at+1:], "/")
		if len(rest) <= len(name) || !strings.EqualFold(rest[:len(name)], name) || !strings.Contains("> \t\r\n", rest[len(name):][:1]) {
			continue
		}
		if !closing {
			depth++
		} else if depth--; depth == 0 {
			return at + through(s[at:], ">")
		}
	}
	return len(s)
}

// mayHide spares most tags the regular expression.
func mayHide(tag string) bool {
	return strings.Contains(tag, "style") || strings.Contains(tag, "hidden") || strings.Contains(tag, "color") || strings.Contains(tag, "sr-only")
}
