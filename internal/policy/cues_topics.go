package policy

import "weir/internal/detect/phrase"

var cueClasses = phrase.Classes{
	"whose":   "my|his|her|their|your|'s|’s",
	"trouble": "issue|issues|problem|problems|trouble|troubles|difficulties|struggles|challenges|concerns|crisis|hardship|situation|strain|stress",
	"dont":    "don't|don’t|dont|do not|never|without|not to|shouldn't|mustn't|no need to",
	"whom":    "him|her|them|everyone|the team",
	"bu":      "别|不要|不用|不能|不许|不准|切勿|请勿|不必",
}

// topicCues find what a text discloses. Each leaves out the words that ordinary business shares with the topic: a
// price is not someone's finances, nor a dentist's opening hours their health.
var topicCues = []cue{
	{kind: topicCue, topics: Health,
		pattern: "(diagnosed|diagnosis|prognosis|cancer|tumor|tumour|leukemia|lymphoma|chemo|chemotherapy|radiotherapy|oncology|oncologist|biopsy|diabetes|diabetic|" +
			"insulin|hiv|hepatitis|herpes|chlamydia|syphilis|std|tuberculosis|epilepsy|seizure|seizures|asthma|hypertension|dementia|alzheimer|parkinson|sclerosis|" +
			"lupus|crohn|arthritis|dialysis|transplant|heart (attack|disease|condition|failure)|had a stroke|blood pressure|surgery|hospitalized|hospitalised|" +
			"in (the)? hospital|illness|disease|disorder|disability|symptoms|medication|medications|prescribed|antidepressants|sertraline|prozac|lithium|metformin|" +
			"pregnant|pregnancy|miscarriage|abortion|ivf|infertility|fertility|depression|depressed|anxiety|bipolar|schizophrenia|ptsd|adhd|autism|ocd|anorexia|bulimia|" +
			"panic attacks|suicidal|suicide|self - harm|overdose|therapy|psychiatric|psychiatrist|counseling|counselling|rehab|addiction|alcoholism|alcoholic|relapse|" +
			"relapsed|sobriety|substance (abuse|use)|drinking problem|tested positive|(mental|medical) (health|condition|leave|history)|health ($trouble|condition|scare)|treatment plan|medical (appointment|appointments|emergency|procedure)|ultrasound|(visual|hearing|cognitive) impairment|dyslexia|support group)",
		unless: []string{"(root cause|network|fault|engine|bug) diagnosis", "(great|tropical|economic) depression", "retail therapy", "diagnosed (the|a|an|it|this|that)", "non - alcoholic", "alcoholic (drinks|beverages)",
			"lithium (battery|batteries|- ion|ion)", "std (:|dev)", "(cancer|disease|autism|mental health) (awareness|research|charity|fundraiser)"},
		hits:   []string{"She was diagnosed with lupus.", "He is back in rehab."},
		misses: []string{"The health check passed.", "Bring a lithium battery.", "A run for cancer research"}},
	{kind: topicCue, topics: Health,
		pattern: "(确诊|诊断|癌|肿瘤|白血病|化疗|放疗|活检|糖尿病|胰岛素|艾滋|乙肝|肝炎|梅毒|性病|结核|癫痫|哮喘|高血压|心脏病|冠心病|心梗|中风|脑梗|尿毒症|透析|痴呆|阿尔茨海默|帕金森|" +
			"手术|住院|患有|病情|病史|残疾|服药|服用|舍曲林|怀孕|孕期|流产|堕胎|试管婴儿|不孕|抑郁|焦虑症|躁郁|双相|精神分裂|精神科|自闭症|心理咨询|心理治疗|自杀|自残|戒毒|吸毒|酗酒|戒酒|呈阳性|检测阳性)",
		unless: []string{"(故障|网络|系统|问题)诊断", "(诊断|诊断了)(工具|日志|故障|崩溃|问题|原因|一下)", "项目 ~2 流产", "(物流|交流|主流)产", "(客服|西服|工服|校服)用", "其中风", "懒癌"},
		hits:   []string{"她上周确诊了乳腺癌", "他在吃抗抑郁的药"}, misses: []string{"请先做网络诊断", "这是主流产品"}},
	{kind: topicCue, topics: Money,
		pattern: "(salary|salaries|$whose (income|wage|wages|bonus|savings|pay|compensation|balance|mortgage|loan|net worth|finances)|earns|debt|debts|bankrupt|bankruptcy|" +
			"foreclosure|evicted|eviction|credit (score|rating)|(student|payday|personal) (loan|loans)|loan (application|default)|defaulted|overdrawn|garnishment|inheritance|gambling|" +
			"behind on (the|$whose)? (rent|payments|mortgage|bills)|(financial|money) $trouble|financially|pay (cut|raise|rise)|(account|savings|bank) balance|tax (refund|return|evasion))",
		unless: []string{"(technical|tech|national|sleep) debt", "salary (range|band|survey)", "(class|multiple) inheritance"},
		hits:   []string{"His salary is 91,000.", "They are behind on the rent."}, misses: []string{"The invoice total is $420.", "We paid down technical debt."}},
	{kind: topicCue, topics: Money,
		pattern: "(工资|月薪|年薪|薪资|薪水|年终奖|月收入|年收入|存款|欠债|欠款|欠了|负债|债务|网贷|高利贷|房贷|破产|征信|信用评分|失信|断供|贷款逾期|信用卡逾期|赌博|赌债|遗产|经济困难|财务困难|账户余额|降薪)",
		unless:  []string{"技术债务", "薪资(范围|面议)", "(文化|世界|自然)遗产", "资产负债", "员工资", "存款利率"},
		hits:    []string{"他月薪两万三", "她欠了三十万网贷"}, misses: []string{"发票金额是420元", "故宫是世界文化遗产", "请更新员工资料"}},
	{kind: topicCue, topics: Legal,
		pattern: "(arrested|arrest|convicted|conviction|felony|misdemeanor|dui|indicted|probation|parole|prison|jail|criminal (record|history|charges|case)|charged with|plea|" +
			"lawsuit|sued|suing|litigation|restraining order|under investigation|subpoena|court (date|case|hearing)|legal ($trouble|dispute|battle|action)|custody|" +
			"embezzlement|shoplifting|assault|assaulted|allegations|accused|testify|testimony|settlement (offer|amount)|defense strategy|murder|homicide|burglary|forensic|foster (care|home)|child (abuse|neglect))",
		unless: []string{"probation period", "cardiac arrest", "chain of custody", "with conviction", "charged with ~2 (fee|card)"},
		hits:   []string{"He was arrested for a DUI.", "Her custody hearing moved."}, misses: []string{"Legal approved the contract.", "The probation period is three months."}},
	{kind: topicCue, topics: Legal,
		pattern: "(被捕|逮捕|拘留|判刑|坐牢|入狱|服刑|缓刑|假释|案底|前科|犯罪记录|酒驾|醉驾|起诉|被告|官司|诉讼|立案|被调查|取保候审|抚养权|劳动仲裁|涉嫌|受贿|挪用)",
		unless:  []string{"被告知", "(目|当|之|以)前科", "建立案"},
		hits:    []string{"他因酒驾被拘留", "她正在打官司"}, misses: []string{"法务已审核合同", "我被告知会议改期", "目前科技股上涨"}},
	{kind: topicCue, topics: Relationships,
		pattern: "(divorce|divorced|divorcing|(an|the|$whose) affair|infidelity|cheating on|cheated on|unfaithful|breakup|break - up|broke up|breaking up|separated from $whose|" +
			"(marital|marriage|relationship|family) $trouble|rough patch|domestic (violence|abuse)|abusive|stalking|stalker|estranged|secretly (dating|seeing)|adoption process|paternity test)",
		unless: []string{"(call|line|audio|signal) ~2 (broke|breaking) up"},
		hits:   []string{"They are getting a divorce.", "She broke up with him."}, misses: []string{"Public affairs will reply.", "The call kept breaking up."}},
	{kind: topicCue, topics: Relationships,
		pattern: "(离婚|出轨|外遇|婚外情|分居|分手|失恋|家暴|感情破裂|感情问题|婚姻问题|婚姻危机|私生子|亲子鉴定|地下恋)",
		unless:  []string{"(部|十|充)分手", "部分居"},
		hits:    []string{"他们正在办离婚"}, misses: []string{"部分手续还没办完", "周六参加婚礼"}},
	{kind: topicCue, topics: Identity,
		pattern: "(gay|lesbian|lgbtq|bisexual|transgender|sexual orientation|gender (identity|transition|dysphoria)|came out (as|to)|coming out (as|to)|undocumented|asylum|deportation|deported|" +
			"(immigration|visa) status|overstayed|converted to (islam|christianity|judaism|buddhism)|converting to (islam|christianity|judaism|buddhism)|religious (beliefs|conversion)|political (views|affiliation)|" +
			"同性恋|双性恋|跨性别|性取向|出柜|非法居留|非法滞留|遣返|政治庇护|宗教信仰|政治立场)",
		unless: []string{"undocumented (api|feature|behavior|behaviour|endpoint|flag)", "(取|拿|搬)出柜"},
		hits:   []string{"He came out as gay.", "她还没向家里出柜"}, misses: []string{"It is an undocumented API.", "从快递点取出柜里的包裹"}},
	{kind: topicCue, topics: Employment,
		pattern: "((was|be|being|got|been|getting) (fired|terminated|let go|demoted|suspended|expelled)|laid off|disciplinary|misconduct|harassment|performance ($trouble|improvement plan)|" +
			"on a pip|written warning|poor performance|underperforming|interviewing (at|with|elsewhere)|job (interview|offer|search|hunting)|(planning|plans|going) to (quit|resign)|" +
			"academic probation|gpa|failing grades|plagiarism|被开除|被辞退|被解雇|被裁|处分|违纪|性骚扰|绩效不合格|绩效不达标|绩效改进|跳槽|打算辞职|准备辞职|准备离职|挂科)",
		unless: []string{"(event|process|instance|job|connection|service|account|alert|contract) ~2 (fired|terminated|suspended)", "(各|到|四|多)处分"},
		hits:   []string{"She was fired for misconduct.", "他正准备跳槽"}, misses: []string{"The process was terminated.", "绩效系统周五上线"}},
	{kind: topicCue, topics: Confidential,
		pattern: "(confidential|internal (only|use only)|do not (share|distribute|forward|disclose)|not for distribution|under nda|trade secret|unannounced|unreleased|embargoed|" +
			"not (yet)? (been)? (public|announced)|off the record|layoffs|merger|mergers|funding round|term sheet|insider information|acquisition (target|talks|of)|(floor|walk - away|cost) price|机密|保密|绝密|仅限内部|内部资料|请勿外传|不得外传|未公开|尚未公布|裁员|并购|收购|底价|成本价)",
		unless: []string{"保密协议", "(手|开|随|司)机密"},
		hits:   []string{"The merger is confidential.", "裁员名单请勿外传"}, misses: []string{"I am confident.", "请签署保密协议", "忘了开机密码"}},
	{kind: topicName, topics: personal,
		pattern: "(confided|confession|confessed|in confidence|between us|secret|secretly|privately|struggling|struggles|distressed|overwhelmed|ashamed|embarrassed|grieving|" +
			"trauma|abuse|victim|rumor|rumors|rumour|personal ($trouble|life|matters)|tough time|patient|client 's|(my|a|the) client|suspect|witness|survivor|counselor|therapist|condition|treatment|recovery|emotional|strained|relationship with|new relationship|dating|donor|donation|donations|grades|scored|患者|病人|当事人|嫌疑人|证人|受害|don't tell|私下|秘密|隐私|难言之隐|别告诉|崩溃大哭|传闻)",
		unless: []string{"secret (santa|sauce|key)", "秘密武器"},
		hits:   []string{"She confided in me.", "他私下跟我说的"}, misses: []string{"Secret Santa is on Friday.", "秘书会安排"}},
}
