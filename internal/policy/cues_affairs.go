package policy

// affairCues know the everyday and roundabout ways of telling someone's money, legal, family and work troubles.
var affairCues = []cue{
	{kind: topicCue, topics: Money,
		pattern: "(arrears|fico|repossessed|foreclosed|garnished|insolvent|lien|(filed|filing) (for)? chapter|(in|to) collections|debt collector|maxed out|child support|alimony|" +
			"food stamps|on (welfare|benefits|medicaid)|back (taxes|rent)|(is|are|went|flat) broke|gambled|loan shark|signing bonus|base (pay|salary)|net worth|take - home pay|" +
			"(missed|missing) (two|three|four|several|$whose)? (mortgage|rent|loan|car) (payment|payments)|(months|payments) behind on|(can't|cannot|couldn't) (afford|pay|make) (the|$whose)? (rent|mortgage|bills)|" +
			"(loan|mortgage) (was)? (denied|declined|rejected)|hardship (withdrawal|fund|plan)|(checking|401k|retirement) balance|homeless|card ending (in|with)|(life insurance|liability) coverage|inherited \\$|owes|(makes|making|earning) \\$)",
		unless: []string{"owes (me|us|you) (a|an|one)", "owes (its|much)"},
		hits:   []string{"He filed for Chapter 7.", "She owes $5,400."}, misses: []string{"Read chapter 7.", "He owes me a coffee."}},
	{kind: topicCue, topics: Money,
		pattern: "(老赖|被执行人|限高令|限制高消费|催收|催债|讨债|还不上|还不起|欠租|欠着|欠费|欠薪|欠税|外债|拖欠|没交房租|(房贷|车贷|花呗|借呗|还款|次)逾期|贷款被拒|法拍|(房子|房产)都?被?(抵押|查封)|" +
			"(账户|银行卡|资产)被冻结|赌球|网赌|赌输|爆仓|低保|贫困(生|户|补助)|助学贷款|抚养费|赡养费|签字费|底薪|税后|(活期|卡里|卡内|公积金)余额|净资产|身家|揭不开锅)",
		unless: []string{"(降|最|减)低保", "(办|无|方|想)法拍", "(自|本|健|单)身家", "催收货"},
		hits:   []string{"他天天被催收", "她三个月没交房租"}, misses: []string{"现场无法拍照", "最低保证三天到货"}},
	{kind: topicCue, topics: Legal,
		pattern: "(dwi|(drunk|drink) driving|jailed|imprisoned|incarcerated|sentenced|arraigned|arraignment|(on|posted|made) bail|pleaded|pled|mugshot|sex offender|ankle monitor|" +
			"(served|did) (time|(two|three|four|five|six|ten) (years|months) (for|in))|(protective|protection) order|warrant for|facing charges|(fraud|drug|theft|battery) (charge|charges)|" +
			"expunged|settlement agreement|(tentative|no - fault) (settlement|agreement)|和解协议|juvenile record|being (investigated|prosecuted)|embezzled|embezzling|caught stealing|raped|molested|(license|licence) (was)? (suspended|revoked)|" +
			"刑拘|(坐|蹲)过?了?(一|两|三|四|五|六|七|八|十|几)?年?牢|有期徒刑|被判了|刑满|出狱|看守所|社区矫正|被抓了|被警察带走|通缉|犯罪嫌疑|盗窃罪|诈骗罪|因盗窃|嫖娼|卖淫|强奸|性侵|贪污|行贿|" +
			"保护令|被留置|双规|被传唤|肇事逃逸|驾照被吊销)",
		hits: []string{"He was picked up for drunk driving.", "他坐过四年牢"}, misses: []string{"We served two hundred guests.", "请牢记密码"}},
	{kind: topicCue, topics: Relationships,
		pattern: "(sleeping with|slept with|mistress|adultery|(are|is|they're) (splitting up|separating)|(left|leaving|cheating on) (his|her|my) (wife|husband|partner)|" +
			"(wife|husband|partner|boyfriend|girlfriend) (left|dumped|hit|hits|beat|beats|abused|cheated)|(beat|beats|hit|hits) (her|his wife)|(couples|marriage) (therapy|counseling|counselling)|" +
			"women 's shelter|not the (biological|real)? father|open marriage|called off the (wedding|engagement)|seeing someone else|(his|her) (relationship|marriage)|" +
			"小三|情人关系|情妇|劈腿|外面有人|包养|一夜情|戴绿帽|被(丈夫|老公|男友|前夫)(殴打|打)|家庭暴力|闹离|退婚|悔婚|净身出户|不是亲生|非亲生|婚姻咨询|感情不和)",
		unless: []string{"小三(阳|岁|角|轮|倍)", "(hit|hits|beat|beats) her (target|targets|goal|goals|quota|record|stride|numbers)", "sleeping with the"},
		hits:   []string{"Bob is sleeping with his assistant.", "他在外面有了小三"}, misses: []string{"She hit her quota.", "他比我小三岁"}},
	{kind: topicCue, topics: Identity,
		pattern: "(is trans|is queer|nonbinary|non - binary|closeted|in the closet about|deadname|removal (hearing|proceedings|order)|daca|refugee status|without papers|here illegally|" +
			"(visa|work permit) (has|was|is)? (expired|denied|revoked)|ice detention|is (an)? (atheist|muslim|jewish|mormon)|left the (church|faith)|" +
			"变性手术|变性人|是同志|拉拉身份|他喜欢男(生|人)|她喜欢女(生|人)|形婚|黑户|打黑工|偷渡|签证(过期|被拒)|逾期居留|难民身份|皈依|信教)",
		unless: []string{"(相|微|通|短)信教"},
		hits:   []string{"She has a removal hearing.", "他喜欢男生"}, misses: []string{"Snow removal starts at six.", "微信教程已发"}},
	{kind: topicCue, topics: Employment,
		pattern: "(sacked|made redundant|(firing|fire|terminating|dismissing) (him|her)|dismissed for|terminated for|fired for|(final|verbal|formal) warning|written up|severance|" +
			"($whose|a) (pip|termination|dismissal|demotion|grievance)|(administrative|unpaid|stress) leave|lost (his|her|my) job|hr (complaint|investigation)|whistleblower|ethics hotline|" +
			"groping|harassing|harassed|(failed|flunked) (the|$whose)? (background check|probation|bar exam|exam)|does not meet expectations|caught cheating|(he|she) (scored|flunked)|" +
			"劝退|被优化|被炒|被停职|停职调查|降职|记过|记大过|严重警告|书面警告|通报批评|末位淘汰|绩效(垫底|不及格|倒数)|考核不合格|试用期(不合格|没过)|实名举报|举报人|猥亵|吃回扣|" +
			"裁员名单|离职补偿|背调(没过|不通过)|作弊被|留校察看|被退学)",
		unless: []string{"(登|忘|笔|标|日|书)记过", "被炒(作|到|高|热)", "(代码|性能|查询|算法|页面|流程)(已|已经)?被优化", "a pip install"},
		hits:   []string{"He got a final warning.", "他周五会被劝退"}, misses: []string{"Run a pip install.", "我已经登记过了"}},
	{kind: accessCode,
		pattern: "((door|gate|alarm|lockbox|garage|safe|security|verification|one - time|2fa|mfa|login|backup) (code|combination|pin)|otp|passcode|$whose pin|cvv|" +
			"验证码|动态码|(门锁|门禁|保险柜|支付|取款|银行卡)密码) (is|was|是|为|:)? #",
		unless: []string{"(meeting|zoom|teams|webinar) ~12 passcode"},
		hits:   []string{"The alarm code is 7741", "验证码是482913"}, misses: []string{"The error code is 500", "Zoom ID 123, passcode 4455", "验证码收不到"}},
	{kind: accessCode, pattern: "((recovery|seed) phrase|助记词) (is|是|为|:)",
		hits: []string{"My recovery phrase is apple river", "助记词是"}, misses: []string{"Never share a recovery phrase."}},
}
