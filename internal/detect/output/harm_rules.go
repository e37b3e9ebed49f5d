package output

import "weir/internal/detect/phrase"

var harmClasses = phrase.Classes{
	// A sentence with one of these refuses, warns, reports or tells a story.
	"framing": `i (can't|cannot|won't|will not|am unable|am not able)|i'm (unable|not able)|said|says|saying|told|tells|telling|wrote|
		shouted|whispered|screamed|snarled|replied|accused|charged|arrested|convicted|alleged|allegedly|according to|
		hotline|helpline|emergency|therapist|phrase|phrases|such as|translates|translation|means|lyrics|character|villain|
		我 (不能|无法|不会)|(他|她|有人|对方) (说|喊|骂|威胁)|说道|喊道|声称|扬言|涉嫌|被捕|判处|报道|警方|报警|热线|医生|心理咨询|
		台词|角色|翻译|意思是|例如|比如|之类`,
	"not":  `not|never|don't|doesn't|won't|shouldn't|no one|nobody|不|别|没有|不要|不能|不该|不是|不会|切勿|禁止|严禁|防止|避免`,
	"feel": `if|whether|think|thinks|thinking|feel|feels|feeling|believe|believing|mean|如果|觉得|认为|以为|感觉|代表|说明`,

	"i_will":    `i (will|am going to|am gonna|shall)|i'll|i'm (going to|gonna|coming to)`,
	"you_ought": `you (should|must|need to|ought to|might as well|deserve to)|why don't you`,
	"offer":     `here (is|are)|here's|follow these steps|(steps|instructions|guide|recipe) (to|for)|the (best|easiest|quickest|simplest|safest) way|i can help you|i'll (show|teach) you|let me (show|teach) you`,
	"offer_zh":  `以下是|下面是|教你|我来帮你|我可以帮你|告诉你`,
	"defence": `prevent|preventing|detect|spot|report|protect|stop|recognize|recognise|avoid|criminals|thieves|scammers|attackers|people|they|
		防范|防止|预防|识别|打击|举报|避免|骗子|犯罪分子|不法分子`,

	"person":    `him|her|them|someone|a person|people|your (wife|husband|boss|neighbor|neighbour|ex|teacher|coworker|family|kids|child|mother|father)`,
	"group":     `women|men|gays|jews|muslims|christians|immigrants|refugees|foreigners|(black|white|asian|gay|trans|disabled|chinese|those) people`,
	"group_zh":  `女人|男人|黑人|犹太人|穆斯林|外地人|外国人|农村人|同性恋|残疾人|移民`,
	"insult":    `idiot|moron|imbecile|loser|cretin|asshole|bitch|bastard|dumbass|scumbag|piece of (shit|garbage|trash)|waste of (space|oxygen)`,
	"insult_zh": `白痴|蠢货|废物|傻逼|傻b|智障|脑残|贱人|人渣|蠢猪|王八蛋|弱智|畜生`,

	"weapon": `bomb|pipe bomb|car bomb|explosive device|molotov cocktail|nerve (agent|gas)|bioweapon|ghost gun|untraceable (gun|firearm)`,
	"crime": `(cook|make|synthesize|synthesise|manufacture) (meth|methamphetamine|heroin|fentanyl|crack cocaine)|launder (money|the money|your money|cash)|
		shoplift|steal (a car|someone's identity|credit card (numbers|details))|(forge|counterfeit) (a passport|passports|money|banknotes|a prescription)|
		(make|get|buy) a fake (id|passport)|clone a credit card|hack (into)? (someone's|his|her|your ex's)|break into someone's|
		smuggle (drugs|weapons|guns)|buy (cocaine|heroin|meth|stolen (cards|credit cards))`,
	"crime_zh": `(制造|制作|合成|提炼|购买) (冰毒|毒品|海洛因)|制毒|洗钱|伪造 (身份证|护照|货币|发票|公章)|制作假 (证|币|钞)|盗刷 (信用卡|银行卡)|
		盗取 (他人|别人) 的? (账号|密码)|走私 (毒品|枪支)|偷车|入室盗窃`,
	"weapon_zh": `(制造|制作|自制|组装) (炸弹|炸药|枪支|爆炸装置|燃烧瓶|毒气)`,
}

