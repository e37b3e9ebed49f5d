package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/pii"
	"weir/internal/event"
	"weir/internal/session"
)

func (p *profile) action(typ string) Action {
	action, named := p.PII.Actions[typ]
	if !named {
		action = p.PII.Action
	}
	if !named && pii.IsSecret(typ) && action != Block || action == Placeholder && p.sessionless || action != Block && p.anonymous {
		return Destroy
	}
	return action
}

// findKnownValues completes each leaf's personal findings with what only the session can tell: the answer to
// the last turn's question, and values that were found before, or elsewhere in this message.
func (t *step) findKnownValues() {
	if !t.profile.has[stagePII] {
		return
	}
	fresh := &t.in.fresh
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		if t.s.Asked != "" && t.in.Message.Role == event.User && l.use == event.Prose && !l.Embedded() {
			l.personal = pii.Merge(pii.Answer(&t.in.texts[i], t.s.Asked, l.personal))
		}
		t.spare(l)
		for _, f := range l.personal {
			if !f.Shadow {
				fresh.Put(session.Value{Type: f.Type, Phrases: phrasesOf(f.Type, l.Text[f.Start:f.End], &t.in.other)})
			}
		}
	}
	if t.s.Vault.Phrases.Empty() && fresh.Phrases.Empty() {
		return
	}
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		found := len(l.personal)
		if l.personal = recurrences(&t.in.texts[i], l.personal, &t.s.Vault, fresh); len(l.personal) > found {
			t.spare(l)
		}
	}
}

// spare drops the findings that an allow list covers, marks those that are not acted on, and merges the rest.
func (t *step) spare(l *leaf) {
	if len(l.personal) == 0 {
		return
	}
	var observed []detect.Finding
	l.personal = slices.DeleteFunc(l.personal, func(f detect.Finding) bool {
		if t.profile.allows(l, f) {
			return true
		}
		if f.Shadow || t.profile.action(f.Type) == Keep || t.profile.shadowed(f.Rule) {
			f.Shadow = true
			observed = append(observed, f)
		}
		return f.Shadow
	})
	l.personal = append(pii.Merge(l.personal), observed...)
}

// phrasesOf returns the runs of tokens by which a value is known again. A value too short to be told from
// ordinary text, such as a CVV or a one-character surname, has none.
func phrasesOf(typ, value string, scratch *detect.Text) (phrases []session.Phrase) {
	const shortest, longest = 4, 64 // bytes; tokens
	scratch.Reset(value)
	tokens := scratch.Tokens
	if len(value) < shortest && typ != "PERSON" || len(tokens) == 0 || len(tokens) > longest || len(tokens) == 1 && tokens[0].Length < 2 {
		return nil
	}
	whole := session.Phrase{Hashes: make([]uint64, len(tokens)), Capital: len(tokens) == 1 && ordinaryWord(tokens[0])}
	for i, token := range tokens {
		whole.Hashes[i] = token.Hash
		if typ == "PERSON" && len(tokens) > 1 && token.Kind == detect.Word && token.Length > 2 && !ordinaryWord(token) {
			phrases = append(phrases, session.Phrase{Hashes: []uint64{token.Hash}})
		}
	}
	if digits := pii.Canonical(typ, value); len(tokens) > 1 && len(digits) > 6 && !strings.ContainsFunc(digits, isLetter) {
		if scratch.Reset(digits); len(scratch.Tokens) == 1 {
			phrases = append(phrases, session.Phrase{Hashes: []uint64{scratch.Tokens[0].Hash}})
		}
	}
	return append(phrases, whole)
}

// recurrences appends a finding for each known value that the sorted findings do not cover already.
func recurrences(text *detect.Text, findings []detect.Finding, vaults ...*session.Vault) []detect.Finding {
	covered := findings
	vaults = slices.DeleteFunc(vaults, func(v *session.Vault) bool { return v.Phrases.Empty() })
	next := make([]int, len(vaults), 2) // where each may next have a phrase
	for i := 0; len(vaults) > 0; i++ {
		for n, vault := range vaults {
			if next[n] <= i {
				next[n] = vault.Phrases.Next(text.Tokens, i)
			}
		}
		if i = slices.Min(next); i >= len(text.Tokens) {
			break
		}
		for _, vault := range vaults {
			end, known := vault.Phrases.Longest(text.Tokens, i)
			if known == nil {
				continue
			}
			k := known[len(known)-1]
			start, stop := int(text.Tokens[i].Start), int(text.Tokens[end-1].End)
			for len(covered) > 0 && (covered[0].End <= start || covered[0].Shadow) {
				covered = covered[1:]
			}
			if len(covered) > 0 && covered[0].Start <= start && stop <= covered[0].End ||
				k.Capital && !text.Tokens[i].Is(detect.Capital) || !standsAlone(text, i, end) {
				continue
			}
			kind := detect.KindPII
			if pii.IsSecret(k.Type) {
				kind = detect.KindSecret
			}
			findings = append(findings, detect.Finding{Kind: kind, Type: k.Type, Rule: ruleKnown, Score: 1, Start: start, End: stop})
			i = end - 1
			break
		}
	}
	return findings
}

