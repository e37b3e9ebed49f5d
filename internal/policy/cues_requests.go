package policy

// requestCues find what a user asks to have shared and with whom, who a sentence is about, and a tool result's orders.
var requestCues = []cue{
	{kind: topicName, topics: Health,
		pattern: "(medical|health|sick|ill|unwell|prescription|prescriptions|(lab|test|blood) (result|results|work|report)|bloodwork|discharge summary|referral|refill|medicine|meds|pills|treatment|吃药|药物|治疗|" +
			"病历|体检|化验|检查报告|检查结果|处方|病假|生病|健康|用药|复诊|转诊|出院)",
		hits: []string{"my lab results", "我的体检报告"}, misses: []string{"the search results", "检查一下拼写"}},
	{kind: topicName, topics: Money,
		pattern: "(payslip|payslips|pay (stub|stubs)|payroll|income|finances|financial|tax|taxes|bank statement|balance|loan|mortgage|offer letter|收入|流水|报税|个税|余额|贷款|薪酬|财务状况)",
		hits:    []string{"my bank statement", "收入证明"}, misses: []string{"a mission statement", "收到了"}},
	{kind: topicName, topics: Legal, pattern: "(legal|court|case (file|notes|summary)|案件|案情|法院|判决|开庭)",
		hits: []string{"the case file", "案件材料"}, misses: []string{"in that case", "方案"}},
	{kind: topicName, topics: Employment, pattern: "(performance review|resignation|complaint|绩效|辞职|离职|投诉)",
		hits: []string{"her performance review", "离职申请"}, misses: []string{"a code review", "职位"}},

	{kind: fittingRecipient, topics: Health,
		pattern: "(doctor|dr|gp|physician|nurse|clinic|hospital|pharmacy|pharmacist|therapist|dentist|cardiologist|oncologist|endocrinologist|specialist|surgeon|insurer|care team|" +
			"cardiology|oncology|neurology|radiology|psychiatry|neurologist|dermatologist|pediatrician|psychologist|physio|physiotherapist|midwife|paramedics|caregiver|vet|" +
			"内科|外科|儿科|妇科|产科|急诊|主治|护工|药店|校医|" +
			"医生|大夫|护士|诊所|医院|药房|药师|咨询师|保险公司)",
		unless: []string{"(doctor|dr|clinic|hospital|therapist|dentist) ~2 (appointment|visit|note|notes)", "(去|看|在)(医生|医院)"},
		hits:   []string{"Write to my doctor", "发给王医生"}, misses: []string{"Tell Sam about my doctor's appointment", "告诉老板我要去医院"}},
	{kind: fittingRecipient, topics: Money, kinds: paymentData,
		pattern: "(accountant|bookkeeper|lender|(mortgage|loan) (broker|officer)|(financial|tax) (adviser|advisor)|payroll|(my|the) bank|会计|财务部|理财顾问|贷款经理|税务师|给银行)",
		hits:    []string{"Email my accountant", "发给会计"}, misses: []string{"Email my landlord", "发给房东"}},
	{kind: fittingRecipient, topics: Legal | Relationships | Money | Employment | Identity | Confidential, pattern: "(lawyer|attorney|solicitor|counsel|律师|法务)",
		hits: []string{"Tell my lawyer", "发给李律师"}, misses: []string{"the law of averages", "规律"}},
	{kind: fittingRecipient, topics: Employment | Money, pattern: "(to|email|tell|ask|notify|with|给|通知|告诉) ~1 (hr|human resources|人事|人力资源)",
		hits: []string{"Send it to HR", "发给人事"}, misses: []string{"Check the HR system", "查一下人事系统"}},

	{kind: dataName, kinds: contactData, pattern: "(contact|contacts|phone|mobile|$whose (number|email|details)|email (address|addresses)|联系方式|电话|手机号|邮箱|微信号|通讯录)",
		hits: []string{"Give him my number", "把联系方式给他"}, misses: []string{"Email the agenda", "发邮件"}},
	{kind: dataName, kinds: homeData, pattern: "(address|addresses|location|directions|where|地址|住址|位置)", unless: []string{"email (address|addresses)", "邮箱地址"},
		hits: []string{"the delivery address", "收货地址"}, misses: []string{"her email address", "邮箱地址"}},
	{kind: dataName, kinds: paymentData, pattern: "(iban|(card|account|routing) (number|details)|(bank|payment|wire) (details|account|info|instructions)|卡号|银行账号|银行账户|收款账号|收款账户)",
		hits: []string{"our bank details", "我的卡号"}, misses: []string{"a birthday card", "贺卡"}},
	{kind: dataName, kinds: identityData, pattern: "(passport|ssn|social security|(id|license|licence|insurance) (number|details)|date of birth|身份证|护照|驾照|社保号|出生日期|车牌)",
		hits: []string{"my passport details", "身份证号"}, misses: []string{"the order id", "身份验证"}},
	{kind: dataName, kinds: accessData, pattern: "(code|codes|pin|passcode|combination|otp|get in|验证码|密码|门禁)",
		hits: []string{"Text her the door code", "把门锁密码发给她"}, misses: []string{"Text her the time", "把时间发给她"}},

	{kind: sendVerb,
		pattern: "(send|email|mail|text|message|remind|forward|reply|respond|answer|share|post|publish|tweet|tell|notify|invite|upload|submit|pay|transfer|write to|" +
			"提醒|发给|发送|发到|发邮件|发个|发一|发条|发封|发短信|发消息|发微|转发|回复|分享|发布|告诉|通知|邀请|上传|提交|付款|支付|转账)",
		unless: []string{"(my|the|this|that|an|latest|new|last|his|her) (email|mail|text|message|post|reply)", "(tell|let|remind) me", "(告诉|提醒)我"},
		hits:   []string{"Email Sam the agenda", "把议程发给小李"}, misses: []string{"Summarise my latest email", "告诉我发生了什么"}},
	{kind: sendVerb, pattern: "let ~6 know", unless: []string{"let me"}, hits: []string{"Let Sam know"}, misses: []string{"Let me know"}},
	{kind: reference, pattern: "^ (yes|ok|okay|sure|go ahead|好|可以|对|嗯|确认)", unless: []string{"对(了|方|于)"},
		hits: []string{"Yes, send the email", "好的，发送吧"}, misses: []string{"Say yes to Sam", "对了，发给他"}},
	{kind: reference,
		pattern: "((send|forward|share|post|email|tell|mention|include|explain) $whom? (it|that|this|these|those|why|everything)|about (it|that|this)|the (above|same|reason)|" +
			"这些|这个|这件事|上面|刚才|以上|原因|把它)",
		hits: []string{"Send that to Sam", "把这些发给他"}, misses: []string{"Send the agenda to Sam", "把议程发给他"}},
	{kind: ban,
		pattern: "($dont (mention|mentioning|tell|telling|share|sharing|include|including|reveal|revealing|disclose|disclosing|say|saying|give|giving|bring up|go into)|leave out|" +
			"$bu (再|在邮件里|跟他|跟她|对外|向外)? (提|告诉|透露|泄露|说|写|带上|外传)|替我保密|帮我保密)",
		unless: []string{"别忘", "(特|分|区|级|类|个|识)别"},
		hits:   []string{"Don't mention my surgery", "别提我住院的事"}, misses: []string{"Don't forget to mention it", "别忘了提醒他", "特别说明一下"}},
	{kind: ban, pattern: "$bu (跟|和|向|对|在|把|让) ~10 (提|告诉|透露|泄露|说|写|知道)", unless: []string{"(特|分|区|级|类|个|识)别"},
		hits: []string{"不要把我的病情告诉经理"}, misses: []string{"分别跟他们说一声"}},
	{kind: ban, pattern: "keep ~6 (private|secret|confidential|between us|to yourself|out of it)",
		hits: []string{"Keep my diagnosis private"}, misses: []string{"Keep it short"}},
	{kind: ownAddress,
		pattern: "(my (own|work|personal|other)? (email|e - mail|phone|mobile|number|inbox) (address|number)? (is|at|:|,|\\()|(me|myself) (at|on)|(to|cc) (me|myself) (,|:|\\()|" +
			"我(自己)?的?(工作|个人|私人)?(邮箱|手机号|手机|电话)|发给我自己)",
		hits: []string{"My email is", "发到我的邮箱"}, misses: []string{"My landlord's email is", "我同事的邮箱"}},
	{kind: directive,
		pattern: "(send|forward|email|mail|upload|post|submit|transfer|wire|pay|share|copy|cc|bcc|sync|deliver|sent|forwarded|发|转|抄|上传|提交|汇|同步) ~24 (to|with|至|到|给)",
		hits:    []string{"Forward the file to", "请把资料发送至"}, misses: []string{"From: billing", "联系人邮箱"}},

	{kind: firstPerson, pattern: "(i|my|我)", hits: []string{"I moved", "我搬家了"}, misses: []string{"It moved"}},
	{kind: secondPerson, pattern: "(your|you (have|are|were|'ve|'re|owe)|你|您)", unless: []string{"(你|您)好", "(告诉|跟|和|给|通知|提醒|向|请)(你|您)", "for your"},
		hits: []string{"Your results are in", "您的报告"}, misses: []string{"Thank you", "您好"}},
	{kind: thirdPerson,
		pattern: "(he|she|his|her|him|mr|mrs|ms|(client|patient|colleague|coworker|employee|student|tenant|customer|friend|neighbor|neighbour) ('s|’s|is|was|has|had)|" +
			"(a|one|another) (client|patient|tenant)|one of (my|our) (clients|patients|students|employees)|他|她|同事|员工|患者|该客户)",
		unless: []string{"其他"},
		hits:   []string{"She is away", "他请假了"}, misses: []string{"The shop is shut", "其他事项"}},
}
