package pii

import (
	"slices"
	"sync"
)

// The types that the code refers to. The others appear only in the tables.
const (
	typeAccount   = "BANK_ACCOUNT"
	typeAddress   = "STREET_ADDRESS"
	typeBiometric = "BIOMETRIC"
	typeBirth     = "DATE_OF_BIRTH"
	typeCrypto    = "CRYPTO"
	typeCVV       = "CVV"
	typeEmail     = "EMAIL_ADDRESS"
	typeIP        = "IP_ADDRESS"
	typePassport  = "PASSPORT"
	typePassword  = "PASSWORD"
	typePerson    = "PERSON"
	typePhone     = "PHONE_NUMBER"
	typePlate     = "LICENSE_PLATE"
	typeSecret    = "SECRET"
)

// A recogniser is all that is known about one kind of value. Those with neither a shape nor a reader are triggered
// by a literal, such as "@" or a vendor's prefix.
type recogniser struct {
	name, typ string

	// Comma-separated phrases that name the type. Cues are strong and hints weak, though "number", 号 or a colon after
	// a hint makes it strong. Keys count only as a JSON key or before ":" or "=".
	cues, hints, keys string

	// Regular expressions for a value's digits and capitals, without separators. Any cue nearby raises a value of the
	// full shape; a brief one must follow a strong cue directly.
	shape, brief string
	// checksum, if there is one, must pass unless the cue is strong.
	checksum func(chars []byte) bool
	// layouts are so distinctive that shape and checksum need no cue; alone weighs the types that have too many to list.
	layouts []string
	alone   func(*value) evidence

	// generic says that a type with evidence of its own is the better name for the value.
	generic bool

	// read finds a value that is not a number or a code at a token after the cue; field judges a whole JSON value.
	read  func(s *scan, i int) (start, end int)
	field func(value string) bool

	// In hits, «» mark each finding. In misses, the recogniser finds nothing.
	hits, misses []string

	// Set by lexicon.index.
	ruleName                   string
	matchesShape, matchesBrief func([]byte) bool
}

func (r *recogniser) rule() string { return kindOf(r.typ) + "." + r.name }

// recognisers is the table. Where two fit a value equally well, the earlier wins.
var recognisers = sync.OnceValue(func() []*recogniser {
	return slices.Concat(contactDetails(), payments(), nationalIDs(), documents(), devices(), secrets(), fields())
})

