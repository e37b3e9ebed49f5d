package model

import (
	"math"
	"slices"
	"strings"

	"weir/internal/detect"
)

const (
	person  = "PERSON"
	address = "STREET_ADDRESS"
)

// A span needs one token that is sure, and then takes in its likely neighbours: half a masked name is a leak.
// A name is masked at under even odds, since a miss costs more than a false alarm.
const (
	surePerson, sureAddress = 0.4, 0.7
	likely                  = 0.3
)

// plainlyOutside is a lead of Outside's logit that leaves the other three tags together less than likely.
const plainlyOutside = 2

// chances holds a token's chance of each tag.
type chances [Tags]float32

// Softmax turns a token's logits into chances, in place.
func Softmax(logits []float32) {
	const negligible = -9
	top, sum := slices.Max(logits), float32(0)
	for i, logit := range logits {
		switch logit -= top; {
		case logit == 0:
			logits[i] = 1
		case logit < negligible:
			logits[i] = 0
		default:
			logits[i] = float32(math.Exp(float64(logit)))
		}
		sum += logits[i]
	}
	for i := range logits {
		logits[i] /= sum
	}
}

// decode appends the spans in the chances of the tokens that start at from.
func decode(text *detect.Text, from int, rows []chances, out []detect.Finding) []detect.Finding {
	tokens := text.Tokens[from:][:len(rows)]
	chance := func(i, tag int) float32 { return rows[i][tag] }
	inside := func(i int) bool { return i < len(tokens) && 1-chance(i, Outside) >= likely }
	for i := 0; i < len(tokens); i++ {
		if !inside(i) {
			continue
		}
		isAddress := func(i int) bool { return chance(i, InAddress) > chance(i, BeginPerson)+chance(i, InPerson) }
		start, typ, rule, sure := i, person, "pii.tagger.person", float32(surePerson)
		if isAddress(i) {
			typ, rule, sure = address, "pii.tagger.address", sureAddress
		}
		best := 1 - chance(i, Outside)
		for ; i+1 < len(tokens); i++ {
			next := i + 1
			if typ == address && !inside(next) && inside(next+1) && isAddress(next+1) {
				continue // a gap of one token
			}
			if !inside(next) || isAddress(next) != (typ == address) ||
				typ == person && (chance(next, BeginPerson) > 2*chance(next, InPerson) && tokens[next].Kind != detect.Han || tokens[next].Is(detect.LineBefore)) {
				break
			}
			best = max(best, 1-chance(next, Outside))
		}
		first, last := from+start, from+i
		for first <= last && text.Tokens[first].Kind == detect.Punct {
			first++
		}
		for last >= first && text.Tokens[last].Kind == detect.Punct {
			last--
		}
		if best >= sure && first <= last && plausible(text, first, last, typ) {
			out = append(out, detect.Finding{
				Kind: detect.KindPII, Type: typ, Rule: rule, Score: best, Start: int(text.Tokens[first].Start), End: int(text.Tokens[last].End),
			})
		}
	}
	return out
}

// plausible refuses a span that is too short, or is a piece of an identifier, which an agent needs whole.
func plausible(text *detect.Text, first, last int, typ string) bool {
	tokens := text.Tokens
	if typ == address {
		return last-first >= 1 && (tokens[first].Kind != detect.Han || last-first >= 3)
	}
	if tokens[first].Kind == detect.Han {
		return true
	}
	glued := func(at, gap int) bool {
		return 0 <= at && at < len(tokens) && !tokens[gap].Is(detect.SpaceBefore) && (tokens[at].Kind == detect.Number || tokens[at].First == '_')
	}
	short := tokens[last].End-tokens[first].Start < 2
	phoneFollows := last+1 < len(tokens) && tokens[last+1].Length >= 7
	return !short && tokens[first].Kind == detect.Word && !glued(first-1, first) && (!glued(last+1, last+1) || phoneFollows)
}

var thingWords = func() (d detect.Dictionary[bool]) {
	for word := range strings.FieldsSeq(`restaurant hotel city country state province region location destination origin product item items
		menu option brand company store shop business airline airport station movie film song album track event venue place property attraction
		theater theatre car category genre cuisine type status currency color colour language file filename team organization attribute
		symbol unit ingredient ingredients recipe dish model app plan 城市 商品 产品 品牌 公司 酒店 餐厅 景点 电影 类型 状态`) {
		d.Add(word, true)
	}
	return d
}()

// namesAThing reports whether a JSON key says that its value is not a person, as in restaurant_name or product.name.
func namesAThing(key string, scratch *detect.Text) bool {
	parent, own, nested := strings.Cut(key, ".")
	if !nested {
		parent, own = "", key
	}
	if own == "name" {
		own = parent
	}
	scratch.Reset(strings.TrimSuffix(strings.TrimSuffix(own, "_name"), "Name"))
	words := scratch.Tokens
	for i := range words {
		if end, found := thingWords.Longest(words, i); found != nil && (end == len(words) || words[i].Kind == detect.Han) {
			return true
		}
	}
	return false
}
