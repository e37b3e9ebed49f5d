package constraint

// wishRules find instructions, prohibitions, preferences and choices.
var wishRules = []rule{
	{
		kind: KindInstruction, pattern: `(from now on|from here on|going forward|in future|for the rest of (this|the|our) (chat|conversation))`, unlessSentence: question,
		hits: []string{"From now on, use metric."}, misses: []string{"What happens from now on?"},
	},
	{
		kind: KindInstruction, pattern: `(^|$start) (always (use|answer|reply|respond|write|include|give|show|add|cite|ask|put|send|end|start|check|confirm|keep|book|cc)|address me|refer to me|only? (answer|reply|respond|speak|talk|write) (to me)? only? in|keep (your|the|all)? $reply)`,
		hits: []string{"Always cite your sources.", "Please reply in Spanish.", "Keep answers short"}, misses: []string{"They always use that trick."},
	},
	{
		kind: KindInstruction, pattern: `(^|$start|can) call me`, unless: []string{`call me (back|at|on|when|if|later|tomorrow|now|crazy|maybe)`},
		hits: []string{"Call me Sam."}, misses: []string{"Call me back later."},
	},
	{
		kind: KindInstruction, pattern: `(^|$start) (use|stick to|give me|show|write|keep it|be|contact me|reach me|email me|text me)`, effect: statesValue, unlessSentence: []string{`(write|give me|show) me? (a|an|the|some|#)`, `\?`},
		hits: []string{"Use metric units.", "Keep it formal"}, misses: []string{"Write a short poem."},
	},
	{
		kind: KindInstruction, pattern: `(以后|今后|接下来|从现在起|从现在开始|后面|每次|往后) ~6 (都|请|一律|统一|用|不要|别|记得|要)`, unlessSentence: append([]string{`每次 ~4 都`}, question...),
		hits: []string{"以后都用中文回答"}, misses: []string{"以后要涨价吗"},
	},
	{
		kind: KindInstruction, pattern: `(用 (中文|英文|英语|日语|粤语|繁体|简体|表格|列表|公制)|$huida (要|尽量|请)? (简短|简洁|详细|正式|短)|叫我|称呼我|语气)`, unless: []string{`(他|她|别人|妈|都) ~1 叫我`, `叫我 (去|来|怎么|起床|等)`}, unlessSentence: append([]string{`(他|她) 的? 语气`}, question...),
		hits: []string{"请用英文回答", "回答简短点", "叫我小王"}, misses: []string{"这个用英文怎么说", "他叫我去开会"},
	},
	{
		kind: KindProhibition, pattern: `(^|$start) $dont (ever)? (use|send|call|email|text|book|include|add|put|suggest|recommend|mention|share|contact|give|show|leave|touch|post|charge|schedule|order|substitute|delete|change|ship|deliver|buy|offer|write|ring|tell)`, unless: []string{`don't tell me`, `don't mention it`, `(i|we|they|you) ~4 (and|but) $dont`},
		hits: []string{"Don't call me at work.", "Please never share my number"}, misses: []string{"Don't worry.", "I don't use it much."},
	},
	{
		kind: KindProhibition, pattern: `(^|$start|absolutely) (no|avoid|nothing with|without|no more) ~1 ($food|meat|pork|beef|onions|garlic|cilantro|mushrooms|alcohol|spicy|emoji|emojis|jargon|calls|layovers|red-eye|stairs|smoking|substitutions|hostels|mornings|evenings|weekends|bullet|leather|ads|spoilers)`, unless: []string{`no ,`}, unlessSentence: question,
		hits: []string{"No shellfish", "No red-eye flights."}, misses: []string{"No, fish is what I ordered.", "No problem."},
	},
	{
		kind: KindProhibition, pattern: `(^|,|请|千万|绝对|一定|都|也) $bie (再)? (放|加|用|给|发|打|推荐|安排|订|提|带|含|选|买|写|寄|送|透露|分享|动|删|改|联系|在|把|香菜|葱|辣)`, unless: []string{`别提 (了|多)`, `放在心上`, `在意`},
		hits: []string{"不要放香菜", "千万别给我打电话"}, misses: []string{"别提了", "别客气"},
	},
	{
		kind: KindPreference, pattern: `$who ~2 ($is|eat|eats|keep|keeps|went|gone|only eat) ~2 $diet`, unless: imagined,
		hits: []string{"I'm vegetarian.", "We keep kosher"}, misses: []string{"Is this vegan?"},
	},
	{
		kind: KindPreference, pattern: `$who ~2 (prefer|prefers|'d rather|would rather|hate|hates|dislike|dislikes|can't stand|cannot stand|avoid|avoids|not a fan of|(don't|do not|doesn't|never|only|can't) (eat|drink|like|enjoy|wear|fly|eats|drinks))`,
		unless: []string{`(hate|like) (to (say|ask|bother|admit)|it|that|this|when|how|you)`}, unlessSentence: pastOrTold,
		hits: []string{"I prefer aisle seats.", "My son doesn't eat pork"}, misses: []string{"I hate to ask.", "Which do you prefer?"},
	},
	{
		kind: KindPreference, pattern: `(i|we) (really|absolutely|also)? (love|like|enjoy)`, effect: statesValue, unless: []string{`(love|like) (the|that|this|it|how|your)`},
		hits: []string{"I love Thai food."}, misses: []string{"I love that blue one."},
	},
	{
		kind: KindPreference, pattern: `^ ~3 (only|please|works best|work best|is best|are best|suits me|suit me) $`, effect: statesValue, unlessSentence: []string{`\?`},
		hits: []string{"Mornings only", "Window seat, please."}, misses: []string{"It is only a short walk."},
	},
	{
		kind: KindPreference, pattern: `(^|i can|i'm|we can) only`, effect: statesValue, unlessSentence: []string{`\?`},
		hits: []string{"I can only do Tuesdays."}, misses: []string{"It only took two days."},
	},
	{
		kind: KindPreference, pattern: `(^|,|$wo) ~3 (不吃|不喝|不能吃|不爱吃|吃不了|不喜欢|讨厌|受不了|吃素|素食|清真|偏好|更喜欢|比较喜欢|只喜欢|只吃|只喝|只坐|只住|忌口)`, unless: []string{`你`}, unlessSentence: append(question[:2:2], pastOrTold...),
		hits: []string{"我不吃香菜", "我是素食者"}, misses: []string{"你不吃辣吗", "我小时候不吃鱼"},
	},
	{
		kind: KindPreference, pattern: `(只能|只要|只有|只在|我喜欢|我要|我想要|尽量|最好)`, effect: statesValue, unlessSentence: question,
		hits: []string{"只能上午", "我要靠窗的"}, misses: []string{"只有红色的吗"},
	},
	{
		kind: KindChoice, pattern: `((i|we) ('ll|will) (take|go with|go for|stick with|pay (by|with|in))|let's go (with|for)|(i|we) ('ve|have)? (decided|settled) on|(i|we) (choose|chose)|sign me up for|put me down for)`, unless: []string{`take (a look|care|your word|it from)`},
		hits: []string{"I'll take the 9:40 train.", "Let's go with the blue one"}, misses: []string{"I'll take a look."},
	},
	{
		kind: KindChoice, pattern: `(^|$start) (go with|let's do|book|reserve|table for|deliver|ship|send it|charge|pay)`, effect: statesValue, unlessSentence: []string{`\?`},
		hits: []string{"Book it for Friday.", "Table for 4"}, misses: []string{"I read a book on Friday."},
	},
	{
		kind: KindChoice, pattern: `(就 (选|订|定|要|按|买|用)|我 们? (选|决定)|确定 (要|选|订))`, unless: []string{`(马上|快|很快|眼看) 就要`, `就要 ~4 了`}, unlessSentence: question,
		hits: []string{"就选方案二", "我决定买黑色的"}, misses: []string{"马上就要下雨了"},
	},
	{
		kind: KindChoice, pattern: `(^|,|帮我|给我|请) ~3 (订|选|用|寄到|送到|定在|安排在|约在)`, effect: statesValue, unlessSentence: question,
		hits: []string{"订周五的票", "用支付宝付"}, misses: []string{"用支付宝可以吗"},
	},
}
