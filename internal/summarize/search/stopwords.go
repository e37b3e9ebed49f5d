package search

import (
	"strings"

	"weir/internal/detect"
)

// stopWords are English words, Chinese characters and Chinese bigrams that say nothing of a text's subject.
var stopWords = setOf(englishStopWords + particleList + chineseStopWords)

// particles join no bigram, because the bigram would straddle two words.
var particles = setOf(particleList)

// wordsOfStopCharacters are the bigrams that the two sets above would wrongly drop.
var wordsOfStopCharacters = setOf(`目的 的士 了解 酒吧 网吧 吉他 自我 迷你 过去 以上 以下 上个 下个 上来 得到 不过 会所 太太`)

const englishStopWords = `a about above after again all also am an and any anything are as at be because been before being
below between both but by can cannot could d did do does doing down during each else even ever few for from further
get gets getting got had has have having he hello her here hers herself hey hi him himself his how i if in into is it
its itself just kind let ll lot m many me might more most much must my myself no nor not now of off oh ok okay on once
only or other our ours ourselves out over own please quite re really s same shall she should so some something such
sure t tell than thank thanks that the their theirs them themselves then there these they thing things this those
through to too under until up us ve very was we well were what when where whether which while who whom whose why will
with would wow yeah yes yet you your yours yourself dont im ive `

const particleList = `的 了 吗 呢 吧 啊 呀 哦 嗯 嘛 啦 哈 么 我 你 您 他 她 它 们 是 很 这 那 哪 `

const chineseStopWords = `在 有 和 与 及 或 也 都 就 还 又 再 才 不 没 把 被 给 对 从 向 于 为 以 之 其 个 些 一 着 过 得 要 会 能
可 想 请 帮 让 说 来 去 到 上 下 里 什 怎 谁 啥 而 但 且 如 因 所 太 挺 好 谢 样 等
如果 因为 然后 已经 知道 觉得 告诉 记得 之前 现在 时候 多少 请问 如何 一点 非常 比较 应该 需要 刚才 麻烦`

func setOf(list string) map[uint64]bool {
	set := map[uint64]bool{}
	for field := range strings.FieldsSeq(list) {
		tokens := detect.NewText(field).Tokens
		hash := tokens[0].Hash
		if len(tokens) == 2 {
			hash = detect.Mix(hash, tokens[1].Hash)
		}
		set[hash] = true
	}
	return set
}
