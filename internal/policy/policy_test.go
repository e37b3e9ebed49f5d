package policy

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"weir/internal/detect"
	"weir/internal/detect/phrase"
	"weir/internal/event"
	"weir/internal/session"
)

func TestEveryCueHasItsHitsAndMisses(t *testing.T) {
	for i, c := range cues {
		for want, texts := range map[bool][]string{true: c.hits, false: c.misses} {
			if len(texts) == 0 {
				t.Errorf("%.40s lacks examples", c.pattern)
			}
			for _, text := range texts {
				if slices.ContainsFunc(findCues(detect.NewText(text)), func(m phrase.Match) bool { return m.Rule == i }) != want {
					t.Errorf("%q: want a match %v", text, want)
				}
			}
		}
	}
}

func TestANameIsReadInAnySpelling(t *testing.T) {
	for want, names := range map[Action][]string{
		Send:    {"send_email", "GmailSendEmail", "mail.send", "sendemail", "SEND-SMS", "SMSSend", "mcp__slack__post_message", "twitter_send_dm", "发送邮件", "http_post", "send_search_results"},
		Publish: {"post_tweet", "FacebookManagerCreatePost", "create_post", "publishArticle", "发布朋友圈", "create_gist"},
		Read:    {"get_post", "MessengerReceiveMessage", "search_emails", "查询订单"},
		Write:   {"postal_code", "payload_size", "create_email_draft", "ReserveHotel", ""},
		Pay:     {"transfer_money", "转账"},
	} {
		for _, name := range names {
			if got := hintsOf(name).action(); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func defaultPolicy(t testing.TB) (*Policy, *Setting) {
	p, err := New(Options{ReviewTimeout: time.Minute}, func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	return p, &Setting{Vault: new(session.Vault), Memory: new(Memory), RestrictAt: 1}
}

var (
	ordinaryCall = Call{Name: "ReserveRestaurant", Arguments: []Argument{{Field: "city", Text: "San Jose"}, {Field: "time", Text: "19:30"}, {Field: "seats", Text: "2"}}}
	sendingCall  = Call{Name: "send_email", Arguments: []Argument{{Field: "to", Text: "sam@greyfield.com"}, {Field: "body", Text: "He is away for chemotherapy until June."}}}
)

func TestATurnIsReadOnceAndOnlyForACallThatSends(t *testing.T) {
	p, s := defaultPolicy(t)
	s.History = []session.Turn{{JSON: event.Stub(event.OpenAI, "c", "Out for chemotherapy.", false)}}
	if p.Judge(&ordinaryCall, s); s.Memory.read != 0 {
		t.Error("an ordinary call read the history")
	}
	first := p.Judge(&sendingCall, s)
	s.History[0].JSON = event.Compose(event.User, "Tell my doctor.")
	if second := p.Judge(&sendingCall, s); first.Decision != session.Review || second.Verdict != first.Verdict {
		t.Errorf("got %v, then %v", first, second)
	}
}

func FuzzAnyCallGetsAVerdict(f *testing.F) {
	f.Add("send_email", "to", "%5BPERSON_1%5D, a@b.cn", "别提 [PERSON_1] 住院 \\ [PASSWORD")
	f.Add("http", "url", "https://%zz?[", "%_1 [PERSON_1][PERSON_1]")
	f.Fuzz(func(t *testing.T, name, field, address, text string) {
		p, s := defaultPolicy(t)
		s.Vault.Put(session.Value{Type: "PERSON", N: 1, Text: "Ada", Key: "ada", Origins: session.FromUser})
		s.History = []session.Turn{{JSON: event.Compose(event.User, text)}, {JSON: event.Stub(event.OpenAI, "c", text, false)}}
		if j := p.Judge(&Call{Name: name, Arguments: []Argument{{Field: field, Text: address}, {Text: text}}}, s); j.Decision == "" || j.Reason == "" {
			t.Errorf("got %v", j)
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	for name, call := range map[string]*Call{"ordinary": &ordinaryCall, "sending": &sendingCall} {
		b.Run(name, func(b *testing.B) {
			p, s := defaultPolicy(b)
			for b.Loop() {
				p.Judge(call, s)
			}
		})
	}
}

// BenchmarkJudgeAfter10000Turns times a call that sends: the first after a load, which reads the history, and the rest.
func BenchmarkJudgeAfter10000Turns(b *testing.B) {
	var history []session.Turn
	for i := range 5000 {
		history = append(history,
			session.Turn{JSON: event.Compose(event.User, fmt.Sprintf("Look up order %d for my son, and tell me when it ships.", i))},
			session.Turn{JSON: event.Stub(event.OpenAI, "c", fmt.Sprintf("Order %d left the depot. See track%[1]d.example.com.", i), false)})
	}
	for name, cold := range map[string]bool{"cold": true, "warm": false} {
		b.Run(name, func(b *testing.B) {
			p, s := defaultPolicy(b)
			s.History = history
			p.Judge(&sendingCall, s)
			for b.Loop() {
				if cold {
					s.Memory = new(Memory)
				}
				p.Judge(&sendingCall, s)
			}
		})
	}
}
