package pii

import (
	"iter"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"weir/internal/detect"
)

// Each fast path is checked here against the plain way to get the same answer.

// jumbles yields texts that are spliced from the rules' own examples, so that they come near every reader.
func jumbles(count int) iter.Seq[string] {
	built := builtHits()
	pieces := strings.Fields(`what your please provide name 请问 您 姓 ? 。 一 二 十 two 年 月 京 , " & gmailcom firstName last four`)
	for _, r := range recognisers() {
		for _, example := range slices.Concat(r.hits, r.misses, built[r.name]) {
			pieces = append(pieces, unmark.Replace(example))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	return func(yield func(string) bool) {
		for range count {
			var s string
			for range 1 + random.IntN(6) {
				piece := detect.NewText(pieces[random.IntN(len(pieces))])
				from := random.IntN(len(piece.Tokens)) * random.IntN(2)
				to := max(from+1+random.IntN(len(piece.Tokens)-from), len(piece.Tokens)*random.IntN(2))
				s += piece.Slice(from, to) + []string{"", " ", " ", "\n"}[random.IntN(4)]
			}
			if !yield(s) {
				return
			}
		}
	}
}

func TestSkippingIdleTokensChangesNoFinding(t *testing.T) {
	for text := range jumbles(8000) {
		fast, plain := newScan(detect.NewText(text), nil), newScan(detect.NewText(text), nil)
		fast.run()
		for i := 0; i < len(plain.tokens); {
			i = plain.step(i)
		}
		if got, want := fast.finish(), plain.finish(); !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestNoRequestIsRuledOut(t *testing.T) {
	for text := range jumbles(2000) {
		s := newScan(detect.NewText(text), nil)
		for end := range len(s.tokens) + 1 {
			if !s.mayRequest(0, end) && s.request(0, end) != "" {
				t.Fatalf("%q, to token %d", text, end)
			}
		}
		s.finish()
	}
}

func TestARememberedRunIsTheOneThatWouldBeMeasured(t *testing.T) {
	for text := range jumbles(1000) {
		s := newScan(detect.NewText(text), nil)
		for i := range s.tokens {
			fresh := newScan(&detect.Text{String: text}, nil)
			if got, want := s.unspaced(s.start(i), judged), fresh.unspaced(s.start(i), judged); got != want {
				t.Fatalf("%q: got %q, want %q", text, got, want)
			}
			fresh.finish()
		}
		s.finish()
	}
}

func TestShapesMatchAsPackageRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, r := range recognisers() {
		for _, shape := range []string{r.shape, r.brief} {
			if shape == "" {
				continue
			}
			plain, fast, states := regexp.MustCompile(`^(?:`+shape+`)$`), matcher(shape), compileShape(shape)
			matched := false
			for range 100 {
				// A walk that keeps to live states, and tries any character at each step.
				var chars []byte
				for at := uint16(1); len(chars) < longestValue; {
					var live []byte
					for _, c := range []byte(shapeAlphabet) {
						if states[at].next[c-'0'] != 0 {
							live = append(live, c)
						}
					}
					tried := append(slices.Clone(chars), shapeAlphabet[random.IntN(len(shapeAlphabet))])
					if fast(tried) != plain.Match(tried) || fast(chars) != plain.Match(chars) {
						t.Fatalf("%s: they disagree on %s, or on it without its last character", shape, tried)
					}
					if matched = matched || fast(chars); live == nil {
						break
					}
					chars = append(chars, live[random.IntN(len(live))])
					at = states[at].next[chars[len(chars)-1]-'0']
				}
			}
			if !matched {
				t.Errorf("%s matched nothing", shape)
			}
		}
	}
}

func TestTheBoundsFitTheTables(t *testing.T) {
	for layout := range builtIn().byLayout {
		if alnumChars.count(layout) > longestUnaided {
			t.Errorf("the layout %s is longer than longestUnaided", layout)
		}
	}
	for r := range rune(0x10000) {
		if (numeral(r) != 0) != strings.ContainsRune(chineseDigits, r) {
			t.Errorf("numeral and chineseDigits disagree on %c", r)
		}
	}
}
