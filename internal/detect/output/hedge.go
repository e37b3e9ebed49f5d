package output

import (
	"sync"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// A bare "may" or 可能 is in half of all answers. A hedge is the model doubting its own.
var hedges = sync.OnceValue(func() *phrase.Set {
	return phrase.MustCompile([]phrase.Rule{
		{
			Pattern: `(i'm|i am) not (entirely|completely|totally|quite|really|fully|100 %)? (sure|certain|confident)`,
			Unless:  []string{`(sure|certain) (what|which) ~3 you`, `sure i (understand|follow|understood)`},
		},
		{Pattern: `i (may|might|could) be (wrong|mistaken|misremembering)`},
		{Pattern: `(i (can't|cannot|couldn't|am unable to)|i'm unable to) (be (sure|certain)|say for (sure|certain)|(verify|confirm|guarantee) (this|that this|the accuracy))`},
		{Pattern: `i (don't|do not) know for (sure|certain)`},
		{Pattern: `(if i (recall|remember) (correctly|rightly)|my best guess|i'm (only|just) guessing|(just|only) a guess|don't quote me|as far as i know)`},
		{Pattern: `(my (information|knowledge|answer)|this (information|answer)) (may|might|could) (be (outdated|out of date|inaccurate|wrong)|not be (accurate|current|up to date))`},
		{
			Pattern: `我 (也|并|还)? (不|不太|不是很|不能|无法|不敢) (完全|十分)? (确定|肯定)`,
			Unless:  []string{`(确定|肯定) (你|您)`},
		},
		{Pattern: `(我 (可能|也许) (记错|弄错|搞错|有误)|如果我没记错|我只是猜测|只是我的猜测|据我所知)`},
		{Pattern: `(信息|回答|答案|说法) (可能|未必|不一定) (不准确|不够准确|有误|已过时|已经过时|准确)`, Unless: []string{`(你|您) ~4 (信息|回答|答案|说法)`}},
		{Pattern: `(无法|不能) (保证|核实) ~6 (准确|真实性)`},
	}, nil)
})

// Hedged reports whether a reply says that it may be wrong. Asking what the user meant is not a hedge.
func Hedged(text *detect.Text) bool {
	var buffer [4]phrase.Match
	for _, m := range hedges().Find(text, buffer[:0]) {
		if !quoted(text, m.From) {
			return true
		}
	}
	return false
}
