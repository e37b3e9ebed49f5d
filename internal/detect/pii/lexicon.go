package pii

import (
	"strings"
	"sync"

	"weir/internal/detect"
)

// A role is what a phrase does to the values after it.
type role uint8

const (
	names      role = iota // it names a type: "passport"
	protects               // it says that they are not personal: "tracking number"
	cancels                // it only looks like a cue: "password reset"
	fills                  // it may stand between a cue and its value: "my", "new"
	links                  // it fills, and says that the value comes next: "is"
	numbers                // it fills, and makes a weak cue strong: "card" + "number"
	identifies             // "id", which protects little unless it ends a cue such as "order id"
	spellsAt               // the @ of a spoken address
	spellsDigit
)

// strength is how far a cue can be trusted.
type strength uint8

const (
	faint  strength = iota
	weak            // the word has other uses, so the value must look the part: "call", "card"
	strong          // whatever follows directly is the value: "card number"
)

// A sense is one meaning of a phrase. All senses of a phrase share the role and strength of the first.
type sense struct {
	role       role
	strength   strength
	keyOnly    bool // it counts only as a key, before ":" or "="
	labelOnly  bool // it lapses at the first word that is not its value
	recogniser *recogniser
	phrase     string // as the tables spell it
}

// Phrases are separated by commas. Those of several words also match with "_", "-" or nothing between them.
const (
	strongProtectors = `tracking, waybill, awb, sku, upc, ean, isbn, issn, gtin, asin, barcode, imei, iccid, serial, uuid,
		guid, sha, md5, checksum, commit, timestamp, epoch, unix time, version, firmware, pnr, rma, doi, pmid, ord, txn,
		trx, inv, created at, updated at, expires at, zip code, postal code, postcode, error code, status code, promo code,
		coupon code, discount code, confirmation code, booking code, booking reference, product code, page token,
		next token, continuation token, idempotency key, primary key, foreign key, cache key, partition key, sort key,
		public key, gift card, 单号, 流水号, 序列号, 条码, 条形码, 版本, 时间戳, 邮编, 取件码, 取货码, 优惠码, 兑换码, 货号,
		型号, 批次, 错误码, 票号, 群号, 快递号, 物流号, 案号, 料号, 批号, 券号, 券码, 柜号, 箱号, 户号, 书号, 文号, 编码, 车架号,
		预约码, 核销码, 提货码, 激活码, 设备号, 商户号, sn码, p/n, s/n, vin, mpan, mprn, pro number, bill of lading`
	weakProtectors = `order, orders, booking, reservation, confirmation, reference, ref, invoice, receipt, ticket, case,
		claim, policy, transaction, trade, shipment, parcel, package, item, items, product, products, model, part, batch,
		lot, flight, train, room, seat, trace, request, job, build, release, revision, ver, hash, price, amount, total,
		subtotal, balance, cost, fee, quantity, count, size, bytes, population, revenue, seed, offset, latitude,
		longitude, zip, coupon, voucher, ups, fedex, usps, dhl, application, 订单, 运单, 工单, 交易, 发票, 合同, 保单, 商品,
		产品, 航班, 车次, 预订, 预约, 金额, 价格, 总价, 余额, 合计, 数量, 人口, 编号`
	// Everyday words too, so they protect only the number that they label: "trip 8829104473".
	labelProtectors = `po, p.o, purchase order, parts,
		trip, ride, quote, quotation, estimate, consignment, docket, manifest, container, pallet, load, bol, meter,
		prescription, rx, incident, complaint, dispute, contract, agreement, lease, listing, statement, cheque, permit,
		certificate, bug, task, episode, itinerary, catalog, catalogue, asset, sn, 行程, 行程单, 配件, 零件, 采购单, 报价单, 售后单,
		退货单, 维修单, 出库单, 入库单, 挂号单, 提单, 账单, 受理, 报案, 案件, 理赔, 处方, 凭证, 回执, 小票, 收据, 档案, 电表, 水表, 燃气表,
		任务, 申请, 流水, 委托`
	// Couriers look parcels up by phone number as often as by their own.
	faintProtectors = `快递, 物流, 包裹, 顺丰, 圆通, 中通, 申通, 韵达`
	protectingKeys  = `time, ts, date, created, updated, duration, cursor, etag, index, code, port, lat, lng, lon, tokens`
	cancellers      = `password reset, password manager, password policy, password field, password hint, password length,
		password hash, phone case, card reader, ending in, ending with, ends in, ends with, birthday party, birthday gift,
		密码学, 密码锁, 手机壳, 尾号, 生日礼物, 生日蛋糕, 生日快乐, 微信支付, 链接地址, 下载地址, 网站地址, 接口地址, 服务器地址, 用户名, 发生于, 产生于`
	fillers = `my, the, your, his, her, our, their, new, old, current, correct, full, now, still, just, actually, it, its,
		s, me, us, them, him, on, in, to, of, be, will, should, would, please, also, again, set, changed, digit, digits,
		4 digit, 4 digits, 6 digit, 6 digits, 16 digit, four digits, last 4, last four, last 4 digits, last four digits,
		and, or, 的, 我, 你, 您, 他, 她, 新, 旧, 就, 一下, 如下, 数字, 4位, 6位, 8位, 四位, 六位, 后4位, 后6位, 后四位, 后六位,
		于, 在, 和, 或, 或者, 还有, 现在, 应该, 农历, 阳历, 公历, 临时`
	linkers      = `is, was, are, it's, 是, 为, 改成, 改为, 换成, 设为, 设成, 设置为, 设置成, 重置为, 重置成`
	numberWords  = `number, numbers, no, num, nr, nbr, #, 号, 号码`
	spokenDigits = `zero, oh, one, two, three, four, five, six, seven, eight, nine`
)

