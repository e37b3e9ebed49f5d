package pipeline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"weir/internal/session"
)

// A sampler makes one session's texts, and knows what each must become.
type sampler struct {
	*rand.Rand
	placeholders map[string]string // by value
	counts       map[string]int
}

func newSampler(seed uint64) *sampler {
	return &sampler{rand.New(rand.NewPCG(seed, 7)), map[string]string{}, map[string]int{}}
}

// text returns a text with values in it, and the same text masked.
func (s *sampler) text() (plain, masked string) {
	glue := []string{" and ", "，还有", "\n", ` "quoted" `, " \\ ", "\t😀 ", " <é> ", "; "}
	for range 1 + s.IntN(5) {
		typ, value := "EMAIL_ADDRESS", fmt.Sprintf("guest%d@example.org", s.IntN(6))
		switch s.IntN(4) {
		case 0:
			typ, value = "PHONE_NUMBER", fmt.Sprintf("1381204967%d", s.IntN(6))
		case 1:
			typ, value = "CN_ID", aCNID
		}
		if s.placeholders[value] == "" {
			s.counts[typ]++
			s.placeholders[value] = fmt.Sprintf("[%s_%d]", typ, s.counts[typ])
		}
		between := glue[s.IntN(len(glue))]
		plain, masked = plain+between+value, masked+between+s.placeholders[value]
	}
	return plain, masked
}

// json returns a JSON array with texts at several depths, some inside strings, and the same array masked.
func (s *sampler) json(depth int) (plain, masked string) {
	switch kind := s.IntN(4); {
	case depth == 0:
		plain, masked = s.text()
		spell := strings.NewReplacer("é", `\u00E9`, "😀", `\ud83d\ude00`)
		plain, masked = spell.Replace(quoted(plain)), spell.Replace(quoted(masked))
	case kind == 0:
		plain, masked = s.json(depth - 1)
		plain, masked = quoted(plain), quoted(masked)
	default:
		a, maskedA := s.json(depth - 1)
		b, maskedB := s.json(0)
		const shape = `{"z": %s, "n":1.50e0,"a" :%s}`
		plain, masked = fmt.Sprintf(shape, a, b), fmt.Sprintf(shape, maskedA, maskedB)
	}
	return "[" + plain + " ]", "[" + masked + " ]"
}

func TestRestoringUndoesMaskingAndNoRecordHoldsAValue(t *testing.T) {
	base := newChat(t)
	for seed := range uint64(60) {
		c, s := base.another(), newSampler(seed)
		for range 4 {
			plain, masked := s.text()
			c.user(plain).reads(masked)
			c.restores(masked, plain)
		}
		for value := range s.placeholders {
			lacks(t, strings.Join(c.records, "\n"), value)
		}
	}
}

func TestMaskedJSONParsesAndKeepsEveryOtherByte(t *testing.T) {
	base := newChat(t)
	for seed := range uint64(100) {
		c, s := base.another(), newSampler(seed)
		plain, masked := s.json(3)
		got := c.tool("lookup", plain).is(session.Sanitize).reads(masked).text()
		same(t, json.Valid([]byte(got)), true)
		c.call("save", masked)
		same(t, c.arguments(), plain)
		for value := range s.placeholders {
			lacks(t, strings.Join(c.records, "\n"), value)
		}
	}
}
