package pii

import (
	"cmp"
	"slices"
	"strings"

	"weir/internal/detect"
)

// questions holds the phrases of asking for a value and of giving one.
type questions struct {
	asking detect.Dictionary[ask]
	leads  detect.Dictionary[struct{}]
}

// An ask is what a phrase contributes to a request.
type ask struct {
	typ        string // the phrase asks for this type, if the sentence asks at all
	demands    bool   // "provide": whatever is named next is being asked for
	requests   bool   // "what": so is whatever is the listener's
	possessive bool
	offers     bool // "would you like": the answer is yes or no
}

func (q *questions) indexQuestions() {
	addPhrases(&q.asking, `provide, enter, spell, give me, tell me, send me, send us, let me know, may i have, can i have,
		could i have, can i get, could i get, may i know, may i ask, i need, i'll need, i will need, we need, we'll need,
		请问, 提供, 输入, 告诉我, 告知, 留一下, 留个, 留下, 报一下, 说一下, 发一下, 填写, 给我`, ask{demands: true})
	addPhrases(&q.asking, `what, which, when, where, who, whom, how should, how may, confirm, share, verify, type, state,
		help me with, please, 多少, 什么, 哪, 确认, 核对, 麻烦, 怎么, 如何`, ask{requests: true})
	addPhrases(&q.asking, `your, 您, 你`, ask{possessive: true})
	addPhrases(&q.asking, `would you like, do you want, do you need, shall i, should i, never, don't, do not, 是否, 要不要, 需要我,
		请勿, 不要`, ask{offers: true})
	for typ, phrases := range map[string]string{
		typePerson: `your name, your good name, your legal name, name on the, name is the, name should, am i speaking,
			am i talking, am i chatting, i call you, i address you, 贵姓, 称呼, 您的名字, 你的名字, 您叫什么, 你叫什么, 尊姓`,
		typeAddress: `do you live, we deliver, we ship, i send it, we send it, 寄到哪, 送到哪, 住在哪, 住哪`,
		typeBirth:   `were you born`,
		typePhone:   `your number, best number, number can, number to reach, 您的号码, 你的号码`,
	} {
		addPhrases(&q.asking, phrases, ask{typ: typ, possessive: true})
	}
	addPhrases(&q.leads, `yes, yeah, yep, sure, ok, okay, hi, hello, oh, well, um, of course, it's, it is, its, that's,
		that is, that would be, this is, i'm, i am, im, my, the, name, name's, first, last, full, family, surname, is,
		call me, you can call me, just, under, mr, mrs, ms, miss, dr, address, password, i live at, i live in, ship to,
		send it to, deliver to, 好, 好的, 嗯, 哦, 你好, 您好, 免贵, 姓, 我姓, 我叫, 叫, 叫我, 我是, 是, 我的, 名字, 姓名, 本人,
		鄙姓, 敝姓, 小姓, 地址, 密码, 我住, 我住在, 寄到, 送到`, struct{}{})
}

// Asks returns the type of value that an assistant's turn asks for, or "". Of several requests the last counts, and
// of several types in one request, the first.
func Asks(text *detect.Text) string {
	const lookedAt = 160 // tokens; a question that waits for an answer comes near the end of a turn
	s := newScan(text, nil)
	defer s.finish()
	asked := ""
	for from := max(0, len(s.tokens)-lookedAt); from < len(s.tokens); {
		end := from
		for end < len(s.tokens) && !s.endsSentence(end) {
			end++
		}
		if s.mayRequest(from, end) {
			asked = cmp.Or(s.request(from, end), asked)
		}
		from = end + 1
	}
	return asked
}

func (s *scan) endsSentence(i int) bool {
	first := s.tokens[i].First
	return first == '?' || first == '!' || first == '。' || first == '.' && !s.glued(i+1) && !s.smallNumber(i-1)
}

// request returns the type that the sentence in tokens from to end asks for.
func (s *scan) request(from, end int) string {
	const possessiveReach = 4
	var said ask
	typ, owner := "", -possessiveReach-1
	for i := from; i < end; {
		next, asks := s.asking.Longest(s.tokens, i)
		for _, a := range asks {
			said.demands, said.requests = said.demands || a.demands, said.requests || a.requests
			if a.offers && typ == "" {
				said.offers = true
			} else if a.demands {
				said.offers = false
			}
			if a.possessive {
				owner = i
			}
			if typ == "" {
				typ = a.typ
			}
		}
		if stop, senses := s.phrases.Longest(s.tokens, i); senses != nil && senses[0].role <= cancels {
			owned := i-owner <= possessiveReach
			if r := senses[0].recogniser; r != nil && typ == "" && (owned || said.demands) && s.isAskedFor(&senses[0], stop) {
				typ = r.typ
			}
			next = max(next, stop)
		}
		i = max(next, i+1)
	}
	if said.offers || !said.demands && !said.requests && !s.isBareQuestion(from, end) {
		return ""
	}
	return typ
}

