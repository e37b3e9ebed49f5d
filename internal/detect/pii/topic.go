package pii

import (
	"weir/internal/detect"
)

// A topic is a list of phrases that is looked for around a value, once the value has been seen. It is no cue, so it
// costs other text nothing and may as well come after the value.
type topic struct{ phrases detect.Dictionary[string] }

type topics struct {
	signingIn, setting, paying, upgrading, birthAfter, biography, ownAffairs topic
}

func (t *topics) indexTopics() {
	t.signingIn.add(`password, passwords, passwd, pwd, pw, passcode, creds, credentials, user, log in, log on, logging in, logged in,
		log me in, sign in, signing in, sign me in, locked out, locked me out, lock out, get in, let me in, user name, reset it,
		wifi, 密码, 口令, 登录, 登陆, 登入, 登不, 登上, 能登, 被锁, 锁了, 锁定, 锁住, 进不去`)
	t.setting.add(`it to, it as, one is, one was, password as, typed, typing, tried, entered, entering, gave me, sent me, you sent,
		pass, /, 改成, 改为, 换成, 设成, 设为, 设的, 设置的, 重置成, 输入, 输的, 输了, 试了, 试过, 填的`)
	t.paying.add(`pay, paid, paying, payment, transfer, transferred, wire, wired, deposit, deposited, refund, refunded, remit,
		salary, wages, rent, money, funds, payout, debit, debited, $, £, €`)
	t.upgrading.add(`update, updated, updating, upgrade, upgraded, upgrading, downgrade, downgraded, roll back, rolled back,
		reverted, installed, installing, running, patch, patched, driver, app, sdk, plugin, bios, os, ios, android, chrome,
		升, 升级, 更新, 降, 降级, 回退, 回滚, 退回, 刷, 装, 驱动, 固件, 客户端, 插件, 补丁, 软件`)
	t.birthAfter.add(`dob, d.o.b, date of birth, birth date, birthday, bday, 出生, 生的, 生人, 生日`)
	t.biography.add(`他, 她, 知道, 了解, 听说, 时任, 今年, 年轻, 出生于, 出生在, 著名, 演员, 歌手, 导演`)
	t.ownAffairs.add(`我是, 我的, 我家, 本人, 孩子, 小孩, 宝宝, 儿子, 女儿, 爸, 妈, 父亲, 母亲, 老公, 老婆, 爱人, 老人, 患者, 病, 乘客, 员工,
		帮, 办, 买, 订, 票, 保, 挂号, 报名, 登记, 证, 核对, 系统, 填, 改`)
}

func (t *topic) add(list string) {
	eachSpelling(list, func(phrase string, tokens []detect.Token) { t.phrases.AddTokens(tokens, phrase) })
}

// at returns the phrase that starts at token i and the token after it, or zero.
func (t *topic) at(s *scan, i int) (end int, phrase string) {
	if end, found := t.phrases.Longest(s.tokens, i); found != nil {
		return end, found[0]
	}
	return 0, ""
}

// within returns the first phrase that starts in tokens from to to, exclusive, or "".
func (t *topic) within(s *scan, from, to int) string {
	return firstPhrase(&t.phrases, s.tokens, from, to)
}

func firstPhrase(phrases *detect.Dictionary[string], tokens []detect.Token, from, to int) string {
	for i := max(0, from); i < min(to, len(tokens)); i++ {
		if _, found := phrases.Longest(tokens, i); found != nil {
			return found[0]
		}
	}
	return ""
}

// leadsTo reports whether a phrase comes just before token i, with nothing but joints in between.
func (t *topic) leadsTo(s *scan, i int, joints wordSet) bool {
	const lookBack = 5
	for from := max(0, i-lookBack); from < i; from++ {
		end, _ := t.at(s, from)
		for end > 0 && end < i && joints.has(s.tokens[end].Hash) {
			end++
		}
		if end == i {
			return true
		}
	}
	return false
}
