package pii

import (
	"errors"
	"fmt"
	"regexp"
	"sort"

	"weir/internal/detect"
)

// A Pattern is a user's own recogniser.
type Pattern struct {
	Type string `yaml:"type"`
	// Regexp is in RE2 syntax. The whole match is flagged, or only the group named "value" if there is one.
	Regexp string `yaml:"regexp"`
	// Context, if given, lists phrases of which one must be near the match or in its JSON key.
	Context []string `yaml:"context,omitempty"`
}

// A WordList is a user's own list of phrases to flag, whatever their case, width or spacing.
type WordList struct {
	Type  string   `yaml:"type"`
	Words []string `yaml:"words"`
}

// custom holds the user's patterns and word lists, compiled.
type custom struct {
	patterns []pattern
	words    detect.Dictionary[detect.Finding] // each value lacks only its span
	types    map[string]bool
}

type pattern struct {
	finding detect.Finding
	regexp  *regexp.Regexp
	group   int
	context detect.Dictionary[string]
}

// typeName keeps a type usable inside a placeholder.
var typeName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,59}$`)

func compileCustom(patterns []Pattern, lists []WordList) (custom, error) {
	c := custom{types: map[string]bool{}}
	var errs []error
	declare := func(where string, i int, typ, rule string) detect.Finding {
		if !typeName.MatchString(typ) {
			errs = append(errs, fmt.Errorf("%s[%d]: type %q: use capitals, digits and underscores, as in EMPLOYEE_ID", where, i, typ))
		}
		c.types[typ] = true
		return detect.Finding{Kind: kindOf(typ), Type: typ, Rule: kindOf(typ) + "." + rule, Score: 1}
	}
	for i, p := range patterns {
		finding := declare("patterns", i, p.Type, "custom_pattern")
		re, err := regexp.Compile(p.Regexp)
		if err == nil && re.MatchString("") {
			err = errors.New("it matches the empty string; make it require a character")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("patterns[%d]: regexp: %w", i, err))
			continue
		}
		compiled := pattern{finding: finding, regexp: re, group: max(0, re.SubexpIndex("value"))}
		for _, phrase := range p.Context {
			compiled.context.Add(phrase, phrase)
		}
		c.patterns = append(c.patterns, compiled)
	}
	for i, list := range lists {
		finding := declare("words", i, list.Type, "custom_words")
		if len(list.Words) == 0 {
			errs = append(errs, fmt.Errorf("words[%d]: the list is empty; add a word or remove it", i))
		}
		for _, phrase := range list.Words {
			c.words.Add(phrase, finding)
		}
	}
	return c, errors.Join(errs...)
}

func (c *custom) find(text *detect.Text, key string, out []detect.Finding) []detect.Finding {
	for i := range c.patterns {
		p := &c.patterns[i]
		for _, match := range p.regexp.FindAllStringSubmatchIndex(text.String, -1) {
			f := p.finding
			if f.Start, f.End = match[2*p.group], match[2*p.group+1]; f.Start >= f.End {
				continue
			}
			if f.Cue = p.contextOf(text.Tokens, key, f); f.Cue != "" || p.context.Empty() {
				out = append(out, f)
			}
		}
	}
	for i := c.words.Next(text.Tokens, 0); i < len(text.Tokens); i = c.words.Next(text.Tokens, i+1) {
		if end, found := c.words.Longest(text.Tokens, i); found != nil {
			f := found[0]
			f.Start, f.End = int(text.Tokens[i].Start), int(text.Tokens[end-1].End)
			out = append(out, f)
		}
	}
	return out
}

// contextOf returns the phrase of the pattern's context that is near a match or in its key, or "".
func (p *pattern) contextOf(tokens []detect.Token, key string, f detect.Finding) string {
	const nearby = 12 // tokens: about a clause of English, or of Chinese
	if p.context.Empty() {
		return ""
	}
	index := func(offset int) int {
		return sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= offset })
	}
	near := tokens[max(0, index(f.Start)-nearby):min(len(tokens), index(f.End)+nearby)]
	if phrase := firstPhrase(&p.context, near, 0, len(near)); phrase != "" {
		return phrase
	}
	words := keyWords(key, nil)
	return firstPhrase(&p.context, words, 0, len(words))
}
