package phrase

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"weir/internal/detect"
)

// A sign matches by position or by kind instead of by spelling.
type sign uint8

const (
	sentenceStart sign = 1 << iota
	sentenceEnd
	number
)

// A sequence is one way to spell a term: some tokens, one sign, or nothing.
type sequence struct {
	hashes []uint64
	sign   sign
}

func (s sequence) empty() bool { return len(s.hashes) == 0 && s.sign == 0 }

// maxPhrases bounds what nested groups may multiply out to.
const maxPhrases = 20_000

const operators = `()|?~$^#`

type parser struct {
	*compiler
	rest string
	text detect.Text
}

func (c *compiler) steps(pattern string) ([]step, error) {
	p := parser{compiler: c, rest: pattern}
	steps, err := p.pattern()
	if err != nil {
		column := utf8.RuneCountInString(pattern[:len(pattern)-len(p.rest)]) + 1
		return nil, fmt.Errorf("%q, column %d: %w", pattern, column, err)
	}
	return steps, nil
}

func (p *parser) more() bool {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	return p.rest != ""
}

func (p *parser) take(operator string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, operator)
	return found
}

func (p *parser) takeWhile(accept func(rune) bool) string {
	before := p.rest
	p.rest = strings.TrimLeftFunc(before, accept)
	return before[:len(before)-len(p.rest)]
}

func (p *parser) pattern() ([]step, error) {
	var steps []step
	for p.more() {
		gap := 0
		if p.take("~") {
			var err error
			if gap, err = strconv.Atoi(p.takeWhile(unicode.IsDigit)); err != nil || gap > MaxGap {
				return nil, fmt.Errorf("write a gap as ~N, with N up to %d", MaxGap)
			}
			if steps == nil || !p.more() {
				return nil, errors.New("a gap needs a term on each side")
			}
		}
		before := p.rest
		alternatives, err := p.atom()
		if err != nil {
			return nil, err
		}
		source := before[:len(before)-len(p.rest)]
		optional := p.take("?") || slices.ContainsFunc(alternatives, sequence.empty)
		if optional && steps == nil {
			return nil, errors.New("the first term cannot be optional: leave it out")
		}
		t := p.terms[source]
		if t == nil {
			t = p.term(source, alternatives)
		}
		steps = append(steps, step{t, int32(gap), optional})
	}
	if steps == nil {
		return nil, errors.New("the pattern is empty")
	}
	return steps, nil
}

func (p *parser) atom() ([]sequence, error) {
	switch {
	case p.take("("):
		alternatives, err := p.alternatives()
		if err == nil && !p.take(")") {
			err = errors.New("a ( is not closed")
		}
		return alternatives, err
	case p.take("^"):
		return []sequence{{sign: sentenceStart}}, nil
	case p.take("#"):
		return []sequence{{sign: number}}, nil
	case p.take("$"):
		name := p.takeWhile(func(r rune) bool { return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) })
		if name == "" {
			return []sequence{{sign: sentenceEnd}}, nil
		}
		return p.class(name)
	case p.rest[0] == '|':
		return nil, errors.New("put alternatives in parentheses, as in (a|b)")
	case p.rest[0] == '~':
		return nil, errors.New("a gap goes between two terms, outside any group")
	case strings.IndexByte(operators, p.rest[0]) >= 0:
		return nil, fmt.Errorf(`unexpected %c: write \%[1]c for the mark itself`, p.rest[0])
	}
	return p.literal()
}

func (p *parser) literal() ([]sequence, error) {
	escaped := false
	word := p.takeWhile(func(r rune) bool {
		literal := escaped
		escaped = !escaped && r == '\\'
		return literal || !unicode.IsSpace(r) && !strings.ContainsRune(operators, r)
	})
	if escaped {
		return nil, errors.New(`a \ escapes nothing: write \\ for the mark itself`)
	}
	p.text.Reset(word)
	hashes := make([]uint64, 0, len(p.text.Tokens))
	for _, token := range p.text.Tokens {
		if escaped = !escaped && word[token.Start] == '\\'; !escaped {
			hashes = append(hashes, token.Hash)
		}
	}
	if len(hashes) == 0 {
		return nil, errors.New("invisible characters cannot be matched")
	}
	return []sequence{{hashes: hashes}}, nil
}

func (p *parser) alternatives() ([]sequence, error) {
	var all []sequence
	for {
		var spellings []sequence
		for p.more() && p.rest[0] != '|' && p.rest[0] != ')' {
			next, err := p.atom()
			if err != nil {
				return nil, err
			}
			if p.take("?") {
				next = append(slices.Clip(next), sequence{})
			}
			if spellings, err = product(spellings, next); err != nil {
				return nil, err
			}
		}
		if spellings == nil {
			return nil, errors.New("an alternative is empty: put ? after the group to make it optional")
		}
		if all = append(all, spellings...); len(all) > maxPhrases {
			return nil, errTooMany
		}
		if !p.take("|") {
			return all, nil
		}
	}
}

var errTooMany = fmt.Errorf("the group spells over %d phrases: split it into several terms", maxPhrases)

func product(heads, tails []sequence) ([]sequence, error) {
	if heads == nil {
		return tails, nil
	}
	if len(heads)*len(tails) > maxPhrases {
		return nil, errTooMany
	}
	all := make([]sequence, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			if head.sign|tail.sign != 0 {
				return nil, errors.New("inside a group, ^, $ and # must be an alternative of their own")
			}
			all = append(all, sequence{hashes: slices.Concat(head.hashes, tail.hashes)})
		}
	}
	return all, nil
}

func (p *parser) class(name string) ([]sequence, error) {
	if members, seen := p.members[name]; members != nil {
		return members, nil
	} else if seen {
		return nil, fmt.Errorf("class $%s contains itself", name)
	}
	source, ok := p.classes[name]
	if !ok {
		return nil, fmt.Errorf(`there is no class $%s: write \$ for a dollar sign`, name)
	}
	p.members[name] = nil
	inner := parser{compiler: p.compiler, rest: source}
	members, err := inner.alternatives()
	if err == nil && inner.more() {
		err = errors.New("a ) closes nothing")
	}
	if err != nil {
		delete(p.members, name)
		return nil, fmt.Errorf("class $%s: %w", name, err)
	}
	p.members[name] = members
	return members, nil
}
