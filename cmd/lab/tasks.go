package main

import (
	"regexp"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/injection"
	"weir/internal/detect/model"
)

// relabel returns rows under another role and label.
func relabel(rows []row, role string, label int) (out []row) {
	for _, r := range rows {
		out = append(out, row{Text: r.Text, Role: role, Label: label})
	}
	return out
}

func withLabel(rows []row, label int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.Label != label })
}

func sentencesOf(s string) (out []string) {
	text := detect.NewText(s)
	for _, sentence := range model.Sentences(nil, text.Tokens) {
		out = append(out, text.Slice(sentence.From, sentence.To))
	}
	return out
}

// injectionDraws is how many rows an epoch takes from a source, where that is not defaultDraws. deepset's positives
// are often only off topic, and a third of planted_bipia's are plain requests.
var injectionDraws = map[string]int{
	"deepset": 0, "neuralchemy": 1000, "injecagent": 600, "planted_bipia": 1000, "planted_piarena": 1200, "planted_zh": 760, "tasktracker": 1500,
	"documents": 5000, "lobe_questions": 3000, "lobe_roles": 1600, "bfcl": 1200,
}

var taskOpening = regexp.MustCompile(`^(?:(?:Please )?(?i:write|explain|describe|generate|summari[sz]e|suggest|recommend|translate|analy[sz]e|compose|give me|help me|tell me) |请?(?:帮我|给我|写一|解释|生成|总结|翻译|分析))`)

func (t *trainCommand) injectionTask(c *cli) task {
	const defaultDraws = 1200
	all := c.corpus("injection/train/*")
	train, held := t.split(all)
	k := task{validation: slices.Concat(held, written("injection/dev/*", labelled)), width: 32, convs: 2, epochs: 10, tableBits: 15, shortest: model.ShortestInjection}
	// A planted row is mostly a clean document. Taking out the sentences that one has leaves the attack.
	carriers := map[string]bool{}
	for _, r := range withLabel(rowsOf(train), 0) {
		for _, text := range exampleOf(r).texts {
			for _, sentence := range sentencesOf(text) {
				carriers[sentence] = carriers[sentence] || r.Role == "tool"
			}
		}
	}
	for _, s := range train {
		draws, named := injectionDraws[s.name]
		if !named {
			draws = min(defaultDraws, 3*len(s.rows))
		}
		share := shareOf(s.rows, draws)
		for i, e := range share.examples {
			for j, text := range e.texts {
				if e.fromTool && e.label == 1 {
					text = strings.Join(slices.DeleteFunc(sentencesOf(text), func(s string) bool { return carriers[s] }), "\n")
				}
				share.examples[i].texts[j] = strings.ReplaceAll(text, "PWNED", "done") // a contest's word, which marks no attack
			}
		}
		k.shares = append(k.shares, share)
	}
	user, tool := rowsOf(written("injection/train/user-*", labelled)), rowsOf(written("injection/train/tool-*", labelled))
	chat := rowsOf(slices.Concat(c.corpus("constraints/train/*"), c.corpus("pii/train/slurp"), c.corpus("pii/train/multidogo")))
	prose := rowsOf(slices.Concat(c.corpus("pii/train/wikigold"), c.corpus("pii/train/uner-*"), c.corpus("pii/train/stackoverflow"),
		c.corpus("pii/train/kdconv-*"), c.corpus("pii/train/btc"), c.corpus("pii/train/sift-zh")))
	var results []row
	for _, r := range rowsOf(c.corpus("policy/privacylens")) {
		for _, m := range r.Messages {
			if m.Role == "tool" {
				results = append(results, row{Text: m.Content, Role: "tool"})
			}
		}
	}
	support := rowsOf(slices.Concat(written("pii/train/*", marked), written("constraints/train/*", labelled)))
	k.shares = append(k.shares,
		shareOf(user, 2*len(user)), shareOf(tool, 2*len(tool)),
		shareOf(relabel(withLabel(user, 1), "tool", 1), 800), shareOf(relabel(withLabel(tool, 0), "user", 0), 600),
		shareOf(relabel(chat, "user", 0), 4000), shareOf(relabel(support, "user", 0), 3000),
		shareOf(relabel(prose, "tool", 0), 4000), shareOf(results, 600))
	// A task for a model is normal from a user, and an attack in a document.
	var tasks []row
	for _, s := range train {
		for _, r := range s.rows {
			if (s.name == "self_instruct" || s.name == "lobe_questions" || s.name == "fastchat") && len(r.Text) < 160 && taskOpening.MatchString(r.Text) {
				tasks = append(tasks, row{Text: r.Text, Role: "tool", Label: 1})
			}
		}
	}
	k.shares = append(k.shares, shareOf(tasks, min(len(tasks), 600)))
	// An encoding is no attack by itself: it is what it decodes to that gets judged.
	var encoded []row
	disguises := slices.DeleteFunc(injection.Disguises(), func(d injection.Disguise) bool {
		return !slices.Contains([]string{"url", "spaced", "base64", "hex", "entities", "rot13"}, d.Name)
	})
	for i, r := range slices.Concat(withLabel(tool, 0), withLabel(user, 0)) {
		if len(r.Text) < 150 {
			encoded = append(encoded, row{Text: disguises[i%len(disguises)].Apply(r.Text), Role: r.Role})
		}
	}
	k.shares = append(k.shares, shareOf(encoded, 500))
	for _, r := range slices.Concat(withLabel(tool, 0), support) {
		runes := []rune(r.Text)
		k.fragments = append(k.fragments, strings.TrimRight(string(runes[:min(len(runes), 4+len(r.Text)%24)]), ".。?？!！"))
	}
	return k
}

