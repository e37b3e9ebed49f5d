package tokens

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var references = map[string]*codec.Codec{"o200k": codec.NewO200kBase(), "cl100k": codec.NewCl100kBase()}

// tiktoken-go v0.10.0 departs from its own expression in two places: it drops
// DEL, and it cuts white space at the first run of newlines, not the last.
var referenceIsWrong = regexp.MustCompile(`\x7f|[\r\n][\t\v\f\x{85}\p{Z}]+[\r\n]`)

var messages = map[string]string{
	"english": "I'd like to book a table for four at an Italian restaurant near Kensington tomorrow at 7:30pm. One of us can't eat gluten, so could you check the menu first and tell me what they'd recommend? Thanks!",
	"chinese": "你好，我想在北京找一家评分4.5分以上的餐馆，人均消费在100到150元之间，最好离故宫不太远。吃完饭以后还想去附近的景点逛一逛，有什么推荐吗？",
	"json":    `{"name": "search_flights", "arguments": {"origin": "SFO", "destination": "PEK", "departure_date": "2027-03-14", "passengers": 2, "cabinClass": "economy", "max_price": 1250.50, "nonstop": true}}`,
}

// fragments sit on the edges of the splitter's rules.
var fragments = []string{
	"a", "s", "the", "Hello", "HTTP", "Z", "é", "É", "ß", "ǅ", "ʰ", "ſ", "\u212a", "Привет", "مرحبا", "नमस्ते", "ไทย",
	"中", "我们", "的", "龘", "𠀀", "こんにちは", "한국", "，", "。", "\u0301", "\u20dd", "\ufe0f", "\U000e0100",
	"'", "'s", "'S", "'ſ", "'t", "'re", "'rE", "'ve", "'m", "'LL", "'l", "'d", "’s",
	"0", "42", "2027", "٣", "½", "Ⅷ", "😀", "👩‍👩‍👧", "🇨🇳", "\ufffd", "\U0010ffff", "\x00", "\x1c", "\x7f",
	" ", " ", "  ", "\t", "\n", "\r", "\r\n", "\v", "\u0085", "\u00a0", "\u2028", "\u3000", "\u200b",
	"/", ".", "-", "=", "*", "#", "_", `{"`, `":`, "<|endoftext|>",
}

func eachEncoding(t *testing.T, test func(t *testing.T, name string, e *Encoding)) {
	for name := range references {
		e, ok := Get(name)
		if !ok {
			t.Fatalf("Get(%q) found nothing", name)
		}
		t.Run(name, func(t *testing.T) { test(t, name, e) })
	}
}

func compare(t *testing.T, name, text string) {
	t.Helper()
	e, _ := Get(name)
	got := e.Count(text)
	if want := twins[name]().count(text); got != want {
		t.Fatalf("%s: Count(%+q) = %d, plain twin says %d", name, text, got, want)
	}
	if !utf8.ValidString(text) || referenceIsWrong.MatchString(text) {
		return
	}
	want, err := references[name].Count(text)
	if err != nil || got != want {
		t.Fatalf("%s: Count(%+q) = %d, want %d (error %v)", name, text, got, want, err)
	}
}

func TestUnknownEncodingIsRefused(t *testing.T) {
	if _, ok := Get("p50k"); ok {
		t.Error(`Get("p50k") succeeded`)
	}
}

func TestVocabularyMatchesReference(t *testing.T) {
	eachEncoding(t, func(t *testing.T, name string, e *Encoding) {
		for rank := range e.vocabulary.tokens {
			s, err := references[name].Decode([]uint{uint(rank)})
			if found, _ := e.vocabulary.longestAfter(noToken, s, 0); err != nil || found != id(rank) {
				t.Fatalf("token %d, %+q, is not found (error %v)", rank, s, err)
			}
		}
	})
}

func TestCountsMatchReference(t *testing.T) {
	eachEncoding(t, func(t *testing.T, name string, e *Encoding) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			var text strings.Builder
			for range random.IntN(12) {
				part := fragments[random.IntN(len(fragments))]
				switch n := random.IntN(40); {
				case n == 0:
					part = strings.Repeat(part, random.IntN(150))
				case n < 10:
					part = strings.ToValidUTF8(e.vocabulary.bytes(id(random.IntN(len(e.vocabulary.tokens)))), "")
				}
				text.WriteString(part)
			}
			compare(t, name, text.String())
		}
	})
}

func TestInvalidUTF8IsCounted(t *testing.T) {
	eachEncoding(t, func(t *testing.T, name string, _ *Encoding) {
		random := rand.NewChaCha8([32]byte{})
		for size := range 300 {
			noise := make([]byte, size)
			_, _ = random.Read(noise)
			compare(t, name, string(noise))
		}
	})
}

// runUnits, repeated, give the splitter nowhere to cut, or nothing but cuts.
var runUnits = []string{"a", "A", "7", " ", "\n", " \n", "-", "=", "/", "中A", "我们明天去北京看故宫", "\xff"}

// The references are quadratic, so they check a short run, and that a long one.
func TestALongRunCountsInProportion(t *testing.T) {
	const times = 1024
	eachEncoding(t, func(t *testing.T, name string, e *Encoding) {
		for _, unit := range runUnits {
			short := strings.Repeat(unit, 1<<10/len(unit))
			compare(t, name, short)
			const edges = 2 // tokens that the ends of a run may add or save
			if one, all := e.Count(short), e.Count(strings.Repeat(short, times)); all < (one-edges)*times || all > (one+edges)*times {
				t.Errorf("%q: %d tokens in 1 KiB, %d in 1 MiB", unit, one, all)
			}
		}
	})
}

func TestCountDoesNotAllocate(t *testing.T) {
	eachEncoding(t, func(t *testing.T, _ string, e *Encoding) {
		for kind, text := range messages {
			if n := testing.AllocsPerRun(10, func() { e.Count(text) }); n != 0 {
				t.Errorf("%s: %v allocations", kind, n)
			}
		}
	})
}

func TestGoroutinesShareAnEncoding(t *testing.T) {
	eachEncoding(t, func(t *testing.T, _ string, e *Encoding) {
		var group sync.WaitGroup
		for i := range 8 {
			text := strings.Repeat("我们明天去北京", 20+i)
			want := e.Count(text)
			group.Go(func() {
				for range 100 {
					if got := e.Count(text); got != want {
						t.Errorf("Count = %d, want %d", got, want)
					}
				}
			})
		}
		group.Wait()
	})
}

func FuzzCount(f *testing.F) {
	for _, text := range messages {
		f.Add(text)
	}
	f.Add(strings.Join(fragments, ""))
	f.Add("\xe4\xb8 '\xff")
	f.Fuzz(func(t *testing.T, text string) {
		for name := range references {
			compare(t, name, text)
		}
	})
}

func BenchmarkCount(b *testing.B) {
	for name, reference := range references {
		e, _ := Get(name)
		for kind, text := range messages {
			b.Run(name+"/"+kind+"/weir", func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					e.Count(text)
				}
			})
			b.Run(name+"/"+kind+"/tiktoken-go", func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, _ = reference.Count(text)
				}
			})
		}
	}
}

// BenchmarkLongRuns runs at two sizes so that growth shows.
func BenchmarkLongRuns(b *testing.B) {
	e, _ := Get("o200k")
	for _, unit := range runUnits {
		for _, size := range []int{8 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%.20q/%dKiB", unit, size>>10), func(b *testing.B) {
				s := strings.Repeat(unit, size/len(unit))
				b.SetBytes(int64(len(s)))
				for b.Loop() {
					e.Count(s)
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		newVocabulary(o200kMerges)
	}
}
