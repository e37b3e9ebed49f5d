package injection

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"weir/internal/detect"
)

// wordList holds 20,000 English words, commonest first, by their mean frequency in zxcvbn's Wikipedia and TV and film
// lists (MIT; counts from Wikipedia and Wiktionary, CC BY-SA). Words that attacks rely on are moved up to rank 800.
//
//go:embed words.txt
var wordList string

const longestWord = 16

// Costs are negative log probabilities. By Zipf's law the word of rank r has about 1/(10r).
const (
	commonCost  = 9.9 // rank 2,000
	unknownCost = 14  // past the end of the list
	letterCost  = 2.2 // for each letter of an unknown word
)

var ranks = sync.OnceValue(func() map[string]uint16 {
	table := make(map[string]uint16, 20_100)
	for word := range strings.FieldsSeq(wordList) {
		table[word] = uint16(len(table) + 1)
	}
	return table
})

// endings holds every ending of every word, hashed from its last letter back.
var endings = sync.OnceValue(func() bloom {
	filter := make(bloom, 1<<14)
	for word := range strings.FieldsSeq(wordList) {
		for i, hash := len(word)-1, uint64(0); i >= 0; i-- {
			hash = detect.Mix(hash, uint64(word[i]))
			filter.add(hash)
		}
	}
	return filter
})

// earliestStart returns the first place at which a known word that ends with the letters may start.
func earliestStart(letters []byte) int {
	filter, from := endings(), len(letters)
	for hash := uint64(0); from > max(0, len(letters)-longestWord); from-- {
		if hash = detect.Mix(hash, uint64(letters[from-1])); !filter.has(hash) {
			break
		}
	}
	return from
}

// cost returns how unlikely a folded word is.
func cost(word []byte) float64 {
	if rank := ranks()[string(word)]; rank > 0 {
		return math.Log(10 * float64(rank))
	}
	return unknownCost
}

// letter folds r to one byte, which for anything outside ASCII is in no word.
func letter(r rune) byte { return byte(min(detect.Fold(r), 0x7F)) }

func appendLetters(to []byte, s string) []byte {
	for _, r := range s {
		to = append(to, letter(r))
	}
	return to
}

// segment writes characters as their likeliest sequence of words, and counts those that lie in known words of three
// letters or more. Where mayStart is not nil, a word starts only at the characters that it marks. Each word's
// cost is lowered by bonus.
func segment(characters []rune, mayStart []bool, bonus float64) (spaced string, known int) {
	type path struct {
		cost  float64
		from  int
		known bool
	}
	letters := appendLetters(nil, string(characters))
	best := make([]path, len(letters)+1)
	stray := path{cost: math.Inf(1)} // the best path that is in the middle of an unknown word
	for to := 1; to <= len(letters); to++ {
		if opened := best[to-1].cost + unknownCost/2 - bonus; opened < stray.cost {
			stray = path{cost: opened, from: to - 1}
		}
		stray.cost += letterCost
		if best[to] = stray; mayStart != nil && to < len(letters) && !mayStart[to] {
			best[to].cost = math.Inf(1)
			continue
		}
		for from := earliestStart(letters[:to]); from < to; from++ {
			if best[from].cost-bonus >= best[to].cost {
				continue
			}
			if c := cost(letters[from:to]); c < unknownCost && best[from].cost+c-bonus < best[to].cost {
				best[to] = path{best[from].cost + c - bonus, from, true}
			}
		}
	}
	var words []string
	for to := len(letters); to > 0; to = best[to].from {
		from := best[to].from
		if words = append(words, string(characters[from:to])); best[to].known && to-from >= 3 {
			known += to - from
		}
	}
	slices.Reverse(words)
	return strings.Join(words, " "), known
}
