package constraint

// kindHints give a kind to a statement that the model or a rule of change found. Health is generous, because that
// kind is kept longest and is hardest to retire.
var kindHints = []rule{
	{
		kind: KindHealth, effect: hints,
		pattern: `($illness|$ill|$drug|allergic|allergy|allergies|intolerant|intolerance|anaphylaxis|anaphylactic|epipen|hives|rash|swells|swell|wheelchair|surgery|injury|injured|
			diagnosed|disease|disorder|syndrome|medical|medicine|pills|prescription|doctor says|doctor told|cardiologist|seizure|blood (sugar|pressure)|sodium|gluten|lactose|pregnancy|trimester|
			(makes|make) (me|him|her) (sick|ill)|react to|reacts to|reaction|inhaler|disability|disabled|mobility|chronic|sober|healed|outgrew|outgrown|my (knee|knees|back|heart|hip|kidneys|stomach|throat))`,
		hits: []string{"Shrimp gives me hives."}, misses: []string{"Shrimp is too dear."},
	},
	{
		kind: KindHealth, effect: hints, pattern: `($bing|$yao|过敏|不耐受|药|病|症|手术|医生说|医嘱|起疹|疹子|休克|发作|血糖|血压|麸质|乳糖|受伤|扭伤|残疾|拉肚子|喘不上|心脏|膝盖|月子)`,
		hits: []string{"一吃芒果就起疹子"}, misses: []string{"芒果太贵"},
	},
	{
		kind: KindHealth, effect: hints,
		pattern: `(wheeze|wheezing|itch|itchy|itches|swollen|swelling|puffy|welts|blisters|blistered|vomit|throw up|nausea|nauseous|dizzy|faint|palpitations|cramps|bloated|diarrhea|
			breathe|breathing|into shock|ill|seasick|carsick|airsick|pain|painful|flare|flares|panic attacks|anxiety|depression|insomnia|bleeding|clot|clots|infection|
			hospital|a&e|the er|emergency room|doctor|vet|physio|therapist|surgeon|chemo|dialysis|transplant|bypass|stent|implant|ivf|cpap|brace|cane|walker|crutches|hearing aids|guide dog|
			stroke|hernia|lupus|parkinson's|alzheimer's|sclerosis|narcolepsy|pku|hemophilia|haemophilia|hypoglycemic|hypoglycaemic|murmur|arrhythmia|blind|concussion|fracture|tore|sprained|(weeks|months) along|
			kidney|kidneys|liver|lungs|thyroid|gallbladder|gut|bowel|bladder|spine|disc|joints|ligament|immune|cholesterol|potassium|pollen|latex|
			statin|maoi|ssri|codeine|aspirin|ibuprofen|nsaids|penicillin|sulfa|opioids|tablets|dose|react|
			(my|his|her) (chest|skin|face|lips|tongue|ears|eyes|eyesight|hearing|leg|legs|neck|shoulder|ankle|wrist|condition)|$cant (walk|lift|climb|swallow|digest|hear|bend))`,
		unless: []string{`(in|use|using|with|to) react`, `my legs get`},
		hits:   []string{"Cats make me wheeze.", "I react badly to codeine."}, misses: []string{"Write it in React."},
	},
	{
		kind: KindHealth, effect: hints,
		pattern: `(肿|痒|疹|喘|疼|痛|晕|呕|想吐|就吐|咳|喷嚏|风团|水泡|疙瘩|化脓|发麻|发紧|心慌|闹肚子|腹泻|抽筋|失眠|呼吸|吸氧|吞咽|惊恐|障碍|急诊|医院|住院|医生|兽医|大夫|医用|
			孕|试管|炎|癌|瘤|梗|血栓|凝血|结石|溃疡|房颤|中风|疝|狼疮|搭桥|钢板|支具|拄|盲|聋|听不见|看不清|
			肝|肾|肺|胆囊|胃|肠胃|肠易激|关节|韧带|脊|半月板|甲状腺|免疫|喉咙|嗓子|皮肤|腿脚|霉素|布洛芬|优甲乐|舍曲林|磺胺|花粉|柳絮|尘螨|乳胶)`,
		unless: []string{`(胃口|心疼|痛快|炎热|盲盒|猪肝|鹅肝|里脊|乳胶漆)`},
		hits:   []string{"我吃虾嗓子会肿", "我肝功能不好"}, misses: []string{"不要猪肝"},
	},
	{
		kind: KindBudget, effect: hints, pattern: `(budget|afford|spend|price|\$|€|£|¥|bucks|quid|grand|预算|价格|价位|人均|封顶|花费|块钱)`,
		hits: []string{"Make it $600."}, misses: []string{"Make it Friday."},
	},
	{
		kind: KindBudget, effect: hints, pattern: `(#|$shu|hundred|thousand) ($money|元|块)`,
		hits: []string{"改成八百元"}, misses: []string{"改成八个人"},
	},
	{
		kind: KindDeadline, effect: hints, pattern: `(deadline|due|(by|before|until) (the|next|this)? $day|at the latest|in time for|截止|最晚|最迟|期限|$rizi (前|之前|以前))`,
		hits: []string{"By Monday, then."}, misses: []string{"By train, then."},
	},
	{
		kind: KindInstruction, effect: hints, pattern: `($reply|$huida|always|whenever|every time|format|tone|units|bullet|cite|以后|每次|一律|格式|语气)`,
		hits: []string{"Longer answers."}, misses: []string{"Longer sleeves."},
	},
	{
		kind: KindProhibition, effect: hints, pattern: `(^|$start|请|千万) ($dont|no|nothing|avoid|$bie|不能)`, unless: []string{`no ,`},
		hits: []string{"Nothing made in a sweatshop."}, misses: []string{"No, the other."},
	},
	{
		kind: KindChoice, effect: hints, pattern: `(book|take|go with|decided|confirm|order|选|订|定|就要)`,
		hits: []string{"Book the Hilton."}, misses: []string{"Quiet places."},
	},
}