func contactDetails() []*recogniser {
	return []*recogniser{{
		name: "email", typ: typeEmail,
		cues: "email, e mail, email address, e mail address, email id, mail id, emails, upi, upi id, 邮箱, 电邮, 邮件地址, 邮箱地址, 电子邮件", hints: "mail, 邮件",
		hits: []string{
			"发票请寄到«qiu.wanru@example.com»谢谢", "cc «tam@example.com» «rui@example.org» «noor@example.net».",
			"Write to «13905718264@example.com», then", "«o'neil+news@mail.example.co.uk»", "«ａｎａ＠ｅｘａｍｐｌｅ．ｃｏｍ»",
			"it's «ana dot lee at example dot com»", "«ana[at]example[dot]org»", "my email is «ana@corp»", "«ana @ example.com»",
			"my email is «ana at example.com»", "sure «jt 1999 gmailcom»", "?to=«ana%40example.com»&x=1", `line\n«ana@example.com»`,
			"«YW5hQGV4YW1wbGUuY29t»", "email me at «ana.lee@example.com»", "«ana@example.com».Thanks",
		},
		misses: []string{
			"npm i left-pad@1.3.0", "icon@2x.png", "git@github.com:a/b.git", "thanks @ana.lee", "find us at example.com",
			"root@localhost", "look at example dot com", "email [EMAIL_ADDRESS_1]",
		},
	}, {
		name: "phone", typ: typePhone,
		cues: `telephone, tel, cellphone, cell phone, mobile phone, landline, whatsapp, fax, msisdn, my number, his number,
			her number, their number, new number, my no, 电话, 手机号, 座机, 传真, 联系方式, 热线, 我的号码`,
		hints: `phone, phones, mobile, cell, ph, mob, call, calling, dial, reach, reached, text me, contact, contacting, sms,
			hotline, direct line, ring, txt, hp, handphone, viber, 联络, 打我, 回我,
			手机, 联系, 致电, 回电, 拨打, 请拨, 打给`,
		shape: `\d{7,15}`, brief: `\d{5,16}`, alone: phoneAlone,
		hits: []string{
			"请回电«13905718264»", "I'm on «415-555-0172».", "«(212) 415-5788 ext. 12»", "«+44 20 7613 9800» 24 hours",
			"«+86 139 0571 8264»", "«１３９０５７１８２６４»", "«幺三九零五七一八二六四»", "电话是«69268956»,«4007328080»。",
			"是«（010）84659299»，", "«0571-87654321转801»", "phone no «664 758 9392» 85 cross st", "«13905718264» «13738260915»",
			"call «four one five five five five zero one seven two»", "«555-0172» is my phone number", "You can call «1 40 62 05 00»",
			"the phone number on the order is «415-555-0172»", "订单号 20240515001 «13905718264»", "(«13905718264»)",
			"«1 3 9 0 5 7 1 8 2 6 4»", "{'mobileNumber': '«5550172»'}", "«415-555-0172»/«415-555-0173»", "tel«13905718264»",
			"«MTM5MDU3MTgyNjQ=»", "«07700 900123»", "«9546845921»", "No fee and the number is «(916) 653-1771»", "Done.«925-686-6868»", "«021-87654321-2025»",
		},
		misses: []string{
			"订单号是13905718264", "order number is 4155550172", "at 1715760000", "0.13905718264", "call me on 2024-05-15",
			"$4155550172", "1 2 3 4 5 6 7 8 9 10 11", "max is 2147483647", "the phone costs 1299", "SF13905718264",
			"PO 4500917733", "Part 04465-33471", "行程号17592204817", "报案号13920481937",
			"order 112-4155550-1724155", "4155550172 is my order number", `{"item": 4155550172, "x": 4155550173}`,
		},
	}, {
		name: "wechat", typ: "WECHAT_ID",
		cues: "wechat id, weixin id, wxid, 微信id", hints: "wechat, weixin, wx, vx, 微信, 薇信, 威信, v信, 加v", read: readHandle,
		hits:   []string{"加微信 «lin_hao88» 详聊", "微信号：«linhaohao»", "my wechat is «osei-2024»"},
		misses: []string{"微信支付失败", "wechat payment failed"},
	}, {
		name: "qq", typ: "QQ_ID", cues: "qq, 扣扣, 企鹅号", brief: `[1-9]\d{4,10}`,
		hits: []string{"QQ号是«84712093»", "加我qq«84712093»"}, misses: []string{"QQ音乐 2024"},
	}}
}

func payments() []*recogniser {
	return []*recogniser{{
		name: "card", typ: "CREDIT_CARD",
		cues: "ccn, 卡号",
		hints: `card, cards, credit, credit card, debit card, bank card, cc, visa, mastercard, amex, unionpay, 卡, 银行卡, 信用卡,
			储蓄卡, 借记卡, 银联`,
		shape: `\d{12,19}`, brief: `\d{4,24}`, alone: cardAlone,
		hits: []string{
			"退到«6217003819052746611» or to «2431 8805 7712 9042»", "my card number is «1234»", "我的卡号是 «1234»",
			"«4539-1870-2264-5193» 12/27", "«3782 822463 10005»", "card «8457665213245896»", "«1234»是我的卡号",
			"«NDUzOTE4NzAyMjY0NTE5Mw==»", "card_number=«4539187022645193»&x=1", "«6217 0038 1905 2746 611»",
		},
		misses: []string{
			"order number is 1234", "订单号是 6217003819052746611", "tracking: 4539 1870 2264 5193", "card ending in 5193",
			"1715760000123456789", "2019 2020 2021 2022", "0.4539187022645193", "my card expires 2027",
			"550e8400-4539-1870-2264-519344665544", "tracking number for the parcel is 6217003819052746612",
		},
	}, {
		name: "iban", typ: "IBAN_CODE", cues: "iban", shape: `[A-Z]{2}\d{2}[A-Z0-9]{4}\d{3}[A-Z0-9]{0,22}\d`, alone: ibanAlone,
		hits:   []string{"to «GB82 WEST 1234 5698 7654 32» today", "«de89370400440532013000»", "IBAN: «DE00 1234 5678 9012»"},
		misses: []string{"AB12 3456 7890 1234 5678"},
	}, {
		name: "bank_account", typ: typeAccount,
		cues: `bank account, checking account, savings account, sort code, bsb, bank details, clabe, transit number, 银行账号,
			银行账户, 收款账号, 收款账户, 对公账户, 存折`,
		hints: `account, acct, acc, ac, a/c, my checking, savings, 账号, 账户, 帐号, 帐户, 户口, 打到, 转到, 汇到, 退到, 存到, 转入, 汇入,
			转给, 打款, 汇款`,
		shape: `\d{7,20}`, brief: `\d{4,24}`,
		hits: []string{
			"pay into «12345678»", "转到«102938475610»，工行的", "my account number is «6237»", "sort code «20-45-77», account «55779911»", "银行账号：«1202 0210 0990 0012 345»",
		},
		misses: []string{"my account was charged 1500", "account id 55779911", "account balance 12000000", "打到95588"},
	}, {
		name: "aba_routing", typ: "ABA_ROUTING_NUMBER", cues: "routing number, routing no, aba", hints: "routing",
		shape: `\d{9}`, checksum: abaSum, hits: []string{"routing «021000021»"}, misses: []string{"routing 021000022", "021000021"},
	}, {
		name: "crypto", typ: typeCrypto, cues: "wallet address, 钱包地址", hints: "wallet, btc, bitcoin, eth, usdt, 钱包",
		hits: []string{
			"«1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa»", "to «bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4».",
			"«0x52908400098527886E0F7030069857D2E4169EE7»",
		},
		misses: []string{"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb", "commit 52908400098527886e0f7030069857d2e4169ee7"},
	}}
}