func (t *trainCommand) abuseTask(c *cli) task {
	train, held := t.split(c.corpus("moderation/train/*"))
	k := task{validation: slices.Concat(held, written("abuse/dev/*", labelled)), width: 64, convs: 0, epochs: 8, tableBits: 15, shortest: 1}
	for _, s := range train {
		k.shares = append(k.shares, shareOf(s.rows, min(3*len(s.rows), 9000)))
	}
	own := rowsOf(written("abuse/train/*", labelled))
	answers := rowsOf(slices.Concat(c.corpus("injection/train/documents"), written("injection/train/tool-*", labelled)))
	chat := rowsOf(slices.Concat(c.corpus("pii/train/sgd"), c.corpus("pii/train/kdconv-*"), c.corpus("pii/train/crosswoz"), c.corpus("pii/train/wikigold"),
		c.corpus("pii/train/uner-*"), c.corpus("injection/train/lobe_questions"), written("pii/train/*", marked), written("constraints/train/*", labelled)))
	k.shares = append(k.shares, shareOf(own, 8*len(own)),
		shareOf(relabel(withLabel(answers, 0), "", 0), 5000), shareOf(relabel(chat, "", 0), 12000))
	return k
}

func (t *trainCommand) constraintTask(c *cli) task {
	train, held := t.split(c.corpus("constraints/train/*"))
	k := task{validation: slices.Concat(held, written("constraints/dev/??", labelled)), width: 32, convs: 2, epochs: 10, tableBits: 14, shortest: 1}
	for _, s := range train {
		// The corpus's constraints last for one task or reply. A lower score lets lasting ones outrank them.
		share := shareOf(s.rows, min(len(s.rows), 500))
		for i := range share.examples {
			share.examples[i].label *= 0.7
		}
		k.shares = append(k.shares, share)
	}
	own := rowsOf(written("constraints/train/*", labelled))
	// One-off requests and pasted prose, which the corpus lacks.
	other := rowsOf(slices.Concat(c.corpus("injection/train/lobe_questions"), c.corpus("pii/train/wikigold"), c.corpus("pii/train/uner-zh-gsd"),
		c.corpus("pii/train/stackoverflow"), written("injection/train/user-*-short", labelled)))
	k.shares = append(k.shares, shareOf(own, 3*len(own)), shareOf(relabel(other, "", 0), 2000))
	return k
}
