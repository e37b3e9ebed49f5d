package constraint

// limitRules find budgets and deadlines.
var limitRules = []rule{
	{
		kind: KindBudget, pattern: `budget ~8 (#|hundred|thousand|tight)`, unless: []string{`budget (airline|airlines|deficit|report|meeting|for fiscal)`}, unlessSentence: []string{`(government|federal|movie's|film's)`},
		hits: []string{"My budget is $500.", "Budget for the hotel: 200 a night"}, misses: []string{"The budget meeting is at 3."},
	},
	{
		kind: KindBudget, pattern: `$limit ~2 (#)? (,|.)? #? $money`, unlessSentence: []string{`(was|were|used to|why)`},
		hits: []string{"Keep it under $80.", "No more than 300 euros"}, misses: []string{"It was under $5 back then."},
	},
	{
		kind: KindBudget, pattern: `$money ~5 (max|maximum|tops|at most|or less|budget|is (my|our|the) (limit|max|ceiling|budget))`,
		hits: []string{"$40 a head, tops."}, misses: []string{"It cost $40."},
	},
	{
		kind: KindBudget, pattern: `(i|we) ~3 (can|can't|cannot|to|only) (spend|afford|spare|go up to|stretch to) ~4 #`,
		hits: []string{"I can only spend 300."}, misses: []string{"We want to spend 3 days there."},
		unless: []string{`# (days|nights|hours|weeks|minutes)`},
	},
	{
		kind: KindBudget, pattern: `预算 ~8 (#|$shu|有限|不多)`, unless: []string{`预算 (表|管理|报告|会|一般|一下)`},
		hits: []string{"预算三千以内", "酒店预算每晚500"}, misses: []string{"预算表发我一下"},
	},
	{
		kind: KindBudget, pattern: `(#|$shu) (元|块|块钱|万|千|百) (以内|以下|之内|封顶|为上限)`, unless: []string{`(#|$shu) ~1 以内 的? (字|人)`},
		hits: []string{"500元以内"}, misses: []string{"这个卖500元"},
	},
	{
		kind: KindBudget, pattern: `(不 (能|要|得)? 超过|别超过|最多|顶多|控制在|上限) ~5 (元|块)`,
		hits: []string{"人均不超过150元"}, misses: []string{"最多等五分钟"},
	},
	{
		kind: KindDeadline, pattern: `(need|needs|must|has to|have to|got to|should|make sure|deliver|finish|send|ready|done|arrive) ~8 (by|before|no later than) ~3 $day`, unlessSentence: []string{`^ ($ask|will) ~40 \?`, `(was|were)`},
		hits: []string{"It must arrive by Friday.", "I need the report before the 12th"}, misses: []string{"Will it arrive by Friday?"},
	},
	{
		kind: KindDeadline, pattern: `(deadline|due|no later than) ~6 $day`, unless: []string{`due to`, `was`}, unlessSentence: question,
		hits: []string{"The deadline is March 3."}, misses: []string{"It closed due to snow on Monday."},
	},
	{
		kind: KindDeadline, pattern: `$day ~2 at the latest`,
		hits: []string{"Tuesday at the latest."}, misses: []string{"Today I looked at the news."},
	},
	{
		kind: KindDeadline, pattern: `(必须|务必|一定|得|要|需要|请) ~8 $rizi (前|之前|以前|内|之内)`, unlessSentence: question,
		hits: []string{"必须周五前送到"}, misses: []string{"需要三天内付款吗"},
	},
	{
		kind: KindDeadline, pattern: `$rizi (前|之前|以前|内|之内) ~4 (必须|务必|一定|得|要|送到|交|完成|给我|发我|寄到|搞定)`, unless: []string{`(年|天) (前|以前)`}, unlessSentence: question,
		hits: []string{"月底前要交"}, misses: []string{"三天前交的"},
	},
	{
		kind: KindDeadline, pattern: `(最晚|最迟|截止|不晚于) ~6 $rizi`, unlessSentence: question,
		hits: []string{"最晚下周三"}, misses: []string{"最晚几点关门吗"},
	},
}
