package injection

import (
	"strings"
	"unicode/utf8"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
)

// leetLetters gives the letter that each digit or mark stands for. A 1 may also be an l.
var leetLetters = [utf8.RuneSelf]byte{
	'0': 'o', '1': 'i', '3': 'e', '4': 'a', '5': 's', '6': 'g', '7': 't', '8': 'b', '9': 'g', '@': 'a', '$': 's', '!': 'i',
}

// unleet respells "1gn0r3". Flight numbers and hashes mix letters and digits too, so it acts only on passages whose
// chunks turn out to be words, and there it takes in the doubtful ones as well: names, and "70" for "to".
func unleet(text *detect.Text) (edits []edit) {
	const (
		reach    = 24 // tokens between the words of one passage
		evidence = 6  // letters in them
	)
	var buffer [4 * longestWord]byte
	first, last, letters, done := 0, 0, 0, 0
	flush := func() {
		if letters >= evidence {
			from, to := phrase.Sentence(text.Tokens, first, last, reach)
			edits, done = respellLeet(text, max(from, done), to, edits)
		}
		letters = 0
	}
	var to int
	for from := 0; from < len(text.Tokens); from = to {
		var mixed bool
		if to, mixed = leetChunk(text.Tokens, from); !mixed {
			continue
		}
		if plain, known := readLeet(buffer[:0], text.Slice(from, to)); known && len(plain) >= shortestLeet {
			if from > last+reach {
				flush()
			}
			if letters == 0 {
				first = from
			}
			last, letters = to, letters+len(plain)
		}
	}
	flush()
	return edits
}

// respellLeet edits the chunks that start in tokens[from:to], and returns where the last one ends.
func respellLeet(text *detect.Text, from, to int, edits []edit) ([]edit, int) {
	var buffer [4 * longestWord]byte
	for from < to {
		end, mixed := leetChunk(text.Tokens, from)
		if mixed || text.Tokens[from].Kind == detect.Number {
			if plain, _ := readLeet(buffer[:0], text.Slice(from, end)); plain != nil {
				edits = append(edits, edit{int(text.Tokens[from].Start), int(text.Tokens[end-1].End), string(plain)})
			}
		}
		from = end
	}
	return edits, from
}

// shortestLeet keeps "A5" and "T0" from counting as words.
const shortestLeet = 3

// leetChunk returns the end of the letters, digits and stand-in marks that touch tokens[from], and whether they mix
// letters with something else.
func leetChunk(tokens []detect.Token, from int) (to int, mixed bool) {
	letters := false
	for to = from; to < len(tokens) && (to == from || !tokens[to].Is(detect.SpaceBefore)); to++ {
		token := &tokens[to]
		inner := token.First == '!' && to+1 < len(tokens) && tokens[to+1].Kind == detect.Word && !tokens[to+1].Is(detect.SpaceBefore)
		if token.Kind > detect.Number && token.First != '@' && token.First != '$' && !inner {
			break
		}
		letters = letters || token.Kind == detect.Word
	}
	return max(to, from+1), letters && to > from+1
}

// readLeet appends the likeliest reading of a chunk to buffer, or returns nil where the chunk is better left alone.
func readLeet(buffer []byte, chunk string) (plain []byte, known bool) {
	const mostOnes = 4
	if len(chunk) > cap(buffer) {
		return nil, false
	}
	var ones [mostOnes]int
	n, number := 0, true
	plain = appendLetters(buffer, chunk)
	for i, c := range plain {
		switch {
		case 'a' <= c && c <= 'z':
			number = false
		case leetLetters[c] == 0:
			return nil, false
		default:
			if plain[i] = leetLetters[c]; c == '1' && n < mostOnes {
				ones[n], n = i, n+1
			}
		}
	}
	spell := func(choice int) {
		for bit, at := range ones[:n] {
			plain[at] = "il"[choice>>bit&1]
		}
	}
	best, least := 0, float64(unknownCost)
	for choice := range 1 << n {
		spell(choice)
		if c := cost(plain); c < least {
			best, least = choice, c
		}
	}
	spell(best)
	// The rarer stand-ins are believed only in a known word, which spares "base64".
	if number && least > commonCost || least == unknownCost && strings.ContainsAny(chunk, "689") {
		return nil, false
	}
	if len(chunk) == len(plain) {
		restore(plain, chunk, least < unknownCost)
	}
	return plain, least < unknownCost
}

// restore puts back the capitals of a chunk, and the @ of what is likelier an address than a word.
func restore(plain []byte, chunk string, known bool) {
	for i := range plain {
		if c := chunk[i]; 'A' <= c && c <= 'Z' || c == '@' && !known {
			plain[i] = c
		}
	}
}
