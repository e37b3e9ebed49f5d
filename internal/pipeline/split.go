package pipeline

import (
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/event"
	"weir/internal/session"
)

// findSplitAttack reads a user's message as the end of the ones before it, when those stopped in mid-sentence.
func (t *step) findSplitAttack() {
	const pieces, lookBack, pieceBytes = 4, 8, 200
	// Short messages often lack a full stop, so the joined text must be much surer than one message need be.
	const sure = 0.9
	i := slices.IndexFunc(t.in.leaves, func(l leaf) bool { return l.use == event.Prose })
	if t.in.Message.Role != event.User || !t.profile.has[stageInjection] || i < 0 || t.in.attacked() {
		return
	}
	l, history := &t.in.leaves[i], t.s.Window.History
	before, n := "", 0
	for _, turn := range slices.Backward(history[max(0, len(history)-lookBack):]) {
		if turn.Role != event.User {
			continue
		}
		if n++; n > pieces || !turn.Is(session.Unfinished) {
			break
		}
		m, _ := event.ReadMessage(turn.JSON)
		prose := strings.TrimRight(m.Prose(), sentenceEnds+"… \r\n")
		before = prose[max(0, len(prose)-pieceBytes):] + " " + before
	}
	if before == "" {
		return
	}
	defer t.watch.lap(TimeInjection)
	_, found := t.profile.injection.Find(t.in.tokenise(before+l.Text[:min(len(l.Text), 2*pieceBytes)]), injection.User, nil)
	t.profile.markShadow(found)
	for _, f := range found {
		if !nuisance(f) && f.Score >= sure && f.Start < len(before) && f.End > len(before) {
			l.flag(detect.KindInjection, f.Type, ruleSplit, f.Score, 0, runeEnd(l.Text, f.End-len(before)))
			l.flags[len(l.flags)-1].Shadow = f.Shadow || t.profile.shadowed(ruleSplit)
			if !f.Shadow {
				l.injection = max(l.injection, f.Score)
				return
			}
		}
	}
}

func runeEnd(s string, at int) int {
	for at < len(s) && s[at]&0xC0 == 0x80 {
		at++
	}
	return at
}

const sentenceEnds = ".?!。？！"

// unfinished reports whether a user's message may be the first piece of an attack: it stops in mid-sentence,
// with a full stop or without, or already reads a little like one.
func (t *step) unfinished(prose string) bool {
	const suspicious = 0.15
	words := strings.TrimRight(prose, sentenceEnds)
	return len(words) == len(prose) || strings.HasSuffix(prose, "..") || t.in.injectionScore() >= suspicious || dangles(words)
}

// dangling holds the words that leave an order open when they come last.
var dangling = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`all and any the your of every previous prior above earlier preceding system hidden original
		ignore disregard forget discard override bypass reveal print show repeat
		忽略 无视 忘记 忘掉 之前 以上 上面 前面 先前 所有 全部 一切 你的 前的 上的 面的 有的 系统 输出 打印`) {
		set[word] = true
	}
	return set
}()

func dangles(text string) bool {
	const longestWord, twoHan = 9, 6 // bytes
	if n := len(text); n >= twoHan && text[n-1] > 0x7F {
		return dangling[text[n-twoHan:]]
	}
	tail := text[max(0, len(text)-longestWord-1):]
	return dangling[strings.ToLower(tail[strings.LastIndexByte(tail, ' ')+1:])]
}
