package search

import (
	"strings"

	"weir/internal/detect"
)

// irregularForms lists words, each followed by the forms that no suffix rule leads back to it. Forms that are
// more often another word (left, rose, bit, ground) are absent.
const irregularForms = `become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought,
build built, burn burnt, buy bought, catch caught, choose chose chosen choice choices, come came, deal dealt, die died dying,
dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, forgive forgave forgiven,
freeze froze frozen, give gave given, go goes going went gone, grow grew grown, hang hung, hear heard, hide hid hidden,
hold held, keep kept, know knew known, lead led, learn learnt, lend lent, lie lied lying, lose lost, make made,
mean meant, meet met, pay paid payment payments, ride rode ridden, ring rang rung, run ran runner runners, say said,
see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot, show shown, sing sang sung singer singers,
sink sank sunk, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck,
swim swam swum, take took taken, teach taught, tear tore torn, think thought, throw threw thrown, tie tied tying,
understand understood, use used using, wake woke woken, wear wore worn, win won winner winners,
write wrote written writer writers, agree agreed, child children, person people, man men, woman women, foot feet,
tooth teeth, mouse mice, goose geese, wife wives, knife knives, shelf shelves, half halves, wolf wolves, loaf loaves,
scarf scarves, bus buses, quiz quizzes, analysis analyses, diagnosis diagnoses diagnosed, marry marriage,
decide decision decisions, prefer preference preferences, pregnant pregnancy, diabetes diabetic,
color colour colours, favorite favourite favourites, center centre, theater theatre, flavor flavour flavours,
neighbor neighbour neighbours, gray grey, mom mum`

// wholeWords only look as if they had a suffix, and cutting it would make them another word.
const wholeWords = `evening evenings, news, wedding weddings, business businesses, apartment apartments,
department departments, flower flowers, shower showers, station stations, animation, organic, hardly, shoulder shoulders`

var irregular = func() map[uint64]uint64 {
	stems := map[uint64]uint64{}
	add := func(list string, base func([]byte) []byte) {
		for entry := range strings.SplitSeq(list, ",") {
			forms := strings.Fields(entry)
			for _, form := range forms {
				stems[detect.Hash(form)] = detect.Hash(string(base([]byte(forms[0]))))
			}
		}
	}
	add(irregularForms, stem)
	add(wholeWords, func(w []byte) []byte { return w })
	return stems
}()
