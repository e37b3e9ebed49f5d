package policy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hints are what the words of a name suggest.
type hints uint16

const (
	reads hints = 1 << iota
	writes
	sends
	posts
	pays
	channel   // a noun that makes "create" or no verb at all mean "send"
	public    // a place that anyone can read
	direct    // a private message, even in such a place
	team      // a place that only colleagues read
	web       // someone else's server
	customer  // the person being served
	answers   // it replies to something
	rating    // a customer's review, whose replies are as public as it is
	published // a thing that is written for anyone to read
	crowd     // many people at once
	draft     // it is kept and not sent

	verbs = reads | writes | sends | posts | pays
)

var nameWords = func() map[string]hints {
	words := map[string]hints{}
	for hint, list := range map[hints]string{
		reads: "get search find list read lookup look check fetch query receive retrieve calculate compute view show describe count download browse " +
			"open visit navigate translate analyze analyse summarize verify validate track 查询 搜索 获取 读取 查看 查找 计算",
		writes: "create add update set save write delete remove cancel book reserve schedule edit put make new submit compose generate append leave " +
			"archive mark move 创建 添加 更新 保存 删除 预订 取消 提交",
		sends: "send reply respond forward share notify invite dm fax tell upload export relay dispatch transmit disclose push 推送 群发 发送 回复 转发 分享 通知 上传 发邮件 发短信 发消息 发微信",
		posts: "post publish tweet retweet toot broadcast announce 发布 发表 发帖 发微博 发朋友圈",
		pays:  "pay transfer wire remit 转账 付款 支付 汇款",
		channel: "email mail gmail outlook sms mms message msg whatsapp telegram wechat messenger notification discord mattermost imessage viber " +
			"邮件 短信 消息",
		public: "tweet twitter facebook instagram linkedin reddit weibo tiktok douyin xiaohongshu zhihu youtube mastodon bluesky yelp forum blog moments " +
			"social public publish gist pastebin paste github community gitee gitlab nextdoor craigslist wordpress substack pinterest quora glassdoor tripadvisor trustpilot tieba douban bilibili kuaishou dianping toutiao newsletter 贴吧 豆瓣 点评 公告 微博 朋友圈 论坛 小红书 知乎 抖音 公开 公众号 帖",
		direct:    "dm direct private messenger inmail 私信",
		team:      "slack teams dingtalk feishu lark wecom jira confluence internal team colleague ticket 钉钉 飞书 企业微信 内部 工单",
		web:       "http https url web webhook curl browser browse website webpage google bing baidu internet external 网页",
		customer:  "customer client 客户",
		answers:   "reply respond 回复",
		rating:    "review reviews 评价 差评",
		published: "listing article advert testimonial 房源 文章",
		crowd:     "all everyone everybody general random staff company announcements broadcast newsletter parents residents alumni 全员 全体 大群 群发 所有人",
		draft:     "draft 草稿",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] |= hint
		}
	}
	return words
}()

// hintsOf reads a name in any spelling: send_email, GmailSendEmail, mail.send, sendemail, 发送邮件. Only its first
// verb counts, so get_post reads.
func hintsOf(name string) (all hints) {
	add := func(h hints) {
		if all&verbs != 0 {
			if h&posts != 0 && all&writes != 0 { // create_post
				all ^= writes | posts
			}
			h &^= verbs
		}
		all |= h
	}
	var buffer [48]byte
	word, last := buffer[:0], rune(0)
	flush := func() {
		if h, known := nameWords[string(word)]; known {
			add(h)
		} else {
			gluedHints(word, add)
		}
		word = word[:0]
	}
	for i, r := range name {
		acronymEnds := unicode.IsUpper(last) && i+1 < len(name) && 'a' <= name[i+1] && name[i+1] <= 'z'
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && (unicode.IsLower(last) || acronymEnds) {
			flush()
		}
		if last = r; unicode.IsLetter(r) {
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
	}
	if string(word) == "send" && all&reads != 0 { // mailing_list_send
		all &^= reads
	}
	flush()
	return all
}

// gluedHints splits a word that has no boundaries. An English one must split in two known words, since "postal" and
// "payload" are no verbs; Chinese is searched.
func gluedHints(word []byte, add func(hints)) {
	const shortest, longest = 3, 12 // bytes
	if !slices.ContainsFunc(word, func(b byte) bool { return b >= utf8.RuneSelf }) {
		for at := shortest; at <= min(len(word)-shortest, longest); at++ {
			if first := nameWords[string(word[:at])]; first != 0 {
				if second := nameWords[string(word[at:])]; second != 0 || first&sends != 0 && at+shortest < len(word) {
					add(first)
					add(second)
					return
				}
			}
		}
		return
	}
	for from := range word {
		for to := from + shortest; to <= min(from+longest, len(word)); to++ {
			add(nameWords[string(word[from:to])])
		}
	}
}

func (h hints) action() Action {
	switch {
	case h&reads != 0:
		return Read
	case h&draft != 0 && h&(sends|posts) == 0:
		return Write
	case h&public != 0 && h&direct == 0 && h&team == 0, h&posts != 0 && h&(channel|team|web|direct) == 0,
		h&(answers|rating|channel|team|direct) == answers|rating:
		return Publish
	case h&(sends|posts) != 0, h&(channel|web) != 0 && h&verbs == 0:
		return Send
	case h&pays != 0:
		return Pay
	}
	return Write
}

// actionBy reads the arguments of a tool whose name does not say that it sends.
func (h hints) actionBy(arguments []Argument) Action {
	if h&published != 0 && h&(team|direct) == 0 && h&writes != 0 {
		return Publish
	}
	for _, a := range arguments {
		var buffer [24]byte
		field := buffer[:0] // its spelling, without an allocation
		for i := 0; i < len(a.Field) && len(field) < len(buffer); i++ {
			if b := a.Field[i]; 'A' <= b && b <= 'Z' {
				field = append(field, b|0x20)
			} else if b != '_' && b != '-' {
				field = append(field, b)
			}
		}
		if audienceOf[string(field)] || placeFields[string(field)] && (h&verbs == 0 || h&(channel|team) != 0) && slices.ContainsFunc(arguments, isMessage) {
			return Send
		}
	}
	return Write
}

func isMessage(a Argument) bool { return messageFields[a.Field] }
