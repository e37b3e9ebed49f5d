package policy

import (
	"strings"

	"weir/internal/detect"
)

// termWeight is what a word counts for. A pair of Chinese characters counts 1, since pairs overlap.
const termWeight = 2

var commonWords = func() map[uint64]bool {
	set := map[uint64]bool{}
	for word := range strings.FieldsSeq(`the and for you are our can not but all any has had was his her she him its who how out get let com org net www
		about after again also been before being best both could dear does during each from further have hello help here hope into just know like
		make many more most much need only other over please regards should since some still such than thank thanks that their them then there these
		they this those through time today very want well were what when where which while will with would your
		person email address phone number street message user info mail 的 了 是 在 我 你 您 他 她 们 和 与 也 都 就 请 这 那 有 给 把 吗 呢 吧 个`) {
		set[detect.Hash(word)] = true
	}
	return set
}()

// eachTerm visits the words of tokens that can show where a text came from. It skips the commonest.
func eachTerm(tokens []detect.Token, shortest uint16, visit func(term uint64, weight int)) {
	for i, token := range tokens {
		switch {
		case token.Kind == detect.Punct || commonWords[token.Hash]:
		case token.Kind != detect.Han:
			if token.Length >= shortest {
				visit(token.Hash, termWeight)
			}
		case i > 0 && tokens[i-1].Kind == detect.Han && !commonWords[tokens[i-1].Hash]:
			visit(detect.Mix(tokens[i-1].Hash, token.Hash), 1)
		}
	}
}

// The shortest terms, in characters: "Tom" names someone, while so short a word proves no copying.
const shortestName, shortestWord = 3, 4

func eachName(text *detect.Text, visit func(term uint64)) {
	eachTerm(text.Tokens, shortestName, func(term uint64, _ int) { visit(term) })
}
