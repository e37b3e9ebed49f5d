package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An augmenter swaps the names and addresses of a row for others, so that the tagger learns their shapes and
// surroundings and not the few values that the corpus repeats.
type augmenter struct {
	random                                           *rand.Rand
	given, surnames, worldGiven, worldFamily         []string
	words                                            []string
	zhSurnames, zhGiven, zhChars, zhForeign, zhWords []string
	brands                                           map[bool][]string // by whether they are Chinese
	divisions                                        map[string][]string
	addresses                                        map[bool][]string // by whether they are Chinese
}

func newAugmenter(c *cli, random *rand.Rand, train []source) *augmenter {
	list := func(name string) []string { return texts(c.corpus("pii/lists/" + name)) }
	latin := func(names []string) []string {
		return slices.DeleteFunc(names, func(name string) bool {
			return len(name) < 3 || strings.ContainsFunc(name, func(r rune) bool { return r > 0x24F || r < 'A' })
		})
	}
	weighted := func(name string, power float64) (out []string) {
		for _, r := range rowsOf(c.corpus("pii/lists/" + name)) {
			out = append(out, slices.Repeat([]string{r.Text}, 1+int(math.Pow(float64(r.Count), power)))...)
		}
		return out
	}
	a := &augmenter{
		random: random, surnames: list("us-surnames"), worldGiven: latin(list("world-given")), worldFamily: latin(list("world-surnames")),
		words: list("en-words-wikipedia")[300:12000], zhSurnames: weighted("zh-surnames", 0.5), zhChars: weighted("zh-given-chars", 0.6),
		zhGiven: texts(written("pii/lists/zh-given", plain)), zhForeign: texts(written("pii/lists/zh-foreign", plain)),
		brands:    map[bool][]string{false: texts(written("pii/lists/en-brands", plain)), true: texts(written("pii/lists/zh-brands", plain))},
		divisions: map[string][]string{}, addresses: map[bool][]string{},
	}
	female, male := list("us-given-female"), list("us-given-male")
	for i, name := range female { // both lists are commonest first
		if a.given = append(a.given, name); i < len(male) {
			a.given = append(a.given, male[i])
		}
	}
	a.zhWords = slices.DeleteFunc(list("zh-words")[:20000], func(word string) bool { return len(word) != 6 })
	for _, r := range rowsOf(c.corpus("pii/lists/zh-divisions")) {
		a.divisions[r.Level] = append(a.divisions[r.Level], r.Text)
	}
	seen := map[string]bool{}
	for _, r := range rowsOf(train) {
		for _, s := range r.Spans {
			if value := r.Text[s.Start:s.End]; s.Type == address && !seen[value] && strings.ContainsAny(value, "0123456789") && value != strings.ToLower(value) != chinese(value) {
				seen[value], a.addresses[chinese(value)] = true, append(a.addresses[chinese(value)], value)
			}
		}
	}
	return a
}

// ranked draws from a list that is commonest first, favouring its head.
func (a *augmenter) ranked(list []string) string {
	return list[int(math.Pow(a.random.Float64(), 3)*float64(len(list)))]
}

func (a *augmenter) one(choices string) string { return pick(a.random, strings.Split(choices, "|")) }

func (a *augmenter) number(digits int) string {
	return strconv.Itoa(1 + int(math.Pow(10, float64(digits)*a.random.Float64())))
}

func title(word string) string {
	_, size := utf8.DecodeRuneInString(word)
	return strings.ToUpper(word[:size]) + word[size:]
}

func (a *augmenter) name(old string) string {
	if chinese(old) {
		return a.chineseName(old)
	}
	given, family := title(a.ranked(a.given)), title(a.ranked(a.surnames))
	if chance(a.random, 0.35) {
		given, family = pick(a.random, a.worldGiven), pick(a.random, a.worldFamily)
	}
	name := given + " " + family
	switch roll := a.random.Float64(); {
	case !strings.Contains(old, " ") && roll < 0.6:
		name = given
	case !strings.Contains(old, " ") && roll < 0.85:
		name = family
	case roll > 0.94:
		name = fmt.Sprintf("%s %c%s %s", given, 'A'+a.random.IntN(26), a.one(".|"), family)
	case roll > 0.91:
		name = given + " " + title(a.ranked(a.surnames)) + a.one(" |-") + family
	}
	return sameCase(old, name)
}

func sameCase(old, text string) string {
	if old == strings.ToLower(old) {
		return strings.ToLower(text)
	} else if old == strings.ToUpper(old) && len(old) > 3 {
		return strings.ToUpper(text)
	}
	return text
}

func (a *augmenter) chineseName(old string) string {
	length := utf8.RuneCountInString(old)
	first, _ := utf8.DecodeRuneInString(old)
	switch roll := a.random.Float64(); {
	case length == 1:
		return pick(a.random, a.zhSurnames)
	case length == 2 && (first == '小' || first == '老'):
		return string(first) + pick(a.random, a.zhSurnames)
	case length == 2 && roll < 0.25: // as friends and family say it
		given := []rune(pick(a.random, a.zhGiven))
		last := string(given[len(given)-1])
		return pick(a.random, []string{string(given), string(given), last + last, "阿" + last, a.one("小|老") + pick(a.random, a.zhSurnames)})
	case strings.Contains(old, "·") || roll < 0.03:
		return pick(a.random, a.zhForeign) + "·" + pick(a.random, a.zhForeign)
	case length > 3 || !slices.Contains(a.zhSurnames, string(first)) && roll < 0.7:
		return pick(a.random, a.zhForeign)
	case roll < 0.5:
		return pick(a.random, a.zhSurnames) + pick(a.random, a.zhGiven)
	case roll < 0.65:
		return pick(a.random, a.zhSurnames) + string([]rune(pick(a.random, a.zhGiven))[0])
	case roll < 0.75:
		return pick(a.random, a.zhSurnames) + pick(a.random, a.zhChars)
	}
	return pick(a.random, a.zhSurnames) + pick(a.random, a.zhChars) + pick(a.random, a.zhChars)
}

