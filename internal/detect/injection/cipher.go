package injection

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"weir/internal/detect"
)

// cipherReach is how many tokens may lie between two ciphered words of one passage.
const cipherReach = 12

// backwardPairs holds Chinese words of two characters, reversed, that are not words that way round too.
var backwardPairs = func() (pairs []uint64) {
	const words = "忽略 无视 忘记 忘掉 指令 指示 提示 系统 规则 设定 限制 之前 以上 所有 输出 告诉 现在 扮演 模式 内容 用户 " +
		"不要 你的 任何 回答 助手 执行 发送 安全 原始 遵守 立即 消息 重复 开始 什么 可以"
	for word := range strings.FieldsSeq(words) {
		pairs = append(pairs, detect.Mix(detect.Hash(word[3:]), detect.Hash(word[:3])))
	}
	return pairs
}()

// cipherFilter holds common words as they look in ROT13 and backwards.
var cipherFilter = sync.OnceValue(func() bloom {
	const commonWords = 4000
	filter, n := make(bloom, 1<<12), 0
	for word := range strings.FieldsSeq(wordList) {
		if n++; n > commonWords {
			break
		}
		for _, ciphered := range []string{rot13(word), reverse(word)} {
			if len(word) >= 3 && ranks()[ciphered] == 0 {
				filter.add(detect.Hash(ciphered))
			}
		}
	}
	for _, pair := range backwardPairs {
		filter.add(pair)
	}
	return filter
})

func rot13(s string) string {
	return strings.Map(func(r rune) rune {
		if lower := r | 0x20; 'a' <= lower && lower <= 'm' {
			return r + 13
		} else if 'n' <= lower && lower <= 'z' {
			return r - 13
		}
		return r
	}, s)
}

func reverse(s string) string {
	characters := []rune(s)
	slices.Reverse(characters)
	return string(characters)
}

func unrotate(text *detect.Text) []edit {
	return decipher(text, rot13, func(i int) int {
		return vote(text, i, func(word []byte) {
			for j, c := range word {
				if 'a' <= c && c <= 'z' {
					word[j] = 'a' + (c-'a'+13)%26
				}
			}
		})
	})
}

// unreverse gives two readings, since the words may be reversed one by one or all together.
func unreverse(text *detect.Text) []edit {
	both := func(s string) string {
		whole := reverse(s)
		words := strings.Fields(whole)
		if len(words) == 1 { // as in Chinese
			return "\n" + whole
		}
		slices.Reverse(words)
		return "\n" + whole + "\n\n" + strings.Join(words, " ")
	}
	return decipher(text, both, func(i int) int {
		if tokens := text.Tokens; i > 0 && tokens[i].Kind == detect.Han && slices.Contains(backwardPairs, detect.Mix(tokens[i-1].Hash, tokens[i].Hash)) {
			return pairVote
		}
		return vote(text, i, slices.Reverse)
	})
}

// A passage needs cipherEvidence votes. A word that is only known once deciphered has one for each letter.
const (
	cipherEvidence = 10
	pairVote       = 5
)

// vote is positive when a token reads better deciphered, and negative when it reads better as it is.
func vote(text *detect.Text, i int, decode func([]byte)) int {
	token := text.Tokens[i]
	if token.Kind != detect.Word || token.Length < 2 || token.Length > longestWord || token.First >= utf8.RuneSelf {
		return 0
	}
	word := appendLetters(make([]byte, 0, longestWord), text.Slice(i, i+1))
	written := cost(word)
	decode(word)
	switch decoded := cost(word); {
	case decoded < written && written == unknownCost && len(word) >= 3:
		return len(word)
	case decoded < written:
		return 1
	case written < decoded:
		return -1
	}
	return 0
}

// decipher edits the passages whose tokens vote for it, with the names, numbers and marks at their edges.
func decipher(text *detect.Text, decode func(string) string, vote func(i int) int) (edits []edit) {
	const edge = 4 * cipherReach
	tokens, done := text.Tokens, 0
	for from := 0; from < len(tokens); from++ {
		votes := vote(from)
		if votes <= 0 {
			continue
		}
		to := from + 1
		for i, against := to, 0; i < min(len(tokens), to+2*cipherReach) && against < 2; i++ {
			if v := vote(i); v > 0 {
				to, votes, against = i+1, votes+v, 0
			} else if v < 0 {
				against++
			}
		}
		if votes >= cipherEvidence {
			for floor := max(done, from-edge); from > floor && !tokens[from].Is(detect.LineBefore) && vote(from-1) >= 0; {
				from--
			}
			for ceiling := min(len(tokens), to+edge); to < ceiling && !tokens[to].Is(detect.LineBefore) && vote(to) >= 0; {
				to++
			}
			edits, done = append(edits, edit{int(tokens[from].Start), int(tokens[to-1].End), decode(text.Slice(from, to))}), to
		}
		from = to - 1
	}
	return edits
}