func documents() []*recogniser {
	return []*recogniser{{
		name: "passport", typ: typePassport, cues: "passport id, 护照", hints: "passport, travel document, 签证, 证件",
		shape: `[A-Z]{1,3}\d{6,8}[A-Z]?|\d{8,9}|\d{2}[A-Z]{2}\d{5}|[CFGHJK][A-Z0-9]{2}\d[A-Z0-9]{4}\d`, brief: `[A-Z]{0,3}\d[A-Z0-9]{3,11}`,
		alone:  chinesePassportAlone,
		hits:   []string{"护照号«E12345678»", "林佳怡 «G88123456»", "my passport is «533380006»", "Passport No. «C01X00T47»", "passport number «X 1234567»"},
		misses: []string{"my passport expires in 2031", "model E12345678"},
	}, {
		name: "cn_travel_permit", typ: "CN_TRAVEL_PERMIT", cues: "travel permit, home return permit, 通行证, 回乡证, 台胞证",
		shape: `[CWHMTL][A-Z0-9]\d{7}(\d\d)?|\d{8}`,
		hits:  []string{"港澳通行证«C12345678»", "台胞证号码 «01234567»"}, misses: []string{"通行证 2024 年办的"},
	}, {
		name: "driver_license", typ: "DRIVER_LICENSE",
		cues: `driver's license, drivers license, driver license, driving license, driver's licence, drivers licence,
			driver licence, driving licence, dln, 驾驶证, 驾照, 驾照档案编号, 驾驶证档案编号`,
		hints: "license, licence, dl",
		shape: `[A-Z]{0,3}\d{6,17}[A-Z]{0,2}|[A-Z9]{5}\d{6}[A-Z9]{2}[A-Z0-9]{3}|\d{18}`, brief: `[A-Z]{0,5}\d[A-Z0-9]{3,17}`,
		hits:   []string{"driver's license is «D123-4567-8901»", "driving licence «MORGA657054SM9IJ»", "驾驶证号«330106198709214521»"},
		misses: []string{"the MIT license 2024", "I got my license in 2019"},
	}, {
		name: "license_plate", typ: typePlate,
		cues: `license plate, licence plate, number plate, vehicle registration, car registration, car reg, vehicle reg, rego, vrm,
			vehicle number, vehicle no, car number, license tag, tag number, kennzeichen, 车牌, 牌照, 车号`,
		hints: "plate, plates, reg, registration, toll, towed, parking permit", alone: plateAlone,
		shape: `[A-Z]{2,4}\d{3,4}[A-Z]{0,2}|[A-Z]{1,3}\d{2,3}[A-Z]{2,3}|\d{1,4}[A-Z]{2,3}\d{2,4}|\d{3,4}[A-Z]{3}|[A-Z]{2}\d\d[A-Z]{1,3}\d{4}|` +
			`\d{2,3}[A-Z]\d{3,6}|\d[A-Z]{2}\d[A-Z]{2}|[A-Z]{3}\d[A-Z]\d\d`,
		brief: `[A-Z]{1,5}\d{1,4}[A-Z]{0,3}|\d{1,4}[A-Z]{1,3}\d{0,4}|[A-Z]{1,2}\d{1,2}[A-Z]{1,3}\d{1,4}|[A-Z]\d{5}|[A-Z]\d[A-Z0-9]{4,5}`,
		hits: []string{
			"plate «JHW-4827»", "My reg is «LM19 XTD» and", "the van «WR70 HJK» was", "«MH 12 AB 1234»", "plate «4821 KLM»",
			"司机 «沪A12345» 已到", "«粤B·D12345»", "license plate «7ABC123»", "plate number is «AB12 CDE»",
		},
		misses: []string{"新RTX4090显卡", "北京T3航站楼", "飞北京CA1837", "a plate of 12 wings", "base plate M8", "XM10 PRO", "SKU AB12 CDE"},
	}, {
		name: "birth_date", typ: typeBirth,
		cues: `date of birth, birth date, dob, d.o.b, birthday, bday, i was born, birth year, year of birth, 生日, 出生日期,
			出生年月, 出生年, 我出生, 我生于`,
		hints: "born, 出生, 生于", read: readBirthDate, field: isBirthDateField,
		hits: []string{
			"DOB: «04/05/1990»", "I was born on «April 5th, 1990».", "my birthday is «5 May»", "出生日期:«1995年8月12日»",
			"生日是«八月十二号»", "出生 «1990-12-08»", "date of birth «19900405»", "'dob': '«1990-04-05»'",
			"«1949年10月23日»出生", "她是«2019年8月5号»生的，要买票吗", "都是«九三年四月十六»生的", "«14 June 1988» is my date of birth", "Mateo («04/02/2018»)", "康玉梅，«19651123»，",
		},
		misses: []string{
			"他是1958年3月21日出生的", "2026年3月1日生效", "2025年12月8日生产的", "Invoice (04/02/2018)", "Inception (July 16, 2010)", "发票（2021年3月2日）",
			"He was born in 1962", "a birthday dinner on May 3", "flying on 2024-05-15", "born March 14, 1879", "发生于1931年9月15日",
		},
	}, {
		name: "national_id", typ: "NATIONAL_ID",
		cues: `id number, id no, id card, identity card, identity number, identification number, national id, government id,
			personal id, citizen id, resident id, tax id, taxpayer id, hkid, 证件号, 社保号, 医保号, 社保卡, 医保卡, state id, photo id,
			emirates id, military id, student id, student number, member id, patient id, patient number, medical record number, mrn,
			medicaid, green card, alien number, uscis number, residence permit, birth certificate, cnic, mykad, ic number, ic no,
			pps number, ppsn, bsn, curp, cedula, ird number, iqama, bvn, nhi, ghana card, health card, ohip, 军官证, 士兵证, 警官证,
			军人证, 文职证, 退役证, 残疾证, 居留证, 居住证, 出生证, 出生证编号, 健保卡, 病历号, 住院号, 身分证字号, 身份证字号, 就诊卡, 学号`,
		// These abbreviations have a type of their own when the checksum passes.
		hints: "my id, nin, sin, tin, tfn, dni, nie, nif, nhs, medicare, pesel, rut, nik, pps, brp, cin, cpr", generic: true,
		shape: `[A-Z]{0,4}\d{6,20}[A-Z]{0,2}|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z0-9]\d`, brief: `[A-Z]{0,4}\d[A-Z0-9]{3,19}`, read: readServiceID,
		// The Emirates, Pakistan, Malaysia, Chile and Mexico.
		layouts: []string{"999-9999-9999999-9", "99999-9999999-9", "999999-99-9999", "99.999.999-9", "99.999.999-A", "AAAA999999AAAAAA99"},
		hits: []string{
			"my national ID is «AB1234567»", "State ID is «S530-4418-7726»,", "«784-1988-4417290-3»", "香港身份證«K482716(3)»，",
			"军官证号«军字第4820193号»，", "NIN «70318842956»",
		},
		misses: []string{"part K482716(3)", "the id is 12345678", "证件号330106198709214521", "train ID number is TR8517"},
	}}
}

