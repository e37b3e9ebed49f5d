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
