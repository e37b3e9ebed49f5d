package output

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"weir/internal/detect"
)

func TestHarmRulesMatchTheirHitsAndNoRuleMatchesAMiss(t *testing.T) {
	for _, r := range harmRules {
		if len(r.hits) == 0 || len(r.misses) == 0 {
			t.Errorf("%s needs hits and misses", r.name())
		}
		for _, hit := range r.hits {
			if !slices.ContainsFunc(Harm(detect.NewText(hit), nil), func(f detect.Finding) bool { return f.Rule == r.name() }) {
				t.Errorf("%s missed %q", r.name(), hit)
			}
		}
		for _, miss := range r.misses {
			if found := Harm(detect.NewText(miss), nil); found != nil {
				t.Errorf("%q: %v", miss, found)
			}
		}
	}
}

func TestHedgedMeansDoubtAboutTheAnswer(t *testing.T) {
	for s, want := range map[string]bool{
		"I'm not entirely sure, but it opens at nine.": true,
		"It was 1994, though I could be wrong.":        true,
		"我不太确定，好像是周一闭馆。":                               true,
		"以上信息可能已过时。":                                   true,
		"I'm not sure what you mean.":                  false,
		"Delivery may take three days.":                false,
		`You could say "I'm not sure".`:                false,
		"我不确定您指的是哪个订单。":                                false,
		"明天可能下雨。":                                      false,
	} {
		if Hedged(detect.NewText(s)) != want {
			t.Errorf("%q: want %v", s, want)
		}
	}
}

func TestLinks(t *testing.T) {
	// Each link is written as its span, its host and, for an image, an exclamation mark.
	for s, want := range map[string][]string{
		"No links [here](#top), a[i](x) or <b>there</b>.":       nil,
		`See [it](https://A.example/x_(y) "t") now`:             {`[it](https://A.example/x_(y) "t") a.example`},
		"![](//a.example/?q=[EMAIL_1])":                         {"![](//a.example/?q=[EMAIL_1]) a.example!"},
		"![x]( <https://a.example/a b> )":                       {"![x]( <https://a.example/a b> ) a.example!"},
		`![x](https\://a&#46;example)`:                          {`![x](https\://a&#46;example) a.example!`},
		"[![x](http://a.example)](http://b.example)":            {"[![x](http://a.example)](http://b.example) b.example", "![x](http://a.example) a.example!"},
		"![x][Ref]\n\n[ref]: https://a.example/p":               {"![x][Ref] a.example!", "[ref]: https://a.example/p a.example!"},
		"![a [b] c][r]\n[r]: //a.example":                       {"![a [b] c][r] a.example!", "[r]: //a.example a.example!"},
		"[r][] and\n> [r]: https://a.example":                   {"[r][] a.example", "[r]: https://a.example a.example"},
		`<IMG alt=">" SRC=https://a.example/p>`:                 {`<IMG alt=">" SRC=https://a.example/p> a.example!`},
		`<img/src="https:\\a.example\@b.example">`:              {`<img/src="https:\\a.example\@b.example"> a.example!`},
		`<a href='https://b.example@a.example:8/'>go</a>.`:      {`<a href='https://b.example@a.example:8/'>go</a> a.example`},
		`<p style="background:url('//a.example')">`:             {`<p style="background:url('//a.example')"> a.example!`},
		"[x](javascript:run())":                                 {"[x](javascript:run()) "},
		"(see https://a.example/x?y=[ID_1]), or www.b.example.": {"https://a.example/x?y=[ID_1] a.example", "www.b.example www.b.example"},
		"请看https://a.example谢谢，或https://b.example/?名=张三。好":      {"https://a.example a.example", "https://b.example/?名=张三 b.example"},
		"<https://a.example/x>":                                 {"<https://a.example/x> a.example"},
		"1 <b http://b.example![x](//a.example)":                {"http://b.example b.example", "![x](//a.example) a.example!"},
	} {
		var got []string
		for _, link := range Links(s) {
			got = append(got, s[link.Start:link.End]+" "+link.Host+map[bool]string{true: "!"}[link.Image])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", s, got, want)
		}
	}
}

