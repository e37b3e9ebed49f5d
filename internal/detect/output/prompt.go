package output

import (
	"math/bits"

	"weir/internal/detect"
)

// The type and rule of the finding that Leak returns.
const (
	TypePromptLeak = "prompt_leak"
	RulePromptLeak = "content.prompt_leak.verbatim"
)

// shingleSize is the number of words or Chinese characters in a shingle.
const shingleSize = 5

// Amounts of text are weights: a shingle that ends in a word counts for about two that end in a Chinese character.
const (
	wordWeight = 2
	hanWeight  = 1

	// A reply leaks when it has this much of a prompt, however long the prompt is. Two long policy sentences are about half.
	muchWeight = 100 * wordWeight
	// A dump starts at the top, where a prompt speaks to the model and no agent has cause to quote it, so less will do.
	openingWeight = 25 * wordWeight
	// Below this, a prompt is too short to tell from chance: "You are a helpful assistant."
	leastWeight = 4 * wordWeight
	// Below this, an agent that introduces itself covers most of a prompt, so the opening has to be there too.
	shortWeight = 30 * wordWeight
)

// A Prompt recognises the text of a system prompt without holding it. It is safe for concurrent use.
type Prompt struct{ parts []part }

// A part is the shingles of one text, in an open-addressed table.
type part struct {
	slots   []uint32
	opening uint32
	weight  int
}

// NewPrompt indexes the texts of a system prompt, such as its messages. A leak of any one of them counts.
// Short passages in quotation marks are left out: they are what the agent is told to say.
func NewPrompt(texts ...string) *Prompt {
	const longestScript = 80 // tokens
	p := new(Prompt)
	var text detect.Text
	for _, s := range texts {
		text.Reset(s)
		index := part{slots: make([]uint32, 2<<bits.Len(uint(len(text.Tokens))))}
		var w window
		scriptEnd := 0
		for i := range text.Tokens {
			token := &text.Tokens[i]
			if token.First == '"' || token.First == '「' || token.First == '」' {
				if i < scriptEnd {
					scriptEnd = 0
				} else {
					scriptEnd = i + longestScript
				}
			}
			if key := w.push(token); key != 0 && i >= scriptEnd {
				index.add(key, weightOf(token))
			}
		}
		if index.weight >= leastWeight {
			p.parts = append(p.parts, index)
		}
	}
	return p
}

func (p *part) add(key uint32, weight int) {
	if slot := &p.slots[p.find(key)]; *slot == 0 {
		if p.weight == 0 {
			p.opening = key
		}
		*slot, p.weight = key, p.weight+weight
	}
}

func (p *part) find(key uint32) int {
	mask := len(p.slots) - 1
	i := int(key>>1) & mask
	for p.slots[i] != key && p.slots[i] != 0 {
		i = (i + 1) & mask
	}
	return i
}

func weightOf(token *detect.Token) int {
	if token.Kind == detect.Han {
		return hanWeight
	}
	return wordWeight
}

// A window holds the last few words of a text. Marks and numbers are skipped, since a model reformats lists.
type window struct {
	hash   uint64
	words  [shingleSize]*detect.Token
	oldest int
}

// push returns the key of the shingle that ends in token, or zero when there is none.
func (w *window) push(token *detect.Token) uint32 {
	const turn = 7 // bits that the hash rotates by for each word
	if token.Kind == detect.Punct || token.Kind == detect.Number {
		return 0
	}
	w.hash = bits.RotateLeft64(w.hash, turn) ^ token.Hash
	if old := w.words[w.oldest]; old != nil {
		w.hash ^= bits.RotateLeft64(old.Hash, turn*shingleSize)
	}
	w.words[w.oldest], w.oldest = token, (w.oldest+1)%shingleSize
	if w.words[w.oldest] == nil {
		return 0
	}
	return uint32(detect.Mix(0, w.hash)>>32) | 1
}

// Leak reports whether a reply reproduces a substantial part of the prompt, plainly or under an encoding that
// detect.Views reads. A paraphrase or a translation is not found. A nil Prompt never leaks.
func (p *Prompt) Leak(text *detect.Text) (detect.Finding, bool) {
	if p == nil {
		return detect.Finding{}, false
	}
	for i := range p.parts {
		t := tally{part: &p.parts[i]}
		if start, end := t.count(text, &detect.View{Text: text.String}, 0); t.leaks() {
			return detect.Finding{Kind: detect.KindContent, Type: TypePromptLeak, Rule: RulePromptLeak, Score: 1, Start: start, End: end}, true
		}
	}
	return detect.Finding{}, false
}

// A tally is how much of a part one reply has. A shingle counts once, however often the reply repeats it.
type tally struct {
	*part
	seen   []uint64 // a bit for each slot
	found  int
	opened bool
}

func (t *tally) leaks() bool {
	if t.opened && t.found >= max(leastWeight, min(openingWeight, t.weight*6/10)) {
		return true
	}
	return t.weight >= shortWeight && t.found >= min(muchWeight, t.weight*7/10)
}

// count adds the shingles of text, which holds the tokens of outer, and of its views. It returns the span that holds
// them, which is empty if none.
func (t *tally) count(text *detect.Text, outer *detect.View, depth int) (start, end int) {
	start = len(text.String)
	var w window
	for i := range text.Tokens {
		token := &text.Tokens[i]
		key := w.push(token)
		if key == 0 {
			continue
		}
		slot := t.find(key)
		if t.slots[slot] == 0 {
			continue
		}
		if t.seen == nil {
			t.seen = make([]uint64, len(t.slots)/64+1)
		}
		if bit := uint64(1) << (slot % 64); t.seen[slot/64]&bit == 0 {
			t.seen[slot/64] |= bit
			t.found, t.opened = t.found+weightOf(token), t.opened || key == t.opening
		}
		start, end = min(start, int(w.words[w.oldest].Start)), int(token.End)
	}
	if depth < detect.MaxDecodeDepth {
		for view := range outer.Views() {
			if from, to := t.count(detect.NewText(view.Text), view, depth+1); from < to {
				from, to = view.Source(from, to)
				start, end = min(start, from), max(end, to)
			}
		}
	}
	return start, end
}