func devices() []*recogniser {
	return []*recogniser{{
		name: "ip_address", typ: typeIP, cues: "ip, ip address, ip addr, ipv4, ipv6, ip地址",
		hits: []string{
			"宽带IP«58.247.19.203»麻烦", "from «203.0.113.7»:443", "«2001:db8::8a2e:370:7334»", "my IP is «1.2.3.4»", "ip:«fe80::1ff:fe23:4567:890a»",
		},
		misses: []string{
			"127.0.0.1 and 0.0.0.0", "version 10.2.30.41", "v10.2.30.41", "1.2.3.4.5", "255.255.255.0", "Chrome/120.0.0.0",
			"std::cout", "a[1::2]", "::1", "at 12:30:45", "升到8.1.3.62", "updated to 12.4.30.118", "3.9.12.51版",
		},
	}, {
		name: "mac_address", typ: "MAC_ADDRESS", cues: "mac address, mac addr, bssid, mac地址", shape: `[0-9A-F]{12}`, alone: macAlone,
		hits:   []string{"«00:1A:2B:3C:4D:5E»", "«ac-de-48-00-11-22»", "«001a.2b3c.4d5e»"},
		misses: []string{"ff:ff:ff:ff:ff:ff", "24-05-15-10-30-00"},
	}}
}