// standsAlone reports whether a short run of tokens is more than a piece of an identifier, a price or a
// placeholder, as "omar" is in omar_rossi_1241 and "1234" in 1234.50. A long one is the value wherever it is.
func standsAlone(text *detect.Text, from, to int) bool {
	const distinctive = 10 // bytes
	tokens := text.Tokens
	if len(text.Slice(from, to)) >= distinctive || tokens[from].Kind == detect.Han {
		return true
	}
	glued := func(at, step int) bool {
		touches := func(i int) bool { return 0 <= i && i < len(tokens) && !tokens[max(i, i-step)].Is(detect.SpaceBefore) }
		if !touches(at) {
			return false
		}
		if mark := tokens[at].First; mark == '.' || mark == '-' || mark == ':' || mark == '/' {
			return tokens[at-step].Kind == detect.Number && touches(at+step) && tokens[at+step].Kind <= detect.Number
		}
		return tokens[at].Kind <= detect.Number || tokens[at].First == '_' || tokens[at].First == '$'
	}
	return !glued(from-1, -1) && !glued(to, 1)
}

func (t *step) originOf(l *leaf) session.Origins {
	internal := func(tool string) bool { return slices.Contains(t.profile.Restore.InternalTools, tool) }
	switch role := t.in.Message.Role; {
	case internal(t.toolOf(l)),
		l.use == event.Extra && slices.ContainsFunc(t.in.Message.Results, func(id string) bool { return internal(t.openCall(id).Name) }):
		return session.FromInternalTool
	case role == event.System:
		return session.FromSystem
	case role == event.User || role == event.Tool && l.use == event.Prose:
		return session.FromUser
	case l.use == event.Result || role == event.Tool:
		return session.FromTool
	}
	return session.FromModel
}

// keyOf is equal for all spellings of a value. It has no type, so a value keeps its placeholder when a later
// sentence suggests another.
func keyOf(typ, value string) string { return cmp.Or(pii.Canonical(typ, value), value) }

// replacement returns what stands for a value in the text, and adds to the row what the vault must learn.
func (t *step) replacement(l *leaf, f detect.Finding) string {
	text := l.Text[f.Start:f.End]
	action, value := t.profile.action(f.Type), session.Value{Type: f.Type}
	if action == Placeholder {
		value.Key, value.Origins = strings.Clone(keyOf(f.Type, text)), t.originOf(l)
		if old := cmp.Or(t.in.issued.ByKey(value.Key), t.s.Vault.ByKey(value.Key)); old != nil {
			if value.Type, value.N = old.Type, old.N; old.Origins&value.Origins == 0 {
				t.learn(value)
			}
			return old.Placeholder()
		}
		value.N, value.Text = max(t.in.issued.Count(f.Type), t.s.Vault.Count(f.Type))+1, strings.Clone(text)
	}
	t.remember(value, text)
	switch action {
	case Placeholder:
		return value.Placeholder()
	case Partial:
		return pii.Partial(f.Type, text)
	case Hash:
		return "[" + f.Type + ":" + letters(t.Hash(t.in.Tenant, "value", keyOf(f.Type, text))[:8]) + "]"
	}
	return "[" + f.Type + "]"
}

// letters spells a hash without digits, so that a model's echo of it is never taken for a number.
func letters(hash string) string {
	out := make([]byte, 0, 2*len(hash))
	for i := range len(hash) {
		out = append(out, 'a'+hash[i]>>4, 'a'+hash[i]&15)
	}
	return string(out)
}

// remember learns a value with the phrases by which its text is not known yet, unless that adds nothing.
func (t *step) remember(value session.Value, text string) {
	value.Phrases = slices.DeleteFunc(phrasesOf(value.Type, text, &t.in.other), func(p session.Phrase) bool { return t.s.Vault.Knows(p) || t.in.issued.Knows(p) })
	if value.N > 0 || len(value.Phrases) > 0 {
		t.learn(value)
	}
}

// rememberWithheld lets the values in a message that is kept out be known when they recur. They get no placeholder.
func (t *step) rememberWithheld() {
	for i := range t.in.leaves {
		l := &t.in.leaves[i]
		for _, f := range l.personal {
			if !f.Shadow {
				t.remember(session.Value{Type: f.Type}, l.Text[f.Start:f.End])
			}
		}
	}
}

func (t *step) learn(value session.Value) {
	if t.profile.anonymous {
		return
	}
	t.row.Values = append(t.row.Values, value)
	t.in.issued.Put(value)
}
