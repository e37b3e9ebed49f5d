package pipeline

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/jsontree"
)

// The sizes of a Reply's window, in bytes.
const (
	// holdBack is longer than any phone, card or ID as people write it, with the words after it that name it.
	holdBack = 80
	stride   = 48
	// lookBehind is the released text that is read again, for cue words and for the guards.
	lookBehind = 320
	// leakBehind is the same for the prompt guard, which needs a long stretch.
	leakBehind = 2048
	// MaxHoldBack bounds the wait for the end of a key, a link or a placeholder.
	MaxHoldBack = 8192
)

// A Reply guards and restores a model's answer as it streams. It reads the text in windows that depend on the
// text alone, so every way of chunking it gives the same result.
type Reply struct {
	Report
	s       *Session
	profile *profile
	text    string // up to leakBehind released bytes, then those that are held
	held    int    // where those start
	want    int    // how many must be held before the next look
	scratch detect.Text
}

// NewReply starts a reply in a session, which must not change until the reply is closed.
func (p *Pipeline) NewReply(s *Session) *Reply {
	return &Reply{s: s, profile: p.profile(s.Profile), want: holdBack + stride}
}

// Write takes a chunk and returns the text that may be shown now.
func (r *Reply) Write(chunk string) string {
	var out strings.Builder
	for r.text += chunk; !r.Blocked && len(r.text)-r.held >= r.want; {
		out.WriteString(r.release(r.held+r.want, false))
	}
	return out.String()
}

// Close takes the last chunk, or a whole text, and returns all that is left to show.
func (r *Reply) Close(chunk string) string {
	if r.text += chunk; r.Blocked {
		return ""
	}
	return r.release(len(r.text), true)
}

// release looks at text[:end] and lets go of what can no longer change.
func (r *Reply) release(end int, last bool) string {
	from := runeEnd(r.text, max(0, r.held-lookBehind))
	l := r.inspect(r.text[from:end], r.text[max(0, r.held-leakBehind):end])
	for _, f := range l.flags {
		if !f.Shadow && f.Rule != ruleLink {
			r.add(&r.Rules, f.Rule)
			r.Blocked = true
		}
	}
	if r.Blocked {
		safe := r.profile.Replies.Unsafe.in(r.s.lastUserText())
		if r.held > 0 {
			safe = "\n\n" + safe
		}
		return safe
	}
	held, cut := r.held-from, len(l.Text)
	if !last {
		if cut = r.safeCut(l, held); cut <= held {
			r.want += max(stride, r.want/4)
			return ""
		}
	}
	var edits []jsontree.Edit
	for _, f := range spans(l) {
		if f.End > held && f.Start < cut {
			edits = append(edits, jsontree.Edit{Start: max(f.Start, held) - held, End: min(f.End, cut) - held, With: r.replacement(l, f)})
		}
	}
	text := jsontree.Splice(l.Text[held:cut], edits)
	text = jsontree.Splice(text, r.s.placeholders(text, &r.Report, r.profile.forReply))
	r.held, r.want = from+cut, holdBack+stride
	if spent := r.held - leakBehind; spent > leakBehind {
		r.text, r.held = r.text[spent:], leakBehind
	}
	return text
}

func (r *Reply) inspect(window, long string) *leaf {
	p, l := r.profile, &leaf{Leaf: jsontree.Leaf{Text: window}, use: event.Prose}
	r.scratch.Reset(window)
	if p.has[stagePII] {
		l.personal = pii.Merge(recurrences(&r.scratch, p.pii.Find(&r.scratch, "", nil), &r.s.Vault))
		l.personal = slices.DeleteFunc(l.personal, func(f detect.Finding) bool {
			return p.action(f.Type) == Keep || p.shadowed(f.Rule) || p.allows(l, f)
		})
	}
	if p.has[stageOutput] {
		p.screenReply(l, &r.scratch)
		r.s.findLinks(p, l)
		whole := &leaf{Leaf: jsontree.Leaf{Text: long}}
		r.s.findLeak(p, whole)
		l.flags = append(l.flags, whole.flags...)
	}
	return l
}

// replacement treats a value that the model spelt out as it would the value's placeholder.
func (r *Reply) replacement(l *leaf, f detect.Finding) string {
	text := l.Text[f.Start:f.End]
	if f.Rule == ruleLink {
		r.add(&r.Rules, f.Rule)
		return marker(f)
	}
	shown := "[" + f.Type + "]"
	if value := r.s.Vault.ByKey(keyOf(f.Type, text)); value != nil {
		if shown = r.profile.forReply(value); shown == value.Text {
			return text
		}
	} else if slices.Contains(r.profile.Restore.FromModel, f.Type) {
		return text
	}
	r.add(&r.Rules, f.Rule)
	return shown
}

// safeCut returns how much of the window can go: all but holdBack, less anything that the rest is still a part of.
func (r *Reply) safeCut(l *leaf, held int) int {
	text := l.Text
	cut := runeEnd(text, len(text)-holdBack)
	if len(text)-held >= MaxHoldBack {
		return cut
	}
	if at := strings.LastIndex(text[:cut], "-----BEGIN"); at >= held && !strings.Contains(text[at:cut], "-----END") {
		cut = at
	}
	if at := strings.LastIndexByte(text[:cut], '<'); at >= held && isLetter(rune(text[at+1])) && !strings.ContainsAny(text[at:cut], ">\n") {
		cut = at // an HTML tag
	}
	for moved := true; moved && cut > held; {
		before := cut
		for cut > held && unbroken(text[cut]) && unbroken(text[cut-1]) { // a key, an address or a placeholder
			cut--
		}
		for _, at := range placeholderPattern.FindAllStringIndex(text[max(held, cut-holdBack):min(len(text), cut+holdBack)], -1) {
			if start := max(held, cut-holdBack) + at[0]; start < cut && cut < start+at[1]-at[0] {
				cut = start
				break
			}
		}
		for _, f := range slices.Concat(l.personal, l.flags) {
			if !f.Shadow && f.Start < cut && cut < f.End {
				cut = f.Start
			}
		}
		moved = cut != before
	}
	return cut
}

func unbroken(c byte) bool { return ' ' < c && c < 0x7F }
