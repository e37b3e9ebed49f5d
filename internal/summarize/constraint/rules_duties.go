package constraint

// dutyRules find requirements by their grammar, whatever their subject.
var dutyRules = []rule{
	{
		effect: requires, pattern: `(must|mustn't|(has|have|needs|need) to (be|have|stay|include|fit|hold|support)|(can't|cannot) (be|exceed)|(needs|need|want) at least)`,
		unless: []string{`(you|there|that|this) must`, `must (have been|say|admit|go|be (joking|kidding|nice|tired|a mistake|wrong))`, `to be (honest|fair)`, `be (true|right|serious|bothered)`}, unlessSentence: append([]string{`\?`}, pastOrTold...),
		hits: []string{"The cake must be chocolate."}, misses: []string{"You must be joking.", "Must it be oak?"},
	},
	{
		effect: requires, pattern: `(必须|务必|一定要|一律|不得|严禁|至少 (要|得)|不能 (超过|低于|高于|少于|有)|只 (能|要|看|用|考虑|接受)|不要 有)`,
		unless: []string{`不得 (不|了)`, `(怪|舍|恨|巴|由|记) 不得`, `只要 ~16 就`, `只能 (说|这样)`, `必须 (的|说|承认)`}, unlessSentence: append([]string{`\?`, `$wen`}, pastOrTold...),
		hits: []string{"家教必须会说韩语"}, misses: []string{"怪不得这么贵", "必须实名吗"},
	},
}
