package pii

import (
	"testing"

	"weir/internal/detect"
)

func TestAFindingNamesItsCueAsTheRulesSpellIt(t *testing.T) {
	d := newDetector(t, Options{
		Patterns: []Pattern{{Type: "STAFF", Regexp: `E-\d{4}`}, {Type: "LOCKER", Regexp: `#\d{3}`, Context: []string{"Locker", "储物柜"}}},
		Words:    []WordList{{Type: "PROJECT", Words: []string{"Blue Heron"}}},
	})
	for _, c := range []struct{ key, text, want string }{
		{"", "MY PASSWORD is hunter2", "password"}, {"", "密碼是Qw!2024", "密码"}, {"", "hunter2 is my PassWord", "password"},
		{"", "ＴＥＬ 5550172", "tel"}, {"", "手机号13905718264", "手机号"}, {"", "1234是我的卡号", "卡号"}, {"", "API_KEY=9f8e7d6c5b4a", "api key"},
		{"", "Transfer it to 61840273", "transfer"}, {"", "1949年10月23日出生", "出生"}, {"", "my IP is 1.2.3.4", "ip"},
		{"", "my Email is ana@corp", "email"}, {"", "my email is ana at example.com", "email"}, {"", "车牌新GT1030", "车牌"},
		{"", "I changed it to winter-otter-42 and got Locked Out", "locked out"}, {"", "wallet 1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb", "wallet"},
		{"", "pwd%3Dabc123", "pwd"},
		{"guest.firstName", "Will", "first name"}, {"收件人", "邱婉如", "收件人"}, {"ana_phoneNumber", "5550172", "phone"},
		{"", "LOCKER #123", "Locker"}, {"", "儲物櫃#123", "储物柜"}, {"lockerNo", "#123", "Locker"},
		// These need no cue, and the words of a list are the value itself.
		{"", "13905718264", ""}, {"", "email ana@example.com", ""}, {"", "ip 203.0.113.7", ""}, {"", "E-1234", ""}, {"", "Blue Heron", ""},
	} {
		if found := d.Find(detect.NewText(c.text), c.key, nil); len(found) != 1 || found[0].Cue != c.want {
			t.Errorf("%s %s: got %+v, want the cue %q", c.key, c.text, found, c.want)
		}
	}
}

func TestAnAnswerNamesTheQuestionAsItsCue(t *testing.T) {
	for reply, asked := range map[string]string{
		"it's Osei": typePerson, "免贵姓邱": typePerson, "文三路90号": typeAddress, "sunshine": typePassword, "123": typeCVV, "5 April 1990": typeBirth,
	} {
		if found := Answer(detect.NewText(reply), asked, nil); len(found) != 1 || found[0].Cue != AnswerCue {
			t.Errorf("%s: got %+v", reply, found)
		}
	}
}
