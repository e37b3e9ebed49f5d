package pipeline

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/output"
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
	s             *Session
	profile       *profile
	links         linkGuard
	hedged        bool
	text          string // up to leakBehind released bytes, then those that are held
	unread        []byte // what has come after text, while it is too little for a look
	held          int    // where those start
	want          int    // how many must be held before the next look
	scratch, long detect.Text
}

// NewReply starts a reply in a session, which must not change until the reply is closed.
func (p *Pipeline) NewReply(s *Session) *Reply {
	prof := p.profile(s.Profile)
	return &Reply{s: s, profile: prof, links: linkGuard{s: s, profile: prof}, want: holdBack + stride}
}

// Write takes a chunk and returns the text that may be shown now.
func (r *Reply) Write(chunk string) string {
	if r.links.streaming = true; r.Blocked {
		return ""
	}
	if r.unread = append(r.unread, chunk...); len(r.text)+len(r.unread)-r.held < r.want {
		return ""
	}
	var out strings.Builder
	for r.text, r.unread = r.text+string(r.unread), r.unread[:0]; !r.Blocked && len(r.text)-r.held >= r.want; {
		out.WriteString(r.release(r.held+r.want, false))
	}
	return out.String()
}

// Close takes the last chunk and returns all that is left to show. With no Write before it, the chunk is a whole
// text, which is judged at once: none of it is shown if it is blocked.
func (r *Reply) Close(chunk string) (rest string) {
	if r.links.streaming {
		rest, chunk = r.Write(chunk), ""
	}
	if r.Blocked {
		return rest
	}
	r.text += string(r.unread) + chunk
	notice := r.profile.Output.HedgeNotice
	noticed, phrase := notice.ends(r.text), notice.in(r.text)
	if rest += r.release(len(r.text), true); r.hedged && !r.Blocked && !noticed {
		r.add(&r.Rules, ruleHedged)
		rest += "\n\n" + phrase
	}
	return rest
}

// release looks at text[:end] and lets go of what can no longer change.
func (r *Reply) release(end int, last bool) string {
	from := runeEnd(r.text, max(0, r.held-lookBehind))
	l := r.inspect(r.text[from:end])
	held, cut := r.held-from, len(l.Text)
	full := cut-held >= MaxHoldBack
	if !last && !full {
		cut -= holdBack
	}
	if r.judge(l, held, cut, r.text[max(0, r.held-leakBehind):end]); r.Blocked {
		safe := r.profile.Replies.Unsafe.in(r.s.lastUserText())
		if r.held > 0 {
			safe = "\n\n" + safe
		}
		return safe
	}
	if p := r.profile; !r.hedged && p.Output.HedgeNotice.English != "" && p.has[stageOutput] && !p.shadowed(ruleHedged) {
		// "I'm not sure" at the window's end may yet go on "what you mean".
		r.hedged = output.Hedged(&r.scratch) && output.Hedged(detect.NewText(l.Text[:cut]))
	}
	if !last {
		if cut = r.safeCut(l, held, full); cut <= held {
			r.want = min(r.want+max(stride, r.want/4), MaxHoldBack)
			return ""
		}
	}
	var edits []jsontree.Edit
	for _, f := range spans(l) {
		if f.End <= held || f.Start >= cut {
			continue
		}
		if with := r.replacement(l, f); with != l.Text[f.Start:f.End] {
			edits = append(edits, jsontree.Edit{Start: max(f.Start, held) - held, End: min(f.End, cut) - held, With: with})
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

// judge blocks the reply for a leak in the long window, or for a flag that ends between held and settled. One that
// ends sooner or later may owe itself to the window's edge, which can cut the "never" off a piece of safety advice.
func (r *Reply) judge(l *leaf, held, settled int, long string) {
	whole := leaf{Leaf: jsontree.Leaf{Text: long}}
	if r.profile.has[stageOutput] {
		r.s.findLeak(r.profile, &whole, func() *detect.Text {
			r.long.Reset(long)
			return &r.long
		})
	}
	for _, f := range l.flags {
		if f.Rule != ruleLink && held < f.End && f.End <= settled {
			whole.flags = append(whole.flags, f)
		}
	}
	for _, f := range whole.flags {
		if !f.Shadow {
			r.add(&r.Rules, f.Rule)
			r.Blocked = true
		}
	}
}

func (r *Reply) inspect(window string) *leaf {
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
		r.links.find(l)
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
