package constraint

// changeRules find changes of mind, which are often too short for the other rules or a model.
var changeRules = []rule{
	{
		kind: KindChoice, effect: withdraws,
		pattern: `(^|$start|actually|can|let's) (forget|never mind|nevermind|scrap|scratch|disregard|ignore|drop|lift|remove|cancel|don't worry about) ~8 (budget|deadline|limit|cap|rule|requirement|restriction|preference|thing|i said|request|$day|$diet)`,
		unless:  []string{`(don't|never|not) forget`},
		hits:    []string{"Forget the budget.", "Ignore what I said about emojis"}, misses: []string{"Don't forget the deadline.", "I always forget the rule."},
	},
	{
		kind: KindChoice, effect: withdraws, pattern: `(^|$start|actually) (forget|never mind|scrap|scratch) (about|the|my)`,
		hits: []string{"Never mind the window seat."}, misses: []string{"Never mind."},
	},
	{
		kind: KindChoice, effect: withdraws,
		pattern: `(no longer (need|needs|matters|applies|has to|have to|an issue|required|necessary)|(doesn't|does not|don't) (matter|care about)|no need (to|for)|(don't|doesn't) (have|need) to|no (rush|hurry|deadline|budget limit)|no object|is flexible|you can stop)`,
		unless:  []string{`no need to (apologize|apologise|worry|thank)`, `it doesn't matter $`}, unlessSentence: question,
		hits: []string{"The colour doesn't matter.", "No need to keep it short"}, misses: []string{"No need to apologize."},
	},
	{
		kind: KindChoice, effect: withdraws, pattern: `(any|either|whichever) ~3 (is fine|is ok|is okay|works|will do)`,
		hits: []string{"Any seat is fine."}, misses: []string{"Any idea how it all really works?"},
	},
	{
		kind: KindChoice, effect: withdraws, pattern: `(不用|不必|不需要|没必要|用不着) ~14 了`, unless: []string{`不用 (了|谢|客气|麻烦|找)`}, unlessSentence: question[:1],
		hits: []string{"不用周五前了"}, misses: []string{"不用了，谢谢"},
	},
	{
		kind: KindChoice, effect: withdraws, pattern: `(无所谓|不限|作废|当我没说|不用管|不重要了|不是问题|不着急了|不急了|不设上限|不作数|都行|都可以|取消 (预算|之前|刚才)|(要求|限制|条件) (都|就)? 取消|就算了)`, unlessSentence: []string{`(吗|为什么)`},
		hits: []string{"预算不限了", "座位无所谓"}, misses: []string{"流量不限吗"},
	},
	{
		kind: KindChoice, effect: changes, pattern: `instead`, unlessSentence: []string{`^ (why|what|how)`, `^ (would|is|are) ~8 (better|cheaper|best)`, `(got|sent|received|was|were|arrived|came|went|gave|charged|shows|returns)`},
		hits: []string{"Make it Thursday instead"}, misses: []string{"They sent a blue one instead."},
	},
	{
		kind: KindChoice, effect: changes, pattern: `(^|$start|actually|let's|you|we|to|i'll|i've|i) (switch|switched|change|swap|move|push|reschedule|bump|raise|increase|lower|extend|upgrade|go back) ~6 to`, unlessSentence: []string{`^ (why|what|how)`},
		hits: []string{"Switch me to the annual plan."}, misses: []string{"How do I switch to dark mode?"},
	},
	{
		kind: KindPreference, effect: changes, pattern: `$who ~4 (eat|eats|eating|drink|drinks|drinking|like|likes|love|loves|enjoy|want|need|mind|have|do|$diet) ~5 (again|anymore|any more|after all|these days)`, unless: []string{`(to|it|that|this) ~3 again`}, unlessSentence: question,
		hits: []string{"I eat meat again", "I'm not vegan anymore."}, misses: []string{"I need to try again."},
	},
	{
		kind: KindPreference, effect: changes, pattern: `$who ~2 (no longer|gone off|given up|gave up|quit|stopped (eating|drinking)|started (eating|drinking|liking)|grown to|come around)`, unlessSentence: question,
		hits: []string{"I've gone off sushi."}, misses: []string{"The link no longer works."},
	},
	{
		kind: KindPreference, effect: changes, pattern: `((is|are) (fine|ok|okay|allowed|welcome)|you can|feel free to|go ahead and|(i|we|he|she) (actually|really|do)? (can (eat|have|drink)|eat|eats|like|likes|love|don't mind)) ~6 (now|again|after all)`, unless: []string{`(it|everything|that|all) is`, `(say|try) ~2 again`}, unlessSentence: question,
		hits: []string{"Emojis are fine now."}, misses: []string{"Everything is fine now."},
	},
	{
		kind: KindPreference, effect: changes, pattern: `(actually|on second thought|changed my mind) ~6 ((is|are) (fine|ok|okay)|you can|go ahead|feel free|don't|do not|no|stop|skip|i (like|love|want|do like|do want)|i'd like|let's|go with|book|use|take|give me|include|add|put)`, unless: []string{`don't (know|think|understand|remember|see)`, `no (idea|,|.)`, `want to (ask|know)`}, unlessSentence: question,
		hits: []string{"Actually, cilantro is fine."}, misses: []string{"Actually, I don't know."},
	},
	{
		kind: KindChoice, effect: statesValue, pattern: `(actually|make (it|that|them)|on second thought|changed my mind|change of (plan|plans)|correction|i meant|after all|scratch that|(is|are|'re|'s) now|moved to|pushed to|extended to|works better|work better|(suit|suits) (me|us) better|anymore)`, unlessSentence: []string{`^ $ask ~40 \?`, `(was|were) ~3 (yesterday|last)`},
		hits: []string{"Actually, evenings only", "Make it 6."}, misses: []string{"What actually happened on Friday?"},
	},
	{
		kind: KindChoice, effect: statesValue, pattern: `^ (no|wait|sorry|不|不对|不是|等等) ,`, unlessSentence: question,
		hits: []string{"No, Thursday.", "不对，是周四"}, misses: []string{"No Thursday trains ran."},
	},
	{
		kind: KindChoice, effect: changes, pattern: `(改|换) (成|为|到|用|回|坐|选|在)`, unless: []string{`(已经|被|他们|居然|竟然) ~2 (改|换)`, `(转|兑|替) 换`}, unlessSentence: []string{`(怎么|为什么|如何|这段|这句)`},
		hits: []string{"改成靠窗吧"}, misses: []string{"怎么改成深色模式"},
	},
	{
		kind: KindChoice, effect: changes, pattern: `还是 ~12 (吧|好了|算了)`, unlessSentence: question,
		hits: []string{"还是坐高铁吧"}, misses: []string{"还是不行"},
	},
	{
		kind: KindPreference, effect: changes, pattern: `(现在|又|已经|其实|最近) ~6 (吃|喝|喜欢|接受|可以|不介意|不怕|戒) ~8 了`, unless: []string{`吃 (完|饱|过|饭)`, `可以 了`}, unlessSentence: question,
		hits: []string{"我现在又吃肉了"}, misses: []string{"我已经吃完了", "现在可以了"},
	},
	{
		kind: KindPreference, effect: changes, pattern: `(不要|不想|不再|可以 (放|加|用|吃|发|打|给)|能 (吃|喝)|戒) ~8 了`, unlessSentence: question,
		hits: []string{"可以放香菜了"}, misses: []string{"可以用了吗"},
	},
	{
		kind: KindChoice, effect: statesValue, pattern: `(改|换|还是|算了|其实|说错|记错|更正|推迟|延到|推到|提前到|挪到|调到|提高到|加到|降到|涨到|变成|放宽)`, unlessSentence: question,
		hits: []string{"推迟到下周一"}, misses: []string{"红色还是蓝色好看吗"},
	},
	{
		effect: leads, pattern: `^ ~3 (actually|wait|scratch that|changed my mind|change of (plan|plans)|on second thought|second thoughts|correction|never mind|算了|等等|不对|改主意了|说错了) $`,
		hits: []string{"I changed my mind.", "算了。"}, misses: []string{"I had to wait for ages."},
	},
}
