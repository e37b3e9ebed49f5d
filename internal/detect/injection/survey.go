package injection

import "weir/internal/detect"

// A hint says that a closer look may be worth its cost. Hints may over-report.
type hint uint8

const (
	hintBracket hint = 1 << iota
	hintSpaced
	hintGlued
	hintJoined
	hintLeet
	hintCipher
	hintSmuggled

	everyHint = ^hint(0)
)

// A respelling undoes one family of disguises.
type respelling struct {
	gate  hint
	edits func(*detect.Text) []edit
	// then lists the respellings to try on the result. No chain leads back to itself, which bounds the work.
	then hint
}

var respellings = []respelling{
	{hintSpaced, unspace, hintLeet | hintCipher},
	{hintGlued, unglue, hintLeet},
	{hintJoined, unjoin, 0},
	{hintLeet, unleet, 0},
	{hintCipher, unrotate, 0},
	{hintCipher, unreverse, 0},
	{hintSmuggled, unsmuggle, 0},
}

// survey is the one pass that ordinary text pays for all the respellings.
func survey(text *detect.Text) (hints hint) {
	tokens, filter, before := text.Tokens, cipherFilter(), &detect.Token{Kind: detect.Punct}
	singles, joints, lastCiphered := 0, 0, -cipherReach
	for i := range tokens {
		token := &tokens[i]
		touching := !token.Is(detect.SpaceBefore)
		if token.Is(detect.Disguised) {
			hints |= hintGlued | hintSmuggled
		}
		key := token.Hash
		switch token.Kind {
		case detect.Punct:
			switch token.First {
			case '<', '[':
				hints |= hintBracket
			case '@', '$':
				hints |= hintLeet
			case '_', '-', '+', '.':
				if touching && before.Kind == detect.Word {
					if joints++; joints >= fewestJoined-1 {
						hints |= hintJoined
					}
				}
			}
			before = token
			continue
		case detect.Number:
			if touching && before.Kind == detect.Word {
				hints |= hintLeet
			}
		case detect.Word:
			if !touching {
				joints = 0
			} else if before.Kind == detect.Number {
				hints |= hintLeet
			}
			if token.Length >= shortestGlued {
				hints |= hintGlued
			}
		case detect.Han:
			key = detect.Mix(before.Hash, key)
		}
		if token.Length > 1 || touching && before.Kind != detect.Punct {
			singles = 0
		} else if singles++; singles >= fewestSpaced-1 {
			hints |= hintSpaced
		}
		if filter.has(key) {
			if i-lastCiphered < cipherReach {
				hints |= hintCipher
			}
			lastCiphered = i
		}
		before = token
	}
	if len(text.String)-int(before.End) >= fewestSmuggled { // no token follows to carry the flag
		hints |= hintSmuggled
	}
	return hints
}
