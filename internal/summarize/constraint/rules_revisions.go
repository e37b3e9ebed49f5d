package constraint

import "slices"

// revisionRules find the signs, anywhere in a message, that it goes back on something said before.
var revisionRules = slices.Concat(
	signs(retracts, []string{`(don't|never|not) (forget|ignore|drop|cancel|remove)`, `(cancel|remove|drop) (that|this|it) ~1 (order|booking|reservation|off|at)`},
		`(forget|disregard|ignore|scrap|scrapped|scratch|strike|drop|dropped|cancel|cancelled|remove|lifted|waived|withdraw|never mind|nevermind) (about)? (all)? (that|this|it|what i|my last|my previous|my earlier|the last|the above)`,
	),
	signs(retracts, []string{`no longer (works|work|opens|loads|available)`},
		`(take (that|it) back|take back|i retract|(that|this|it) (rule|requirement|restriction|limit)? (no longer|doesn't apply|doesn't matter|is no longer|'s no longer|'s not an issue|is not an issue|isn't an issue|is moot|is gone|is off))`,
		`^ never mind`,
	),
	signs(retracts, nil,
		`(当我没|(忽略|忘掉|忘了|取消|撤回) (刚才|之前|前面|上面|我))`,
		`收回 ~6 (话|说|要求)`,
		`(这|那) (条|个|点|项) (要求|规定|限制|条件)? ~3 (作废|取消|去掉|忽略|不算|无所谓|不用|算了|不要了|撤|不作数)`,
	),
	signs(withdraws, []string{`(don't|never|not|i|always) (forget|ignore)`, `need ~2 (anything else|apologize|book|booking|reservation)`},
		`(forget|never mind|disregard|ignore|scrap|(don't|not) (worry|bother|care|fussed|mind)|no (need|rush|hurry)|can (drop|skip|stop)|lifted|waived|scrapped|optional|irrelevant)`,
		`(doesn't|don't|not|no longer|won't) ~1 (matter|matters|need|needs|needed|apply|applies|have to|has to|necessary|required|important|essential|issue|problem|concern|priority|dealbreaker)`,
		`(isn't|aren't) ~1 (necessary|needed|required|important|issue|problem|concern)`,
		`(any|whatever|whichever) ~3 (works|fine|will do)`,
	),
	signs(withdraws, []string{`不用 (谢|客气)`, `(别|不要|不能) 随 (便|意)`},
		`(无所谓|别管|不用管|不用考虑|不限|作废|取消了|解除|不重要|不是问题|没要求|不 (着)? 急了|都行|都可以|随便|随意)`,
		`(不用|不必|不需要|没必要|用不着|不要求|不强求) ~14 了`,
	),
	signs(changes, nil,
		`(instead|rather|actually|after all|second (thought|thoughts)|changed (my|our|his|her) (mind|minds)|change of (plan|plans|heart)|(plans|things) (have)? changed|reconsidered|rethought|correction|i meant|misread|misspoke|my mistake|was wrong|turns out|scratch that|make (it|that|them)|switch|switching|swap|bump|no longer|anymore|(pushed|moved) (back|up|to|forward)|postponed|going with|decided|come (round|around))`,
	),
	signs(changes, nil,
		`((改|换) (成|为|到|用|回|坐|选|在|个|主意|报|发|走|做|吧)|算了|其实|干脆|有变|变了|(说|看|记|搞|弄) 错|更正|想了 (想|一下)|考虑了|想通|推迟|延期|(提|加|降|涨|调|挪|减|延|提前|提高|放宽|缩短) 到|更 (想|喜欢)|不再|不行了)`,
		`还是 ~14 (吧|好)`,
	),
	signs(hints, nil,
		`(now|these days|from now on|at this point|will do|works|go ahead|feel free|open to|happy (to|with)|(can|could) (go|do|take|stretch|use|manage|afford|accept|live with)|'d take|let's|just|(is|are|'s|feel|feels|felt|was) (too|way too|a bit)|sorry|, so)`,
		`(is|are|'s|be) ~1 (fine|ok|okay|better|enough|acceptable|alright)`,
		`too ~1 (,|.)`,
		`(feel|feels) ~1 (,|.)`,
	),
	signs(hints, nil,
		`(现在|原来|(也|就) (行|可以|能|好|够|成|没问题)|可以|能接受|了 ,|不好意思)`,
		`吧 $`,
		`(^|,) 以后`,
		`太 ~4 了`,
	),
	signs(extends, nil,
		`(also|as well|in addition|additionally|on top of|(one more|another|one other|one last) (thing|requirement|rule|point)|forgot to|still|另外|此外|还有|还要|还得|顺便|补充|再加|同时|对了|同样|仍然|也 (不|要|得|必须|别|至少|是|过敏|有))`,
		`(too|either) $`,
		`^ (oh ,?)? (and|plus)`,
	),
)

// signs returns a rule for each pattern, all with one effect and the same exceptions.
func signs(e effect, unless []string, patterns ...string) []rule {
	rules := make([]rule, len(patterns))
	for i, pattern := range patterns {
		rules[i] = rule{effect: e, pattern: pattern, unless: unless}
	}
	return rules
}
