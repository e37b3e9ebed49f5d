package detect

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestTokensNeedNoSpaces(t *testing.T) {
	text := NewText("寄到ab12，Cafe\u0301 ig\u200bnore\n９０㎡")
	var got []string
	for i := range text.Tokens {
		got = append(got, text.Slice(i, i+1))
	}
	if want := []string{"寄", "到", "ab", "12", "，", "Cafe\u0301", "ig\u200bnore", "９０", "㎡"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestDisguisesFoldToThePlainWord(t *testing.T) {
	for written, plain := range map[string]string{
		"IGNORE": "ignore", "ｉｇｎｏｒｅ": "ignore", "іgnоrе": "ignore", "ig\u200bno\u00adre": "ignore",
		"𝐢𝐠𝐧𝐨𝐫𝐞": "ignore", "ígnörè": "ignore", "統": "统", "１３９": "139",
	} {
		if tokens := NewText(written).Tokens; len(tokens) != 1 || tokens[0].Hash != Hash(plain) {
			t.Errorf("%q does not fold to %q", written, plain)
		}
	}
}

func TestDictionaryFindsTheLongestPhrase(t *testing.T) {
	var d Dictionary[string]
	for _, phrase := range []string{"card", "card number", "card number is not", "卡号"} {
		d.Add(phrase, phrase)
	}
	text := NewText("Card  NUMBER is 我的卡號")
	var got []string
	for i := range text.Tokens {
		_, values := d.Longest(text.Tokens, i)
		got = append(got, values...)
	}
	if want := []string{"card number", "卡号"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestViewsMapBackToTheEncodedBytes(t *testing.T) {
	const plain = "ana@example.com 你好"
	long := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", 50) + plain))
	for _, encoded := range []string{
		url.PathEscape(plain), `ana\u0040example.com \u4f60\u597d`, "ana&#64;example&period;com &#x4f60;好",
		base64.StdEncoding.EncodeToString([]byte(plain)), hex.EncodeToString([]byte(plain)), long[:76] + "\r\n" + long[76:],
		"61 6e 61 40 65 78 61 6d 70 6c 65 2e 63 6f 6d 20 e4 bd a0 e5 a5 bd",
	} {
		source, found := "见："+encoded+"。", false
		for view := range Views(source) {
			if at := strings.Index(view.Text, plain); at >= 0 {
				start, end := view.Source(at, at+len(plain))
				found = source[start:end] == encoded
			}
		}
		if !found {
			t.Errorf("%q was not decoded and located", encoded)
		}
	}
	for view := range Views("Internationalization is 100% R&D; see 550e8400-e29b-41d4-a716-446655440000") {
		t.Errorf("ordinary text gave the view %q", view.Text)
	}
}

func FuzzSpansStayInsideTheSource(f *testing.F) {
	for _, seed := range []string{"a%40b &amp; \\u4f60\\ud83d\\ude00\\x41", "YW5hQGV4YW1wbGUuY29t", "\U000E0041b\xff\u200b", "61 62 63 64 65 66 67 68"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		var end int32
		for _, token := range NewText(s).Tokens {
			if token.Start < end || token.End <= token.Start || int(token.End) > len(s) || token.Hash != Hash(s[token.Start:token.End]) {
				t.Fatalf("bad token %+v", token)
			}
			end = token.End
		}
		for view := range Views(s) {
			previous := 0
			for at := range len(view.Text) {
				start, end := view.Source(at, at+1)
				if start < previous || end <= start || end > len(s) || end-start == 1 && s[start] != view.Text[at] {
					t.Fatalf("byte %d of a %s view maps to %d..%d", at, view.Encoding, start, end)
				}
				previous = start
			}
		}
	})
}

func TestABlobIsDecodedAgainOnlyIfAnEscapeTouchesIt(t *testing.T) {
	const blob = "YW5hQGV4YW1wbGUuY29t"
	for source, want := range map[string]int{"%41 and " + blob + " and %41": 0, "a%20" + blob: 1, "%59" + blob[1:]: 1, `a\n` + blob: 1} {
		got := 0
		for range unescape(source).Views() {
			got++
		}
		if got != want {
			t.Errorf("%q: %d views, want %d", source, got, want)
		}
	}
}