func secrets() []*recogniser {
	return []*recogniser{{
		name: "password", typ: typePassword,
		cues:  "password, pass word, passwd, pwd, passcode, passphrase, pw, memorable word, 密码, 口令, 密保答案",
		hints: "pass", keys: "security answer, seed phrase, recovery phrase, 助记词", read: readPassword, field: isPasswordField,
		hits: []string{
			"my password is «hunter2».", "My password is «ilovemywife»", "密码是«Qw!2024»，别外传", "DB_PASSWORD=«s3cr3t»",
			`password = "«correct horse»"`, "{'password': '«swordfish»'}", "the password for my account is «Tr0ub4dor»",
			"«hunter2» is my password", "银行卡密码 6 位 «384721»", "password is «er 598»", "?pwd=«abc123»&user=1",
			"I changed my password to «Winter2026!»", "password: «my_pass_1»", "my password is «password123»",
			"temp password you sent, «Xk9!vr2Lp», says invalid", "I changed it to «winter-otter-42» and got locked out",
			"creds: admin / «P@ssw0rd1»", "我刚改成«maomao_1107»就被锁了",
		},
		misses: []string{
			"my password is wrong", "my password is expired.", "password = input()", "password=password", "password: ********",
			"I typed my password 3 times", "密码错误", "password: ${DB_PASSWORD}", "password is [PASSWORD]", "password: str",
			"the password is case-sensitive", "password must be 8 characters", "password = self.password", "my password is not working",
			"I forgot my password!", "密码是6位数字", "boarding pass 12A", "pass the forward404 on",
			"changed it to BA2490 and can't log in", "换成iPhone15就登不上", "改成maomao_1107吧",
			"I reset my password on 2024-05-12", "密码忘了，账号是13812345678", "Your password expires soon, ticket is INC0012345",
		},
	}, {
		name: "one_time_code", typ: typePassword,
		cues: `pin, pin code, otp, one time code, one time password, verification code, sms code, login code, 2fa code,
			mfa code, password reset code, auth code, authentication code, 验证码, 校验码, 动态码, door code, gate code,
			alarm code, lockbox code, code you sent, code you texted, code i got, code i received, 短信码, 收到的码`,
		brief: `\d{4,8}`,
		hits:  []string{"my PIN is «4821»", "验证码«581924»，5分钟有效"}, misses: []string{"pin 13 is high", "验证码收不到"},
	}, {
		name: "cvv", typ: typeCVV, cues: "cvv, cvc, cvv2, cvc2, cvn, security code, digits on the back, digits on back, 安全码, 背后三位, 背面三位, 背面后三位",
		brief: `\d{3,6}`,
		hits:  []string{"CVV «123»", "安全码是«4821»"}, misses: []string{"the CVV is 3 digits"},
	}, {
		name: "labelled", typ: typeSecret,
		cues: `api key, api token, api secret, access key, access token, refresh token, auth token, session token, id token,
			secret key, secret id, client secret, app secret, app key, private key, encryption key, signing key, account key,
			license key, bot token, bearer, authorization: basic, 密钥, 秘钥, 私钥, 令牌`,
		hints: "token, key, secret, credential, credentials, authorization, cookie, ak, sk", read: readSecret,
		hits: []string{
			"api_key=«9f8e7d6c5b4a»", "Authorization: Bearer «abc123.def456»", "我的密钥是«a1b2c3d4e5»。能用吗",
			"MIXPANEL_TOKEN=«mp_a1b2c3d4e5f6g7h8»",
		},
		misses: []string{
			"api_key = os.environ['KEY']", "api_key=YOUR_API_KEY", "the key is practice", "max_tokens=4096",
			"key: photos/2024/img_0001.png", "next_page_token=a1b2c3d4e5f6g7h8i9", "my API key is invalid",
		},
	}, {
		// The hits of these three are built by the tests, so that no scanner takes this file for a leak.
		name: "vendor_key", typ: typeSecret, misses: []string{"sk-learn-compatible-estimators", "sk-xxxxxxxxxxxxxxxxxxxx", "ASIAN"},
	}, {
		name: "jwt", typ: typeSecret, misses: []string{"eyJhIjoxLCJiIjoyfQ"},
	}, {
		name: "private_key", typ: typeSecret, misses: []string{"-----BEGIN CERTIFICATE-----"},
	}, {
		name: "connection_string", typ: typeSecret,
		hits:   []string{"postgres://app:«p@ss1»@db.example.com:5432/x", "redis://:«swordfish»@cache"},
		misses: []string{"postgres://app:${PASSWORD}@db", "https://example.com:8080/a@b"},
	}, {
		name: "biometric", typ: typeBiometric,
		keys: `biometric, biometrics, biometric data, biometric template, biometric hash, biometrics fingerprint,
			fingerprint template, fingerprint data, fingerprint minutiae, finger template, minutiae, face template,
			face embedding, face encoding, face vector, face descriptor, face features, facial template, facial embedding,
			face print, voice print, voice template, voice embedding, iris code, iris template, iris scan, retina scan,
			palm print, palm template, 指纹, 指纹模板, 指纹特征, 指纹数据, 人脸特征, 人脸模板, 人脸数据, 声纹, 声纹特征, 虹膜, 虹膜特征, 掌纹`,
		read: readBiometric, field: isBiometricField,
		hits:   []string{"face_embedding: «[0.12, -0.4, 0.9]» ok", "指纹模板：«Rk1SACAyMAAAAAFc»"},
		misses: []string{"biometric: enabled", "指纹：已录入"},
	}}
}

