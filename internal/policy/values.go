package policy

import (
	"regexp"
	"strings"

	"weir/internal/detect/pii"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// Sensitivity is how much harm data can do in the wrong hands.
type Sensitivity uint8

// The sensitivities.
const (
	None   Sensitivity = iota
	Low                // a name
	Medium             // a way to reach or place someone, a sensitive topic, and the user's own types
	High               // a secret, or a number that identifies someone or moves their money
)

func (s Sensitivity) String() string { return [...]string{"none", "low", "medium", "high"}[s] }

var mediumTypes = setOf("EMAIL_ADDRESS PHONE_NUMBER STREET_ADDRESS WECHAT_ID QQ_ID DATE_OF_BIRTH LICENSE_PLATE IP_ADDRESS MAC_ADDRESS CRYPTO")

var builtInTypes = setOf(strings.Join(pii.Types(), " "))

// sensitivityOf makes a built-in type high unless it is listed, so that a new kind of ID is guarded from the start.
func sensitivityOf(typ string) Sensitivity {
	switch {
	case typ == "PERSON":
		return Low
	case mediumTypes[typ] || !builtInTypes[typ]:
		return Medium
	}
	return High
}

// A mention is personal data in a text. Its Value has only a Type when the vault does not hold it.
type mention struct {
	*session.Value
	start, end int
}

// mentions returns the placeholders in a text. It must find every spelling that a restore fills in, or the data would
// leave unjudged, so it looks for the name alone, in any case, whatever brackets are around it.
func mentions(text string, vault *session.Vault) (found []mention) {
	if !strings.ContainsAny(text, "_[") {
		return nil
	}
	for at := 0; at < len(text); at++ {
		end := at
		for end < len(text) && nameByte(text[end]) {
			end++
		}
		if m, ok := mentionAt(text, at, end, vault); ok {
			found = append(found, m)
		}
		at = end
	}
	return found
}

func nameByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '\\'
}

var (
	opening = regexp.MustCompile(`(?i)(?:\\?\[|【|［|&#0*91;|&#x0*5b;|&lbrack;|&lsqb;|%5b) ?$`)
	closing = regexp.MustCompile(`(?i)^ ?(?:\\?\]|】|］|&#0*93;|&#x0*5d;|&rbrack;|&rsqb;|%5d)`)
)

func mentionAt(text string, start, end int, vault *session.Vault) (mention, bool) {
	const longestBracket = 12
	if start > 0 && text[start-1] == '%' && end-start > 2 { // the hex digits of an escape
		start += 2
	}
	name := strings.TrimRight(text[start:end], `\`)
	end = start + len(name)
	bracketed := start > 0 && text[start-1] == '[' && end < len(text)
	var value *session.Value
	if strings.Contains(name, "_") && name[len(name)-1] <= '9' {
		value = vault.ByPlaceholder("[" + strings.ToUpper(strings.ReplaceAll(name, `\`, "")) + "]")
	} else if bracketed && builtInTypes[name] && (text[end] == ']' || text[end] == ':') { // destroyed or hashed
		value = &session.Value{Type: name}
	}
	if value == nil {
		return mention{}, false
	} else if bracketed && text[end] == ']' {
		return mention{value, start - 1, end + 1}, true
	}
	return mention{value, start - len(opening.FindString(text[max(start-longestBracket, 0):start])), end + len(closing.FindString(text[end:]))}, true
}

// restored returns a text with the originals in it.
func restored(text string, vault *session.Vault) string {
	var edits []jsontree.Edit
	for _, m := range mentions(text, vault) {
		if m.Text != "" && (edits == nil || edits[len(edits)-1].End <= m.start) {
			edits = append(edits, jsontree.Edit{Start: m.start, End: m.end, With: m.Text})
		}
	}
	return jsontree.Splice(text, edits)
}
