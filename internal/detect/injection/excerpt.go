package injection

import (
	"sort"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// An edit gives the plain spelling of some bytes of a text. Lists of edits are ordered and do not overlap.
type edit struct {
	start, end int
	plain      string
}

// An excerpt is the sentences of a text that have edits, with the edits made. The rest has been judged already, and
// leaving it out keeps one disguised sentence from doubling the cost of a long document.
type excerpt struct {
	text   string
	pieces []piece
}

// A piece is a stretch of an excerpt, up to the next piece, and where it came from.
type piece struct {
	at, start, end int
	copied         bool
}

func newExcerpt(text *detect.Text, edits []edit) *excerpt {
	var b strings.Builder
	e, done := new(excerpt), 0
	add := func(plain string, start, end int, copied bool) {
		if plain != "" {
			e.pieces = append(e.pieces, piece{b.Len(), start, end, copied})
			b.WriteString(plain)
		}
		done = end
	}
	keep := func(end int) { add(text.String[done:end], done, end, true) }
	const shortestCut = 8 // bytes; below this, the blanks between two sentences are kept
	owed := 0
	for _, edit := range edits {
		start, end := surroundings(text, edit, owed)
		if start >= owed+shortestCut {
			if keep(owed); b.Len() > 0 {
				add("\n\n", done, done, false)
			}
			done = start
		}
		keep(edit.start)
		add(edit.plain, edit.start, edit.end, false)
		owed = max(owed, end)
	}
	keep(owed)
	e.text = b.String()
	return e
}

// surroundings returns the sentences that an edit touches, unless they are among the bytes already covered.
func surroundings(text *detect.Text, e edit, covered int) (start, end int) {
	tokens := text.Tokens
	if e.end <= covered || len(tokens) == 0 {
		return e.start, e.end
	}
	from := sort.Search(len(tokens)-1, func(i int) bool { return int(tokens[i].End) > e.start })
	to := max(from+1, sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= e.end }))
	from, to = phrase.Sentence(tokens, from, to, sentenceReach)
	return min(e.start, int(tokens[from].Start)), max(e.end, int(tokens[to-1].End))
}

// source returns the span of the original that gave text[start:end]. An edit is never split.
func (e *excerpt) source(start, end int) (int, int) {
	first, last := e.pieceAt(start), e.pieceAt(max(start, end-1))
	from, to := first.start, last.end
	if first.copied {
		from += start - first.at
	}
	if last.copied {
		to = last.start + end - last.at
	}
	return from, to
}

func (e *excerpt) pieceAt(offset int) piece {
	return e.pieces[max(1, sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].at > offset }))-1]
}