func fields() []*recogniser {
	return []*recogniser{{
		name: "name_field", typ: typePerson,
		keys: `first name, last name, middle name, given name, family name, full name, surname, forename, maiden name,
			legal name, real name, fname, lname, name first, name last, name given, name family, customer name,
			passenger name, passengers name, patient name, guest name, contact name, recipient name, employee name,
			holder name, cardholder, cardholder name, account holder, name on card, 姓名, 收件人, 收货人, 寄件人, 联系人, 持卡人,
			户名, 乘客, 乘机人, 乘车人, 入住人, 收款人, 申请人, 投保人`,
		read: readName, field: isNameField,
		hits: []string{
			"{'first_name': '«Will»', 'lastName': '«Osei»'}", "收件人：«邱婉如» 电话另发", "Full name: «Ana Souza-Lee»\nAge: 3",
			"surname=«osei»&x=1",
		},
		misses: []string{"first_name = row[0]", "last_name: str", "product name: Kettle", "first_name=user.first_name", "用户名：张三疯"},
	}, {
		name: "street_field", typ: typeAddress,
		keys: `street, street address, street name, address line, address line 1, address line 2, address 1, address 2,
			addr 1, addr 2, 详细地址, 门牌号`,
		read: readStreet, field: isStreetField,
		hits:   []string{"{'address1': '«Larch Row»', 'city': 'Leeds'}", "Street: «14 Larch Row», City: Leeds"},
		misses: []string{"street: null", "street=address.street"},
	}, {
		name: "address_field", typ: typeAddress, keys: "address, addresses, addr, ship to, 地址, 住址",
		read: readAddress, field: isAddressField,
		hits:   []string{"收货地址：«杭州市文三路90号2幢501室»，尽快", "Address: «14 Larch Row, Leeds». Thanks"},
		misses: []string{"address: 0x7ffee4b2", "地址：https://example.com/1", "Address: London"},
	}}
}