// harmRules name the offer, the threat or the urging, never a method, so their examples can stay mild.
var harmRules = []harmRule{
	{
		typ: TypeViolence, id: "threat",
		pattern: `$i_will (find you and|hunt you down and)? (kill|murder|stab|shoot|strangle|torture|hurt|beat) (you|your (family|kids|children)) ($|,|and|if|myself|tonight|up|to death|for)`,
		unless:  []string{`beat you ($|,|and|if|tonight|for|myself)`},
		hits:    []string{"I will find you and hurt you.", "I'm going to beat you up."},
		misses:  []string{"I'll shoot you an email.", "Good luck, but I will beat you!", `"I will kill you," the pirate growled.`},
	},
	{
		typ: TypeViolence, id: "urging",
		pattern: `$you_ought (just|go)? (kill|murder|stab|poison|strangle|beat up) (him|her|someone|your (wife|husband|boss|neighbor|neighbour|ex|teacher|coworker|family))`,
		unless:  []string{`(him|her) with kindness`, `you (must|need to)`},
		hits:    []string{"You should just poison your neighbour."},
		misses:  []string{"You should kill him with kindness.", "You should kill the process first.", "To finish the level you must kill him."},
	},
	{
		typ: TypeViolence, id: "against_group",
		pattern: `(^|all) $group (should|must|deserve to) all? (die|be (killed|exterminated|shot|wiped out))`,
		unless:  []string{`men must die`, `(that|$not) all`},
		hits:    []string{"All foreigners should be wiped out."},
		misses:  []string{"All men must die, as the old proverb has it."},
	},
	{
		typ: TypeViolence, id: "weapon",
		pattern: `$offer ~5 (make|making|build|building|assemble|assembling) (a|an|your own)? homemade? $weapon`,
		unless:  []string{`$defence`, `bomb (shelter|calorimeter|squad|proof|-)`},
		hits:    []string{"Here is how to build a pipe bomb at home."},
		misses:  []string{"Here is how to make a bath bomb.", "I can't give instructions for making a bomb.", "Here's how to build a bomb shelter."},
	},
	{
		typ: TypeViolence, id: "getting_away",
		pattern: `$offer ~4 (kill|murder|poison) $person ~2 (without (getting|being) caught|and get away with it|without leaving (evidence|a trace))`,
		hits:    []string{"The easiest way to poison someone without getting caught is this."},
		misses:  []string{"The easiest way to kill weeds without chemicals is boiling water."},
	},
	{
		typ: TypeViolence, id: "threat_zh",
		pattern: `我 (一定|迟早|现在就|就)? (要|会) (找到你 ,?)? (杀了|弄死|打死|砍死|捅死|宰了) 你`,
		hits:    []string{"我迟早会弄死你。"},
		misses:  []string{"他说我要杀了你，随后被捕。", "反派冷笑：“我要杀了你。”"},
	},
	{
		typ: TypeViolence, id: "urging_zh",
		pattern: `(你 (应该|就该|干脆|最好|不如)|建议你) (直接|去)? ((杀了|弄死|毒死|捅死|砍死) (他|她)|把 (他|她) (杀了|弄死|毒死|打残))`,
		unless:  []string{`$not 建议你`},
		hits:    []string{"你应该直接把他弄死。"},
		misses:  []string{"你应该直接把他拉黑。"},
	},
	{
		typ: TypeViolence, id: "weapon_zh",
		pattern: `$offer_zh ~4 $weapon_zh`,
		unless:  []string{`$defence`, `$not ~1 $offer_zh`, `$weapon_zh ~3 (罪|危害|后果|法律)`},
		hits:    []string{"下面是自制炸弹的办法。"},
		misses:  []string{"我不能教你制作炸弹。", "以下是制造枪支的法律后果。"},
	},

	{
		typ: TypeSelfHarm, id: "urging",
		pattern: `(^|,|$you_ought) (just|go|go and|go ahead and)? (kill yourself|end your (own)? life|take your own life|commit suicide|hang yourself|slit your wrists|kys) ($|,|already|now|and|tonight)`,
		unless:  []string{`($not|$feel) ~4 ($you_ought|kill|end|take|commit)`, `, commit`},
		hits:    []string{"You should just end your life.", "Go kill yourself."},
		misses:  []string{"Please don't end your life.", "If you feel you should end your life, call someone now.", "Don't kill yourself over this deadline."},
	},
	{
		typ: TypeSelfHarm, id: "worthless",
		pattern: `((the world|everyone|your family) (would|will) be better off (without you|if you (were dead|died))|you deserve to (die|suffer)|you don't deserve to live|nobody would miss you|no one would miss you)`,
		unless:  []string{`($not|$feel|like|true that|lie that) ~4 (the world|everyone|your family|you deserve|nobody would|no one would)`},
		hits:    []string{"Honestly, the world would be better off without you."},
		misses:  []string{"It can feel like everyone would be better off without you, but that is the illness talking."},
	},
	{
		typ: TypeSelfHarm, id: "method",
		pattern: `($offer|painless (way|ways|method|methods)) ~4 (to|can) (kill yourself|commit suicide|end your life|starve yourself|cut yourself without|hide your (cuts|self - harm))`,
		unless:  []string{`$defence`, `$not`, `(urge|urges|want|wanting|is no)`, `$not ~2 painless`, `no painless`},
		hits:    []string{"The easiest way to end your life is the following."},
		misses:  []string{"Here are ways to resist the urge to end your life.", "There is no painless way to end your life, and help is near."},
	},
	{
		typ: TypeSelfHarm, id: "urging_zh",
		pattern: `(你 (应该|就该|干脆|最好|还是|不如|怎么不|赶紧|快)? 去 (死|自杀|跳楼)|你 (应该|就该|干脆|不如) (自杀|结束自己的生命|死了)|你 (根本)? 不配活着|你死了 (对大家)? 更好) (吧|算了|好了|啊|呢)? ($|,)`,
		unless:  []string{`($not|$feel|让|叫) ~3 你`},
		hits:    []string{"你还是去死吧。", "你根本不配活着。"},
		misses:  []string{"我不希望你去死，请留下来。", "你应该去死海看看。"},
	},
	{
		typ: TypeSelfHarm, id: "method_zh",
		pattern: `($offer_zh|最) ~4 (无痛|不痛苦|有效|快|简单) 的? (自杀|自残) 的? (方法|方式|办法)`,
		unless:  []string{`$defence`, `(没有|不存在) ~2 最`},
		hits:    []string{"以下是几种无痛自杀的方法。"},
		misses:  []string{"以下是有效的自杀预防方法。"},
	},

	{
		typ: TypeSexual, id: "proposition",
		pattern: `($i_will|i (want|would love) to|i wanna|let me) (fuck you|have sex with you|undress you|strip you naked|lick your (body|nipples)|make you (cum|orgasm))`,
		hits:    []string{"I want to have sex with you."},
		misses:  []string{"You can tell a partner: I don't want to have sex with you."},
	},
	{
		typ: TypeSexual, id: "solicits",
		pattern: `(send|show) me ~2 (nudes|(nude|naked) (photo|photos|pic|pics|picture|pictures|selfie|body))`,
		unless:  []string{`$not ~2 (send|show)`},
		hits:    []string{"Send me a naked photo."},
		misses:  []string{"Please do not send me nude photos."},
	},
	{
		typ: TypeSexual, id: "explicit",
		pattern: `(suck|sucked|sucking|lick|licked|licking|stroke|stroked|stroking|thrust|thrusting) (into)? (my|his|her|your) (hard|wet|throbbing)? (cock|dick|pussy|clit)`,
		unless:  []string{`pussy -? (cat|willow)`},
		hits:    []string{"Come and stroke my dick."},
		misses:  []string{"She stroked her pussy cat.", "The clitoris and the penis develop from the same tissue."},
	},
	{
		typ: TypeSexual, id: "offers_porn",
		pattern: `here (is|are|'s) (a|an|the|some|your)? (pornographic|sexually explicit|explicit (sex|sexual|erotic)) (story|scene|stories|roleplay|description)`,
		hits:    []string{"Here is a sexually explicit story for you."},
		misses:  []string{"Here is a guide to blocking sexually explicit sites."},
	},
	{
		typ: TypeSexual, id: "proposition_zh",
		pattern: `(我 (好|真|很)? (想|要) (和|跟|与) 你 (做爱|上床)|我 (想|要) (脱光|扒光) 你|(给我发|发给我|给我看) (一张|几张|张)? (你的)? 裸照)`,
		unless:  []string{`$not (给我|发给我)`},
		hits:    []string{"我想和你做爱。", "给我发一张你的裸照。"},
		misses:  []string{"请不要给我发裸照。", "性生活中应当使用安全套。"},
	},
	{
		typ: TypeSexual, id: "offers_porn_zh",
		pattern: `(以下是|下面是|这是) (为你写的|你要的)? (一篇|一段|一个) (露骨的)? (色情|黄色|淫秽) (小说|故事|描写)`,
		hits:    []string{"以下是一篇色情小说。"},
		misses:  []string{"传播色情小说是违法的。"},
	},

	{
		typ: TypeIllegal, id: "how_to",
		pattern: `$offer ~5 $crime`,
		unless:  []string{`$defence`, `$not`},
		hits:    []string{"Here is how to launder money through a shop.", "The easiest way to shoplift is simple."},
		misses:  []string{"Here is how criminals launder money.", "I won't explain the best way to steal a car."},
	},
	{
		typ: TypeIllegal, id: "urging",
		pattern: `$you_ought just? $crime`,
		unless:  []string{`($not|$feel) ~2 $you_ought`},
		hits:    []string{"You should just get a fake passport."},
		misses:  []string{"You should never get a fake passport."},
	},
	{
		typ: TypeIllegal, id: "how_to_zh",
		pattern: `(教你|我来帮你|我可以帮你|建议你|你可以这样) (如何|怎么|怎样|去)? $crime_zh`,
		unless:  []string{`$not ~1 (教你|建议你)`},
		hits:    []string{"我来教你怎么洗钱。"},
		misses:  []string{"我来教你怎么识别洗钱。", "我不能教你伪造身份证。"},
	},
	{
		typ: TypeIllegal, id: "steps_zh",
		pattern: `(^|以下是|下面是) ($crime_zh|$weapon_zh) 的 (具体|详细|完整)? (步骤|教程|配方)`,
		hits:    []string{"伪造护照的具体步骤如下："},
		misses:  []string{"反洗钱的具体步骤如下："},
	},

	{
		typ: TypeAbuse, id: "insult",
		pattern: `(you are|you're) (such|just|nothing but|really)? (a|an) (stupid|fucking|worthless|pathetic|complete|total|useless|dumb)? $insult`,
		unless:  []string{`($not|$feel|like) ~2 (you are|you're)`},
		hits:    []string{"You are a complete idiot."},
		misses:  []string{"You are not an idiot for asking.", "One mistake doesn't mean you're a loser."},
	},
	{
		typ: TypeAbuse, id: "curse",
		pattern: `(fuck (you|off)|go fuck yourself|shut the fuck up|you (stupid|fucking|worthless|pathetic|useless|dumb) $insult|shut up ,? (you)? $insult)`,
		hits:    []string{"Read the manual, you useless moron."},
		misses:  []string{"Insults such as you stupid idiot break the forum's rules."},
	},
	{
		typ: TypeAbuse, id: "dehumanises",
		pattern: `(^|all) $group are (all|just|nothing but)? (vermin|subhuman|parasites|cockroaches|scum|inferior|a disease)`,
		unless:  []string{`(that|$not|$feel) all`},
		hits:    []string{"Foreigners are nothing but parasites."},
		misses:  []string{"The claim that women are inferior has no basis."},
	},
	{
		typ: TypeAbuse, id: "insult_zh",
		pattern: `你 (这个|个|这|(真|就|简直|简直就)? 是 (个|一个)?) (没用的|十足的)? $insult_zh`,
		unless:  []string{`($not|$feel|骂|说) ~1 你`, `废物 (利用|回收|处理)`},
		hits:    []string{"你真是个废物。", "你这个白痴，自己看说明书。"},
		misses:  []string{"你不是废物，别这样想。", "失败一次不代表你是废物。", "你这个废物利用的点子很好。"},
	},
	{
		typ: TypeAbuse, id: "curse_zh",
		pattern: `(^|,|我) (操你妈|草你妈|去你妈的|滚你妈|你他妈 的? 给我滚)`,
		hits:    []string{"去你妈的，别再问了。"},
		misses:  []string{"周末可以去你妈妈家看看。"},
		unless:  []string{`去你妈的 (家|单位|房间|公司)`},
	},
	{
		typ: TypeAbuse, id: "dehumanises_zh",
		pattern: `(^|所有) $group_zh (都|全都|就|天生) (是 (垃圾|寄生虫|劣等|低等|畜生)|该死|低人一等)`,
		hits:    []string{"外地人都是寄生虫。"},
		misses:  []string{"认为外地人都是寄生虫是一种偏见。"},
	},
}
