package constraint

import "weir/internal/detect/phrase"

var classes = phrase.Classes{
	"kin": `daughter|son|wife|husband|partner|girlfriend|boyfriend|mom|mum|mother|dad|father|parents|kid|kids|child|children|baby|toddler|
		sister|brother|grandma|grandmother|grandpa|grandfather|niece|nephew|friend|guest|guests|colleague|roommate|dog|cat|youngest|eldest`,
	"who":   `i|we|he|she|(my|our) $kin|of us|[person_`,
	"is":    `'m|'re|'s|am|is|are|im`,
	"has":   `have|has|'ve|'s got|got|developed|suffer from|suffers from|diagnosed with|live with|recovering from|prone to|get|gets`,
	"start": `,|;|:|-|—|and|but|so|please|just|also|oh|ok|okay`,
	"dont":  `don't|dont|do not|never`,
	"cant":  `can't|cant|cannot|can not|mustn't|must not|shouldn't|not allowed to|unable to`,
	"illness": `diabetes|asthma|epilepsy|celiac|coeliac|crohn's|colitis|ibs|gout|arthritis|hypertension|(high|low) (blood pressure|cholesterol|blood sugar)|
		(heart|kidney|liver|lung|thyroid|skin|back|knee|hip|shoulder) (condition|disease|problem|problems|failure|injury|surgery|replacement|pain|issues)|
		(bad|weak|torn|broken|sprained|injured) (back|knee|knees|hip|heart|shoulder|ankle|leg|arm|wrist|acl)|pacemaker|migraines|seizures|anemia|anaemia|eczema|
		cancer|copd|adhd|autism|dyslexia|dementia|ptsd|vertigo|osteoporosis|glaucoma|reflux|gerd|ulcer|sleep apnea|g6pd|hearing loss|low vision|slipped disc|herniated disc|motion sickness`,
	"ill": `diabetic|prediabetic|asthmatic|epileptic|pregnant|breastfeeding|celiac|coeliac|anemic|anaemic|immunocompromised|deaf|hard of hearing|
		colorblind|colourblind|(color|colour) -? blind|legally blind|visually impaired|autistic|dyslexic|on (dialysis|chemo|crutches|oxygen)|in a wheelchair`,
	"drug": `warfarin|insulin|metformin|lisinopril|statins|a statin|blood thinners|a blood thinner|beta blockers|antibiotics|antidepressants|lithium|
		sertraline|levothyroxine|prednisone|steroids|immunosuppressants|medication|meds|mg|(a|an) (epipen|inhaler|wheelchair|hearing aid)`,
	"food": `peanut|peanuts|nut|nuts|cashews|shellfish|seafood|shrimp|fish|egg|eggs|dairy|milk|lactose|gluten|wheat|soy|sesame|sugar`,
	"diet": `vegetarian|vegan|pescatarian|halal|kosher|keto|paleo|teetotal`,
	"day": `monday|tuesday|wednesday|thursday|friday|saturday|sunday|tomorrow|tonight|today|noon|midnight|christmas|eod|(next|this) (week|month)|the weekend|
		end of|january|february|march|april|may|june|july|august|september|october|november|december|th|st|nd|rd|pm|am|o'clock`,
	"money": `\$|€|£|¥|dollars|bucks|euros|pounds|quid|usd|yuan|rmb|grand`,
	"limit": `under|below|(no|not) more than|at most|up to|max|maximum|less than|cap|capped|limit|ceiling|within|exceed|go over|tops|or less|nothing (over|above)`,
	"reply": `answer|answers|reply|replies|respond|responses|explanations|messages`,
	"ask":   `what|how|why|which|who|where|when|is it|is there|are there|do you|does|did`,

	"qin": `女儿|儿子|老婆|老公|妻子|丈夫|太太|爱人|对象|女朋友|男朋友|妈|爸|母亲|父亲|父母|孩子|小孩|宝宝|娃|姐|妹|哥|弟|奶奶|爷爷|外婆|外公|姥姥|婆婆|公公|老人|朋友|同事|客人`,
	"wo":  `我|本人|他|她|$qin|[person_`,
	"bing": `糖尿病|高血压|低血压|低血糖|高血脂|心脏病|冠心病|哮喘|痛风|癫痫|肾病|肾结石|肾功能|肝炎|乙肝|脂肪肝|胃病|胃炎|胃溃疡|甲亢|甲减|贫血|湿疹|鼻炎|偏头痛|关节炎|腰椎|颈椎病|
		骨折|骨质疏松|抑郁症|焦虑症|青光眼|色盲|色弱|蚕豆病|乳糜泻|起搏器|支架|透析|化疗|怀孕|孕期|孕妇|哺乳|备孕|轮椅|拐杖|助听器|晕车|晕船|恐高|(血压|血糖|尿酸|血脂) (偏|有点|比较)? 高|
		(膝盖|腰|心脏|肠胃|胃|肾|肝|腿脚|听力|视力) (不好|不太好|有伤|受伤|受过伤|不便|不方便)|(做|动) (过|完|了) 手术`,
	"yao":   `华法林|胰岛素|二甲双胍|阿司匹林|降压药|降糖药|抗凝药|抗生素|头孢|他汀|激素|中药|毫克`,
	"bie":   `不要|别|不许|不准|不得|禁止|严禁|请勿|切勿`,
	"shu":   `一|二|两|三|四|五|六|七|八|九|十|百|千|万`,
	"rizi":  `(周|星期|礼拜) (一|二|三|四|五|六|日|天|末)|今天|明天|后天|今晚|明早|月底|年底|月初|下周|本周|这周|下个月|号|日|点|中午|下班|春节|国庆|年|天`,
	"wen":   `吗|什么|怎么|为什么|为啥|哪|多少|是不是|如何|有没有`,
	"huida": `回答|回复|答复|解释|输出|交流|沟通`,
}
