package policy

// healthCues know the particular words of medicine: drugs, conditions, treatments, and how people put them.
var healthCues = []cue{
	{kind: topicCue, topics: Health,
		pattern: "(biktarvy|truvada|descovy|antiretroviral|antiretrovirals|zoloft|lexapro|escitalopram|citalopram|wellbutrin|bupropion|effexor|venlafaxine|cymbalta|paxil|" +
			"xanax|valium|ativan|klonopin|ambien|adderall|ritalin|vyvanse|concerta|methylphenidate|seroquel|abilify|risperdal|lamictal|lamotrigine|depakote|valproate|" +
			"keppra|levetiracetam|gabapentin|lyrica|suboxone|methadone|naltrexone|antabuse|oxycontin|percocet|vicodin|fentanyl|tramadol|opioid|opioids|ozempic|wegovy|" +
			"mounjaro|humira|keytruda|herceptin|tamoxifen|methotrexate|warfarin|eliquis|lipitor|levothyroxine|viagra|cialis|valtrex|accutane|clomid|aricept|donepezil|" +
			"levodopa|antidepressant|antipsychotic|antipsychotics|mood stabilizer|blood thinners|$whose (meds|pills|dose|dosage|inhaler)|hormone (therapy|treatment))",
		hits: []string{"She is on Lexapro."}, misses: []string{"She is on leave."}},
	{kind: topicCue, topics: Health, pattern: "(takes|taking|started|starting|is on|在吃|在服|每天吃) ~6 # (mg|mcg|毫克)",
		hits: []string{"He takes Foozle 20 mg", "她在吃某某片20毫克"}, misses: []string{"The bar has 20 mg of salt."}},
	{kind: topicCue, topics: Health,
		pattern: "(melanoma|myeloma|sarcoma|leukaemia|malignant|metastatic|metastasized|(in|into) remission|terminally ill|hospice|palliative|cirrhosis|copd|emphysema|pneumonia|" +
			"(kidney|renal|liver) (failure|damage|stones)|afib|fibrillation|arrhythmia|aneurysm|pacemaker|stent|(triple|double|heart|gastric) bypass|suffered a stroke|" +
			"$whose (stroke|infusions|infusion|scan results|due date is)|concussion|brain injury|paralyzed|amputation|amputated|endometriosis|pcos|psoriasis|celiac|ibs|" +
			"migraines|chronic (pain|fatigue)|sickle cell|cystic fibrosis|huntington 's|cerebral palsy|down syndrome|sleep apnea|incontinence|erectile|gonorrhea|gonorrhoea|" +
			"hpv|sti|hep (b|c)|genital|viral load|cd4|a1c|hba1c|brca|brca1|brca2|mammogram|herniated|long covid|epileptic|autistic|asperger|schizophrenic|psychosis|psychotic|" +
			"manic|(nervous|mental) breakdown|panic attack|psych (ward|hold|unit|eval)|postpartum|(kill|killing|harm|harming|cut|cutting) (himself|herself|myself)|" +
			"take (his|her|my) own life|overdosed|(into|in|for) detox|(aa|na) (meeting|meetings)|alcoholics anonymous|addicted to|addict|heroin|cocaine|meth|" +
			"(failed|positive) (a|the|$whose)? (drug|urine) (test|screen)|(years|months|days) sober|embryo|egg (retrieval|freezing)|miscarried|stillbirth|stillborn|lost (the|her|their) baby|" +
			"trimester|weeks along|expecting a baby|infertile|sperm count|menopause|(in|to) the (icu|er)|intensive care|radiation (treatment|sessions)|stage (iii|iv)|iep)",
		unless: []string{"manic (monday|week|day)", "(in|into) detox (tea|juice)", "addicted to (this|that|these|coffee)"},
		hits:   []string{"She lost the baby.", "He checked into detox."}, misses: []string{"What a manic Monday.", "We are at stage two."}},
	{kind: topicCue, topics: Health,
		pattern: "(恩替卡韦|替诺福韦|拉米夫定|抗病毒治疗|阻断药|西汀|西酞普兰|文拉法辛|百忧解|左洛复|来士普|奥氮平|氯氮平|喹硫平|利培酮|阿立哌唑|碳酸锂|丙戊酸|唑仑|西泮|安眠药|专注达|哌甲酯|" +
			"美沙酮|二甲双胍|格鲁肽|华法林|沙班|他汀|沙坦|氯地平|洛尔|替尼|单抗|他莫昔芬|甲氨蝶呤|优甲乐|伟哥|靶向药|降压药|降糖药|抗排异|" +
			"大三阳|小三阳|丙肝|肝硬化|肾衰|肾病|肾炎|心衰|房颤|心肌梗|心脏支架|搭桥手术|起搏器|脑出血|脑溢血|卒中|偏瘫|瘫痪在床|截肢|淋巴瘤|肌瘤|肉瘤|脑瘤|囊肿|结节|红斑狼疮|类风湿|" +
			"强直性|痛风|甲亢|甲减|银屑病|牛皮癣|白癜风|慢阻肺|肺炎|渐冻|淋病|湿疣|疱疹|阳痿|早泄|不育|弱精|多囊|椎间盘|糖化血红蛋白|病毒载量|(肝|肾|骨髓|器官|胚胎|试管)移植|" +
			"做试管|取卵|胎停|清宫|小产|引产|宫外孕|(做|做了|做过)人流|保胎|产检|有身孕|多动症|孤独症|强迫症|厌食症|暴食症|恐慌症|惊恐发作|失眠症|妄想症|精神病|人格障碍|情感障碍|" +
			"应激障碍|心理医生|心理问题|割腕|割过腕|轻生|冰毒|海洛因|毒瘾|酒瘾|酒精依赖|强戒|尿检|重症监护|病危|绝症|临终|切除术|(得|患)了?(重|大)病|遗传病|智力障碍)",
		unless: []string{"(订|清|名|菜|账|表)单抗", "(总|了|终)结节", "清宫(剧|戏)", "(中|大|缩|最)小产", "年轻生", "(代|接)替尼", "不育人"},
		hits:   []string{"他查出大三阳", "她在吃奥氮平"}, misses: []string{"她爱看清宫剧", "最小产品已经上线"}},
}
