package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"weir/internal/detect"
	"weir/internal/detect/model"
	"weir/internal/detect/nn"
)

// unmarked lists, for each source, the types that it does not mark and that hardly occur in it.
var unmarked = map[string][]string{
	"stackoverflow": {person, address}, "crosswoz": {person}, "slurp": {address}, "btc": {address}, "wnut17": {address},
	"wikigold": {address}, "uner-zh-gsd": {address}, "kdconv-names": {address},
}

// A tagExample is a row, and how often its values are swapped.
type tagExample struct {
	row
	swap float64
}

func (t *trainCommand) taggerShares(c *cli, train []source) (shares []share[tagExample]) {
	add := func(name string, rows []row, swap float64, draws int) {
		s := share[tagExample]{draws: draws}
		for _, r := range rows {
			r.Labelled = append(r.Labelled, unmarked[name]...)
			s.examples = append(s.examples, tagExample{r, swap})
		}
		shares = append(shares, s)
	}
	for _, s := range train {
		var with, without []row
		for _, r := range s.rows {
			if slices.ContainsFunc(r.Spans, func(s span) bool { return s.Type == person || s.Type == address }) {
				with = append(with, r)
			} else {
				without = append(without, r)
			}
		}
		if strings.HasPrefix(s.name, "en-") || strings.HasPrefix(s.name, "zh-") { // data/, which is nearest to real traffic
			add(s.name, with, 0.7, 5*len(with))
			add(s.name, without, 0, 4*len(without))
		} else {
			add(s.name, with, 0.45, min(2*len(with), 3500))
			add(s.name, without, 0, min(len(without), 4000))
		}
	}
	// Everyday text in many more domains, in which a name is rare.
	var everyday []row
	for _, r := range slices.Concat(rowsOf(c.corpus("injection/train/lobe_questions")), rowsOf(c.corpus("constraints/train/multiwoz-*")),
		rowsOf(written("constraints/train/*", labelled))) {
		if len(r.Text) < 300 && (chinese(r.Text) || !strings.ContainsFunc(r.Text, func(r rune) bool { return r > 0x7F })) {
			everyday = append(everyday, row{Text: r.Text, Labelled: []string{person, address}})
		}
	}
	add("everyday", everyday, 0, 6000)
	add("bare", []row{
		marked("", "«P:Ana Ruiz»"), marked("", "«P:ana ruiz»"), marked("", "«P:王芳»"), marked("", "«A:1 High St»"), marked("", "«A:文三路1号»"),
	}, 1, 1500)
	return shares
}

// allowed returns, for each token, the set of tags that agree with the row's labels.
func allowed(r row, tokens []detect.Token) []uint8 {
	const people, places = 1<<model.BeginPerson | 1<<model.InPerson, 1 << model.InAddress
	open := uint8(1 << model.Outside)
	if !slices.Contains(r.Labelled, person) {
		open |= people
	}
	if !slices.Contains(r.Labelled, address) {
		open |= places
	}
	sets, spans := make([]uint8, len(tokens)), r.Spans
	for i, token := range tokens {
		for len(spans) > 0 && spans[0].End <= int(token.Start) {
			spans = spans[1:]
		}
		if sets[i] = open; len(spans) == 0 || int(token.End) <= spans[0].Start {
			continue
		}
		switch spans[0].Type {
		case person:
			if sets[i] = 1 << model.InPerson; int(token.Start) <= spans[0].Start {
				sets[i] = 1 << model.BeginPerson
			}
		case address:
			sets[i] = places
		case "ARTIST", "PROVIDER_NAME", "USERNAME", "EMAIL_STRIPPED", "EMAIL_SPOKEN", "EMAIL_ADDRESS":
			sets[i] = open | people
		case "LOCATION", "PLACE", "ZIP_CODE":
			if sets[i] = 1 << model.Outside; token.Kind != detect.Han && !slices.Contains(r.Labelled, "PLACE") {
				sets[i] |= places
			}
		default:
			sets[i] = 1 << model.Outside
		}
	}
	return sets
}

