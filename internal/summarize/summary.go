package summarize

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/session"
)

func summaryLine(l session.Line) string {
	if l.Role == "" {
		return "- " + l.Text
	}
	return "- " + string(l.Role) + ": " + l.Text
}

// summarySize is what the summary adds to the note.
func (d *draft) summarySize() (size int) {
	for _, line := range d.summary {
		size += d.lineCost(summaryLine(line))
	}
	if size > 0 {
		size += d.lineCost(summaryHeading)
	}
	return size
}

// summarise makes the summary from its old lines and the sentences of the dropped turns, in at most room tokens.
func (d *draft) summarise(room int) {
	const ageing = 0.85 // an old line must be better than a new one to stay
	var lines []session.Line
	covered := 0
	if d.Abstract != nil && d.lineCost(d.Abstract.Text) <= room {
		lines, covered = append(lines, *d.Abstract), d.Abstract.Seq
		lines[0].Score = math.MaxFloat32
	}
	for _, line := range d.summary {
		if line.Score *= ageing; line.Seq > covered {
			lines = append(lines, line)
		}
	}
	// A constraint has its own place in the note, and once withdrawn must not live on here.
	var text detect.Text
	for _, turn := range d.dropped {
		if turn.Seq <= covered || turn.Is(session.Written|session.Constraining) || turn.Role != event.User && turn.Role != event.Assistant {
			continue
		}
		text.Reset(read(turn.JSON).Prose())
		if line, ok := bestSentence(&text, turn); ok {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b session.Line) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Seq-a.Seq) })
	d.summary, room = nil, room-d.lineCost(summaryHeading)
	seen := map[string]bool{}
	for _, line := range lines {
		const shortestLine = 8
		if room < shortestLine {
			break
		}
		if cost := d.lineCost(summaryLine(line)); cost <= room && !seen[line.Text] {
			d.summary, room, seen[line.Text] = append(d.summary, line), room-cost, true
		}
	}
	slices.SortStableFunc(d.summary, func(a, b session.Line) int { return a.Seq - b.Seq })
}

func bestSentence(text *detect.Text, turn session.Turn) (best session.Line, ok bool) {
	const longest = 70 // tokens
	for from := 0; from < len(text.Tokens); {
		_, to := phrase.Sentence(text.Tokens, from, from+1, longest)
		if score := tokenSalience(text.Tokens[from:to], turn.Role); score > best.Score && to-from <= longest {
			best = session.Line{Seq: turn.Seq, Role: turn.Role, Text: text.Slice(from, to), Score: score}
		}
		from = to
	}
	best.Text = oneLine(best.Text)
	return best, best.Score >= salient/2
}

// salient is the salience of a sentence with about one fact in it.
const salient = 0.5

var outcomes = func() (d detect.Dictionary[bool]) {
	for _, word := range []string{
		"booked", "confirmed", "cancelled", "canceled", "ordered", "reserved", "paid", "refunded", "decided", "agreed", "scheduled",
		"reference", "total", "because", "i need", "i want", "my", "已", "预订", "确认", "取消", "决定", "退款", "一共", "因为", "我想", "我要", "我的",
	} {
		d.Add(word, true)
	}
	return d
}()

func salience(text string, role event.Role) float32 {
	return tokenSalience(detect.NewText(text).Tokens, role)
}

// tokenSalience scores what a later turn may need and cannot guess (numbers, codes, names, outcomes) against length.
func tokenSalience(tokens []detect.Token, role event.Role) float32 {
	const shortest = 4
	if len(tokens) < shortest {
		return 0
	}
	var facts, length float32
	for i, t := range tokens {
		switch length++; {
		case t.Kind == detect.Number && i > 0:
			facts += 1.5
		case t.Is(detect.Capital) && t.Length > 1 && !phrase.StartsSentence(tokens, i):
			facts++
		case t.Kind == detect.Han:
			length -= 0.4
		}
		if _, found := outcomes.Longest(tokens, i); found != nil {
			facts += 1.5
		}
	}
	score := min(facts, 6) / float32(math.Sqrt(float64(length)+4))
	if role == event.User {
		return score * 1.5
	} else if tokens[len(tokens)-1].First == '?' {
		return score / 2
	}
	return score
}

// Upcoming returns, once a window is nearly full, the text that the next compaction will stand a summary for:
// the old summary and the older turns, but for constraints, which must not outlive their withdrawal in a summary.
// It also returns the Seq of the last of those turns, and the summary's room.
func Upcoming(w *session.Window, strategy Strategy, budget int) (text string, through, room int) {
	const nearlyFull = 0.7
	size := Tokens(w.Turns)
	if m, ok := strategy.(mix); !ok || !m.summarises || float64(size) < nearlyFull*float64(budget) {
		return "", 0, 0
	}
	var lines []string
	for _, line := range w.Summary {
		lines = append(lines, summaryLine(line))
	}
	for _, turn := range w.Turns[:len(w.Turns)-1] {
		if turn.Role != event.System && !turn.Is(session.Written|session.Reasoning|session.Constraining) {
			lines, through = append(lines, quoteTurn(turn)), turn.Seq
		}
	}
	if through == 0 {
		return "", 0, 0
	}
	return strings.Join(lines, "\n"), through, int(summaryShare * float64(budget) / 2)
}
