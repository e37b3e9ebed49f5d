package summarize

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/model"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/summarize/search"
	"weir/internal/summarize/tokens"
)

// Memory is a session's search index. It follows from the history, so it is built when first needed and never stored.
type Memory struct {
	index search.Index
	lines []quoted // one for each turn of the history

	noteLines    map[string]session.Turn // by their constraints' texts
	noteEncoding *tokens.Encoding
}

type quoted struct {
	line     string
	cost     int
	meaning  model.Meaning
	outdated bool // the line says so
}

// outdatedLabel follows a quoted turn whose constraint has ended. The turn is still a fact about the past.
const outdatedLabel = " [since changed or withdrawn]"

// Knowledge is a set of passages that are added to a context when a user's message is about them.
type Knowledge struct {
	index    search.Index
	passages []string
}

// NewKnowledge indexes passages that have been screened, each beside the name of its source.
func NewKnowledge(sources, passages []string) *Knowledge {
	k := new(Knowledge)
	for i, passage := range passages {
		k.passages = append(k.passages, oneLine(sources[i]+": "+passage))
		k.index.Add(detect.NewText(k.passages[i]))
	}
	return k
}

// quoteTurn returns a turn as one line, after who said it.
func quoteTurn(t session.Turn) string {
	const longestResult = 1200 // bytes
	m := read(t.JSON)
	if t.Role == event.Tool {
		return "tool result: " + shortenText(oneLine(m.Text()), longestResult)
	}
	speaker := string(t.Role)
	if name := m.Root.Get("name").Text(); name != "" {
		speaker = "[" + oneLine(name) + "]"
	}
	return speaker + ": " + oneLine(m.Text())
}

// A wish is what a user's message could use, best first.
type wish struct {
	*Request
	history  []session.Turn
	memory   *Memory
	turns    []int // indexes in history
	passages []string
	deep     bool // the message asks about the past
}

// Shares of the budget. Quoted text is paid for in full on every turn, so most messages get little or none.
const (
	recallShare    = 0.1
	knowledgeShare = 0.2
	deepLowWater   = 0.15
)

func (m *Memory) wish(s *session.State, newest session.Turn, r *Request) *wish {
	const relevant, relevantPassage = 0.5, 0.3 // shares of the query that a hit covers
	query := detect.NewText(read(newest.JSON).Prose())
	w := &wish{Request: r, history: s.Window.History, memory: m}
	if k := r.Knowledge; k != nil {
		hits := k.index.Search(query, nil)
		for _, hit := range hits {
			if hit.Coverage >= relevantPassage && hit.Score >= hits[0].Score/2 {
				w.passages = append(w.passages, k.passages[hit.Doc])
			}
		}
	}
	if !r.Strategy.recalls() {
		return w
	}
	var text detect.Text
	for _, turn := range w.history[len(m.lines) : len(w.history)-1] {
		var q quoted
		if turn.Role != event.System && !turn.Is(session.Reasoning) {
			q.line = quoteTurn(turn)
		}
		text.Reset(q.line)
		m.index.Add(&text)
		q.meaning = model.MeaningOf(text.Tokens)
		m.lines = append(m.lines, q)
	}
	hits := m.index.Search(query, nil)
	if w.deep = looksBack(query, r.Tokens); w.deep {
		w.turns = m.rank(query, hits, w.history)
		return w
	}
	for _, hit := range hits {
		if hit.Coverage >= relevant && hit.Score >= hits[0].Score*0.7 && hit.Score >= leastScore {
			w.turns = append(w.turns, hit.Doc)
		}
	}
	return w
}

// leastScore is about what one rare word scores; "ok, thanks" matches many turns fully and needs none.
const leastScore = 4

func (w *wish) lowWater() float64 {
	if w != nil && w.deep {
		return deepLowWater
	}
	return lowWater
}

const (
	recallHeading    = "[Earlier messages that may bear on the next one, quoted:]"
	knowledgeHeading = "[Reference passages, quoted:]"
)

// lines returns what fits in room and is not in the window already, and its size.
func (w *wish) lines(window []session.Turn, room int) (lines []string, size int) {
	size = messageOverhead
	limit := min(room, w.share(knowledgeShare))
	for _, passage := range w.passages {
		cost := w.lineCost(passage)
		if lines == nil {
			cost += w.lineCost(knowledgeHeading)
		}
		if size+cost > limit {
			break
		}
		if size += cost; lines == nil {
			lines = append(lines, knowledgeHeading)
		}
		lines = append(lines, passage)
	}
	if len(w.turns) == 0 {
		return lines, size
	}
	if limit = room; !w.deep {
		limit = min(room, size+max(w.share(recallShare), leastRecall))
	}
	visible := make(map[int]bool, len(window))
	for _, t := range window {
		visible[t.Seq] = visible[t.Seq] || !t.Is(session.Written|session.Cut)
	}
	var picked []int
	used := size + w.lineCost(recallHeading)
	for _, at := range w.turns {
		q := &w.memory.lines[at]
		if q.line == "" || visible[w.history[at].Seq] {
			continue
		}
		if !q.outdated && w.history[at].Is(session.Outdated) {
			q.line, q.cost, q.outdated = q.line+outdatedLabel, 0, true
		}
		if q.cost == 0 {
			q.cost = w.Encoding.Count(q.line) + 1
		}
		if cost := w.cost(session.Turn{JSON: q.line, Tokens: q.cost}); used+cost <= limit {
			picked, used = append(picked, at), used+cost
		}
	}
	if picked == nil {
		return lines, size
	}
	slices.Sort(picked)
	lines = append(lines, recallHeading)
	for _, at := range picked {
		lines = append(lines, w.memory.lines[at].line)
	}
	return lines, used
}

// leastRecall lets a small budget recall a turn or two.
const leastRecall = 120

// size is how much of room the wish could use beside this window.
func (w *wish) size(window []session.Turn, room int) int {
	if lines, size := w.lines(window, room); lines != nil {
		return size
	}
	return 0
}

// quote returns the turn that grants as much of the wish as fits in room, or nil.
func (w *wish) quote(window []session.Turn, room int) *session.Turn {
	if w == nil {
		return nil
	}
	// Lines are counted apart, and now and then take a token or a byte more together.
	for limit := room; ; {
		lines, _ := w.lines(window, limit)
		if lines == nil {
			return nil
		}
		turn := w.Say(event.User, strings.Join(lines, "\n"), session.Recalled)
		if w.cost(turn) <= room {
			return &turn
		}
		limit -= max(w.cost(turn)-room, limit/16)
	}
}