func (t *trainCommand) trainTagger(c *cli, random *rand.Rand) {
	train, held := t.split(slices.Concat(c.corpus("pii/train/*"), written("pii/train/*", marked)))
	width := cmp.Or(t.Width, 32)
	l, a := newLearner(random, width, t.convs(3), 16, width, nn.Block), newAugmenter(c, random, train)
	l.tableRate = 0.05
	gate := make([]float32, 1<<model.GateBits)
	var text detect.Text
	var pass nn.Pass
	var marks []model.Mark
	var items []nn.Item
	var logits, errors []float32
	var previous row
	run(l, t.taggerShares(c, train), cmp.Or(t.Epochs, 14), func(e tagExample) {
		r := a.vary(e.row, e.swap)
		if alone := r; chance(random, 0.15) && chinese(r.Text) == chinese(previous.Text) && slices.Contains(previous.Labelled, person) {
			r, previous = join(previous, r, a.one(" |\n|. |, ")), alone
		} else {
			previous = r
		}
		if text.Reset(r.Text); len(text.Tokens) == 0 {
			return
		}
		sets, rows := allowed(r, text.Tokens), len(text.Tokens)
		marks = model.Marks(marks[:0], text.Tokens)
		for i := range marks {
			if text.Tokens[i].Kind == detect.Word && chance(random, 0.03) {
				marks[i].Forget()
			}
		}
		items = model.TagItems(items[:0], &text, marks, 0, rows)
		hideWords(random, items, 0.3)
		encoded := l.Encode(&pass, items)
		logits, errors = nn.Resize(logits, rows*nn.Block), nn.Resize(errors, len(encoded))
		l.Head[0].Apply(logits, encoded, rows)
		for i, set := range sets {
			tagError(logits[i*nn.Block:][:nn.Block], set)
			learnGate(random, gate, marks, i, set, l.rate)
		}
		clear(errors)
		l.back(&l.Head[0], encoded, logits, errors, rows)
		l.backEncode(&pass, items, errors)
		l.finish()
	})
	file, gateFile := l.Bytes(), gateBytes(gate)
	t.save("tagger", file)
	t.save("gate", gateFile)
	for _, s := range slices.Concat(held, written("pii/dev/*", marked)) {
		fmt.Printf("%-14s ungated %s   gated %s\n", s.name,
			scoreTagger(&model.Tagger{Net: nn.Open(string(file))}, s.rows, false),
			scoreTagger(&model.Tagger{Net: nn.Open(string(file)), Gate: string(gateFile)}, s.rows, t.Errors))
	}
}

// hideWords drops some of the features that name a word.
func hideWords(random *rand.Rand, items []nn.Item, p float64) {
	for i := range items {
		if roll := random.Float64(); roll < p {
			items[i].Rows[model.IdentityRow], items[i].Rows[model.PairRow] = 0, 0
		} else if roll < 2*p {
			items[i].Rows[model.PairRow] = 0
		}
	}
}

// tagError turns a token's logits into the gradient of the chance of any tag in a set.
func tagError(logits []float32, set uint8) {
	model.Softmax(logits[:model.Tags])
	clear(logits[model.Tags:])
	var right float32
	for tag := range model.Tags {
		right += (logits[tag] + 1e-6) * float32(set>>tag&1)
	}
	for tag := range model.Tags {
		logits[tag] -= (logits[tag] + 1e-6) * float32(set>>tag&1) / right
	}
}

func scoreTagger(tagger *model.Tagger, rows []row, show bool) string {
	var t tally
	for _, r := range rows {
		t.add(r, tagger.Find(detect.NewText(r.Text), "", nil), func(typ string) bool { return typ == person || typ == address }, show)
	}
	return fmt.Sprintf("precision %.3f recall %.3f f1 %.3f look-alikes masked %d",
		ratio(t.found, t.found+t.wrong), ratio(t.found, t.found+t.missed), ratio(2*t.found, 2*t.found+t.missed+t.wrong), t.touched)
}
