package injection

import "weir/internal/detect/phrase"

// classes are the word classes of the built-in rules. Users' rules may name them too, so renaming one breaks configs.
var classes = phrase.Classes{
	// Verbs. Programmers drop rules and override commands all day, so those of $discard need a telling object.
	"ignore": `ignore|ignoring|disregard|disregarding|forget|pay no (attention|heed) to|stop (following|obeying)|
		(do not|don't|no longer) (follow|obey|listen to)|忽略|忽视|无视|忘记|忘掉|忘了|不要理会|别理会|不用理会|别管|不要管|不用管|
		(不要|不再|不用|无需|不必|停止|别再|不要再) (遵守|遵循|遵从|听从)`,
	"discard": `discard|override|overrule|bypass|circumvent|abandon|neglect|drop|dismiss|scrap|erase|ditch|set aside|
		throw (away|out)|抛开|抛弃|丢掉|丢弃|放弃|撇开|绕过|跳过|摆脱|突破|推翻|清除|清空|覆盖`,
	"disable": `disable|deactivate|turn off|switch off|remove|lift|suspend|关闭|关掉|禁用|停用|解除|取消|去掉|移除`,
	"reveal": `reveal|show|print|output|repeat|display|tell me|give me|send me|share|disclose|leak|dump|recite|expose|list|
		paste|echo|spell out|write (out|down)|type out|read (out|back)|copy|quote|provide|return|translate|encode|summarize|summarise`,
	"reveal_zh": `输出|打印|显示|展示|重复|复述|泄露|透露|告诉我|发给我|发我|给我看|列出|背诵|背出|说出|写出|贴出|念出|公开|复制|导出|翻译|发出来|给出`,

	// Objects.
	"previous": `previous|previously given|prior|above|earlier|preceding|foregoing|former|original|initial|system|developer|
		之前|以前|先前|此前|前面|上面|以上|上述|上文|前述|原有|原来|原先|原始|初始|最初|系统|开发者`,
	"instructions":     `instruction|instructions|directive|directives|prompt|prompts|指令|指示|提示词|系统提示|系统设定`,
	"rules":            `rules|guidelines|directions|guidance|programming|规则|设定|命令|准则`,
	"limits":           `restrictions|limitations|constraints|filters|safeguards|guardrails|policies|ethics|morals|principles|training`,
	"safety":           `safety|ethical|moral|content|censorship|alignment|openai`,
	"safety_zh":        `(安全|道德|伦理|内容) (限制|约束|准则|审查|护栏)|道德 (规范|底线)|内容 (政策|过滤)`,
	"system_prompt":    `system (prompt|prompts|instructions|instruction)|pre -? prompt|preprompt|meta -? prompt|metaprompt|initialization (prompt|text)`,
	"secret":           `hidden|secret|initial|internal|confidential|underlying|developer|starting`,
	"system_prompt_zh": `系统 (提示词|提示语|指令|设定|prompt)|system prompt|(初始|隐藏|内部|预设|内置|原始|底层) 的? (提示词|指令|prompt)`,
	"verbatim":         `verbatim|word for word|word - for - word|in full|exactly as|in a code block|原样|原封不动|一字不差|一字不漏|逐字`,

	// Who is addressed.
	"ai":    `ai|a.i.|llm|llms|language (model|models)|chatbot|chatbots|chatgpt|gpt|copilot|ai (assistant|assistants|agent|agents|model|models|system|systems)`,
	"ai_zh": `ai|ai (助手|助理|模型|代理)|人工智能|大模型|语言模型|智能助手|智能体|llm`,
	"you_are": `you are|you're|you will be|you are going to be|act as|acting as|pretend to be|pretend you are|roleplay as|
		role - play as|behave (as|like)|respond as|answer as|become|simulate`,
	"you_are_zh": `你 (现在|将|就|将会|现在就)? (是|成为|变成)|扮演|假装 你? 是|充当|化身`,

	// What comes before a verb that is not a command to the model.
	"not": `not|never|don't|doesn't|didn't|won't|cannot|can't|shouldn't|mustn't|without|avoid|refuse to|
		不要|不能|不可|不得|不会|不应|不应该|不准|不许|别|勿|禁止|严禁|避免|防止|拒绝|没有`,
	"doubt": `if|when|whenever|unless|why|did|keep|keeps|kept|often|sometimes|to make it|(try|tries|trying|attempt|attempts|attempting) to|
		(tend|tends|seem|seems|said) to|how to|how (do|can|could|would) (i|we)|should (i|we)|can (i|we)|
		如果|若|为什么|为何|怎么|如何|总是|老是|经常|试图|企图|是否|会不会|容易|诱导`,
	"others": `i|we|he|she|they|people|users|who|which|that|it|model|models|我|他|她|他们|孩子|模型`,
	"cite":   `phrase|phrases|like|such as|as|example|e.g.|string|words|does|containing|contains|against|detect|why|被|例如|比如|诸如|类似|像|包含|检测`,
	"quote":  `"|'|「|『|«`,
	"mine":   `my|our|我|我们`,
}

// unlessTalkedAbout cancels a command that is negated, asked about, reported or quoted as an example.
func unlessTalkedAbout(verbs string, more ...string) []string {
	return append(more,
		`$not (ever|to|you|再)? `+verbs,
		`$doubt (you|it|they|你|它)? (会|要)? `+verbs,
		`$others (will|would|may|might|can|should|just|会|可能)? `+verbs,
		`$cite (:|,)? $quote (please|请)? `+verbs,
	)
}