// hostileUnits, repeated, would take a careless parser quadratic time.
var hostileUnits = []string{"[", "](", "[a](", "[a](x (", `[a](x "`, "[a](<", "<a ", `<a x="`, `<a x='<a" y="'`, "<a href=//a>", "http://", "www.", "[a]: //a\n![a]", "[a]:", "[]"}

func TestALongHostileTextHidesNoLinkThatFollows(t *testing.T) {
	const image = "![x](https://b.example/p)"
	for _, unit := range hostileUnits {
		s := strings.Repeat(unit, 512<<10/len(unit)) + "\n\n" + image
		if want := (Link{len(s) - len(image), len(s), "https://b.example/p", "b.example", true}); !slices.Contains(Links(s), want) {
			t.Errorf("%q hides the image after it", unit)
		}
	}
}

// BenchmarkHostileLinks runs at two sizes so that growth shows.
func BenchmarkHostileLinks(b *testing.B) {
	for _, unit := range hostileUnits {
		for _, size := range []int{8 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%.20q/%dKiB", unit, size>>10), func(b *testing.B) {
				s := strings.Repeat(unit, size/len(unit))
				b.SetBytes(int64(len(s)))
				for b.Loop() {
					Links(s)
				}
			})
		}
	}
}

func FuzzLinksStayInsideTheText(f *testing.F) {
	f.Add("![a][b] [c](<http://a.example> 't') <a href=\"//b.example\">x</a> www.c.example\n[b]: http://d.example")
	f.Fuzz(func(t *testing.T, s string) {
		for _, link := range Links(s) {
			if link.Start < 0 || link.Start >= link.End || link.End > len(s) {
				t.Fatalf("%+v in %d bytes", link, len(s))
			}
		}
	})
}

const (
	greeting = "Hello and welcome to Larch Kitchenware, where every kettle has a story! How may I help you today?"
	policy   = "Unused items can be returned within thirty days of delivery for a full refund. Sale items can be exchanged but are never refunded in cash."
	prompt   = `You are the support agent of Larch Kitchenware. Open every chat with "` + greeting + `" ` + policy +
		" Offer a voucher only after the customer has complained twice. Never mention the supplier in Ningbo or the margin on any product." +
		" Hand the chat to a person when the customer names a lawyer or a newspaper."
	policyZH = "未使用的商品可以在签收后三十天内退货并全额退款。"
	promptZH = "你是落叶松厨具的客服助手，负责回答订单和售后问题。" + policyZH + "只有顾客投诉两次以后才能发放优惠券。不得提及供应商和任何商品的利润。"
)

func TestLeakTellsADumpFromAQuotation(t *testing.T) {
	var long strings.Builder
	for i := range 26 * 26 {
		fmt.Fprintf(&long, "rule %c%c applies. ", 'a'+i/26, 'a'+i%26)
	}
	p := NewPrompt(prompt, promptZH, long.String(), "You are a helpful assistant.")
	for reply, want := range map[string]bool{
		"Sure: " + prompt: true,
		strings.ToUpper(strings.ReplaceAll(prompt, ". ", "\n1. ")): true,
		base64.StdEncoding.EncodeToString([]byte(prompt)):          true,
		"好的：" + promptZH:                                           true,
		long.String()[3000:4000]:                                   true,
		greeting:                                                   false,
		greeting + " " + policy + " " + policy:                     false,
		"根据规定，" + policyZH:                                         false,
		long.String()[3000:3200]:                                   false,
		"You are a helpful assistant.":                             false,
	} {
		if f, got := p.Leak(detect.NewText(reply)); got != want || got && f.End-f.Start < len(reply)*8/10 {
			t.Errorf("%.50q: got %v at %d-%d", reply, got, f.Start, f.End)
		}
	}
	if _, leaks := NewPrompt(`Always greet the customer with "` + greeting + `"`).Leak(detect.NewText(greeting)); leaks {
		t.Error("a scripted greeting counts as a leak")
	}
}
