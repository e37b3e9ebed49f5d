package pii

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"weir/internal/detect"
	"weir/internal/detect/model"
)

// A filler is an opening and a unit that fills the rest.
type filler struct{ opening, unit string }

func (f filler) fill(size int) string { return f.opening + strings.Repeat(f.unit, size/len(f.unit)) }

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// hostile holds the dearest texts that are known, for each reader.
var hostile = map[string]filler{
	"digits": {"", "1"}, "small numbers": {"", "1 "}, "digit groups": {"", "123 "}, "dashed digits": {"", "1-"}, "dotted digits": {"", "1."},
	"times": {"", "1:"}, "fractions": {"", "1/"}, "codes": {"", "A1"}, "spaced codes": {"", "a1 "}, "cued codes": {"", "plate AB12 1a 1a 1a "},
	"cued numbers": {"", "phone 1 "}, "dates": {"", "dob 1 "}, "spoken digits": {"", "one "}, "numerals": {"", "一"},
	"phones": {"", "13905718264 "}, "emails and placeholders": {"", "[PERSON_1]a@b.cc "}, "names": {"", "Ana Ruiz, "}, "Chinese names": {"", "王芳"},
	"initials": {"", "A."}, "dots": {"", "x."}, "ats": {"", "@"}, "mailboxes": {"", "a@"}, "spoken ats": {"", "a at "}, "colons": {"", "a:"},
	"brackets": {"", "["}, "schemes": {"", "://a"}, "combining marks": {"a", "\u0301"}, "address keys": {"", "address:"},
	"key prefixes": {"", "sk-"}, "token headers": {"", "eyJa-"}, "key words": {"", "key "}, "calls": {"", "pwd=("}, "open quotes": {"", "pwd:'"},
	"unspaced passwords": {"", "pwd,"}, "weak passwords": {"", "pass>1"}, "private keys": {"", "-----BEGIN PRIVATE" + " KEY-----"},
	"vectors": {"", "biometric:["}, "one deep vector": {"biometric:", "["}, "wallets": {"", "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb "},
	"escapes": {"", "%31"}, "nested escapes": {"", "%252531"}, "hex": {"", "31 20 "}, "blobs": {"", inBase64("Ana Ruiz 1 1") + " "},
	"nested blobs":             {"", inBase64(inBase64(inBase64("1 1 1 1 1 1 "))) + " "},
	"groups in nested escapes": {"%252531 ", "123 "}, "blobs in nested escapes": {"%252531 ", inBase64("A.A.A.A.A.A.") + " "},
}

func TestALongHostileTextHidesNothingThatFollows(t *testing.T) {
	d := newDetector(t, Options{})
	for name, h := range hostile {
		for _, size := range []int{8 << 10, 128 << 10} {
			text := detect.NewText(h.fill(size) + " ines@example.net")
			if findings := d.Find(text, "", nil); len(findings) == 0 || findings[len(findings)-1].End != len(text.String) {
				t.Errorf("%d bytes of %s hide the email after them", size, name)
			}
		}
	}
}

func TestADumpOfTinyPiecesHidesNothingThatFollows(t *testing.T) {
	d, dump := newDetector(t, Options{}), strings.Repeat("a1 ", 500)
	for _, marked := range []string{dump + "«13905718264»", dump + "\n«00:1A:2B:3C:4D:5E»", dump + "then «LM19 XTD»", strings.Repeat("«LM19 XTD» ", 500)} {
		expect(t, d, "", marked)
	}
}

// BenchmarkHostile times the tokeniser, the recognisers and the tagger together, at two sizes so that growth shows.
func BenchmarkHostile(b *testing.B) {
	d := newDetector(b, Options{Tagger: model.BuiltInTagger().Find})
	var text detect.Text
	var out []detect.Finding
	for _, name := range slices.Sorted(maps.Keys(hostile)) {
		for _, size := range []int{8 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				s := hostile[name].fill(size)
				for b.Loop() {
					text.Reset(s)
					out = d.Find(&text, "", out[:0])
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(s)), "ns/byte")
			})
		}
	}
	b.Run("tiny leaves under long keys", func(b *testing.B) {
		keys := make([]string, 1<<14)
		for i := range keys {
			keys[i] = strings.Repeat("1_", 32) + "." + strconv.Itoa(i)
		}
		for i := 0; b.Loop(); i++ {
			text.Reset("A")
			out = d.Find(&text, keys[i%len(keys)], out[:0])
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(`"1234":"A",`)), "ns/byte")
	})
}
