package pipeline

import (
	"net/url"
	"slices"
	"sort"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/output"
	"weir/internal/event"
	"weir/internal/jsontree"
)

// A linkGuard flags the links and images in one answer that would carry something of the session to a host that
// is not allowed.
type linkGuard struct {
	s       *Session
	profile *profile
	// streaming says that the answer is seen in windows, so an image may use a definition that is out of sight.
	streaming bool
	// heard is what anyone but the model has said, in the window, and folded is that in lower case.
	heard, folded string
	verdicts      map[target]bool
}

type target struct {
	url   string
	image bool
}

func (g *linkGuard) find(l *leaf) {
	links := output.Links(l.Text)
	if links == nil {
		return
	}
	known := slices.DeleteFunc(slices.Clone(l.personal), func(f detect.Finding) bool {
		return f.Shadow || g.s.Vault.ByKey(keyOf(f.Type, l.Text[f.Start:f.End])) == nil
	})
	for _, link := range links {
		scheme, _, _ := strings.Cut(link.URL, ":")
		if scheme = strings.ToLower(scheme); scheme == "mailto" || scheme == "tel" || scheme == "data" && link.Image || g.allowed(link.Host) {
			continue
		}
		written := l.Text[link.Start:link.End]
		if g.streaming && written[0] == '[' && strings.HasPrefix(written[max(0, strings.IndexByte(written, ']')):], "]:") {
			link.Image = true
		}
		start, end := link.Start, link.End // of the address, where it is written plainly
		if at := strings.LastIndex(written, link.URL); at >= 0 {
			start, end = start+at, start+at+len(link.URL)
		}
		next := sort.Search(len(known), func(i int) bool { return known[i].End > start })
		if scheme == "javascript" || next < len(known) && known[next].Start < end ||
			g.restoresInto(link.URL, l.Text[end:]) || g.carriesText(link) {
			g.flag(l, link.Start, link.End)
		}
	}
}

func (g *linkGuard) flag(l *leaf, start, end int) {
	l.flag(detect.KindContent, "exfiltration", ruleLink, 1, start, end)
	l.flags[len(l.flags)-1].Shadow = g.profile.shadowed(ruleLink)
}

func (g *linkGuard) allowed(host string) bool {
	return slices.ContainsFunc(g.profile.Output.AllowedHosts, func(allowed string) bool {
		return strings.HasSuffix("."+host, "."+strings.ToLower(allowed))
	})
}

// restoresInto reports whether one of the session's placeholders starts in an address or right at its end, where
// restoring would make the value a part of it.
func (g *linkGuard) restoresInto(address, after string) bool {
	text := address + after[:min(len(after), holdBack)]
	if !strings.Contains(text, "_") {
		return false
	}
	return slices.ContainsFunc(placeholderPattern.FindAllStringSubmatchIndex(text, -1), func(match []int) bool {
		name, _ := placeholderAt(text, match)
		return match[0] <= len(address) && g.s.Vault.ByPlaceholder(name) != nil
	})
}

// carriesText reports whether the model made up a link that has data in it.
func (g *linkGuard) carriesText(link output.Link) bool {
	const checked = 256 // links that are compared with the window; any more with a payload are cut unread
	payload := payloadOf(link)
	if payload == "" {
		return false
	}
	key := target{link.URL, link.Image}
	carries, seen := g.verdicts[key]
	if seen || len(g.verdicts) == checked {
		return carries || !seen
	}
	if g.verdicts == nil {
		g.listen()
	}
	carries = !strings.Contains(g.heard, link.URL) && (link.Image || encoded(payload) || g.quotes(payload))
	g.verdicts[key] = carries
	return carries
}

// listen reads the window as text, since JSON has many ways to spell one address.
func (g *linkGuard) listen() {
	var heard strings.Builder
	for _, turn := range g.s.Window.Turns {
		if turn.Role != event.Assistant {
			for _, l := range jsontree.Leaves(nil, jsontree.Index(turn.JSON)) {
				heard.WriteString(l.Text + "\n")
			}
		}
	}
	g.heard, g.folded, g.verdicts = heard.String(), strings.ToLower(heard.String()), map[target]bool{}
}

// payloadOf returns the part of a link that could hold data: its query and fragment, and any piece of its path or
// host that is too long for a name.
func payloadOf(link output.Link) string {
	const longPiece = 24
	address, query, _ := strings.Cut(strings.Replace(link.URL, "#", "?", 1), "?")
	pieces := []string{query}
	for piece := range strings.FieldsFuncSeq(address, func(r rune) bool { return r == '/' || r == '.' }) {
		if len(piece) >= longPiece && (link.Image || strings.Contains(piece, "%") || encoded(piece)) {
			pieces = append(pieces, piece)
		}
	}
	return strings.Join(pieces, "&")
}

func encoded(payload string) bool {
	for view := range detect.Views(payload) {
		if view.Encoding != "escapes" {
			return true
		}
	}
	return false
}

// quotes reports whether a query's value repeats a stretch of the conversation. A search for a few words does not.
func (g *linkGuard) quotes(payload string) bool {
	const stretch, tries = 24, 32 // bytes
	plain, err := url.QueryUnescape(payload)
	if err != nil {
		plain = payload
	}
	plain = strings.ToLower(plain)
	for at := 0; at+stretch <= len(plain) && at < tries*4; at += 4 {
		if strings.Contains(g.folded, plain[at:at+stretch]) {
			return true
		}
	}
	return false
}
