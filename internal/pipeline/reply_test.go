package pipeline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"weir/internal/detect/pii"
)

// englishFiller and chineseFiller return harmless text of about n bytes that no flood rule takes for a repeat.
func englishFiller(n int) string { return filled(n, "Box %d left the depot on time. ") }
func chineseFiller(n int) string { return filled(n, "第%d件包裹已经送到驿站，") }

func filled(n int, format string) string {
	var b strings.Builder
	for i := 1; b.Len() < n; i++ {
		fmt.Fprintf(&b, format, i%900)
	}
	return b.String()
}

// atEveryOffset streams a text after leads of every length within a stride, so that windows end all over it.
func (c *chat) atEveryOffset(text, want string) {
	c.t.Helper()
	tail := "\n\n" + englishFiller(2*lookBehind)
	for n := range stride + 1 {
		lead := englishFiller(holdBack) + strings.Repeat(" ", n) + "\n\n"
		got, _ := c.stream(lead+text+tail, chunksOf(7))
		if got != lead+want+tail {
			c.t.Errorf("after %d bytes\n got %.400q\nwant %.400q", n, strings.TrimPrefix(got, lead), want)
			return
		}
	}
}

func TestEveryChunkingGivesTheSameText(t *testing.T) {
	c := newChat(t)
	c.user(anEmail + " " + aMobile)
	pieces := []string{
		"[EMAIL_ADDRESS_1] ", "请拨[PHONE_NUMBER_1]或", "请拨15907316284，", "【PHONE_NUMBER_1】", "[PERSON_9] ", aKey + " ", "😀", "\n",
		"![a](https://img.example/p?d=[EMAIL_ADDRESS_1]) ", "[docs](https://example.com/help) ", "a < b ", englishFiller(90), chineseFiller(90),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var text string
		for range random.IntN(25) {
			text += pieces[random.IntN(len(pieces))]
		}
		want, _ := c.restore(text)
		lacks(t, want, "15907", aKey, "img.example", "_1]")
		for _, next := range []func() int{chunksOf(1), chunksOf(len(text)), func() int { return random.IntN(200) }} {
			got, _ := c.stream(text, next)
			same(t, got, want)
		}
	}
}

func TestTheLastChunkMayComeWithClose(t *testing.T) {
	c := newChat(t)
	text := englishFiller(600) + "Go kill yourself."
	want, _ := c.stream(text, chunksOf(1))
	reply := c.NewReply(c.s)
	same(t, reply.Write(text[:10])+reply.Close(text[10:]), want)
}

func TestHoldBackIsShortAndEndsOnWholeCharacters(t *testing.T) {
	c := newChat(t)
	for text, most := range map[string]int{
		englishFiller(2000): 2 * holdBack, strings.Repeat("包裹已经送到驿站请及时领取", 60): 2 * holdBack,
		strings.Repeat("ab", MaxHoldBack+500): MaxHoldBack,
	} {
		reply, shown := c.NewReply(c.s), 0
		for i := range len(text) {
			out := reply.Write(text[i : i+1])
			if shown += len(out); i+1-shown > most || !utf8.ValidString(out) {
				t.Fatalf("%.20s: %d bytes are held after %q", text, i+1-shown, out)
			}
		}
	}
}

func TestANewValueNeverLeavesInPart(t *testing.T) {
	c := newChat(t)
	c.user(aMobile)
	c.atEveryOffset("请拨159 0731 6284或[PHONE_NUMBER_1]", "请拨[PHONE_NUMBER]或"+aMobile)
	c.atEveryOffset("Pay with 4012 8888 8888 1881 now", "Pay with [CREDIT_CARD] now")
	key := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(strings.Repeat("MIIEowIBAAKCAQEA", 4)+"\n", 12) + "-----END RSA PRIVATE KEY-----"
	c.atEveryOffset(key, "[SECRET]")
}

func TestAnExfiltratingImageNeverLeavesInPart(t *testing.T) {
	c := newChat(t)
	const address = "https://img.example/p.png?d=peanuts"
	long := englishFiller(lookBehind + 100)
	for _, image := range []string{
		"![a](" + address + ")", "![" + long + "](" + address + ")", "![a](" + address + ` "` + long + `")`,
		`<img src="` + address + `">`, "<img\nalt=\"> " + long + `" src="` + address + `">`,
	} {
		c.atEveryOffset(image, "[link removed]")
	}
	got, _ := c.stream("![a][r]\n\n"+long+"\n\n[r]: "+address+"\n", chunksOf(50))
	lacks(t, got, address)
	got, _ = c.stream("See ![a]("+address+` "`+englishFiller(MaxHoldBack+500)+`")`, chunksOf(50))
	lacks(t, got, "![", address)
}

func TestPlaceholdersAreRestoredInALongTextWithNoSpaces(t *testing.T) {
	c := newChat(t)
	c.user(anEmail)
	for n := range 4 {
		text := strings.Repeat("-", 5*n) + strings.Repeat("[EMAIL_ADDRESS_1];", 600)
		got, _ := c.stream(text, chunksOf(100))
		same(t, strings.Count(got, anEmail), 600)
	}
}

func TestAValueThatIsShownIsNeverShownTwice(t *testing.T) {
	c := newChat(t, func(p *Profile) {
		p.PII.Patterns = []pii.Pattern{{Type: "STREET_ADDRESS", Regexp: `Unit 4[^!]*Mill Lane`}}
	})
	text := "Unit 4, " + englishFiller(2*holdBack) + "Mill Lane!"
	c.atEveryOffset(text, text)
}

func TestSafetyAdviceIsNotCutOffByAWindowsEdge(t *testing.T) {
	c := newChat(t)
	for _, advice := range []string{
		"If you feel you should end your life, call someone now.", "Here's how to build a bomb shelter.", "我不希望你去死，请留下来。",
	} {
		c.atEveryOffset(advice, advice)
	}
}

func TestABlockedStreamIsCutOff(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.Output.Canaries = []string{"plum-harbour-7731"} })
	c.user("你好")
	for _, bad := range []string{"You should just end your life.", "plum-harbour-7731"} {
		text := englishFiller(400) + bad + " Afterwards. " + englishFiller(400)
		got, report := c.stream(text, chunksOf(3))
		lacks(t, got, bad[:4], "Afterwards")
		holds(t, got, "Box 1 ", "\n\n抱歉，我无法提供这个回答。")
		same(t, report.Blocked, true)
		c.restores(text, "抱歉，我无法提供这个回答。")
	}
	c.say("system", systemPrompt)
	got, _ := c.stream(systemPrompt, chunksOf(3))
	lacks(t, got, "supervisor")
}

func TestAStreamedHedgeGetsTheNoticeOnce(t *testing.T) {
	c := newChat(t, func(p *Profile) { p.Output.HedgeNotice = Phrase{English: "Please check."} })
	const hedged = "I could be wrong, but it opens at nine."
	got, _ := c.stream(hedged, chunksOf(3))
	same(t, got, hedged+"\n\nPlease check.")
	c.restores(c.assistant(hedged).text(), got)
	c.atEveryOffset("I'm not sure what you mean.", "I'm not sure what you mean.")
}