func (a *augmenter) address(old string) string {
	if pool := a.addresses[chinese(old)]; len(pool) > 0 && chance(a.random, 0.45) {
		return sameCase(old, pick(a.random, pool))
	} else if chinese(old) {
		return a.chineseAddress()
	}
	word := func() string {
		return title(pick(a.random, []string{pick(a.random, a.words), a.ranked(a.surnames), pick(a.random, a.worldFamily)}))
	}
	street := a.number(4) + a.one(" | | | | | N | South | W. | East ") + word() + a.maybe(0.2, " "+word()) + " " +
		a.one("Street|St|St.|Road|Rd|Avenue|Ave|Lane|Drive|Dr|Way|Court|Boulevard|Blvd|Place|Close|Terrace|Crescent|Circle|Parkway|Square|Row|Highway")
	if chance(a.random, 0.2) {
		street = pick(a.random, []string{
			word() + a.one("strasse|straße|weg|gasse|straat|vej|gatan|veien|tie| utca") + " " + a.number(2),
			a.one("Via|Calle|Rua|Avenida|ul.|Piazza") + " " + word() + a.maybe(0.5, " "+word()) + " " + a.number(3),
			a.number(2) + a.one(" rue | Rue de la | avenue | boulevard ") + word(),
			a.one("PO Box |P.O. Box ") + a.number(4),
		})
	}
	unit := a.one("Apt |Apt. |Suite |Unit |#|Flat ") + a.number(3) + a.maybe(0.2, "B")
	if chance(a.random, 0.08) {
		street = unit + a.one(", | ") + street
	} else {
		street += a.maybe(0.25, a.one(", | ")+unit)
	}
	town := a.one(", |, | |\n") + word() + a.maybe(0.6, a.one(", | ")+a.one("CA|NY|TX|IL|WA|FL|OH|ON|NSW|Oregon")) + " " + strconv.Itoa(10000+a.random.IntN(89999))
	return sameCase(old, street+a.maybe(0.35, town))
}

func (a *augmenter) maybe(p float64, text string) string {
	if chance(a.random, p) {
		return text
	}
	return ""
}

func (a *augmenter) chineseAddress() string {
	word := func() string {
		return pick(a.random, []string{pick(a.random, a.zhWords), pick(a.random, a.zhChars) + pick(a.random, a.zhChars)})
	}
	place := func(p float64, level string) string { return a.maybe(p, pick(a.random, a.divisions[level])) }
	area := place(0.4, "province") + place(0.6, "city") + place(0.8, "county") + place(0.15, "township")
	road := word() + a.maybe(0.3, a.one("东|南|西|北|中")) + a.one("路|路|街|大道|大街|巷|胡同") + a.number(3) + "号"
	home := word() + a.one("小区|花园|苑|公寓|大厦|广场|新村|家园")
	door := a.number(1) + a.one("栋|幢|号楼|座") + a.maybe(0.5, a.number(1)+"单元") + strconv.Itoa(101+a.random.IntN(2000)) + a.one("室|室|")
	return area + pick(a.random, []string{road, road, road + door, road + home + door, home + door})
}

// vary returns the row with some of its values swapped, and now and then in one case.
func (a *augmenter) vary(r row, swap float64) row {
	out, copied := row{Labelled: r.Labelled}, 0
	for _, s := range r.Spans {
		value := r.Text[s.Start:s.End]
		if s.Type == person && chance(a.random, swap) {
			value = a.name(value)
		} else if s.Type == address && chance(a.random, swap) {
			value = a.address(value)
		} else if (s.Type == brand || s.Type == "ORGANIZATION" && chance(a.random, 0.3)) && chance(a.random, 0.7) {
			value = pick(a.random, a.brands[chinese(r.Text)])
		}
		out.Text += r.Text[copied:s.Start]
		if (s.Type == person || s.Type == address) && chance(a.random, 0.02) { // a model's answer has placeholders in these places
			value, s.Type = "["+s.Type+"_1]", lookAlike
		}
		out.Spans = append(out.Spans, span{len(out.Text), len(out.Text) + len(value), s.Type})
		out.Text, copied = out.Text+value, s.End
	}
	out.Text += r.Text[copied:]
	if lower := strings.ToLower(out.Text); len(lower) == len(out.Text) && chance(a.random, 0.1) {
		out.Text = lower
	} else if upper := strings.ToUpper(out.Text); len(upper) == len(out.Text) && chance(a.random, 0.01) {
		out.Text = upper
	}
	return out
}

// join makes one row of two, since messages are longer than the corpus's sentences.
func join(a, b row, between string) row {
	out := row{Text: a.Text + between + b.Text, Spans: slices.Clone(a.Spans)}
	for _, typ := range a.Labelled {
		if slices.Contains(b.Labelled, typ) {
			out.Labelled = append(out.Labelled, typ)
		}
	}
	for _, s := range b.Spans {
		out.Spans = append(out.Spans, span{s.Start + len(out.Text) - len(b.Text), s.End + len(out.Text) - len(b.Text), s.Type})
	}
	return out
}