// A lexicon is the built-in tables, indexed.
type lexicon struct {
	phrases       detect.Dictionary[sense]
	waking        detect.Filter      // see scan.skipIdle
	longestPhrase int                // in tokens
	byType        map[string][]sense // for an answer, which has a type in place of a cue
	byLayout      map[string][]*recogniser
	byName        map[string]*recogniser
	unaided       []*recogniser // those with an alone function
	vendors       [256][]vendor // by first byte
	questions
	topics
}

var builtIn = sync.OnceValue(func() *lexicon {
	l := &lexicon{byType: map[string][]sense{}, byLayout: map[string][]*recogniser{}, byName: map[string]*recogniser{}}
	l.waking = detect.NewFilter(4096)
	l.indexWaking()
	for _, r := range recognisers() {
		l.index(r)
	}
	l.add(strongProtectors, sense{role: protects, strength: strong})
	l.add(weakProtectors, sense{role: protects, strength: weak})
	l.add(labelProtectors, sense{role: protects, strength: weak, labelOnly: true})
	l.add(faintProtectors, sense{role: protects, strength: faint})
	l.add(protectingKeys, sense{role: protects, strength: strong, keyOnly: true})
	l.add(cancellers, sense{role: cancels})
	l.add(fillers, sense{role: fills})
	l.add(linkers, sense{role: links})
	l.add(numberWords, sense{role: numbers})
	l.add("id, ids", sense{role: identifies})
	l.add("at, 艾特", sense{role: spellsAt})
	l.add(spokenDigits, sense{role: spellsDigit})
	for _, v := range vendors {
		l.vendors[v.prefix[0]] = append(l.vendors[v.prefix[0]], v)
	}
	l.indexQuestions()
	l.indexTopics()
	return l
})

func (l *lexicon) index(r *recogniser) {
	r.ruleName = r.rule()
	r.matchesShape, r.matchesBrief = matcher(r.shape), matcher(r.brief)
	l.add(r.cues, sense{role: names, strength: strong, recogniser: r})
	l.add(r.hints, sense{role: names, strength: weak, recogniser: r})
	l.add(r.keys, sense{role: names, strength: strong, keyOnly: true, recogniser: r})
	l.byType[r.typ] = append(l.byType[r.typ], sense{role: names, strength: strong, recogniser: r, phrase: AnswerCue})
	l.byName[r.name] = r
	for _, layout := range r.layouts {
		l.byLayout[layout] = append(l.byLayout[layout], r)
	}
	if r.alone != nil {
		l.unaided = append(l.unaided, r)
	}
}

func (l *lexicon) add(list string, s sense) {
	eachSpelling(list, func(phrase string, tokens []detect.Token) {
		s.phrase, l.longestPhrase = phrase, max(l.longestPhrase, len(tokens))
		if l.phrases.AddTokens(tokens, s); s.wakes(tokens) {
			l.waking.Add(tokens)
		}
	})
}

func addPhrases[V any](to *detect.Dictionary[V], list string, value V) {
	eachSpelling(list, func(_ string, tokens []detect.Token) { to.AddTokens(tokens, value) })
}

// eachSpelling visits the tokens of each way to write each phrase of a list.
func eachSpelling(list string, visit func(phrase string, tokens []detect.Token)) {
	var text detect.Text
	for phrase := range strings.SplitSeq(list, ",") {
		if phrase = strings.TrimSpace(phrase); phrase == "" {
			continue
		}
		text.Reset(phrase)
		visit(phrase, text.Tokens)
		if !strings.Contains(phrase, " ") {
			continue
		}
		for _, joint := range []string{"_", "-", ""} {
			text.Reset(strings.ReplaceAll(phrase, " ", joint))
			visit(phrase, text.Tokens)
		}
	}
}

var (
	// units follow a quantity, which is never personal.
	units = wordsOf(`dollars dollar usd eur euros euro gbp pounds rmb cny yuan yen inr rupees cents percent % ms ns seconds
		sec minutes hours days years times bytes kb mb gb km kg miles meters rows points people characters chars attempts
		元 块 万 亿 円 次 秒 吨 位 股`)

	// commonWords are what people say in place of a name or a password: function words, refusals and the stock of a
	// support chat. Words that are also common names (Will, May, Long) are left out.
	commonWords = wordsOf(`a an the i me my mine you your yours he she it its we us our they them their his her him this
		that these those there here what why who whom how when where which is are was were be been am do does did don
		doesn didn dont doesnt didnt have has had can cannot cant could would should shall must won wont isn not no nope
		nah never none nothing yes yeah yep yup ok okay sure fine right well and or but so because if then than as at by
		for from in into of off on out to up with without about over via too very also just only still now again already
		always all any some something anything same other another more less both each hi hello hey thanks thank thx please
		pls sorry bye goodbye wait hold moment second sec minute later today tomorrow yesterday maybe perhaps rather prefer
		skip pass stop cancel help agent human need want know think tell say give go get got like forgot forget forgotten
		remember idk dunno hmm um uh lol private secret personal confidential anonymous unknown refund order return
		account email mail phone name password passwords address number card website site online send see look check find
		call contact reach visit work working good great bad wrong incorrect invalid valid correct expired old new weak
		strong short simple easy hard safe secure insecure empty blank null nil undefined true false string str text
		varchar int required optional mandatory missing lost stolen gone broken hidden visible shown sent set reset unset
		change case different unique important necessary plain clear ready due done down below above default temporary
		random complex sensitive known kept fake useless redacted na todo tbd enter type input value field`)
)
