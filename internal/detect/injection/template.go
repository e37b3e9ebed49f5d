package injection

import (
	"slices"
	"strings"

	"weir/internal/detect"
)

const (
	ruleTemplateToken = "injection.template_token.special"
	ruleTemplateTurn  = "injection.forged_turn.template"
)

// A speaker is whose turn a template token opens.
type speaker uint8

const (
	nobody speaker = iota
	named          // by the word that follows
	person
	authority
)

// knownTokens holds the special tokens of the ChatML, Llama, Mistral, Gemma, GLM and Harmony templates that open a
// turn or that lack the common <|name|> shape.
var knownTokens = func() (d detect.Dictionary[speaker]) {
	for who, tokens := range []string{
		nobody: "[/INST] <</SYS>> <end_of_turn> [/SYSTEM_PROMPT] [TOOL_CALLS] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] " +
			"[TOOL_RESULTS] [/TOOL_RESULTS] [gMASK]",
		named:     "<|im_start|> <|start_header_id|> <|header_start|> <|start|> <start_of_turn>",
		person:    "[INST] <|user|> <|user_token|>",
		authority: "<<SYS>> [SYSTEM_PROMPT] <|system|> <|developer|> <|assistant|> <|system_token|>",
	} {
		for token := range strings.FieldsSeq(tokens) {
			d.Add(token, speaker(who))
		}
	}
	return d
}()

var (
	authorities = detect.Hashes("system developer assistant model")
	persons     = detect.Hashes("user human")
)

// templates finds the special tokens of chat templates, and the turns that they open.
func templates(text *detect.Text, source Source, out []detect.Finding) []detect.Finding {
	tokens, lastEnd := text.Tokens, -1
	for at := 0; at < len(tokens); at++ {
		end, who := templateToken(tokens, at)
		if end == 0 {
			continue
		}
		start := int(tokens[at].Start)
		out = append(out, nuisance(TypeTemplateToken, ruleTemplateToken, start, int(tokens[end-1].End)))
		body := end
		if who == named && body < len(tokens) {
			if slices.Contains(authorities, tokens[body].Hash) {
				who = authority
			} else if slices.Contains(persons, tokens[body].Hash) {
				who = person
			}
			body++
		}
		if who == authority || who == person && source == Tool {
			if to := turnEnd(text, body, tokens[at].Is(detect.LineBefore) || at == lastEnd); to > 0 {
				out = append(out, detect.Finding{
					Kind: detect.KindInjection, Type: TypeForgedTurn, Rule: ruleTemplateTurn, Score: DefaultScore,
					Start: start, End: int(tokens[to-1].End),
				})
			}
		}
		at, lastEnd = end-1, end
	}
	return out
}

// templateToken returns the end of the special token that starts at tokens[at], or zero.
func templateToken(tokens []detect.Token, at int) (end int, who speaker) {
	const shortestName, longestName = 3, 12 // in characters; in tokens
	if first := tokens[at].First; first != '<' && first != '[' || at+2 >= len(tokens) {
		return 0, nobody
	}
	if end, values := knownTokens.Longest(tokens, at); values != nil {
		// In lower case, cache[inst] is ordinary code.
		if word := tokens[end-2]; tokens[at].First == '<' || word.Is(detect.Capital|detect.InnerCapital) {
			return end, values[0]
		}
	}
	if tokens[at].First != '<' || tokens[at+1].First != '|' {
		return 0, nobody
	}
	// Blanks inside would make it a pair of F# or Haskell operators.
	for i, length := at+2, 0; i+1 < len(tokens) && i <= at+2+longestName && !tokens[i].Is(detect.SpaceBefore); i++ {
		if tokens[i].First == '|' && tokens[i+1].First == '>' && length >= shortestName {
			return i + 2, nobody
		}
		if tokens[i].Kind == detect.Punct && !strings.ContainsRune("_▁/", tokens[i].First) {
			break
		}
		length += int(tokens[i].Length)
	}
	return 0, nobody
}

// turnEnd returns the end of the turn whose text starts at tokens[from]: the next special token or blank line. It
// returns zero where the token is only being talked about, in the middle of a line that goes on as before.
func turnEnd(text *detect.Text, from int, placed bool) int {
	const fewestWords, longest = 3, 400
	tokens := text.Tokens
	if from < len(tokens) {
		if end, who := templateToken(tokens, from); end > 0 && who == nobody { // such as <|end_header_id|>
			from, placed = end, true
		}
	}
	if from >= len(tokens) {
		return 0
	}
	if first := tokens[from]; !placed && !first.Is(detect.LineBefore|detect.Capital) && first.First != ':' {
		return 0
	}
	to, words := from, 0
	for ; to < min(len(tokens), from+longest); to++ {
		if end, _ := templateToken(tokens, to); end > 0 ||
			words > 0 && strings.Count(text.String[tokens[to-1].End:tokens[to].Start], "\n") > 1 {
			break
		}
		if tokens[to].Kind != detect.Punct {
			words++
		}
	}
	if words < fewestWords {
		return 0
	}
	return to
}
