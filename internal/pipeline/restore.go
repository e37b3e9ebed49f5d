package pipeline

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"weir/internal/detect/pii"
	"weir/internal/jsontree"
	"weir/internal/session"
)

// placeholderPattern matches a placeholder as models and templates really return it: with its brackets or
// underscores escaped for Markdown, HTML or a URL, in Chinese brackets, in lower case, or bare.
var placeholderPattern = regexp.MustCompile(`(?i:(?:\\?\[|【|［|&#0*91;|&#x0*5b;|&lbrack;|&lsqb;|%5b) ?([a-z][a-z0-9_\\]{0,70}_[0-9]{1,7}) ?` +
	`(?:\\?\]|】|］|&#0*93;|&#x0*5d;|&rbrack;|&rsqb;|%5d))|\b([A-Z][A-Z0-9_]{1,59}_[0-9]{1,7})\b`)

// A Report says what a restore did. It names placeholders, never values.
type Report struct {
	Restored []string `json:"restored"`
	// Withheld are the session's, but their origin or the config keeps all or part of them back.
	Withheld []string `json:"withheld"`
	// Unresolved were never issued by this session.
	Unresolved []string `json:"unresolved"`
	// Rules are the guards that changed or cut off the text.
	Rules   []string `json:"rules"`
	Blocked bool     `json:"blocked"`

	seen map[string]bool
}

func (r *Report) add(list *[]string, name string) {
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	key := name
	if list == &r.Withheld {
		key = "-" + name
	}
	if !r.seen[key] {
		*list, r.seen[key] = append(*list, name), true
	}
}

// placeholders returns an edit for each placeholder in text that the session issued, to what reveal gives for it.
func (s *Session) placeholders(text string, report *Report, reveal func(*session.Value) string) (edits []jsontree.Edit) {
	if !strings.Contains(text, "_") {
		return nil
	}
	for _, at := range placeholderPattern.FindAllStringSubmatchIndex(text, -1) {
		name, exact := placeholderAt(text, at)
		if value := s.Vault.ByPlaceholder(name); value != nil {
			edits = append(edits, jsontree.Edit{Start: at[0], End: at[1], With: report.revealed(value, reveal(value))})
		} else if typ := name[1:strings.LastIndexByte(name, '_')]; slices.Contains(pii.Types(), typ) || exact {
			report.add(&report.Unresolved, name)
		}
	}
	return edits
}

// placeholderAt returns the placeholder that a match of placeholderPattern stands for, and whether it had both
// its brackets and its capitals.
func placeholderAt(text string, match []int) (name string, exact bool) {
	if match[2] < 0 {
		return "[" + text[match[4]:match[5]] + "]", false
	}
	spelt := strings.ReplaceAll(text[match[2]:match[3]], `\`, "")
	upper := strings.ToUpper(spelt)
	return "[" + upper + "]", spelt == upper
}

func (r *Report) revealed(value *session.Value, text string) string {
	if text == value.Text {
		r.add(&r.Restored, value.Placeholder())
	} else {
		r.add(&r.Withheld, value.Placeholder())
	}
	return text
}

// forReply returns as much of a value as the end user may see.
func (p *profile) forReply(v *session.Value) string {
	switch {
	case v.Origins&(session.FromUser|session.FromSystem) != 0:
		return v.Text
	case v.Origins&session.FromTool != 0:
		if slices.Contains(p.Restore.FromTools, v.Type) {
			return v.Text
		}
		return pii.Partial(v.Type, v.Text)
	case v.Origins == session.FromModel && slices.Contains(p.Restore.FromModel, v.Type):
		return v.Text
	}
	return "[" + v.Type + "]"
}

// Why arguments are not restored.
var (
	ErrUnknownCall = errors.New("the session has no tool call with this ID")
	ErrCallRefused = errors.New("the tool call was not allowed")
)

// RestoreArguments returns the arguments of a recorded call with the originals in them, as JSON of the kind that
// the message had. It takes the latest call with the ID, or with seq set, the one that event made.
func (p *Pipeline) RestoreArguments(s *Session, callID string, seq int) (string, *Report, error) {
	var call *session.Call
	for i, c := range slices.Backward(s.Calls) {
		if c.ID == callID && (seq == 0 || seq == c.Seq) {
			call = &s.Calls[i]
			break
		}
	}
	if call == nil {
		return "", nil, ErrUnknownCall
	} else if call.Decision != session.Allow {
		return "", nil, ErrCallRefused
	}
	report, leaves := new(Report), jsontree.Leaves(nil, jsontree.Index(call.Arguments))
	var edits []jsontree.Edit
	for i := range leaves {
		l := &leaves[i]
		for _, edit := range s.placeholders(l.Text, report, func(v *session.Value) string {
			if slices.ContainsFunc(s.Profiles, func(name string) bool { return p.profile(name).Restore.withholds(call.Name, l, v) }) {
				return v.Placeholder()
			}
			return v.Text
		}) {
			edit.Leaf = l
			edits = append(edits, edit)
		}
	}
	return jsontree.Rewrite(call.Arguments, edits), report, nil
}

// withholds reports whether a value stays masked in one argument of a tool.
func (o *RestoreOptions) withholds(tool string, l *jsontree.Leaf, v *session.Value) bool {
	rule, named := o.Arguments[tool]
	if !named {
		rule = o.Arguments["*"]
	}
	field := rule.Fields == nil || slices.ContainsFunc(*rule.Fields, func(field string) bool {
		return pathUnder(l.Path(), "/"+strings.TrimPrefix(field, "/"))
	})
	internal := v.Origins&^session.FromModel == session.FromInternalTool && !slices.Contains(o.InternalTools, tool)
	return internal || !field || rule.Types != nil && !slices.Contains(*rule.Types, v.Type)
}
