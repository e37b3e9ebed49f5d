package output

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var webSchemes = []string{"https", "http", "ftp", "wss", "ws"}

// bare reports the URL whose "://" or "www." has its mark at s[at], if there is one.
func (p *linkParser) bare(at int) {
	s, start, host := p.s, -1, at+1
	if at < p.claimed {
		return
	}
	if s[at] == '.' && at >= 3 && s[at-3:at] == "www" && (at == 3 || !isLetter(s[at-4]) && s[at-4] != '@') {
		start = at - 3
	} else if strings.HasPrefix(s[at:], "://") {
		for _, scheme := range webSchemes {
			if at >= len(scheme) && strings.EqualFold(s[at-len(scheme):at], scheme) {
				start, host = at-len(scheme), at+3
				break
			}
		}
	}
	if start < 0 {
		return
	}
	end := bareEnd(s, host)
	if p.claimed = end; end == host {
		return
	}
	address := s[start:end]
	if s[at] == '.' {
		address = "http://" + address
	}
	if start > 0 && s[start-1] == '<' && strings.HasPrefix(s[end:], ">") {
		start, end = start-1, end+1
	}
	p.add(start, end, address, false)
}

// bareEnd finds where a URL gives way to prose. Chinese ends a host, but not a path or a query, where it may be the
// data that is carried out. Brackets stay while they balance, which keeps placeholders such as [EMAIL_ADDRESS_1].
func bareEnd(s string, host int) int {
	end, depth, inHost := host, 0, true
	for end < len(s) {
		r, size := utf8.DecodeRuneInString(s[end:])
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '/', '?', '#':
			inHost = false
		}
		if depth < 0 || r <= ' ' || strings.ContainsRune("<>\"`", r) || strings.HasPrefix(s[end:], "![") ||
			r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.IsPunct(r) || inHost && endsHost(s[host:end], r)) {
			break
		}
		end += size
	}
	return host + len(strings.TrimRight(s[host:end], ".,;:!?*_~'"))
}

// endsHost tells "example.com谢谢" from a host that is itself Chinese.
func endsHost(host string, next rune) bool {
	return unicode.Is(unicode.Han, next) && host != "" && isLetter(host[len(host)-1])
}

var unseenInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// cleanURL drops what a browser drops (WHATWG URL, "basic URL parser").
func cleanURL(address string) string {
	return unseenInURL.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
}

// hostOf reads an address as a browser does, which net/url does not: a backslash is a slash, and the slashes after
// a web scheme may be missing or many.
func hostOf(address string) (host string, absolute bool) {
	rest := strings.ReplaceAll(address, `\`, "/")
	if !strings.HasPrefix(rest, "//") {
		scheme, after, found := strings.Cut(rest, ":")
		switch scheme = strings.ToLower(scheme); {
		case !found:
			return "", false
		case scheme == "mailto" || slices.Contains(webSchemes, scheme):
		case !strings.HasPrefix(after, "//") || strings.ContainsAny(scheme, "/?# "):
			return "", slices.Contains([]string{"javascript", "vbscript", "data", "sms", "tel"}, scheme)
		}
		rest = after
	}
	host = strings.TrimLeft(rest, "/")
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	if plain, err := url.PathUnescape(host); err == nil {
		host = plain
	}
	return strings.TrimSuffix(strings.ToLower(host), "."), true
}
