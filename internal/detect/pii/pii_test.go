package pii

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"testing"

	"weir/internal/detect"
)

var unmark = strings.NewReplacer("«", "", "»", "")

func newDetector(t testing.TB, options Options) *Detector {
	t.Helper()
	d, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// mark puts «» around each finding.
func mark(s string, findings []detect.Finding) string {
	for _, f := range slices.Backward(findings) {
		s = s[:f.Start] + "«" + s[f.Start:f.End] + "»" + s[f.End:]
	}
	return s
}

// expect checks that the findings of a text are those that it marks, and returns them.
func expect(t *testing.T, d *Detector, key, marked string) []detect.Finding {
	t.Helper()
	s := unmark.Replace(marked)
	findings := d.Find(detect.NewText(s), key, nil)
	if got := mark(s, findings); got != marked {
		t.Errorf("key %q: got %s, want %s", key, got, marked)
	}
	return findings
}

func expectRule(t *testing.T, d *Detector, rule, marked string) {
	t.Helper()
	for _, f := range expect(t, d, "", marked) {
		if f.Rule != rule {
			t.Errorf("%s: rule %s, want %s", marked, f.Rule, rule)
		}
	}
}

func builtHits() map[string][]string {
	random := strings.Repeat("A1B2C3D4E5", 6)
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	opening, closing := "-----BEGIN RSA PRIVATE"+" KEY-----\n", "\n-----END RSA PRIVATE"+" KEY-----"
	hits := map[string][]string{
		"jwt":         {"got «" + encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"ana@example.com"}`) + "." + random + "»."},
		"private_key": {"a «" + opening + random + closing + "» b", "«" + opening + random + "» and so on"},
		"vendor_key":  {"«123456789:" + "AA" + random[:33] + "»"},
	}
	for _, v := range vendors {
		key := "«" + v.prefix + random[:v.shortest] + "»"
		hits["vendor_key"] = append(hits["vendor_key"], "用"+key+"。能用吗", "Try "+key+", please", `a\n`+key+`\nb`)
	}
	return hits
}

func TestEachRecogniserFindsItsHitsAndNotItsMisses(t *testing.T) {
	d, built := newDetector(t, Options{}), builtHits()
	for _, r := range recognisers() {
		t.Run(r.name, func(t *testing.T) {
			hits := slices.Concat(r.hits, built[r.name])
			if len(hits) == 0 || len(r.misses) == 0 {
				t.Error("it needs both hits and misses")
			}
			for _, hit := range hits {
				expectRule(t, d, r.rule(), hit)
			}
			for _, miss := range r.misses {
				for _, f := range d.Find(detect.NewText(miss), "", nil) {
					if f.Rule == r.rule() {
						t.Errorf("%s: found %s", miss, miss[f.Start:f.End])
					}
				}
			}
		})
	}
}

func TestAPhraseHasOneRole(t *testing.T) {
	l := builtIn()
	lists := []string{strongProtectors, weakProtectors, labelProtectors, faintProtectors, protectingKeys, cancellers, fillers, linkers, numberWords}
	for _, r := range recognisers() {
		lists = append(lists, r.cues, r.hints, r.keys)
	}
	for phrase := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		_, senses := l.phrases.Longest(detect.NewText(phrase).Tokens, 0)
		for _, s := range senses {
			if s.role != senses[0].role || s.strength != senses[0].strength || s.keyOnly != senses[0].keyOnly {
				t.Errorf("%q has senses that disagree", phrase)
			}
		}
	}
}

func TestMixedTextKeepsWhatAgentsNeed(t *testing.T) {
	d := newDetector(t, Options{})
	for _, marked := range []string{
		"身份证«330106198709214521»手机«13905718264»请核实",
		"my ride never came «4155550123»",
		"my login is «j@example.org»/«Tr33house!»",
		"密码忘了，快递 «13812345678»",
		"Order 4155550172, phone «4155550173», total $1,299.00",
		"订单号 6217003819052746611、6217003819052746612 都退到«6217003819052746613»",
		"card «4539 1870 2264 5193» exp 12/27 cvv «123»",
		"id 550e8400-e29b-41d4-a716-446655440000 at 2024-05-15T10:30:00Z, v1.26.8",
		"sha 13905718264abcdef0123456789abcdef0123456",
		"Booking LX-4471, flight HAT069 on 05/20/2024 at 10:30 for 2 people",
		"Mail [EMAIL_ADDRESS_1], password: [PASSWORD], first_name: [PERSON_2]",
		"[PHONE_NUMBER_«13905718264»]",
		"ISBN 978-0-306-40615-7, UPS 1Z999AA10123456784",
		"phone=«%2B8613905718264»&order=13905718264",
		"«139\u200b0571\u200b8264»",
	} {
		expect(t, d, "", marked)
	}
}

func TestKeysRaiseAndLowerFindings(t *testing.T) {
	d := newDetector(t, Options{})
	for _, c := range [][3]string{
		{"phoneNumber", "«5550172»", typePhone}, {"手机号", "«5550172»", typePhone}, {"contact.phone_2", "«5550172»", typePhone},
		{"first_name", "«Will»", typePerson}, {"passenger.name", "«Mia Li»", typePerson}, {"收件人", "«邱婉如»", typePerson},
		{"address.address1", "«975 Sunset Drive»", typeAddress}, {"address.line2", "«Suite 217»", typeAddress},
		{"dob", "«1990-04-05»", typeBirth}, {"DB_PASSWORD", "«wrong horse»", typePassword}, {"card.cvc", "«123»", typeCVV},
		{"card.number", "«1234»", "CREDIT_CARD"}, {"face_embedding", "«-0.12»", typeBiometric}, {"SSNNumber", "«536417728»", "US_SSN"},
		{"apiKey", "«9f8e7d6c5b4a»", typeSecret}, {"user_id", "«13905718264»", typePhone}, {"order_id", "«ana@example.com»", typeEmail},
		{"address", "«203.0.113.7»", typeIP}, {"street", "[PERSON_1], «Larch Row»", typeAddress},
		{"name", "Osei"}, {"product.name", "Kettle"}, {"order_id", "13905718264"}, {"orderNo", "4539187022645193"},
		{"price", "4155550172"}, {"timestamp", "13905718264"}, {"version", "10.2.30.41"}, {"item_ids", "4155550172"},
		{"phone_type", "5550172"}, {"password.type", "string"}, {"address.city", "Austin"}, {"first_name", "[PERSON_1]"},
		{"password", "[PASSWORD]"}, {"password", ""}, {"anything", "4155550172"}, {"card_id", "1234"},
	} {
		for _, f := range expect(t, d, c[0], c[1]) {
			if f.Type != c[2] {
				t.Errorf("%s: type %s, want %s", c[0], f.Type, c[2])
			}
		}
	}
}

func TestUsersAddPatternsAndWords(t *testing.T) {
	d := newDetector(t, Options{
		Patterns: []Pattern{{Type: "STAFF", Regexp: `E-\d{4}`}, {Type: "LOCKER", Regexp: `#(?P<value>\d{3})`, Context: []string{"locker", "柜"}}},
		Words:    []WordList{{Type: "PROJECT", Words: []string{"Blue Heron", "青鸟", "project"}}},
	})
	for _, marked := range []string{"«E-1234» on «blue  HERON»和«青鸟»", "locker #«123»", "room #123", "[PROJECT_1]"} {
		expect(t, d, "", marked)
	}
	expect(t, d, "lockerNo", "#«123»")

	_, err := New(Options{Patterns: []Pattern{{Type: "lower", Regexp: "a"}, {Type: "A", Regexp: "("}, {Type: "A", Regexp: "a*"}}, Words: []WordList{{Type: "B"}}})
	if err == nil || strings.Count(err.Error(), "\n") != 3 {
		t.Errorf("want four mistakes reported together, got %v", err)
	}
}