// isBareQuestion reports whether a sentence asks without any words of asking: "And your date of birth?"
func (s *scan) isBareQuestion(from, end int) bool {
	const longest = 7
	return s.isMark(end, "?") && end-from <= longest || s.at(end-1).First == '姓'
}

// mayRequest rules out, cheaply, most of the sentences in which request would find nothing.
func (s *scan) mayRequest(from, end int) bool {
	tokens := s.tokens[:min(end+1, len(s.tokens))] // the filter looks one token ahead
	for i := s.asking.Next(tokens, from); i < end; i = s.asking.Next(tokens, i+1) {
		for _, asks := range s.asking.At(s.tokens, i) {
			if slices.ContainsFunc(asks, func(a ask) bool { return a.demands || a.requests }) {
				return true
			}
		}
	}
	return s.isBareQuestion(from, end)
}

// isAskedFor tells "your card number" and "your phone?" from "your account settings" and "your phone model".
func (s *scan) isAskedFor(cue *sense, next int) bool {
	if cue.strength == strong || s.hasRole(next, numbers) {
		return true
	}
	typ := cue.recogniser.typ
	return (typ == typePhone || typ == typeEmail || typ == typePassport || typ == typeBirth) &&
		(s.endsClause(next) || s.isMark(next, "?") || s.hasRole(next, links))
}

// AnswerCue is the Cue of a value that was found because the assistant had asked for it.
const AnswerCue = "the assistant's question"

// Answer appends the value in a short reply to a request for the asked type. A refusal or a question has none.
// Its findings may overlap those of Find: see Merge.
func Answer(text *detect.Text, asked string, out []detect.Finding) []detect.Finding {
	const longestReply = 48 // tokens
	senses := builtIn().byType[asked]
	if senses == nil || len(text.Tokens) == 0 || len(text.Tokens) > longestReply {
		return out
	}
	s, from := newScan(text, out), len(out)
	switch i := s.afterLeads(); {
	case i == len(s.tokens) || placeholderAt(s.text[s.start(i):], nil) > 0:
	case asked == typePerson:
		s.answerName(i)
	case asked == typeAddress:
		if c := s.addressAt(i); !commonWords.has(s.at(i).Hash) && !oneOf(s.at(i).First, notInNames) && isAddressReply(c.text) {
			s.emit(senses[0].recogniser, scoreCued, AnswerCue, c.start, c.start+len(c.text))
		}
	default:
		s.cue = cue{senses: senses, strength: strong, tight: true, standing: true}
		if asked == typePassword {
			s.answerPassword(i)
		} else {
			s.run()
		}
	}
	out = s.finish()
	kept := out[:from]
	for _, f := range out[from:] {
		if f.Type == asked {
			kept = append(kept, f)
		}
	}
	return kept[:from+len(Merge(kept[from:]))]
}

// afterLeads returns the first token after "sure, it's" or 免贵姓.
func (s *scan) afterLeads() int {
	i := 0
	for {
		if end, found := s.leads.Longest(s.tokens, i); found != nil && (!s.glued(end) || !s.alnum(end) || s.at(i).Kind == detect.Han) {
			i = end
		} else if s.isMark(i, ",.:!。") {
			i++
		} else {
			return i
		}
	}
}

func (s *scan) answerName(i int) {
	end := s.name(i, false)
	if end == i || !s.endsClause(end) && s.at(i).Kind != detect.Han && s.at(end).Kind != detect.Number || s.isMark(end, "?") {
		return
	}
	if s.at(i).Kind == detect.Han {
		if name := s.slice(i, end); end-i > 2 && (strings.HasSuffix(name, "先生") || strings.HasSuffix(name, "女士")) {
			end -= 2
		} else if smallTalk.has(detect.Hash(name)) {
			return
		}
	}
	s.emitTokens(s.byName["name_field"], scoreCued, AnswerCue, i, end)
}

var smallTalk = wordsOf(`可以 行 对 在 随便 再见 取消 人工 转人工 匿名 隐私 拒绝 跳过 无 哈哈 呵呵 知道 明白 收到`)

func isAddressReply(reply string) bool {
	for word := range strings.FieldsSeq(reply) {
		if streetWords.has(detect.Hash(strings.TrimRight(word, ".,"))) {
			return true
		}
	}
	return isAddressField(reply) && !units.has(detect.Hash(reply[strings.LastIndexByte(reply, ' ')+1:]))
}

var streetWords = wordsOf(`street st road rd avenue ave lane ln drive boulevard blvd terrace row court crescent square`)

// answerPassword takes the first word of the reply, or else any that has both letters and digits.
func (s *scan) answerPassword(first int) {
	for i := first; i < len(s.tokens); i++ {
		start, end := readPassword(s, i)
		value := s.text[start:end]
		if start < end && (i == first || digitChars.count(value) >= 4 || digitChars.count(value) > 0 && letterChars.count(value) > 2) {
			s.emit(s.byName["password"], scoreCued, AnswerCue, start, end)
			return
		}
	}
}
