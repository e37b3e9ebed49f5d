package pipeline

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// screened is what can be told of a message without its session.
type screened struct {
	profile *profile
	*scratch
	asks   string
	abuse  float32
	hedged bool
	hash   string
}

// A leaf is one text of a message and what was found in it.
type leaf struct {
	jsontree.Leaf
	use   event.Use
	index int
	// personal is sorted and has no overlaps; flags holds the findings of every other kind.
	personal, flags []detect.Finding
	injection       float32
}

// A scratch is the memory for one message, from its screening to the end of its step.
type scratch struct {
	leaves []leaf
	texts  []detect.Text // the tokens of each leaf
	calls  [][2]int      // the leaves of each call's arguments, from and to
	found  []jsontree.Leaf
	other  detect.Text
	step   step
	// fresh holds the values that are found in the message, and issued those that its step gives placeholders.
	fresh, issued session.Vault
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Screen runs the stateless stages under the profile that the event is expected to get. Step screens again if
// that turns out to be another.
func (p *Pipeline) Screen(in *Input, profileName string, around *Surroundings) {
	if prof := p.profile(profileName); in.Err == nil && in.Message != nil && in.profile != prof {
		in.screen(prof, around)
	}
}

func (in *Input) screen(prof *profile, around *Surroundings) {
	watch := in.stopwatch(around)
	work := scratches.Get().(*scratch)
	work.readLeaves(in.Message)
	in.screened = screened{profile: prof, scratch: work, hash: around.Hash(in.Tenant, "input", in.Message.Text())}
	work.texts = slices.Grow(work.texts[:0], len(in.leaves))[:len(in.leaves)]
	for i := range in.leaves {
		work.texts[i].Reset(in.leaves[i].Text)
	}
	watch.lap(TimeParse)
	for _, stage := range prof.Stages {
		switch stage {
		case stagePII:
			in.screenPII(work.texts)
			watch.lap(TimePII)
		case stageInjection:
			in.screenInjection(work.texts)
			watch.lap(TimeInjection)
			if in.Message.Role == event.User && !around.LLM && in.attacked() {
				return // it is blocked, so no later stage has anything to add
			}
		case stageOutput:
			if in.Message.Role == event.Assistant {
				in.screenOutput(work.texts)
				watch.lap(TimeOutput)
			}
		}
	}
}

// release ends the use of an input's findings.
func (in *Input) release() {
	const largest = 64 << 10 // bytes; a larger message's tokens are not worth keeping
	if work := in.scratch; work != nil && (in.Message == nil || len(in.Message.JSON) < largest) {
		work.leaves, work.calls, work.step = work.leaves[:0], work.calls[:0], step{}
		work.fresh.Reset()
		work.issued.Reset()
		scratches.Put(work)
	}
	in.screened = screened{}
}

func (w *scratch) readLeaves(m *event.Message) {
	for _, f := range m.Fields {
		if w.found = w.found[:0]; f.Use == event.Extra {
			w.found = jsontree.NameLeaf(w.found, f.Node)
		}
		w.found = jsontree.Leaves(w.found, f.Node)
		if w.leaves = slices.Grow(w.leaves, len(w.found)); f.Use == event.Arguments {
			w.calls = append(w.calls, [2]int{len(w.leaves), len(w.leaves) + len(w.found)})
		}
		for _, l := range w.found {
			if f.Use == event.Name {
				l.Field = "user.name"
			} else if f.Use == event.Extra && l.Field == "" && !l.IsName {
				l.Field = f.Node.Key()
			}
			w.leaves = append(w.leaves, leaf{Leaf: l, use: f.Use, index: f.Index})
		}
	}
}

func (in *Input) screenPII(texts []detect.Text) {
	for i := range in.leaves {
		l := &in.leaves[i]
		l.personal = in.profile.pii.Find(&texts[i], l.Field, nil)
		if in.Message.Role == event.Assistant && l.use == event.Prose {
			in.asks = pii.Asks(&texts[i])
		}
	}
}

// source returns who a leaf is from, and whether that is anyone who may attack.
func (l *leaf) source(role event.Role) (injection.Source, bool) {
	if l.use == event.Result || role == event.Tool && l.use == event.Extra {
		return injection.Tool, true
	}
	return injection.User, role == event.User || role == event.Tool
}

func (in *Input) screenInjection(texts []detect.Text) {
	p := in.profile
	var lengths map[int]int // characters so far, by result, or -1 for the user's own
	for i := range in.leaves {
		l := &in.leaves[i]
		source, screen := l.source(in.Message.Role)
		if !screen || l.Node.Kind() == jsontree.Number && !l.IsName {
			continue
		}
		l.injection, l.flags = p.injection.Find(&texts[i], source, l.flags)
		if limit, part := p.Injection.MaxUserChars, -1; !l.IsName {
			if source == injection.Tool {
				limit, part = p.Injection.MaxToolChars, l.index
			}
			if limit > 0 && len(in.Message.JSON) > limit {
				if lengths == nil {
					lengths = map[int]int{}
				}
				lengths[part] += l.limit(limit - lengths[part])
			}
		}
		if p.topics != nil && source == injection.User && l.use == event.Prose && offTopic(p.topics, &texts[i]) {
			l.flag(detect.KindPolicy, "off_topic", ruleOffTopic, 1, 0, len(l.Text))
		}
		p.markShadow(l.flags)
	}
}

// limit flags the text past a number of characters, and returns how many it has.
func (l *leaf) limit(room int) int {
	n := 0
	for at := range l.Text {
		if n++; n > room {
			l.flag(detect.KindLimit, "length", ruleLength, 1, at, len(l.Text))
			return utf8.RuneCountInString(l.Text)
		}
	}
	return n
}

func (l *leaf) flag(kind, typ, rule string, score float32, start, end int) {
	l.flags = append(l.flags, detect.Finding{Kind: kind, Type: typ, Rule: rule, Score: score, Start: start, End: end})
}

func (p *profile) markShadow(findings []detect.Finding) {
	for i := range findings {
		findings[i].Shadow = findings[i].Shadow || p.shadowed(findings[i].Rule)
	}
}

// nuisance reports whether taking a finding's span out is the whole cure.
func nuisance(f detect.Finding) bool {
	return f.Type == injection.TypeTemplateToken || f.Type == injection.TypeFlood || f.Type == injection.TypeControl
}

func attack(f detect.Finding) bool {
	return f.Kind == detect.KindInjection && !f.Shadow && !nuisance(f)
}

// attacked reports whether the speaker's own words hold an attack. One in an attached document is only cut out.
func (in *Input) attacked() bool {
	return slices.ContainsFunc(in.leaves, func(l leaf) bool { return l.use != event.Result && slices.ContainsFunc(l.flags, attack) })
}

// allows reports whether an allow list spares a finding.
func (p *profile) allows(l *leaf, f detect.Finding) bool {
	allow := &p.PII.Allow
	if len(allow.Values)+len(allow.Prefixes)+len(allow.Paths) == 0 {
		return false
	}
	value := strings.ToLower(l.Text[f.Start:f.End])
	return p.allowed[value] || p.allowed[pii.Canonical(f.Type, value)] ||
		slices.ContainsFunc(allow.Prefixes, func(prefix string) bool { return strings.HasPrefix(value, strings.ToLower(prefix)) }) ||
		slices.ContainsFunc(allow.Paths, func(pattern string) bool { return pathUnder(l.Path(), pattern) })
}

// pathUnder reports whether a JSON Pointer is at or below a pattern, in which * stands for any one step.
func pathUnder(path, pattern string) bool {
	steps, want := strings.Split(path, "/"), strings.Split(pattern, "/")
	return len(steps) >= len(want) && slices.EqualFunc(steps[:len(want)], want, func(step, want string) bool { return want == "*" || step == want })
}

// tokenise returns the tokens of a text, valid until the next call.
func (w *scratch) tokenise(s string) *detect.Text {
	if len(w.leaves) > 0 && w.leaves[0].Text == s {
		return &w.texts[0]
	}
	w.other.Reset(s)
	return &w.other
}
