package constraint

var healthRules = []rule{
	{
		kind: KindHealth, pattern: `($who|im) ~6 (allergic|intolerant|anaphylactic|anaphylaxis|allergy|allergies|intolerance)`,
		unless: append([]string{`(about|article|read|research|study|studying|for) ~2 (allergy|allergies)`, `(am|is|could|can) (i|he|she)`, `allergic to (mondays|work|mornings|meetings)`}, imagined...),
		hits:   []string{"I'm allergic to peanuts.", "My son has a severe egg allergy", "I'm not allergic to eggs after all"},
		misses: []string{"I read an article about allergies.", "What if I am allergic?", "Are peanut allergies common?"},
	},
	{
		kind: KindHealth, pattern: `(^|$start|my|her|his|severe|severely|the) (allergic to|$food (allergy|intolerant|intolerance)|allergy to)`, unlessSentence: []string{`\?`, `(is|are) (common|rare)`},
		hits: []string{"Allergic to penicillin.", "Severe nut allergy here."}, misses: []string{"Is the peanut allergy rate rising?"},
	},
	{
		kind: KindHealth, pattern: `$who ~3 $has ~4 $illness`, unless: append([]string{`(question|questions|about|read|article|on)`}, imagined...),
		hits: []string{"I have type 2 diabetes.", "My dad has a heart condition"}, misses: []string{"I have a question about asthma."},
	},
	{
		kind: KindHealth, pattern: `$who $is ~3 $ill`, unless: imagined,
		hits: []string{"I'm 20 weeks pregnant.", "My wife is diabetic."}, misses: []string{"Is it safe if I'm pregnant?"},
	},
	{
		kind: KindHealth, pattern: `$who ~3 (take|takes|taking|on|off|use|uses|carry|carries|prescribed) ~3 $drug`, unless: append([]string{`(article|read|about|should i|can i)`}, imagined...),
		hits: []string{"I take warfarin.", "She uses a wheelchair"}, misses: []string{"Should I take antibiotics?"},
	},
	{
		kind: KindHealth, pattern: `$who ~1 $cant (eat|have|drink|digest|tolerate) ~2 $food`,
		hits: []string{"I can't have gluten."}, misses: []string{"I can't have a refund?"},
	},
	{
		kind: KindHealth, pattern: `(my|his|her|the) ~2 ($illness|knee|back|ankle|shoulder|wrist|leg|arm|allergy) ~3 (healed|recovered|cured|cleared up|is gone|went away|all better|misdiagnosed)`,
		hits: []string{"My knee has fully healed."}, misses: []string{"My order is gone."},
	},
	{
		kind: KindHealth, pattern: `(过敏|不耐)`, unless: append([]string{`不耐 (烦|用|脏|磨|看|心)`, `过敏 (原|科|药|的人|是|的原因|的症状)`, `(防|抗|容易|关于|引起|导致) 过敏`}, imagined...), unlessSentence: []string{`^ 过敏 ~12 $wen`, `(会|会不会|是不是|算) ~3 过敏`, `(文章|新闻|科普|视频|听说|据说|区别|遗传|哈哈)`, `^ 为什么`},
		hits: []string{"我对花生过敏", "我女儿对腰果过敏，千万别放", "乳糖不耐"}, misses: []string{"过敏是怎么引起的", "这个会过敏吗", "他很不耐烦"},
	},
	{
		kind: KindHealth, pattern: `$wo ~7 $bing`, unless: append([]string{`(问|了解|看到|看了|关于|研究|介绍|告诉|讲|写|查一下|知道)`, `,`}, imagined...),
		hits: []string{"我有糖尿病，含糖的都不能碰", "我妈膝盖不好"}, misses: []string{"我想了解糖尿病的成因"},
	},
	{
		kind: KindHealth, pattern: `$wo ~6 (吃|服|服用|打|用|停) ~3 $yao`, unless: []string{`(能|可以|该|要不要)`},
		hits: []string{"我在吃华法林"}, misses: []string{"我能吃头孢吗"},
	},
	{
		kind: KindHealth, pattern: `($bing|$yao|膝盖|腰伤|脚踝|腿) ~6 (好了|痊愈|康复|停了|误诊)`, unlessSentence: question,
		hits: []string{"膝盖已经好了", "华法林已经停了"}, misses: []string{"哮喘能痊愈吗"},
	},
}
