package summarize

import (
	"cmp"
	"slices"

	"weir/internal/detect"
	"weir/internal/detect/model"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/session"
	"weir/internal/summarize/search"
)

var (
	aboutThePast = phrase.MustCompile([]phrase.Rule{
		{Name: "past question", Pattern: "(what|which|when|where|who|whom|why|how) ~8 (did|had|has|was|were)"},
		{Name: "past inquiry", Pattern: "^ (did|had|has|was|were)", Unless: []string{"(did|had|were) you"}},
		{Name: "about someone", Pattern: "^ (what|which|when|where|who|why|how|is|does|do|are|would|will|in) ~12 [ PERSON _"},
		{Name: "about the user", Pattern: "^ (what|which|when|where|who|whose|how (much|many|old|long|often)) ~5 (my|our|am i|do i (have|own|take|live|work|like))"},
		{Name: "reference", Pattern: "(remind me|do you (remember|recall)|again \\?|(i|we|you) (said|told|mentioned|discussed|agreed|decided|asked for|talked|suggested|recommended))"},
		{Name: "chinese reference", Pattern: "(之前|先前|以前|刚才|曾|上次|那天|当时|最初|最后|前面|记得|说过|提过|提到|聊过|提了|说了|推荐过|去过) ~40 (什么|啥|哪|谁|多少|几|吗|来着|如何|怎|\\?)"},
		{Name: "chinese about the user", Pattern: "(我|咱|了|过) ~24 (什么|啥|哪|谁|多少|几|多大|多久)", Unless: []string{"(想|要|该|请|帮|能|可以)"}},
		{Name: "chinese again", Pattern: "来着"},
	}, nil)
	asking = phrase.MustCompile([]phrase.Rule{
		{Name: "question", Pattern: "(\\?|吗|什么|哪|多少|怎么|推荐|建议|recommend|suggest|recommendations|suggestions)"},
		{Name: "request", Pattern: "^ (what|which|when|where|who|why|how|can|could|please|tell|help|find)"},
	}, nil)
)

// looksBack reports whether a message is worth a context full of older turns, at the cost of the prefix cache.
func looksBack(query *detect.Text, budget int) bool {
	// Providers cache nothing under 1,024 tokens, so a context that is compacted to less has little cache to lose.
	const longestQuestion, uncached = 80, 2048 // tokens
	return len(query.Tokens) <= longestQuestion && (aboutThePast.Matches(query) || budget <= uncached && asking.Matches(query))
}

// rank orders turns by the words and the meaning that they share with a query, and by a part of their neighbours':
// an answer seldom repeats the words of the question before it. The weights were chosen on data/memory/dev.
func (m *Memory) rank(query *detect.Text, hits []search.Hit, history []session.Turn) []int {
	// Meaning is compared with this many recent turns, and with those that share a word.
	const compared, reach = 1024, 4
	const unrelated, meaningWeight, userWeight = 0.15, 0.7, 1.35
	spread := [2*reach + 1]float32{0.05, 0.08, 0.15, 0.25, 1, 0.45, 0.25, 0.08, 0.05}
	meaning, from := model.MeaningOf(query.Tokens), max(0, len(m.lines)-compared)
	recent, older := make([]float32, len(m.lines)-from), map[int]float32{}
	add := func(doc int, score float32) {
		for i, weight := range spread {
			if at := doc + i - reach; from <= at && at < len(m.lines) {
				recent[at-from] += weight * score
			} else if 0 <= at && at < from {
				older[at] += weight * score
			}
		}
	}
	alike := func(doc int) {
		if likeness := (m.lines[doc].meaning.Dot(&meaning) - unrelated) / (1 - unrelated); likeness > 0 {
			add(doc, meaningWeight*likeness*likeness)
		}
	}
	for doc := from; doc < len(m.lines); doc++ {
		alike(doc)
	}
	for _, hit := range hits {
		share := hit.Score / hits[0].Score
		if add(hit.Doc, share*share); hit.Doc < from {
			alike(hit.Doc)
		}
	}
	type scored struct {
		at    int
		score float32
	}
	var all []scored
	keep := func(at int, score float32) {
		if history[at].Role == event.User {
			score *= userWeight
		}
		if score > 0 {
			all = append(all, scored{at, score})
		}
	}
	for i, score := range recent {
		keep(from+i, score)
	}
	for at, score := range older {
		keep(at, score)
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), b.at-a.at) })
	turns := make([]int, len(all))
	for i, s := range all {
		turns[i] = s.at
	}
	return turns
}