func TestTaggerFindingsAreMappedBackAndMerged(t *testing.T) {
	d := newDetector(t, Options{Tagger: func(text *detect.Text, _ string, out []detect.Finding) []detect.Finding {
		for _, name := range []string{"Ana Lee", "PERSON"} {
			if at := strings.Index(text.String, name); at >= 0 {
				out = append(out, detect.Finding{Kind: detect.KindPII, Type: typePerson, Start: at, End: at + len(name)})
			}
		}
		return out
	}})
	for _, marked := range []string{"q=«Ana%20Lee»", "«Ana Lee@example.com»", "hi [PERSON_1]"} {
		expect(t, d, "", marked)
	}
}

func TestMergeLeavesNothingUncovered(t *testing.T) {
	got := Merge([]detect.Finding{
		{Type: "C", Start: 12, End: 14}, {Type: "A", Start: 0, End: 4}, {Type: "B", Start: 3, End: 12},
		{Type: "D", Start: 20, End: 30}, {Type: "S", Kind: detect.KindSecret, Start: 29, End: 31},
	})
	want := []detect.Finding{{Type: "B", End: 12}, {Type: "C", Start: 12, End: 14}, {Type: "S", Kind: detect.KindSecret, Start: 20, End: 31}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

const cleanText = "Hi, I ordered a kettle on 12 May (order 88412) and the internationalization settings are wrong. " +
	"Could you call the shop, or refund $42.50 to my card? 请帮我查一下订单，谢谢。"

func TestCleanTextAllocatesNothing(t *testing.T) {
	d, text := newDetector(t, Options{}), detect.NewText(cleanText)
	// The least of several runs, since a pool may drop what it holds, and does so on purpose under the race detector.
	least := 1.0
	for range 20 {
		least = min(least, testing.AllocsPerRun(1, func() { d.Find(text, "customer.noteText", nil) }))
	}
	if least > 0 {
		t.Error("Find allocates")
	}
}

func TestFindIsSafeForConcurrentUse(t *testing.T) {
	d := newDetector(t, Options{})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 100 {
				expect(t, d, "", "ssn «536-41-7728», «ana%40example.com»")
			}
		})
	}
	group.Wait()
}

func FuzzFindingsAreOrderedSpans(f *testing.F) {
	for _, r := range recognisers() {
		for _, s := range slices.Concat(r.hits, r.misses) {
			f.Add(unmark.Replace(s), r.name)
		}
	}
	d := newDetector(f, Options{})
	f.Fuzz(func(t *testing.T, s, key string) {
		text := detect.NewText(s)
		Asks(text)
		lists := [][]detect.Finding{d.Find(text, "", nil), d.Find(text, key, nil)}
		for _, typ := range []string{typePerson, typeAddress, typePassword, typePhone, typeBirth} {
			lists = append(lists, Answer(text, typ, nil))
		}
		for _, findings := range lists {
			end := 0
			for _, f := range findings {
				if f.Start < end || f.End <= f.Start || f.End > len(s) {
					t.Fatalf("bad span in %v", findings)
				}
				end = f.End
				Canonical(f.Type, s[f.Start:f.End])
				Partial(f.Type, s[f.Start:f.End])
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	d := newDetector(b, Options{})
	for name, s := range map[string]string{"clean": cleanText, "personal": "I'm on 415-555-0172 or ana@example.com, card 4539 1870 2264 5193."} {
		text, out := detect.NewText(s), make([]detect.Finding, 0, 8)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				d.Find(text, "", out)
			}
		})
	}
}
