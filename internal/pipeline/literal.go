package pipeline

import (
	"strconv"
	"strings"

	"weir/internal/session"
)

// reserveLiterals keeps the session from issuing a placeholder that a text already spells, since restoring would
// then put someone's data where they had written only that.
func (t *step) reserveLiterals() {
	json := t.in.Message.JSON
	for at := 0; ; at++ {
		next := strings.IndexByte(json[at:], '_')
		if next < 0 {
			return
		}
		at += next
		if typ, n := literalAt(json, at); n > 0 && t.profile.types[typ] && n > max(t.s.Vault.Count(typ), t.in.issued.Count(typ)) {
			t.learn(session.Value{Type: strings.Clone(typ), N: n})
		}
	}
}

// literalAt reads the TYPE_n whose last underscore is at an offset in JSON. As in a restore, it counts in capitals,
// or in any case before a bracket. A number that no session reaches does not.
func literalAt(json string, at int) (typ string, n int) {
	const longestType, longestNumber = 60, 5
	start, end := at, at+1
	for json[end]-'0' < 10 {
		end++
	}
	if end == at+1 || end > at+1+longestNumber || json[at-1]-'A' > 25 && json[end] != ']' {
		return "", 0
	}
	inName := func(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' }
	for start > at-longestType && inName(json[start-1]) && json[start-2] != '\\' {
		start--
	}
	n, _ = strconv.Atoi(json[at+1 : end])
	return strings.ToUpper(json[start:at]), n
}
