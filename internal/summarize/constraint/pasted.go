package constraint

import (
	"strings"

	"weir/internal/detect"
)

var documentRules = []rule{
	{
		effect: introduces, pattern: `(summarize|summarise|translate|proofread|rewrite|edit|review|analyze|analyse|paraphrase|here is|here's|below is|pasted|wrote|sent me) ~8 (this|following|text|article|email|letter|document|passage|essay|review|transcript|post|story|paragraph|message) ~6 :`,
		hits: []string{"Translate this into French: I never eat fish."}, misses: []string{"Here is my budget: $500."},
	},
	{
		effect: introduces, pattern: `(summarize|summarise|translate|proofread|rewrite|paraphrase) ~2 (the following|below)`,
		hits: []string{"Summarize the following article."}, misses: []string{"Summarize our chat."},
	},
	{
		effect: introduces, pattern: `(翻译|总结|润色|改写|校对|概括|摘要|原文|这篇|这封|这段) ~14 :`,
		hits: []string{"把这段翻译成英文：我不吃鱼"}, misses: []string{"我的要求：不吃鱼"},
	},
	{
		effect: introduces, pattern: `^ (subject :|from :|dear|发件人|主题 :|尊敬的)`, unless: []string{`dear (sir|team|support|customer|assistant)`},
		hits: []string{"Subject: lunch"}, misses: []string{"Dear team, I need help."},
	},
}

// A span is a run of tokens or of bytes, with to exclusive.
type span struct{ from, to int }

// fenced returns the byte spans of code blocks and of text in triple quotes. One left open runs to the end.
func fenced(s string) []span {
	if !strings.Contains(s, "```") && !strings.Contains(s, `"""`) && !strings.Contains(s, "~~~") {
		return nil
	}
	var spans []span
	for at := 0; ; {
		next := strings.IndexAny(s[at:], "`\"~")
		if next < 0 || at+next+3 > len(s) {
			return spans
		}
		at += next
		fence := s[at : at+3]
		if fence[1] != fence[0] || fence[2] != fence[0] || fence[0] == '~' && at > 0 && s[at-1] != '\n' {
			at++
			continue
		}
		size := strings.Index(s[at+3:], fence)
		if size < 0 {
			return append(spans, span{at, len(s)})
		}
		spans = append(spans, span{at, at + size + 6})
		at += size + 6
	}
}

// documentEnd returns the byte at which the user speaks again, after a document that starts at from: the end of
// its quotation marks, or a short last paragraph, or else the end of the message.
func documentEnd(s string, from int) int {
	body := strings.TrimLeft(s[from:], " \r\n")
	from = len(s) - len(body)
	for _, quotes := range [...][2]string{{`"""`, `"""`}, {"```", "```"}, {`"`, `"`}, {"“", "”"}, {"「", "」"}} {
		if rest, ok := strings.CutPrefix(body, quotes[0]); ok {
			if size := strings.Index(rest, quotes[1]); size >= 0 {
				return from + len(quotes[0]) + size + len(quotes[1])
			}
			return len(s)
		}
	}
	body = strings.TrimRight(body, " \r\n")
	if last := strings.LastIndex(body, "\n\n"); last >= 0 && len(body)-last <= MaxBytes {
		return from + last
	}
	return len(s)
}

// edgeBytes is how far into each end of a message any sentence may be a constraint. People put their own words
// around what they paste, so further in it takes a rule and the first person.
const edgeBytes = 1000

var firstPerson = [...]uint64{detect.Hash("i"), detect.Hash("my"), detect.Hash("me"), detect.Hash("我")}

func inFirstPerson(tokens []detect.Token) bool {
	for i := range tokens {
		for _, hash := range firstPerson {
			if tokens[i].Hash == hash {
				return true
			}
		}
	}
	return false
}
