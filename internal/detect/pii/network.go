package pii

import (
	"net/netip"
	"strings"

	"weir/internal/detect"
)

// ipv4 reads a dotted quad at token i.
func (s *scan) ipv4(i int) int {
	const tokens = 7
	if !s.joins(i+1, ".") || s.joins(i-1, ".") && s.at(i-2).Kind == detect.Number || s.joins(i+tokens, ".") && s.at(i+tokens+1).Kind == detect.Number {
		return 0
	}
	var parts [4]int
	for n := range parts {
		at := i + 2*n
		if t := s.at(at); t.Kind != detect.Number || t.Length > 3 || n > 0 && !s.joins(at-1, ".") {
			return 0
		}
		if parts[n] = s.integer(at); parts[n] > 255 {
			return 0
		}
	}
	next := i + tokens
	// Versions have the same shape: they follow a product's name and a slash or dash, or have only small parts.
	needsCue := s.continuesWord(i) || s.spokenOfAsVersion(i, next, parts) ||
		parts[0] < 10 && max(parts[1], parts[2], parts[3]) < 20 || parts[2] == 0 && parts[3] == 0 ||
		s.joins(i-1, "/-") && s.at(i-2).Kind == detect.Word && parts[0] < 10
	version := s.cue.is(protects) && s.cue.tight && s.cue.strength > faint || s.glued(next) && s.alnum(next) ||
		needsCue && !s.cue.namesType(typeIP)
	if nobody := parts[0] == 0 || parts[0] == 127 || parts[0] == 255; nobody || version {
		s.pass(2)
		return next
	}
	return s.emitTokens(s.byName["ip_address"], scoreCued, s.cue.phraseIf(needsCue), i, next)
}

var versionJoints = wordsOf("to from 到 至 成 了 的 是")

// spokenOfAsVersion reports whether the quad in tokens i to next is something that one upgrades to or from.
func (s *scan) spokenOfAsVersion(i, next int, parts [4]int) bool {
	if parts[0] >= 40 && parts[1] != 0 {
		return false
	}
	return max(parts[0], parts[1], parts[2]) < 10 || s.at(next).First == '版' || s.upgrading.leadsTo(s, i, versionJoints) ||
		s.at(i-1).First == '从' && s.upgrading.within(s, next, next+1) != ""
}

var ipv6Chars = charsetOf(digits + "abcdefABCDEF:.")

// ipv6 reads the address whose first colon is token i.
func (s *scan) ipv6(i int) int {
	const longest = 46
	colon := s.start(i)
	if colon < s.colonsUntil || !s.glued(i+1) {
		return 0
	}
	start := colon
	for start > 0 && colon-start < 5 && alnumChars[s.text[start-1]] {
		start--
	}
	if colon-start > 4 || !hexChars.all(s.text[start:colon]) { // a label, as in "ip:2001:db8::1"
		return 0
	}
	s.colonsUntil = colon + ipv6Chars.prefix(s.text[colon:])
	candidate := strings.TrimRight(s.text[start:s.colonsUntil], ".")
	// Python's a[1::2] and C++'s a::b parse as addresses too; real ones open with a full group.
	if len(candidate) > longest || colon-start < 4 && !strings.HasPrefix(candidate, "::ffff:") || digitChars.count(candidate) < 2 ||
		!strings.Contains(candidate, "::") && strings.Count(candidate, ":") != 7 ||
		s.colonsUntil < len(s.text) && letterChars[s.text[s.colonsUntil]] {
		return 0
	}
	if address, err := netip.ParseAddr(candidate); err != nil || address.IsLoopback() {
		return 0
	}
	return s.emitFrom(i, s.byName["ip_address"], scoreCertain, "", start, start+len(candidate))
}

var userInfoChars = charsetOf(digits + letters + "-._~%!$&*+=:@#^?{}<>()[]")

// connectionString reads the password in scheme://user:password@host, from the first colon at token i. The host is
// left readable, and stepped over so that it does not pass for an email domain.
func (s *scan) connectionString(i int) int {
	const longest = 512
	rest, ok := strings.CutPrefix(s.text[s.start(i):], "://")
	if !ok {
		return 0
	}
	start := len(s.text) - len(rest)
	rest = head(rest, longest)
	at := strings.LastIndexByte(rest[:userInfoChars.prefix(rest)], '@')
	if at < 0 {
		return 0
	}
	user, password, ok := strings.Cut(rest[:at], ":")
	if !ok || strings.ContainsAny(user, "?#") {
		return 0
	}
	if password != "" && !isTemplate(password) {
		s.emit(s.byName["connection_string"], scoreCertain, "", start+at-len(password), start+at)
	}
	if strings.Contains(user, "@") {
		s.emit(s.byName["email"], scoreCued, "", start, start+len(user))
	}
	return s.tokenAt(i, start+at+1)
}
